"""The ground that a course's logo needs behind it."""

import io
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from lxml import etree

from labsheet.errors import error


def is_pale(root: Path, name: str) -> bool:
    """Whether the logo was drawn for a dark ground: on white, most of its outline would be lost."""
    return _is_pale(name, (root / name).read_bytes())


@lru_cache(maxsize=1)
def _is_pale(name: str, data: bytes) -> bool:
    from PIL import Image, ImageChops, ImageFilter

    try:
        if name.lower().endswith(".svg"):
            if not find_spec("vl_convert"):  # It has no build for Windows on ARM.
                return False
            import vl_convert

            data = vl_convert.svg_to_png(etree.tostring(etree.fromstring(data), encoding="unicode"))
        picture = Image.open(io.BytesIO(data)).convert("RGBA")
    except (OSError, ValueError, RuntimeError, etree.LxmlError, Image.DecompressionBombError):
        message = "This logo cannot be read as a picture. Save it again as PNG, JPEG or SVG."
        raise error(message, name) from None
    picture.thumbnail((400, 400))
    solid = picture.getchannel("A").point(lambda alpha: 255 * (alpha > 127))
    outline = ImageChops.subtract(solid, solid.filter(ImageFilter.MinFilter(3)))
    greys = picture.convert("L").histogram(outline)
    return sum(greys[200:]) > sum(greys[:200])
