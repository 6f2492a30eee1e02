"""Rows under the header or at the foot of a table that are not data: units, totals and notes."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from ._cells import NOTE, clean, number
from ._source import Source

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|totalt|sum|summe|summa|suma|somme|soma|gesamt(summe|"
    r"ergebnis)?|razem|celkem|итого|всего|合計|合计|总计|합계|(?P<mean>mean|average)):?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
# How many rows at each end are looked at.
_DEPTH = 100


def without_margins(
    body: pd.DataFrame, source: Source, line_of: Callable[[int], int]
) -> pd.DataFrame:
    """The data rows. `body` has no empty rows, and gaps in its index where they were."""
    head, foot = (
        _texts(body.head(28)),
        _texts(body.tail(_DEPTH if body.iloc[-1, 1:].isna().all() else 9)),
    )

    def leave_out(labels: pd.Index, cells: list[str], what: str) -> None:
        shown, lines = ", ".join(filter(None, cells))[:60], [*map(line_of, labels)]
        skip = lines if lines[1:] else lines[0]
        source.warn(f"left out {shown!r} as {what}. Pass skip={skip} to confirm that.", lines[0])

    # Canvas puts the marks available, and sometimes the posting policy, above the students.
    start = next((i + 1 for i, row in enumerate(head[:3]) if row[0] == "Points Possible"), 0)
    if any(row[0] for row in head[: max(start - 1, 0)]):
        start = 0
    if not start and len(head) > 2 and _is_units(head[0], head[1:], source):
        leave_out(body.index[:1], head[0], "a row of units")
        start = 1

    stop, labels = len(body), body.index[-len(foot) :]
    while len(foot) > 2:
        if notes := _notes(foot, labels):
            what, count = "a note below the table", notes
        elif _is_total(foot[-1], body.iloc[start : stop - 1]):
            what, count = "a row of totals", 1
        else:
            break
        leave_out(labels[len(foot) - count : len(foot)], foot[-count], what)
        foot, stop = foot[:-count], stop - count
    return body.iloc[start:stop]


def _texts(rows: pd.DataFrame) -> list[list[str]]:
    return [["" if pd.isna(c) else clean(str(c)) for c in row] for row in rows.to_numpy(object)]


def _is_units(row: list[str], below: list[list[str]], source: Source) -> bool:
    """No numbers, and nothing but words over columns of numbers, or words in brackets."""
    words = {j: cell for j, cell in enumerate(row) if cell not in source.missing}
    if not words or len(row) == 1 or any(map(number, words.values())):
        return False
    numeric = {j for j in words if all(number(r[j]) for r in below if r[j]) and below[0][j]}
    return bool(numeric) and all(j in numeric or _BRACKETED.fullmatch(words[j]) for j in words)


def _notes(foot: list[list[str]], labels: pd.Index) -> int:
    """How many last rows are lone phrases: marked as notes, set off, or under numbers."""
    count = 0
    for place in reversed(range(2, len(foot))):
        first, *rest = foot[place]
        marked = NOTE.match(first)
        if not rest or number(first) or (any(rest) and not (marked and marked["said"])):
            break
        apart = labels[place] > labels[place - 1] + 1 or number(foot[place - 1][0])
        if marked or (
            apart and any(foot[place - 1][1:]) and (first.count(" ") > 1 or ":" in first)
        ):
            count = len(foot) - place
    return count


def _is_total(row: list[str], above: pd.DataFrame) -> bool:
    """A label such as "Total" that no other row has, and otherwise only numbers."""
    words = [j for j, cell in enumerate(row) if cell and not number(cell)]
    if len(words) != 1 or any(row[: words[0]]) or not any(map(number, row)):
        return False
    if not (label := _TOTAL.fullmatch(row[words[0]])):
        return False
    others = above.iloc[:, words[0]].dropna()
    # In a column of categories, "Average" is as likely a level.
    return not (others == label[0]).any() and (not label["mean"] or others.is_unique)


def warn_of_sums(table: pd.DataFrame, source: Source, line: Callable[[], int]) -> None:
    """Catch a last row of totals that has no label, or one in another language."""
    if len(table) < 4:
        return
    sums = 0
    for _, column in table.items():
        if column.dtype.kind in "if" and not np.isnan(last := column.iat[-1]):
            values = column.to_numpy()[:-1]
            with np.errstate(invalid="ignore"):
                if not np.isclose(np.nansum(values), last, rtol=1e-6, atol=0):
                    return
            sums += int(np.count_nonzero(np.nan_to_num(values[:1000])) > 2)
    if sums:
        source.warn(
            f"the last row is the sum of the others. If it is a total, pass skip={line()}.", line()
        )
