"""Formulas and figures in the form that WeasyPrint draws, without its general readers.

Those take a third of the time of printing: every letter of a formula is parsed as SVG anew, and
every PNG is decoded and encoded again. These go into the cache that WeasyPrint looks in first.
"""

import io
import re
import struct
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree import ElementTree

from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from PIL import Image
from weasyprint.images import RasterImage

from labsheet.system.fingerprints import digest

_INK = "0.114 0.137 0.165 rg"


class Figure(RasterImage):  # type: ignore[misc]
    """An RGB PNG, whose compressed pixels a PDF can hold as they are."""

    def __init__(self, png: bytes) -> None:
        super().__init__(Image.open(io.BytesIO(png)), digest(png), png)
        self._png = png

    def _get_png_data(self, _: Any) -> bytes:
        chunks, at = [], 8
        while at < len(self._png):
            length, kind = struct.unpack_from("!I4s", self._png, at)
            if kind == b"IDAT":
                chunks.append(self._png[at + 8 : at + 8 + length])
            at += length + 12
        return b"".join(chunks)


class Outlines:
    """A formula of filled letters and rules, which nearly all are."""

    def __init__(self, svg: str) -> None:
        root = ElementTree.fromstring(svg)
        self._left, self._top, self._width, self._height = map(
            float, root.attrib["viewBox"].split()
        )
        self._drawing = "\n".join(line for child in root for line in _operators(child)).encode()

    @staticmethod
    def can_draw(svg: str) -> bool:
        more = r'<(?!/|g\b|path\b|rect\b)| stroke=| fill="(?!currentColor)|rotate|matrix'
        return not re.search(more, svg.removeprefix("<svg"))

    def get_intrinsic_size(self, *_: float) -> tuple[None, None, float]:
        return None, None, self._width / self._height

    def draw(self, stream: Any, width: float, height: float, _: Any) -> None:
        scale = min(width / self._width, height / self._height)
        place = f"{scale:.8f} 0 0 {scale:.8f} {-self._left * scale:.5f} {-self._top * scale:.5f} cm"
        stream.stream.append(b"q %s %s\n%s\nQ" % (_INK.encode(), place.encode(), self._drawing))


def _operators(element: ElementTree.Element) -> Iterator[str]:
    yield "q"
    for kind, numbers in re.findall(r"(translate|scale)\(([^)]*)\)", element.get("transform", "")):
        x, y, *_ = [*re.split("[, ]+", numbers), "0" if kind == "translate" else numbers]
        yield f"1 0 0 1 {x} {y} cm" if kind == "translate" else f"{x} 0 0 {y} 0 0 cm"
    if element.get("d"):
        yield _outline(element.attrib["d"])
    elif element.tag.endswith("rect"):
        yield " ".join(element.get(side, "0") for side in ("x", "y", "width", "height")) + " re f"
    for child in element:
        yield from _operators(child)
    yield "Q"


@cache
def _outline(path: str) -> str:
    pen = _Pen()
    parse_path(path, pen)
    return " ".join([*pen.operators, "f"])


class _Pen(BasePen):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.operators: list[str] = []

    def _moveTo(self, to: tuple[float, float]) -> None:
        self.operators.append("{:.0f} {:.0f} m".format(*to))

    def _lineTo(self, to: tuple[float, float]) -> None:
        self.operators.append("{:.0f} {:.0f} l".format(*to))

    def _curveToOne(self, *points: tuple[float, float]) -> None:
        self.operators.append(" ".join(f"{x:.0f} {y:.0f}" for x, y in points) + " c")
