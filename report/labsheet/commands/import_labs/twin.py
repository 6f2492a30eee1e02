"""Many lecturers keep each notebook twice. This finds the students' copy of one with solutions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from labsheet.course import answers
from labsheet.course.layout import read_source
from labsheet.course.onefile.document import parse_notebook
from labsheet.errors import CourseError

MOST_TRIED = 12  # Of the notebooks nearby, those with the most similar names.

_FILLED = re.compile(
    r"(?i)solved|sol(?:n|ution)|(?<![a-z])(?:key|master|completed?|filled)(?![a-z])"
)


@dataclass(frozen=True)
class Twin:
    path: Path
    lines: list[str]


def twin_of(path: Path, title: str, notebook: Any) -> Twin | None:
    """The notebook nearby that this one mostly holds, if this one is named as solutions."""
    if not (_is_for_staff(path) or answers.titles_answers_only(title)):
        return None
    own = _gists(_lines(notebook))
    best, found = 0.5, None
    for other in sorted(_nearby(path), key=lambda p: (-_likeness(path, p), p))[:MOST_TRIED]:
        with suppress(CourseError, OSError):
            lines = _lines(parse_notebook(read_source(other.parent, other.name), other.name))
            shared = len(own & (theirs := _gists(lines)))
            if shared > len(own) / 10 and shared / len(theirs) > best:
                best, found = shared / len(theirs), Twin(other, lines)
    return found


def gist(line: str) -> str:
    """A line without the spaces and markup that differ between copies to no purpose."""
    return re.sub(r"\.\./|</?[bi]>|[\s*_`#>]", "", line).replace('"', "'")


def _is_for_staff(path: Path) -> bool:
    names = [path.stem, path.parent.name]
    return (
        answers.names_answer(names) or answers.names_staff(names) or bool(_FILLED.search(path.stem))
    )


def _nearby(path: Path) -> Iterator[Path]:
    folders = [path.parent]
    with suppress(OSError):
        if _is_for_staff(path.parent / "_"):  # As in solutions/, beside or below the others.
            folders += [path.parent.parent, *path.parent.parent.iterdir()]
    for folder in dict.fromkeys(folders):
        others = (other for other in folder.glob("*.ipynb") if other != path)
        yield from (other for other in others if not _is_for_staff(other))


def _likeness(one: Path, other: Path) -> float:
    return SequenceMatcher(None, one.stem.casefold(), other.stem.casefold()).ratio()


def _lines(notebook: Any) -> list[str]:
    return [line for cell in notebook.cells for line in cell.source.splitlines()]


def _gists(lines: list[str]) -> set[str]:
    return set(map(gist, lines)) - {""}
