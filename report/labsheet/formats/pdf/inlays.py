"""Formulas and figures, laid out by WeasyPrint as blanks and put into the PDF at the end.

That gives each formula its text. It also saves a third of the time of printing, which would go on
reading SVG, and on decoding each PNG and encoding it again.
"""

import io
import re
import struct
import zlib
from base64 import b64encode
from typing import Any

import pydyf
from PIL import Image

from labsheet.formats.maths import Formula

from .outlines import operators_of
from .text_layer import TextLayer

_MARK = b"labsheet inlay "
_PLAIN_RGB = bytes([8, 2, 0, 0, 0])  # In a PNG's header: 8 bits, no palette, alpha or interlacing.


class Inlays:
    def __init__(self) -> None:
        self._waiting: list[tuple[Formula, str] | bytes] = []

    def formula(self, formula: Formula) -> bytes:
        """The picture to give WeasyPrint."""
        operators = operators_of(formula.svg)
        size = (min(max(round(40 * side), 1), 9000) for side in (formula.width, formula.height))
        blank = self._blank((formula, operators or ""), *size)
        if operators:
            return blank
        # WeasyPrint draws this one, with the blank over it for the text.
        box = re.findall(r'viewBox="(\S+) (\S+) (\S+) (\S+)"', formula.svg)[0]
        over = '<image x="{}" y="{}" width="{}" height="{}" preserveAspectRatio="none" '.format(
            *box
        )
        over += f'href="data:image/jpeg;base64,{b64encode(blank).decode()}"/>'
        drawing = formula.svg.removesuffix("</svg>").replace("<svg", '<svg color="#1d232a"', 1)
        return f"{drawing}{over}</svg>".encode()

    def picture(self, data: bytes) -> bytes:
        """The same for any picture. A PDF can hold the pixels of a plain PNG as they are packed."""
        plain = data.startswith(b"\x89PNG") and data[24:29] == _PLAIN_RGB
        if plain and not {b"tRNS", b"eXIf"} & {kind for kind, _ in _chunks(data)}:
            size = struct.unpack_from("!II", data, 16)
            return self._blank(data, *size) if max(size) < 65500 else data
        return data

    def put_into(self, pdf: Any) -> None:
        text = TextLayer(pdf, (inlay[0] for inlay in self._waiting if isinstance(inlay, tuple)))
        for image in [o for o in pdf.objects if getattr(o, "extra", {}).get("Filter")]:
            if image.extra["Filter"] != "/DCTDecode":
                continue
            if found := re.search(_MARK + rb"(\d+)\.", image.data[:600]):
                inlay = self._waiting[int(found[1])]
                if isinstance(inlay, bytes):
                    _put_png(image, inlay)
                else:
                    _put_drawing(image, f"{inlay[1]}\n{text.operators(inlay[0])}", text.fonts)

    def _blank(self, inlay: tuple[Formula, str] | bytes, width: int, height: int) -> bytes:
        """A JPEG, since WeasyPrint passes those on unread, comment and all."""
        comment = _MARK + b"%d." % len(self._waiting)
        self._waiting.append(inlay)
        Image.new("L", (width, height), 255).save(file := io.BytesIO(), "jpeg", comment=comment)
        return file.getvalue()


def _put_drawing(image: Any, operators: str, fonts: Any) -> None:
    image.stream = [zlib.compress(operators.encode(), 4)]
    image.extra = {
        "Type": "/XObject",
        "Subtype": "/Form",
        "BBox": pydyf.Array([-1, -1, 2, 2]),  # An italic letter leans out of its box.
        "Resources": pydyf.Dictionary({"Font": fonts}),
        "Filter": "/FlateDecode",
    }


def _put_png(image: Any, png: bytes) -> None:
    image.stream = [b"".join(data for kind, data in _chunks(png) if kind == b"IDAT")]
    rows = {"Predictor": 15, "Columns": image.extra["Width"], "Colors": 3}
    image.extra.update(
        ColorSpace="/DeviceRGB", Filter="/FlateDecode", DecodeParms=pydyf.Dictionary(rows)
    )


def _chunks(png: bytes) -> list[tuple[bytes, bytes]]:
    chunks, at = [], 8
    while at + 8 <= len(png):
        length, kind = struct.unpack_from("!I4s", png, at)
        chunks.append((kind, png[at + 8 : at + 8 + length]))
        at += length + 12
    return chunks
