"""What students get of each lab and page at a given moment: the sheet, and which solutions."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from .language import Language
from .settings import Course

# `open` or `hidden`, in place of the settings: for every sheet, or for those named.
Override = str | Mapping[str, str] | None

_LAST_ON_EARTH = timezone(timedelta(hours=-12))


@dataclass(frozen=True)
class Release:
    all_open: bool
    early: tuple[str, ...] = ()
    opens_on: date | None = None  # As the lecturer wrote it, with a time or without.
    out: bool = True  # Whether students get the sheet at all.
    out_on: date | None = None

    def shows(self, exercise: str) -> bool:
        return self.all_open or exercise in self.early

    def notice(self, language: Language) -> str:
        """What students are told while they wait."""
        if self.opens_on:
            return language.say("solutions-open-on", date=language.moment(self.opens_on))
        return language.say("solutions-not-open")

    def __str__(self) -> str:
        if not self.out:
            return f"not released{_until(self.out_on)}"
        if self.all_open:
            return "solutions open"
        but = f", except {', '.join(self.early)}" if self.early else ""
        return f"solutions hidden{_until(self.opens_on)}{but}"


OPEN = Release(all_open=True)
HIDDEN = Release(all_open=False)


@dataclass(frozen=True)
class Schedule:
    releases: dict[str, Release]  # Of the home page, the other pages and the labs, in that order.
    next_change: datetime | None  # They hold until then.


def schedule(course: Course, override: Override, now: datetime) -> Schedule:
    """The whole decision. `now` knows its zone."""
    releases, ahead = {}, []

    def waits(when: object) -> date | None:
        if not isinstance(when, date) or (moment := _moment(course, when)) <= now.astimezone(UTC):
            return None
        ahead.append(moment)
        if isinstance(when, datetime) and (zone := course.settings.time_zone):
            return moment.astimezone(ZoneInfo(zone))
        return when

    for name, sheet in course.sheets.items():
        forced = override.get(name) if isinstance(override, Mapping) else override
        when = forced or sheet.solutions or course.settings.solutions
        if when == "hidden":
            release = Release(False, () if forced else sheet.open)
        else:
            release = Release(False, sheet.open, day) if (day := waits(when)) else OPEN
        out_on = waits(sheet.release)
        releases[name] = replace(
            release, out=sheet.release != "never" and not out_on, out_on=out_on
        )
    return Schedule(releases, min(ahead, default=None))


def release_of(course: Course, lab: str, override: str | None, today: date) -> Release:
    return schedule(course, override, datetime.now(UTC)).releases[lab]


def _moment(course: Course, when: date) -> datetime:
    """In UTC, where no hour comes twice. A day starts at the course's midnight."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    if not moment.tzinfo and course.settings.time_zone:
        moment = moment.replace(tzinfo=ZoneInfo(course.settings.time_zone))
    elif not moment.tzinfo and os.environ.get("CI"):
        # A build server's clock says nothing of the lecturer's, and early is worse than late.
        moment = moment.replace(tzinfo=_LAST_ON_EARTH)
    return moment.astimezone(UTC)


def _until(day: date | None) -> str:
    if isinstance(day, datetime):
        return f" until {day:%Y-%m-%d %H:%M %Z}".rstrip()
    return f" until {day}" if day else ""
