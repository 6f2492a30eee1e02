"""What students get of each lab and page at a given moment: the sheet, and which solutions."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from labsheet.errors import Problem

from .dates import local_zone
from .language import Language
from .settings import Course

# `open` or `hidden`, in place of the settings: for every sheet, or for those named.
Override = str | tuple[tuple[str, str], ...] | None

_LAST_ON_EARTH = timezone(timedelta(hours=-12))


@dataclass(frozen=True)
class Release:
    all_open: bool
    early: tuple[str, ...] = ()
    opens_on: date | None = None  # As the lecturer wrote it, with a time or without.
    out: bool = True  # Whether students get the sheet at all.
    out_on: date | None = None
    absent: tuple[str, ...] = ()  # The other sheets that are not out, and cannot be linked to.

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
        forced = dict(override).get(name) if isinstance(override, tuple) else override
        when = forced or sheet.solutions or course.settings.solutions
        if when == "hidden":
            release = Release(False, () if forced else sheet.open)
        else:
            release = Release(False, sheet.open, day) if (day := waits(when)) else OPEN
        out_on = waits(sheet.release)
        releases[name] = replace(
            release, out=sheet.release != "never" and not out_on, out_on=out_on
        )
    absent = [name for name, release in releases.items() if not release.out]
    for name, release in releases.items():
        releases[name] = replace(release, absent=tuple(other for other in absent if other != name))
    return Schedule(releases, min(ahead, default=None))


def unzoned(course: Course) -> list[Problem]:
    """A warning, if the course has dates that another machine could read otherwise."""
    dates = [course.settings.solutions]
    dates += [when for sheet in course.sheets.values() for when in (sheet.solutions, sheet.release)]
    if course.settings.time_zone or not any(isinstance(when, date) for when in dates):
        return []
    line = f"time-zone: {local_zone() or 'Europe/London'}"
    return [course.problem([], f"The dates follow this machine's clock. Add a line like `{line}`.")]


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
