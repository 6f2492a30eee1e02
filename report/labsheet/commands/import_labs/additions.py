"""What a lab adds to its students' copy, and would give to students as it stands."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches

from labsheet.course import answers
from labsheet.course.onefile.lab import with_answers
from labsheet.course.onefile.sections import banner_above, title_among
from labsheet.course.outline.nodes import (
    Cell,
    Code,
    Heading,
    Node,
    Prose,
    lines_of,
    outside_answers,
    text_of,
)
from labsheet.course.outline.scanner import Scanner
from labsheet.errors import Place
from labsheet.worksheet.gaps import hidden_lines

from .copies import Copy
from .marking import Added, with_code_marked, with_prose_marked
from .twin import OPEN_ENDED, Twin, gist, is_picked

_SETUP = re.compile(r"\s*(import |from \S+ import |%matplotlib|%config|%load_ext|#\|)")
_LONG = 25  # Letters, with which a line is not the same as another by chance.


def mark_additions(copy: Copy, twin: Twin) -> bool:
    """Whether there were any."""
    public = {(place.cell, place.line) for place in _public(_outline(copy))}
    everything = "".join(line.gist for line in twin.lines)
    additions, marked = _additions(copy, twin), False
    for number, cell in enumerate(copy.cells, 1):
        lines, added = cell.source.split("\n"), additions.get(number, {})
        shown = {row for row in range(len(lines)) if (number, row + 1) in public}
        if cell.cell_type == "code":
            has_moved = len(whole := "".join(map(gist, lines))) > _LONG and whole in everything
            new = {row: old for row, old in added.items() if not _SETUP.match(lines[row])}
            if has_moved or not new.keys() & shown:
                continue
            if re.search("(?m)^%%", cell.source):  # Its lines may be in another language.
                cell.metadata["tags"] = [*cell.metadata.get("tags", []), "solution"]
            else:
                cell.source = with_code_marked(lines, new, shown)
            marked = True
        elif new := {
            row: old
            for row, old in added.items()
            if row in shown and not _says_no_more(lines[row], old, everything)
        }:
            cell.source, marked = with_prose_marked(lines, new), True
    return marked


def _additions(copy: Copy, twin: Twin) -> dict[int, Added]:
    """By the number of each cell."""
    own = [
        (number, row, bare)
        for number, cell in enumerate(copy.cells, 1)
        for row, line in enumerate(cell.source.split("\n"))
        if (bare := gist(line))
    ]
    theirs, found = twin.lines, dict[int, Added]()
    gists = [line.gist for line in theirs], [each for *_, each in own]
    matcher = SequenceMatcher(None, *gists, autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        code = [line.text for line in theirs[start:end] if line.is_code]
        prose = [line.text for line in theirs[start:end] if not line.is_code]
        for number, row, _ in own[first:last] if kind != "equal" else ():
            is_code = copy.cells[number - 1].cell_type == "code"
            found.setdefault(number, {})[row] = code if is_code else prose
    return found


def _says_no_more(line: str, old: list[str], everything: str) -> bool:
    """Whether it was only moved, wrapped anew, shortened or spelt otherwise."""
    for other in get_close_matches(line, old, 1):
        if OPEN_ENDED.search(other) or is_picked(line):  # Leaving words out may be the answer.
            return False
        known, words = (re.findall(r"\w+", text.casefold()) for text in (other, line))
        left = iter(known)  # In their order, which may be the answer too.
        if all(any(_is_alike(word, each) for each in left) for word in words):
            return True
    return len(gist(line)) > _LONG and gist(line) in everything


def _is_alike(word: str, other: str) -> bool:
    """A misspelling leaves its start as it was, unlike `significant` and `insignificant`."""
    is_near = word.isalpha() and word[:2] == other[:2]
    return word == other or (is_near and SequenceMatcher(None, word, other).ratio() > 0.85)


def _outline(copy: Copy) -> list[Node]:
    """With the answers that are marked already. A line's place is its cell and its row there."""
    cells = [
        Cell(cell.cell_type, lines_of(cell.source, Place(copy.path.name, 1, n)), cell.metadata)
        for n, cell in enumerate(copy.cells, 1)
    ]
    nodes = Scanner(jupyter=copy.path.suffix.lower() != ".qmd").scan(cells)
    title = title_among(nodes)
    return with_answers(nodes, title, banner_above(title, nodes))


def _public(nodes: list[Node]) -> Iterator[Place]:
    for node in outside_answers(nodes):
        match node:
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
