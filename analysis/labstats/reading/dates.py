"""Recognising a column of dates."""

import re
from collections.abc import Iterator

import pandas as pd

_SHAPE = re.compile(
    r"(?:\d{1,4}(?P<gap>[-/.])\d\d?(?P=gap)\d{1,4}|\d\d?(?P<space>[- ])[A-Za-z]+(?P=space)\d{2,4}"
    r"|[A-Za-z]+ \d\d?, \d{4})"
    r"(?P<time>[ T]\d\d?:\d\d(?P<seconds>:\d\d)?(?:\.\d+)?(?P<half> [AP]M)?"
    r"(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)


def looks_like_one(text: str) -> bool:
    return bool(_SHAPE.fullmatch(text))


def readings(texts: list[str], dayfirst: bool | None) -> list[pd.DatetimeIndex]:
    """The different ways to read all of `texts` as dates: none, one, or by day and by month."""
    shape = _SHAPE.fullmatch(texts[0])
    if not shape or not all(map(_SHAPE.fullmatch, texts)):
        return []
    found: list[pd.DatetimeIndex] = []
    for pattern in _patterns(shape, dayfirst):
        try:
            dates = pd.to_datetime(texts, format=pattern, utc=bool(shape["zone"]))
        except ValueError:
            continue
        if not any(dates.equals(earlier) for earlier in found):
            found.append(dates)
    return found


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
