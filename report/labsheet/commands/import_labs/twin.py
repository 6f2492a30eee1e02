"""Many lecturers keep each lab twice. This finds the students' copy of one with solutions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from labsheet.course import answers
from labsheet.course.outline.tree import ITEM
from labsheet.errors import CourseError
from labsheet.system.inventory import signature

from .copies import Copy, copy_of

MOST_TRIED = 12  # Of the files nearby, those with the most similar names.

_STAFF = re.compile(
    r"(?<!re)sol(ved|n|ution)|resuelt"
    r"|\b(key|master|completed?|filled|corrections?|prof|dozent)\b"
)
_STUDENTS = re.compile(
    r"\b(stud(ent|ierend)\w*|[eé]l[eè]ves?|[eé]tudiants?|estudiantes?|alumnos?|blank|starter)\b"
)
# A blank or a choice in a sentence.
OPEN_ENDED = re.compile(r"_{2,}|\.\.\.|…|\bX+\b|\[ ?\]|[a-z] ?/ ?[a-z]| or ", re.I)


class Typed(NamedTuple):
    text: str
    gist: str
    is_code: bool


@dataclass(frozen=True)
class Twin:
    path: Path
    lines: list[Typed]  # Without the blank ones.
    gists: frozenset[str]

    @cached_property
    def blanks(self) -> int:
        code = (line.text for line in self.lines if line.is_code)
        return sum(
            has_blank(text) or ("#" in text and answers.is_placeholder(text)) for text in code
        )


def twin_of(copy: Copy, has_answers: bool) -> Twin | None:
    """The file nearby that this one mostly holds, if a name or its blanks show it to be students'.

    With `has_answers`, the file itself says that it is the one with solutions.
    """
    path, own = copy.path, _as_twin(copy)
    has_answers = has_answers or _is_for_staff(path)
    best, found = 0.5, None
    for other in sorted(_nearby(path), key=lambda p: (-_likeness(path, p), p.name))[:MOST_TRIED]:
        with suppress(CourseError, OSError):
            twin = _read(other, signature(other.stat()))
            shared = len(own.gists & twin.gists)
            is_near = shared > len(own.gists) / 10 and shared / len(twin.gists) > best
            if is_near and (has_answers or _is_emptier(twin, own)):
                best, found = shared / len(twin.gists), twin
    return found


def gist(line: str) -> str:
    """A line without the spaces and markup that differ between copies to no purpose."""
    return re.sub(r"\.\./|</?[bi]>|[\s*_`#>]", "", line).replace('"', "'") + "!" * is_picked(line)


def is_picked(line: str) -> bool:
    """An item in bold or the like, as the right one among choices may be."""
    item = ITEM.match(line)
    return bool(item and re.search(r"\*\w|__\w|<(b|u|strong|mark)>|\[x\]", line[item.end() :]))


def has_blank(code: str) -> bool:
    return bool(re.search(r"(?<![\w.\[])(\.\.\.|_{3,})(?![\w.])|\bTODO\b|NotImplementedE", code))


def _is_emptier(twin: Twin, own: Twin) -> bool:
    is_named = _STUDENTS.search(_words(twin.path)) and not _STUDENTS.search(_words(own.path))
    is_within = len(twin.gists & own.gists) > 0.7 * len(twin.gists)  # Two labs may share half.
    return bool(is_named) or (is_within and twin.blanks > 2 * own.blanks + 1)


@cache
def _is_for_staff(path: Path) -> bool:
    names = [path.stem, path.parent.name]
    named = answers.names_answer(names) or answers.names_staff(names)
    return named or bool(_STAFF.search(_words(path)))


def _words(path: Path) -> str:
    return re.sub(r"[\W_\d]+", " ", path.stem.casefold())


def _nearby(path: Path) -> Iterator[Path]:
    folders = [path.parent]
    with suppress(OSError):
        if _is_for_staff(path.parent / "_"):  # As in solutions/, beside or below the others.
            folders += [path.parent.parent, *path.parent.parent.iterdir()]
    for folder in dict.fromkeys(folders):
        others = (other for other in folder.glob(f"*{path.suffix}") if other != path)
        yield from (other for other in others if not _is_for_staff(other))


def _likeness(one: Path, other: Path) -> float:
    ours, theirs = _pairs_in(one.name), _pairs_in(other.name)
    return len(ours & theirs) / len(ours | theirs)


@cache
def _pairs_in(name: str) -> set[tuple[str, str]]:
    return set(pairwise(name.casefold()))


@lru_cache(1000)  # The files of one import are each other's neighbours.
def _read(path: Path, _state: object) -> Twin:
    return _as_twin(copy_of(path))


def _as_twin(copy: Copy) -> Twin:
    lines = [
        Typed(line, bare, cell.cell_type == "code")
        for cell in copy.cells
        for line in cell.source.split("\n")
        if (bare := gist(line))
    ]
    return Twin(copy.path, lines, frozenset(line.gist for line in lines))
