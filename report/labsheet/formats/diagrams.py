"""Mermaid's and Graphviz's diagrams as pictures, for the formats that have no browser."""

import io
import re
from dataclasses import dataclass
from importlib.util import find_spec
from xml.etree import ElementTree

from PIL import Image

from labsheet.system import programs
from labsheet.system.dom import Element, serialise
from labsheet.system.pixels import on_white, png_of

SHARPNESS = 3  # Pixels of the picture to one of the drawing's.

_FAMILY = re.compile(r'font-family(=")[^"]*|font-family(:)(?:&quot;|"[\w -]+"|[^;}"])*')
_SVG = "{http://www.w3.org/2000/svg}"


class DiagramError(Exception):
    """Says why there is no picture."""


@dataclass(frozen=True)
class Drawing:
    png: bytes
    labels: str


def drawing_of(element: Element) -> Drawing:
    """`element` is an `svg`, or else holds Mermaid's source."""
    svg = _as_xml(element) if element.tag == "svg" else _mermaid(element.text_content())
    texts = ElementTree.fromstring(svg).iter(f"{_SVG}text")
    labels = (" ".join("".join(text.itertext()).split()) for text in texts)
    return Drawing(png_of_svg(svg), ", ".join(dict.fromkeys(filter(None, labels))))


def png_of_svg(svg: str) -> bytes:
    """Lettered in our own sans serif, whatever the machine has."""
    if not find_spec("vl_convert"):
        raise DiagramError("The vl-convert-python package is not made for this computer.")
    import vl_convert

    for name in ("SourceSansPro-Regular.ttf", "DejaVuSans.ttf"):
        vl_convert.register_font_directory(str(programs.fonts()[name].parent))
    svg = _FAMILY.sub(lambda found: f"font-family{found[1] or found[2]}Source Sans Pro", svg)
    try:
        png = vl_convert.svg_to_png(svg, scale=SHARPNESS)
    except ValueError as fault:
        raise DiagramError(str(fault)) from None
    return png_of(on_white(Image.open(io.BytesIO(png))))


def _as_xml(svg: Element) -> str:
    """lxml has put its names in lower case, which an HTML5 parser undoes."""
    import tinyhtml5

    root = next(tinyhtml5.parse(serialise(svg)).iter(f"{_SVG}svg"))
    for name in [name for name in root.attrib if "xmlns" in name or name == "style"]:
        del root.attrib[name]
    return ElementTree.tostring(root, encoding="unicode")


def _mermaid(source: str) -> str:
    if not find_spec("merman"):
        raise DiagramError("The merman package, which draws these, is not made for this computer.")
    import merman

    try:
        return str(merman.Merman().render_svg(source, '{"svg": {"pipeline": "resvg-safe"}}'))
    except merman.MermanError as fault:
        raise DiagramError(f"{getattr(fault, 'message', fault)}.") from None
