"""nbgrader's and otter's points become the marks of their exercises."""

import re
from contextlib import suppress

from labsheet.course.outline.nodes import Box, Cell, Node, text_of, walk
from labsheet.errors import Place

_OTTER = re.compile(r"(?ms)^\W*BEGIN QUESTION\s*$.*?^points:[ \t]*([-\d., \n\[\]]+)")


def add_points(nodes: list[Node], cells: list[Cell]) -> None:
    """nbgrader's stand on an answer or on the tests below it, and otter's above the question."""
    boxes = [node for node in walk(nodes) if isinstance(node, Box) and node.role == "exercise"]
    spans = [(box, [_position(node.place) for node in walk([box])]) for box in boxes]
    for cell in cells:
        at, graded = _position(cell.place), cell.options.get("nbgrader")
        if isinstance(graded, dict) and graded.get("grade"):
            typed = [str(graded.get("points"))]
            owners = [box for box, span in spans if min(span) <= at][-1:]
        elif isinstance(graded, dict) and graded.get("task"):  # It is a question with no answer.
            typed = [str(graded.get("points"))]
            owners = [box for box, span in spans if any(cell == at[0] for cell, _ in span)][:1]
        elif cell.kind != "code" and (found := _OTTER.search(text_of(cell.lines))):
            typed = re.findall(r"[\d.]+", found[1])
            owners = [box for box, span in spans if max(span) > at][:1]
        else:
            continue
        with suppress(ValueError):
            points = sum(map(float, typed))
            for box in owners if 0 < points <= 1000 else ():
                box.marks = round((box.marks or 0) + points, 6)


def _position(place: Place) -> tuple[int, int]:
    return place.cell or 0, place.line or 0
