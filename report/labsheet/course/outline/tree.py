"""The outline while it is being read, with the boxes that are still open."""

import re

from labsheet.course import answers
from labsheet.errors import Place

from .nodes import Box, Line, Node, Prose, Role, text_of

ITEM = re.compile(r"\s*(?:[-*+]|[*_]*\(?(?:\d+|[a-z])[.)][*_]*)\s")

_STRETCHES: dict[str, Role] = {"answer": "answer", "private": "private", "question": "exercise"}


class Tree:
    def __init__(self) -> None:
        self.top = Box("loose", Place())
        self.run = 0  # Counts the cells of prose.
        self._open: list[tuple[str, Box]] = [("", self.top)]

    @property
    def closers(self) -> list[str]:
        """What ends each open box, the innermost last."""
        return [closer for closer, _ in self._open]

    @property
    def last_prose(self) -> Prose | None:
        """The prose that the next line would continue."""
        last = next(reversed(self._open[-1][1].children), None)
        return last if isinstance(last, Prose) and last.run == self.run else None

    def prose_above(self) -> str:
        siblings = (node for node in self._open[-1][1].children if isinstance(node, Prose))
        return "\n".join(text_of(prose.lines) for prose in siblings if prose.run == self.run)

    def add(self, node: Node) -> None:
        self._open[-1][1].children.append(node)

    def add_line(self, line: Line) -> None:
        """Prose is cut wherever a question or an answer could start."""
        if (last := self.last_prose) and not (line.text.strip() and _starts_anew(line.text, last)):
            last.lines.append(line)
        elif line.text.strip():
            self.add(Prose([line], self.run))

    def begin(self, closer: str, box: Box) -> None:
        self.add(box)
        self._open.append((closer, box))

    def end(self, closer: str) -> None:
        """Close the innermost box that ends so, with all inside it. A stray end closes nothing."""
        for depth, (other, box) in reversed([*enumerate(self._open)]):
            if other == closer:
                del self._open[depth:]
                return
            if closer[0] in "<:" and box.role == "answer" and not other.startswith("<"):
                return  # It may have been meant for something within the answer.

    def edge(self, edge: answers.Edge, line: Line, name: str = "") -> None:
        if not edge.begins or edge.stretch == "question":
            self.end(edge.stretch)
        if edge.begins:
            role, marker = _STRETCHES.get(edge.stretch, "loose"), f"`{line.text.strip()}`"
            self.begin(edge.stretch, Box(role, line.place, marker, name=name, by_line=True))


def _starts_anew(text: str, last: Prose) -> bool:
    asks = text[:1] in "*_<" and answers.question_label(text)
    apart = last.fenced or not last.lines[-1].text.strip()
    return bool(apart or asks or ITEM.match(text) or answers.lead_in(text, amid=True))
