"""What goes wrong with a course, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    """One thing for the author to mend. `file` is relative to the course."""

    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class CourseError(Exception):
    """Stops a command. Its problems are printed without a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*dict.fromkeys(problems))

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


def error(message: str, file: str = "", line: int | None = None) -> CourseError:
    return CourseError(Problem(file, line, message))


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
