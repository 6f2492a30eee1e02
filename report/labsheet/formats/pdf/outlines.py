"""A formula's SVG as a PDF's drawing operators. WeasyPrint would read every letter anew."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree

from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path

_INK = "0.114 0.137 0.165 rg"
_MORE = re.compile(r'<(?!/|g\b|path\b|rect\b)| stroke=| fill="(?!currentColor)|rotate|matrix|style')


def operators_of(svg: str) -> str | None:
    """They fill the unit square. None unless the formula is only letters and rules, as most are."""
    if _MORE.search(svg.removeprefix("<svg")):
        return None
    root = ElementTree.fromstring(svg)
    left, top, width, height = map(float, root.attrib["viewBox"].split())
    place = f"{1 / width:.10f} 0 0 {-1 / height:.10f} {-left / width:.6f} {1 + top / height:.6f} cm"
    return "\n".join([f"q {_INK} {place}", *_operators(root), "Q"])


def _operators(element: ElementTree.Element) -> Iterator[str]:
    moves = re.findall(r"(translate|scale)\(([^)]*)\)", element.get("transform", ""))
    yield from ["q"] if moves else []
    for kind, numbers in moves:
        x, y, *_ = [*re.split("[, ]+", numbers), "0" if kind == "translate" else numbers]
        yield f"1 0 0 1 {x} {y} cm" if kind == "translate" else f"{x} 0 0 {y} 0 0 cm"
    if element.get("d"):
        yield _outline(element.attrib["d"])
    elif element.tag.endswith("rect"):
        yield " ".join(element.get(side, "0") for side in ("x", "y", "width", "height")) + " re f"
    for child in element:
        yield from _operators(child)
    yield from ["Q"] if moves else []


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
