"""The dates, times and zone in a course's settings."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:(?:T| +)(\d\d?)(:\d\d(?::\d\d)?) *(Z|[-+]\d\d:?\d\d)?)?")
YEARS = range(1971, 3000)  # What every system can convert between zones.


def word_or_date(value: object, *words: str) -> str | date:
    """One of `words`, a day, or a day with a time."""
    if value in words:
        return str(value)
    if found := _DATE.fullmatch(str(value)):
        day, hour, rest, offset = found.groups("")
        try:
            moment = datetime.fromisoformat(f"{day}T{hour:0>2}{rest}{offset}")
        except ValueError as fault:
            raise ValueError(f"There is no `{value}`: {fault}") from None
        if moment.year not in YEARS:
            raise ValueError(f"The year must lie between {YEARS[0]} and {YEARS[-1]}")
        return moment if hour else moment.date()
    near = get_close_matches(str(value).lower(), words, n=1)
    raise ValueError(
        f"`{'' if value is None else value}` is not {', '.join(f'`{word}`' for word in words)} or "
        "a date such as 2027-03-15 or 2027-03-15 14:00"
        + (f". Did you mean `{near[0]}`?" if near else "")
    )


def check_zone(name: object) -> str:
    # Listing the zones is slow, so that waits for a mistake.
    with suppress(ValueError, OSError, ZoneInfoNotFoundError):
        if str(name)[:1].isupper():  # Not `localtime`, which is the building machine's.
            return ZoneInfo(str(name)).key
    zones = sorted(available_timezones() - {"localtime"})
    typed = str(name).lower().replace(" ", "_")
    near = [zone for zone in zones if f"/{zone.lower()}".endswith(f"/{typed}")]
    near += get_close_matches(str(name), zones, n=1, cutoff=0.8)
    raise ValueError(
        f"`{name}` is not a time zone such as Europe/London or America/Chicago"
        + (f". Did you mean `{near[0]}`?" if near else "")
    )


def local_zone() -> str:
    """This computer's zone, or nothing if it has no name."""
    import tzlocal

    try:
        with warnings.catch_warnings(action="ignore"):
            return check_zone(tzlocal.get_localzone_name())
    except (ValueError, OSError, LookupError):
        return ""
