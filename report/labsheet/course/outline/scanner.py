"""From cells to a tree of boxes. A box may start in one cell and end in another."""

import re
from collections import deque

from labsheet.course import answers
from labsheet.errors import Place

from . import boxes
from .code import code_node, has_gap, unshown_by, with_our_markers
from .comments import CODE, without_comments
from .fences import DIRECTIVE, as_markdown, chunk_of, directive_options, fence_in, take_fenced
from .nodes import Box, Cell, Heading, Line, Node, Prose, Role, text_of

_DIVISION = re.compile(r"(\s*)(:{3,})\s*(.*?)[\s:]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*?)(?:\s+#+)?\s*$")
_HTML_HEADING = re.compile(r"\s*(?:<center>)?<h([1-6])\b[^>]*>(.*)</h\1>(?:</center>)?\s*$", re.I)
_ITEM = re.compile(r"\s*(?:[-*+]|[*_]*\(?(?:\d+|[a-z])[.)][*_]*)\s")
_TAG = re.compile(
    rf"{CODE}|<%-?\s*(?P<end>end)?(?P<own>exercise|solution)\b.*?%>"
    r"|<(?P<close>/)?(?P<html>div|details|solution|answer)\b(?P<attributes>[^<>]*)>"
    r"|<!--(?P<side>BEGIN|END) (?P<stretch>\w+)-->",
    re.I,
)
_SUMMARY = re.compile(r"\s*<summary\b[^>]*>(.*?)</summary>", re.S | re.I)
_STRETCHES: dict[str, Role] = {"answer": "answer", "private": "private", "question": "exercise"}


class Scanner:
    def __init__(self, jupyter: bool = False, running: bool = False) -> None:
        """With `running`, a fence such as ```{python} is a code cell."""
        self._jupyter, self._running = jupyter, running
        self._open: list[tuple[str, Box]] = [("", Box("loose", Place()))]  # With what closes each.
        self._run = 0

    def scan(self, cells: list[Cell]) -> list[Node]:
        for number, cell in enumerate(cells):
            if cell.kind == "code":
                self._code(cell)
            elif cell.kind == "raw" and self._otter(cell.lines):
                pass
            elif cell.kind == "raw" and self._jupyter:
                fence = Line("~~~~~~", cell.place)
                self._add(Prose([fence, *cell.lines, fence], self._run, fenced=True))
            else:
                self._markdown(cell, cells[number + 1 :])
        return self._open[0][1].children

    def _code(self, cell: Cell) -> None:
        if node := code_node(cell, any(closer == "tests" for closer, _ in self._open)):
            self._add(node)

    def _markdown(self, cell: Cell, later: list[Cell]) -> None:
        self._run += 1
        unshown = unshown_by(cell)
        marker = answers.cell_marker(cell.options, cell.tags) or "hide-cell" * (
            "hide-cell" in unshown
        )
        if re.fullmatch(r"#+\s*ignore\W*", cell.lines[0].text, re.I):
            marker, unshown = "", f"`{cell.lines[0].text}`"
        # nbgrader gives students what is outside the marked lines of an answer, if any are.
        marked = "nbgrader" in marker and has_gap(with_our_markers(cell.lines))
        if (marker or unshown) and not marked:
            role: Role = "answer" if marker else "private"
            self._begin("cell", Box(role, cell.place, unshown or marker))
        self._lines(without_comments(cell.lines, scripts=self._jupyter))
        self._end("cell")
        # Jupyter closes what a cell leaves open, but an answer lasts until its author closed it.
        while (closer := self._open[-1][0]).startswith("<"):
            texts = (text_of(other.lines).lower() for other in later if other.kind != "code")
            spans = any(t.count(f"</{closer[1:]}") > t.count(closer) for t in texts)
            if spans:
                break
            self._open.pop()

    def _lines(self, given: list[Line]) -> None:
        lines = deque(given)
        while lines:
            text, place = line = lines.popleft()
            if fence := fence_in(text):
                self._fence(line, fence[2].strip(), take_fenced(lines, fence, place))
            elif found := _DIVISION.match(text):
                self._division(found, place, lines)
            elif self._tag(line, lines):
                pass
            elif (edge := answers.edge(text)) and (text.isupper() or text.lstrip()[0] in "#="):
                self._edge(edge, line)
            elif found := _HEADING.match(text):
                self._add(Heading(len(found[1]), found[2], place))
            elif found := _HTML_HEADING.match(text):
                self._add(Heading(int(found[1]), found[2].strip(), place))
            elif self._underlined(text, lines):
                self._add(Heading(1 if "=" in lines.popleft().text else 2, text.strip(), place))
            else:
                self._prose(line)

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
                self._add(Prose(markdown, self._run, fenced=True))
            elif self._directive("fence", found, options, opening.place):
                self._lines(without_comments([*rest], self._jupyter) if rest else [])
                self._end("fence")
        else:
            body = with_our_markers(body) if body and has_gap(with_our_markers(body)) else body
            block = Prose([opening, *body, closing], self._run, fenced=True)
            marker = "a solution's marker in code that is not run"
            self._add(Box("answer", opening.place, marker, [block]) if has_gap(body) else block)

    def _division(self, found: re.Match[str], place: Place, lines: deque[Line]) -> None:
        if not found[3]:
            self._end(":::")
        elif named := DIRECTIVE.fullmatch(found[3]):
            if not self._directive(":::", named, directive_options(lines), place):
                while lines and not _DIVISION.match(lines.popleft().text):
                    pass
        else:
            self._begin(":::", boxes.division(found[3], place))

    def _directive(
        self, closer: str, named: re.Match[str], options: dict[str, str], place: Place
    ) -> bool:
        """Whether it has a body. MyST's gated kind is a pair of directives, with cells between."""
        gate, _, side = named[1].rpartition("-")
        if side == "end":
            self._end(gate)
            return False
        box = boxes.directive(named[1], named[2], options, place)
        if side == "start":
            self._begin(gate, box)
            box = Box("loose", place)
        self._begin(closer, box)
        return True

    def _tag(self, line: Line, lines: deque[Line]) -> bool:
        """Act on the first tag of the line that opens or closes a box, and put back the rest."""
        for found in _TAG.finditer(line.text):
            before, after = line.text[: found.start()], line.text[found.end() :]
            name = (found["html"] or "").lower()
            if not (name or found["own"] or found["side"]):
                continue
            if name == "div" and self._is_layout(before, after, found):
                continue
            if before.strip(" \t>"):
                self._lines([Line(before, line.place)])
            lines.appendleft(Line(after, line.place))
            if found["side"]:
                self._edge(answers.Edge(found["side"] == "BEGIN", found["stretch"]), line)
            elif found["end"] or found["close"]:
                self._end(f"<{name}" if name else f"own {found['own']}")
            elif name:
                summary = _take_summary(lines) if name == "details" else ""
                self._begin(
                    f"<{name}", boxes.element(name, found["attributes"], summary, line.place)
                )
            else:
                role: Role = "exercise" if found["own"] == "exercise" else "answer"
                box = Box(role, line.place, attributes=found[0], own=True)
                self._begin(f"own {found['own']}", box)
            if not lines[0].text.strip():
                lines.popleft()
            return True
        return False

    def _is_layout(self, before: str, after: str, found: re.Match[str]) -> bool:
        """A plain division amid other things, as in a table, is left to Pandoc."""
        siblings = self._open[-1][1].children
        above = [text_of(n.lines) for n in siblings if isinstance(n, Prose) and n.run == self._run]
        text = "".join([*above, before]).lower()
        if found["close"]:
            return text.count("<div") > text.count("</div")
        amid = text.count("<table") > text.count("</table") or (before.strip() and "</div" in after)
        return bool(amid) and boxes.element("div", found["attributes"], "", Place()).role == "plain"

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
                self._edge(edge, line, named[1] if named else "")
                return True
        return False

    def _edge(self, edge: answers.Edge, line: Line, name: str = "") -> None:
        if edge.begins:
            if edge.stretch == "question":
                self._end("question")
            role = _STRETCHES.get(edge.stretch, "loose")
            marker = f"`{line.text.strip()}`"
            self._begin(edge.stretch, Box(role, line.place, marker, name=name, by_line=True))
        else:
            self._end(edge.stretch)

    def _underlined(self, text: str, lines: deque[Line]) -> bool:
        last = self._open[-1][1].children[-1:]
        joined = last and isinstance(last[0], Prose) and last[0].run == self._run
        if joined and isinstance(last[0], Prose) and last[0].lines[-1].text.strip():
            return False
        words = re.match(r" {0,3}[^\s|>-]", text) and not _ITEM.match(text) and "|" not in text
        return bool(words and lines and re.fullmatch(r" {0,3}(=+|-+)\s*", lines[0].text))

    def _prose(self, line: Line) -> None:
        siblings = self._open[-1][1].children
        last = siblings[-1] if siblings else None
        if not (isinstance(last, Prose) and last.run == self._run):
            if line.text.strip():
                siblings.append(Prose([line], self._run))
        elif line.text.strip() and (
            last.fenced
            or not last.lines[-1].text.strip()
            or _ITEM.match(line.text)
            or answers.lead_in(line.text)
            or (line.text[:1] in "*_<" and answers.question_label(line.text))
        ):
            siblings.append(Prose([line], self._run))
        else:
            last.lines.append(line)

    def _add(self, node: Node) -> None:
        self._open[-1][1].children.append(node)

    def _begin(self, closer: str, box: Box) -> None:
        self._add(box)
        self._open.append((closer, box))

    def _end(self, closer: str) -> None:
        """Close the innermost box that ends so, with all inside it. A stray end closes nothing."""
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == closer:
                del self._open[depth:]
                return
            if closer[0] in "<:" and self._open[depth][1].own:
                return


def _take_summary(lines: deque[Line]) -> str:
    found = _SUMMARY.match(text := text_of([*lines]))
    if not found:
        return ""
    for _ in range(found[0].count("\n")):
        lines.popleft()
    lines[0] = Line(text[found.end() :].partition("\n")[0], lines[0].place)
    return found[1]
