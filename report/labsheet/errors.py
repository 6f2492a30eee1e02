"""What goes wrong with a course, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple


class Place(NamedTuple):
    """`file` is relative to the course. In a notebook, `line` counts from the top of `cell`."""

    file: str = ""
    line: int | None = None
    cell: int | None = None

    def below(self, lines: int) -> "Place":
        return self._replace(line=(self.line or 1) + lines)

    def __str__(self) -> str:
        if self.cell:
            return f"{self.file}, cell {self.cell}" + (f", line {self.line}" if self.line else "")
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Problem:
    """One thing for the author to mend."""

    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place.file else self.message


class CourseError(Exception):
    """Stops a command. Its problems are printed without a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*dict.fromkeys(problems))

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


def error(
    message: str, file: str = "", line: int | None = None, cell: int | None = None
) -> CourseError:
    return CourseError(Problem(Place(file, line, cell), message))


def stop_on(problems: Iterable[Problem]) -> None:
    if found := list(problems):
        raise CourseError(*found)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them when none is near."""
    by_lower = {str(other).lower(): str(other) for other in known}
    if near := get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean `{by_lower[near[0]]}`?"
    if 0 < len(by_lower) <= 20:
        return "The choices are " + ", ".join(f"`{other}`" for other in by_lower.values()) + "."
    return ""
