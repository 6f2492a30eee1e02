"""Pictures as pixels: put on white, cropped, and packed as PNG."""

import io
import struct
import zlib

from PIL import Image

DPI = 200  # Of every figure.

_MARGIN = DPI // 25


def on_white(image: Image.Image) -> Image.Image:
    image = image.convert("RGBA")
    sheet = Image.new("RGB", image.size, "white")
    sheet.paste(image, mask=image)
    return sheet


def png_of(image: Image.Image) -> bytes:
    image.save(png := io.BytesIO(), "png", compress_level=3)
    return png.getvalue()


def plot_png(image: Image.Image) -> tuple[bytes, int, int]:
    """A plot on white with only a narrow margin, and its width and height.

    Pillow tries four filters on each row. Flat colours pack as well with none, and much sooner.
    """
    import numpy as np

    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    pixels = np.asarray(rgba).view("<u4")[..., 0]
    if pixels.min() >> 24 < 255:  # The highest byte is the opacity.
        return plot_png(on_white(image))
    inked = [np.flatnonzero(pixels.min(axis) != 0xFFFFFFFF) for axis in (1, 0)]
    if len(inked[0]):
        pixels = pixels[tuple(slice(max(i[0] - _MARGIN, 0), i[-1] + 1 + _MARGIN) for i in inked)]
    height, width = pixels.shape
    cropped = Image.frombuffer("RGBX", (width, height), np.ascontiguousarray(pixels))
    # Each row opens with a zero, for no filter. Pillow pads each with one at its end.
    rows = (b"\0" + cropped.tobytes("raw", "RGB", 3 * width + 1))[:-1]
    chunks = (
        b"IHDR" + struct.pack("!2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows, 2),
        b"IEND",
    )
    framed = (struct.pack("!I", len(c) - 4) + c + struct.pack("!I", zlib.crc32(c)) for c in chunks)
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed]), width, height
