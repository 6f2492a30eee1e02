"""What a notebook adds to its students' copy, and would give to students as it stands."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from typing import Any

from labsheet.course import answers
from labsheet.course.outline.nodes import Box, Code, Heading, Node, Prose, text_of
from labsheet.errors import Place
from labsheet.worksheet.gaps import hidden_lines

from .marking import Added, with_code_marked, with_prose_marked
from .twin import Twin, gist

_SETUP = re.compile(r"\s*(import |from \S+ import |%matplotlib|%config|%load_ext|#\|)")
_LONG = 25  # Letters, with which a line is not the same as another by chance.


def mark_additions(notebook: Any, twin: Twin, nodes: list[Node]) -> bool:
    """Whether there were any. `nodes` are the notebook's outline."""
    public = {(place.cell, place.line) for place in _public(nodes)}
    additions, everything, marked = _additions(notebook, twin), gist("".join(twin.lines)), False
    for number, cell in enumerate(notebook.cells, 1):
        lines, added = cell.source.splitlines(), additions.get(number, {})
        shown = {row for row in range(len(lines)) if (number, row + 1) in public}
        if cell.cell_type == "code":
            has_moved = len(whole := gist(cell.source)) > _LONG and whole in everything
            new = {row: old for row, old in added.items() if not _SETUP.match(lines[row])}
            if new.keys() & shown and not has_moved:
                cell.source, marked = with_code_marked(lines, new, shown), True
        elif new := {
            row: old
            for row, old in added.items()
            if row in shown and not _says_no_more(lines[row], old, everything)
        }:
            cell.source, marked = with_prose_marked(lines, new), True
    return marked


def _additions(notebook: Any, twin: Twin) -> dict[int, Added]:
    """By the number of each cell."""
    own = [
        (number, row, gist(line))
        for number, cell in enumerate(notebook.cells, 1)
        for row, line in enumerate(cell.source.splitlines())
        if gist(line)
    ]
    theirs, found = [line for line in twin.lines if gist(line)], dict[int, Added]()
    matcher = SequenceMatcher(None, [*map(gist, theirs)], [g for *_, g in own], autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        for number, row, _ in own[first:last] if kind != "equal" else ():
            found.setdefault(number, {})[row] = theirs[start:end]
    return found


def _says_no_more(line: str, old: list[str], everything: str) -> bool:
    """Whether it was only moved, wrapped anew, shortened or spelt otherwise."""
    if len(gist(line)) > _LONG and gist(line) in everything:
        return True
    for other in get_close_matches(line, old, 1):
        known, words = (re.findall(r"\w+", text.casefold()) for text in (other, line))
        return all(
            word in known or (word.isalpha() and get_close_matches(word, known, cutoff=0.85))
            for word in words
        )
    return False


def _public(nodes: list[Node]) -> Iterator[Place]:
    for node in nodes:
        match node:
            # A file that is hidden for its name alone has no marker yet.
            case Box() if node.role not in ("answer", "private") or not node.place.line:
                yield from _public(node.children)
            case Heading():
                yield node.place
            case Prose():
                yield from (line.place for line in node.lines)
            case Code():
                hidden = hidden_lines(text_of(node.cell.lines))
                lines = enumerate(node.cell.lines, 1)
                yield from (
                    place
                    for n, (text, place) in lines
                    if n not in hidden and text.strip() and not answers.GAP_EDGE.match(text)
                )
