"""From cells to a tree of boxes. A box may start in one cell and end in another."""

import re
from collections import deque

from labsheet.course import answers
from labsheet.errors import Place

from . import boxes, tags
from .code import code_node, unshown_by, with_our_markers
from .comments import without_comments
from .fences import DIRECTIVE, as_markdown, chunk_of, directive_options, fence_in, take_fenced
from .nodes import Box, Cell, Heading, Line, Node, Prose, Role, is_box, text_of
from .tree import ITEM, Tree

_DIVISION = re.compile(r"(\s*)(:{3,})\s*(.*?)[\s:]*$")
# A division that is mistyped, or starts where none can: `:: solution`, `- ::: {.answer}`.
_SLIP = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:[:;：] ?){2,}\s*(\{.*\}|\.?[\w-]+)[\s:]*")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*?)(?:\s+#+)?\s*$")
_HTML_HEADING = re.compile(r"\s*(?:<center>)?<h([1-6])\b[^>]*>(.*)</h\1>(?:</center>)?\s*$", re.I)


class Scanner:
    def __init__(self, jupyter: bool = False, running: bool = False) -> None:
        """With `running`, a fence such as ```{python} is a code cell."""
        self._jupyter, self._running = jupyter, running
        self._tree = Tree()

    def scan(self, cells: list[Cell]) -> list[Node]:
        for number, cell in enumerate(cells):
            if cell.kind == "code":
                self._code(cell)
            elif cell.kind == "raw" and self._otter(cell.lines):
                pass
            elif cell.kind == "raw" and self._jupyter:
                fence = Line("~~~~~~", cell.place)
                self._tree.add(Prose([fence, *cell.lines, fence], self._tree.run, fenced=True))
            else:
                self._markdown(cell, cells[number + 1 :])
        return self._tree.top.children

    def _code(self, cell: Cell) -> None:
        if node := code_node(cell, "tests" in self._tree.closers):
            self._tree.add(node)

    def _markdown(self, cell: Cell, later: list[Cell]) -> None:
        self._tree.run += 1
        unshown = unshown_by(cell)
        marker = answers.cell_marker(cell.options, cell.tags) or "hide-cell" * (
            "hide-cell" in unshown
        )
        if re.fullmatch(r"#+\s*ignore\W*", cell.lines[0].text, re.I):
            marker, unshown = "", f"`{cell.lines[0].text}`"
        # nbgrader gives students what is outside the marked lines of an answer, if any are.
        marked = "nbgrader" in marker and _is_marked(cell.lines)
        if (marker or unshown) and not marked:
            role: Role = "answer" if marker else "private"
            self._tree.begin("cell", Box(role, cell.place, unshown or marker))
        self._lines(without_comments(cell.lines, scripts=self._jupyter))
        self._tree.end("cell")
        # Jupyter closes what a cell leaves open, but an answer lasts until its author closed it.
        while (closer := self._tree.closers[-1]).startswith("<"):
            texts = (text_of(other.lines).lower() for other in later if other.kind != "code")
            spans = any(t.count(f"</{closer[1:]}") > t.count(closer) for t in texts)
            if spans:
                break
            self._tree.end(closer)

    def _lines(self, given: list[Line]) -> None:
        lines = deque(given)
        while lines:
            text, place = line = lines.popleft()
            if fence := fence_in(text):
                self._fence(line, fence[2].strip(), take_fenced(lines, fence, place))
            elif found := _DIVISION.match(text):
                self._division(found, place, lines)
            elif (found := _SLIP.fullmatch(text)) and is_box(
                box := boxes.division(found[1], place), "answer"
            ):
                self._tree.begin(":::", box)
            elif found := tags.first_tag(self._tree, text):
                if text[: found.start()].strip(" \t>"):
                    self._lines([Line(text[: found.start()], place)])
                tags.follow(self._tree, found, place, lines)
            elif (edge := answers.edge(text)) and (text.isupper() or text.lstrip()[0] in "#="):
                self._tree.edge(edge, line)
            elif found := _HEADING.match(text):
                self._tree.add(Heading(len(found[1]), found[2], place))
            elif found := _HTML_HEADING.match(text):
                self._tree.add(Heading(int(found[1]), found[2].strip(), place))
            elif self._underlined(text, lines):
                self._tree.add(
                    Heading(1 if "=" in lines.popleft().text else 2, text.strip(), place)
                )
            else:
                self._tree.add_line(line)

    def _fence(self, opening: Line, info: str, taken: list[Line]) -> None:
        *body, closing = taken
        if self._running and (cell := chunk_of(info, opening, body)):
            self._code(cell)
        elif info in ("otter", "") and self._otter(body, configures=not info):
            pass
        elif (found := DIRECTIVE.fullmatch(info)) and found[1] not in ("python", "r"):
            rest = deque(body)
            options = directive_options(rest)
            if (markdown := as_markdown(found[1], found[2], options, opening, [*rest])) is not None:
                self._tree.add(Prose(markdown, self._tree.run, fenced=True))
            elif self._directive("fence", found, options, opening.place):
                self._lines(without_comments([*rest], self._jupyter) if rest else [])
                self._tree.end("fence")
        else:
            marked = bool(body) and _is_marked(body)
            body = (
                with_our_markers(body)
                if body and (marked or "HIDDEN TEST" in text_of(body))
                else body
            )
            block = Prose([opening, *body, closing], self._tree.run, fenced=True)
            marker = "a solution's marker in code that is not run"
            self._tree.add(Box("answer", opening.place, marker, [block]) if marked else block)

    def _division(self, found: re.Match[str], place: Place, lines: deque[Line]) -> None:
        if not found[3]:
            self._tree.end(":::")
        elif named := DIRECTIVE.fullmatch(found[3]):
            if not self._directive(":::", named, directive_options(lines), place):
                while lines and not _DIVISION.match(lines.popleft().text):
                    pass
        else:
            self._tree.begin(":::", boxes.division(found[3], place))

    def _directive(
        self, closer: str, named: re.Match[str], options: dict[str, str], place: Place
    ) -> bool:
        """Whether it has a body. MyST's gated kind is a pair of directives, with cells between."""
        gate, _, side = named[1].rpartition("-")
        if side == "end":
            self._tree.end(gate)
            return False
        box = boxes.directive(named[1], named[2], options, place)
        if side == "start":
            self._tree.begin(gate, box)
            box = Box("loose", place)
        self._tree.begin(closer, box)
        return True

    def _otter(self, lines: list[Line], configures: bool = False) -> bool:
        """A raw cell that bounds a block of otter's. Its first format had no end to a question."""
        for line in lines[: 1 if configures else None]:
            if re.match(r"(# ASSIGNMENT CONFIG|BEGIN ASSIGNMENT)\s*$", line.text, re.I):
                return True
            if (edge := answers.edge(line.text)) and configures:
                return line.text.strip() == "BEGIN QUESTION"
            if edge and edge.begins and edge.stretch != "question" and len(lines) > 1:
                ends = (answers.edge(other.text) for other in lines)
                if (
                    answers.Edge(False, edge.stretch) in ends
                ):  # The whole stretch is in this one cell.
                    self._lines(lines)
                    return True
            if edge:
                named = re.search(r"(?m)^name:\s*[\"']?([\w.-]+)", text_of(lines))
                self._tree.edge(edge, line, named[1] if named else "")
                return True
        return False

    def _underlined(self, text: str, lines: deque[Line]) -> bool:
        if (last := self._tree.last_prose) and last.lines[-1].text.strip():
            return False
        words = re.match(r" {0,3}[^\s|>-]", text) and not ITEM.match(text) and "|" not in text
        return bool(words and lines and re.fullmatch(r" {0,3}(=+|-+)\s*", lines[0].text))


def _is_marked(lines: list[Line]) -> bool:
    return answers.has_gap(text_of(with_our_markers(lines)))
