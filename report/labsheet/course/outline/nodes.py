"""The parts of a document, as its author wrote them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from labsheet.errors import Place


class Line(NamedTuple):
    text: str
    place: Place


def lines_of(text: str, first: Place) -> list[Line]:
    return [Line(line, first.below(number)) for number, line in enumerate(text.split("\n"))]


def text_of(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


def rewritten(
    lines: list[Line],
    pattern: re.Pattern[str],
    change: Callable[[re.Match[str], Place], str | None],
) -> list[Line]:
    """`lines` with each match changed. Where `change` gives None, the first sign is escaped."""
    text, position = text_of(lines), 0
    written = [Line("", line.place) for line in lines[:1]]

    def write(new: str, start: int, end: int) -> None:
        row, last = text.count("\n", 0, start), text.count("\n", 0, end)
        first, *others = new.split("\n")
        written[-1] = Line(written[-1].text + first, written[-1].place)
        written.extend(Line(t, lines[min(row + n, last)].place) for n, t in enumerate(others, 1))

    while found := pattern.search(text, position):
        write(text[position : found.start()], position, found.start())
        new = change(found, lines[text.count("\n", 0, found.start())].place)
        position = found.start() + 1 if new is None else found.end()
        write(f"\\{found[0][0]}" if new is None else new, found.start(), position)
    if lines:
        write(text[position:], position, len(text))
    return written


@dataclass(frozen=True)
class Cell:
    kind: Literal["markdown", "code", "raw"]
    lines: list[Line]  # Never empty.
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def place(self) -> Place:
        return self.lines[0].place

    @property
    def tags(self) -> list[str]:
        tags = self.options.get("tags") or []
        listed = tags if isinstance(tags, list) else str(tags).split(",")
        return [str(tag).strip().replace("_", "-") for tag in listed]


@dataclass
class Prose:
    """A paragraph, an item of a list or a block of unrun code, with the blank lines below it."""

    lines: list[Line]
    run: int  # The same for neighbours in one cell, which are read as one text.
    fenced: bool = False

    @property
    def place(self) -> Place:
        return self.lines[0].place


@dataclass
class Heading:
    level: int
    text: str
    place: Place


@dataclass
class Code:
    cell: Cell
    gap: bool = False  # Some of its lines are for students to fill in.

    @property
    def place(self) -> Place:
        return self.cell.place


# `private` is for nobody: its code runs, and nothing of it is shown. `loose` only groups.
Role = Literal["plain", "loose", "exercise", "answer", "private"]


@dataclass
class Box:
    role: Role
    place: Place
    marker: str = ""  # How its author marked it, in words for a message.
    children: list["Node"] = field(default_factory=list)
    attributes: str = ""  # Of a plain box, as Pandoc takes them; of our own exercise, its tag.
    name: str = ""
    label: str = ""
    title: str = ""
    marks: float | None = None
    own: bool = False  # Written with our own tags.
    titled: bool = False  # It is no box in the file: only a title says where it starts.
    by_line: bool = False  # Its tool gives students the lines of code that are not marked.


Node = Prose | Heading | Code | Box


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        if isinstance(node, Box):
            yield from walk(node.children)


def outside_answers(nodes: list[Node]) -> Iterator[Node]:
    """As `walk`, but not into what students do not see."""
    for node in nodes:
        yield node
        if isinstance(node, Box) and node.role not in ("answer", "private"):
            yield from outside_answers(node.children)


def is_box(node: Node, *roles: Role) -> bool:
    return isinstance(node, Box) and node.role in roles


def solves(node: Node) -> bool:
    return is_box(node, "answer") or (isinstance(node, Code) and node.gap)
