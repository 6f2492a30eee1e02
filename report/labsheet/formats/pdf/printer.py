"""Printing a sheet with WeasyPrint, as a tagged PDF."""

import contextlib
import gc
import io
import mimetypes
import sys
import zlib
from typing import Any
from urllib.parse import quote, unquote

from labsheet.errors import error, stop_on
from labsheet.formats.page import Sheet
from labsheet.formats.styles import style_sheet
from labsheet.formats.web import logo_address
from labsheet.quarto.project import find_file
from labsheet.system import programs
from labsheet.system.cache import Cache, Files

from .paper import paper

try:
    with contextlib.redirect_stdout(io.StringIO()):  # It prints its own, longer advice.
        import weasyprint

        from .pictures import Figure, Outlines
except OSError:
    weasyprint = None

_BASE = "file:///sheet/"  # Only a stem for relative addresses: the fetcher never opens it.
_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "winget install MSYS2.MSYS2 && C:\\msys64\\usr\\bin\\pacman -S mingw-w64-x86_64-pango",
}.get(
    sys.platform,
    "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    "    (on Fedora: sudo dnf install pango)",
)


def pdf(sheet: Sheet, cache: Cache, solutions: bool, student: str = "") -> bytes:
    if weasyprint is None:
        raise error(
            f"Printing needs the Pango library, which is missing. Install it with\n"
            f"    {_INSTALL_PANGO}\nMeanwhile, `labsheet build --to html` builds the site."
        )
    from weasyprint.text.fonts import FontConfiguration

    gc.disable()  # This process ends with the PDF; collecting would take a sixth of its time.
    printed = paper(sheet, cache, solutions, student)
    drawings = {name: formula.svg for name, formula in printed.formulas.items()}
    ready: dict[str, Any] = {
        _BASE + quote(name): Figure(png) for name, png in sheet.figures().items()
    }
    ready |= {
        _BASE + name: Outlines(svg) for name, svg in drawings.items() if Outlines.can_draw(svg)
    }
    files = {name: svg.encode() for name, svg in drawings.items()}
    fetcher, missing = _fetcher(sheet, files)
    fonts = FontConfiguration()
    style = weasyprint.CSS(
        string=style_sheet(sheet.root, sheet.settings, "print.css"),
        base_url=_BASE,
        url_fetcher=fetcher,
        font_config=fonts,
    )
    source = weasyprint.HTML(string=printed.html, base_url=_BASE, url_fetcher=fetcher)
    options = {"pdf_variant": "pdf/ua-1", "pdf_identifier": True, "cache": ready}
    document = source.render(stylesheets=[style], font_config=fonts, **options)
    for page in document.pages:
        # Each element inside a link gets a clickable area of its own, which PDF/UA forbids.
        page.links = [link for link in page.links if link[3].element_tag.split(":")[0] == "a"]
    made: bytes = document.write_pdf(finisher=_compress_quickly, **options)
    stop_on(sheet.problem(name, f"There is no file {name} to print.") for name in missing)
    return made


def _compress_quickly(_: Any, file: Any) -> None:
    """WeasyPrint would use zlib's slowest level, for a tenth of its time and little gain."""
    for stream in file.objects:
        if getattr(stream, "compress", False):
            stream.compress = False
            content = stream.data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
            stream.stream, stream.extra["Filter"] = [zlib.compress(content, 4)], "/FlateDecode"


def _fetcher(sheet: Sheet, files: Files) -> tuple[Any, list[str]]:
    """Serves the sheet's own pictures and fonts, and never the network."""
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    paths = dict(programs.fonts())
    if sheet.settings.logo:
        paths[logo_address(sheet.settings.logo)] = sheet.root / sheet.settings.logo
    missing: list[str] = []

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            name = unquote(url.removeprefix(_BASE)).removeprefix("./")
            if name not in files:
                if not (path := paths.get(name) or find_file(sheet.root, name)):
                    missing.append(name)
                    raise FileNotFoundError(name)
                files[name] = path.read_bytes()
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            return URLFetcherResponse(url, files[name], {"Content-Type": kind})

    return Fetcher(), missing
