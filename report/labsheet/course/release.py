"""Which of a lab's solutions students may see."""

from dataclasses import dataclass
from datetime import date

from .settings import Course


@dataclass(frozen=True)
class Release:
    all_open: bool
    early: tuple[str, ...] = ()
    opens_on: date | None = None

    def shows(self, exercise: str) -> bool:
        return self.all_open or exercise in self.early

    @property
    def notice(self) -> str:
        """What students are told while they wait."""
        if day := self.opens_on:
            return f"Solutions open on {day.day} {day:%B %Y}."
        return "Solutions are not open yet."

    def __str__(self) -> str:
        if self.all_open:
            return "solutions open"
        until = f" until {self.opens_on}" if self.opens_on else ""
        but = f", except {', '.join(self.early)}" if self.early else ""
        return f"solutions hidden{until}{but}"


OPEN = Release(all_open=True)
HIDDEN = Release(all_open=False)


def release_of(course: Course, lab: str, override: str | None, today: date) -> Release:
    if override:
        return OPEN if override == "open" else HIDDEN
    settings = course.settings.labs[lab]
    when = settings.solutions or course.settings.solutions
    if isinstance(when, date):
        return OPEN if today >= when else Release(False, settings.open, when)
    return OPEN if when == "open" else Release(False, settings.open)
