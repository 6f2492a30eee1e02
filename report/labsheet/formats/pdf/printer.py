"""Printing a sheet with WeasyPrint, as a tagged PDF."""

import contextlib
import gc
import io
import mimetypes
import sys
from typing import Any
from urllib.parse import unquote

from labsheet.errors import Problem, error, stop_on
from labsheet.formats.sheet import Made, Sheet
from labsheet.formats.styles import logo_address, style_sheet
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.fingerprints import path_state

from .paper import paper

try:
    with contextlib.redirect_stdout(io.StringIO()):  # It prints its own, longer advice.
        import weasyprint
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


def produce(sheet: Sheet, solutions: bool) -> Made:
    if weasyprint is None:
        raise error(
            f"Printing needs the Pango library, which is missing. Install it with\n"
            f"    {_INSTALL_PANGO}\nMeanwhile, `labsheet build --to html` builds the site."
        )
    from weasyprint.text.fonts import FontConfiguration

    gc.disable()  # This process ends with the PDF; collecting would take a sixth of its time.
    root, page = sheet.course.root, sheet.page(solutions)
    inputs = {name: path_state(root / name) for name in sheet.own_pictures(page).values()}
    printed = paper(sheet, page, solutions)
    files = {name: formula.svg.encode() for name, formula in printed.formulas.items()}
    files |= sheet.figures() | printed.pictures
    fetcher, missing = _fetcher(sheet, files)
    fonts = FontConfiguration()
    style = weasyprint.CSS(
        string=style_sheet(sheet.course.root, sheet.course.settings, "print.css"),
        base_url=_BASE,
        url_fetcher=fetcher,
        font_config=fonts,
    )
    source = weasyprint.HTML(string=printed.html, base_url=_BASE, url_fetcher=fetcher)
    options = {"pdf_variant": "pdf/ua-1", "pdf_identifier": True}
    document = source.render(stylesheets=[style], font_config=fonts, **options)
    for leaf in document.pages:
        # Each element inside a link gets a clickable area of its own, which PDF/UA forbids.
        leaf.links = [link for link in leaf.links if link[3].element_tag.split(":")[0] == "a"]
    made = document.write_pdf(**options)
    stop_on(Problem(page.place_of_link(n), f"There is no file {n} to print.") for n in missing)
    return Made((made,), inputs=inputs, notes=printed.notes)


def _fetcher(sheet: Sheet, files: Files) -> tuple[Any, list[str]]:
    """Serves the sheet's own pictures and fonts, and never the network."""
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    paths = dict(programs.fonts())
    if sheet.course.settings.logo:
        paths[logo_address(sheet.course.settings.logo)] = (
            sheet.course.root / sheet.course.settings.logo
        )
    missing: list[str] = []

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            name = unquote(url.removeprefix(_BASE)).removeprefix("./")
            if name not in files:
                if not (path := paths.get(name) or sheet.find(name)):
                    missing.append(name)
                    raise FileNotFoundError(name)
                files[name] = path.read_bytes()
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            return URLFetcherResponse(url, files[name], {"Content-Type": kind})

    return Fetcher(), missing
