"""Recognising a column of dates."""

import re
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

_SHAPE = re.compile(
    r"(?:\d{1,4}(?P<gap>[-/.])\d\d?(?P=gap)\d{1,4}|\d\d?(?P<space>[- ])[A-Za-z]+(?P=space)\d{2,4}"
    r"|[A-Za-z]+ \d\d?, \d{4})"
    r"(?P<time>[ T]\d\d?:\d\d(?P<seconds>:\d\d)?(?:\.\d+)?(?P<half> [AP]M)?"
    r"(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)


def looks_like_a_date(text: str) -> bool:
    return bool(_SHAPE.fullmatch(text))


def readings(texts: list[str], dayfirst: bool | None) -> tuple[list[pd.DatetimeIndex], bool]:
    """The different ways to read all of `texts` as dates, and whether years have two digits."""
    shape = _SHAPE.fullmatch(texts[0])
    found: dict[str, pd.DatetimeIndex] = {}
    if shape and all(map(_SHAPE.fullmatch, texts)):
        for pattern in _patterns(shape, dayfirst):
            with suppress(ValueError):
                dates = pd.to_datetime(texts, format=pattern, utc=bool(shape["zone"]))
                if not any(map(dates.equals, found.values())):
                    found[pattern] = dates
    return list(found.values()), "%y" in "".join(found)


def up_to(dates: pd.DatetimeIndex, year: int) -> pd.DatetimeIndex:
    """Each date in the last century that does not put it after `year`."""
    centuries = (year - dates.year) // 100
    for count in set(centuries) - {0}:
        dates = dates.where(centuries != count, dates + pd.DateOffset(years=100 * count))
    return dates


def _patterns(shape: re.Match[str], dayfirst: bool | None) -> Iterator[str]:
    gap, space = shape["gap"], shape["space"]
    if shape[0][:4].isdigit():
        if gap == "-":
            yield "ISO8601"
            return
        dates = [f"%Y{gap}%m{gap}%d"]
    elif gap:
        # No locale puts the month first with points, and 1.2.10 or 24-01-31 may be anything.
        orders = {None: ["dm"] if gap == "." else ["dm", "md"], True: ["dm"], False: ["md"]}
        years = "Y" if gap != "/" and dayfirst is None else "Yy"
        dates = [f"%{o[0]}{gap}%{o[1]}{gap}%{year}" for o in orders[dayfirst] for year in years]
    elif space:
        dates = [f"%d{space}%{month}{space}%{year}" for month in "bB" for year in "Yy"]
    else:
        dates = ["%b %d, %Y", "%B %d, %Y"]
    seconds = ":%S" if shape["seconds"] else ""
    time = f" %I:%M{seconds} %p" if shape["half"] else f" %H:%M{seconds}" if shape["time"] else ""
    yield from (date + time for date in dates)
