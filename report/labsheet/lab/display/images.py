"""Pictures that a lab displays: PNG, JPEG, GIF and SVG."""

import io
import re
from base64 import b64encode
from typing import Any

from lxml import etree
from PIL import Image, ImageOps

from labsheet.system.pixels import DPI, on_white, png_of

from ..results import Figure, Live
from .descriptions import word

SCREEN_DPI = 96

_FONT = re.compile(r"\bfont(-family)?\s*:[^;}!]*")


def image_of(data: bytes, asked: dict[str, Any], draw: bool) -> Figure:
    """`asked` may give the `width` or `height` at which to show it, and its `alt` text."""
    description = str(asked.get("alt") or f"{word('picture')}.")
    if not draw:
        return Figure(b"", 0, 0, DPI, description)
    opened = Image.open(io.BytesIO(data))
    moves = opened.format == "GIF" and getattr(opened, "is_animated", False)
    image = on_white(ImageOps.exif_transpose(opened))
    dpi = SCREEN_DPI
    for side in ("height", "width"):
        if (size := str(asked.get(side)).removesuffix("px")).isdigit() and int(size):
            dpi = max(round(SCREEN_DPI * getattr(image, side) / int(size)), 1)
    live = Live("gif", b64encode(data).decode()) if moves else None
    return Figure(png_of(image), image.width, image.height, dpi, description, live=live)


def svg_of(svg: str | bytes, draw: bool) -> Figure:
    """As pixels, which hold no script or random id, and look the same on paper."""
    data = svg.encode() if isinstance(svg, str) else svg
    root = etree.fromstring(data, etree.XMLParser(recover=True, huge_tree=True))
    if root is None:
        raise ValueError("What this displays as SVG is not SVG.")
    labels = [" ".join("".join(text.itertext()).split()) for text in root.iter("{*}text")]
    title = root.findtext("{*}title") or root.get("aria-label")
    description = title or ": ".join(filter(None, [word("drawing"), ", ".join(labels[:8])])) + "."
    if not draw:
        return Figure(b"", 0, 0, DPI, description, "\n".join(labels))
    import vl_convert

    if not root.nsmap.get(None):  # A browser does without it inside HTML.
        root.set("xmlns", "http://www.w3.org/2000/svg")
    _add_fallback_font(root)
    png = vl_convert.svg_to_png(etree.tostring(root, encoding="unicode"), scale=2)
    image = on_white(Image.open(io.BytesIO(png)))
    size = (image.width, image.height, 2 * SCREEN_DPI)
    return Figure(png_of(image), *size, description, "\n".join(labels))


def _add_fallback_font(root: Any) -> None:
    """The renderer leaves out text whose font the machine lacks. This one comes with it."""
    fallback = ", Liberation Sans"
    root.set("font-family", root.get("font-family", "sans-serif"))
    for element in root.iter("{*}*"):
        if family := element.get("font-family"):
            element.set("font-family", family + fallback)
        if style := element.get("style"):
            element.set("style", _FONT.sub(rf"\g<0>{fallback}", style))
    for sheet in root.iter("{*}style"):
        sheet.text = _FONT.sub(rf"\g<0>{fallback}", sheet.text or "")
