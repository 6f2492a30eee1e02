"""A document's shape: its prose, headings and code, and the boxes that hold answers."""

from .nodes import Cell, Node
from .scanner import Scanner
from .titles import with_titled_answers


def outline(cells: list[Cell], jupyter: bool = False, running: bool = False) -> list[Node]:
    return with_titled_answers(Scanner(jupyter, running).scan(cells))
