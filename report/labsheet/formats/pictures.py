"""The author's own pictures and diagrams, each in a kind of file that the format can show."""

import io
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from PIL import ExifTags, Image, ImageOps

from labsheet.course.layout import find_file
from labsheet.errors import Problem, error
from labsheet.quarto.page import Page
from labsheet.system.cache import Files
from labsheet.system.dom import Element, find, make, swap
from labsheet.system.fingerprints import bytes_state, digest
from labsheet.system.pixels import png_of

from .diagrams import SHARPNESS, DiagramError, drawing_of, png_of_svg
from .own_files import name_in
from .sheet import Sheet

_NOT_FOR_BROWSERS = (".pdf", ".tif", ".tiff", ".eps", ".ps", ".emf", ".wmf")
_IN_BROWSERS = ("html", "ipynb")


@dataclass
class Pictures:
    files: Files = field(default_factory=dict)  # By their addresses on the page.
    moved: dict[str, str] = field(default_factory=dict)  # Each such address, by the one typed.
    inputs: dict[str, str] = field(default_factory=dict)
    notes: list[Problem] = field(default_factory=list)


def gather(sheet: Sheet, page: Page) -> Pictures:
    """Changes the page to match. A browser is left to read the files that it can."""
    found, root = Pictures(), sheet.course.root
    for image in find(page.main, "img[src]:not(.ls-figure > img):not(.ls-logo)"):
        typed = (
            image.get("src") if image.get("src").startswith("data:") else unquote(image.get("src"))
        )
        if page.medium in _IN_BROWSERS and not typed.lower().endswith(_NOT_FOR_BROWSERS):
            # Two labs may each save a plot.png, and the site has room for one.
            if page.medium == "html" and (made := find_file(sheet.files.made, name_in(image))):
                _place(sheet, image, typed, made.read_bytes(), made.suffix[1:], 1, found)
            continue
        if typed.startswith("data:"):
            from urllib.request import DataHandler, Request  # It brings ssl, which is slow.

            data = DataHandler().data_open(Request(typed)).read()
        elif path := sheet.files.find(re.sub(r"^\.?/", "", typed)):
            data = path.read_bytes()
            found.inputs[path.relative_to(root).as_posix()] = bytes_state(data)
        else:
            raise error(f"There is no file {typed} to show.", *page.place_of_link(typed))
        if b"<foreignObject" in data and b"<text" not in data:
            message = f"The labels of {typed[:80]} are HTML, which only the site can show."
            found.notes.append(
                Problem(page.place_of_link(typed[:80]), f"{message} Save it as PNG.")
            )
        try:
            _place(sheet, image, typed, *shown(data, page.medium), found)
        except (
            OSError,
            ValueError,
            RuntimeError,
            SyntaxError,
            DiagramError,
            Image.DecompressionBombError,
        ):
            remedy = "so its alt text stands in for it. Save it as PNG, JPEG, SVG or PDF."
            message = f"The picture {typed[:80]} cannot be read, {remedy}"
            found.notes.append(Problem(page.place_of_link(typed[:80]), message))
            swap(image, make("span", "ls-elsewhere", image.get("alt", "")))
    for drawn in find(page.main, ".ls-drawing") if page.medium != "html" else ():
        try:
            drawing = drawing_of(drawn)
        except DiagramError as fault:
            message = f"This diagram is drawn only on the site. {fault}"
            found.notes.append(Problem(page.place_of_drawing(drawn), message))
            continue
        alt = drawn.get("aria-label") or drawing.labels or sheet.language.say("alt-drawing")
        swap(drawn, image := make("img", "ls-drawn", alt=alt))
        name = f"drawing-{drawn.get('data-drawing')}"
        _place(sheet, image, name, drawing.png, "png", SHARPNESS * 1.1, found)
    return found


def _place(
    sheet: Sheet, image: Element, typed: str, data: bytes, kind: str, dense: float, into: Pictures
) -> None:
    """`dense` is how many of its pixels make one of a screen's."""
    address = into.moved[typed] = f"{sheet.worksheet.name}_files/own-{digest(data)[:12]}.{kind}"
    into.files[address] = data
    image.set("src", address)
    if dense != 1 and not re.search("width|height", f"{image.keys()} {image.get('style')}"):
        image.set("width", str(round(Image.open(io.BytesIO(data)).width / dense)))


def shown(data: bytes, medium: str) -> tuple[bytes, str, float]:
    """A picture as `medium` can take it, with its kind and how dense its pixels are."""
    if data.startswith(b"%PDF"):
        return png_of(_first_page(data)), "png", SHARPNESS
    if re.match(rb"\W*<(?s:.*?)<?svg\b", data):
        if medium == "pdf" and b"<filter" not in data:  # WeasyPrint draws no filters.
            return data, "svg", 1
        return png_of_svg(data.decode(errors="replace")), "png", SHARPNESS
    image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP"))
    Image.open(io.BytesIO(data)).verify()  # Or a file that is cut short would print as black.
    upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    plain = image.mode in ("RGB", "RGBA", "L") and "transparency" not in image.info
    if image.format in ("PNG", "JPEG") and plain and upright:
        return data, image.format.lower(), 1
    if image.mode.startswith("I"):  # Of 16 bits, which would be cut off and not scaled.
        return png_of(image.convert("I").point(lambda grey: grey / 257).convert("L")), "png", 1
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return png_of(ImageOps.exif_transpose(image).convert(mode)), "png", 1


def _first_page(pdf: bytes) -> Image.Image:
    import pypdfium2

    page = pypdfium2.PdfDocument(pdf)[0]
    picture: Image.Image = page.render(scale=SHARPNESS * 96 / 72).to_pil().convert("RGB")
    return picture
