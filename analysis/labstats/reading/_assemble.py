"""From the cells below a header to a table with names, types and row names."""

import re
from collections import Counter
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from ..errors import listing, suggestion
from ._cells import EXACT, number
from ._column_types import Column
from ._margins import warn_of_sums, without_margins
from ._source import Source


def assemble(
    header: list[str],
    body: pd.DataFrame,
    source: Source,
    line_of: Callable[[int], int],
    marks: Collection[str] = (),
) -> pd.DataFrame:
    """`body` has a column for each of `header`, of numbers or of cells still to be read.

    `line_of` gives the line in the file for a label of its index. `marks` holds the decimal
    mark of the columns that are numbers already, if they show one.
    """
    every_row = len(body)
    if source.skip:
        body = body[[line_of(label) not in source.skip for label in body.index]]
    body = _without_empty_rows(body)
    used = [j for j, name in enumerate(header) if name or not _empty(body[j]).all()]
    if len(used) < len(header):
        header, body = [header[j] for j in used], body[used]
    if len(body):
        body = without_margins(body, source, line_of)
    if not len(body):
        raise source.error(f"there are no rows below the column names ({listing(header, 4)}).")

    names = column_names(header, source)
    columns = dict(zip(names, (column for _, column in body.items()), strict=True))
    unread = {
        name: Column(name, cells, source, line_of)
        for name, cells in columns.items()
        if cells.dtype.kind not in "if" or source.reads_cells_of(name)
    }
    if len(body) < every_row:
        # Gaps in the rows just left out made whole numbers floats.
        columns = {n: c if n in unread else whole_if_possible(c) for n, c in columns.items()}
    to_type = [] if source.as_text else [name for name in unread if name not in source.text]
    proven = set(marks).union(*(unread[name].marks() for name in to_type))
    for name, column in unread.items():
        columns[name] = column.typed(proven) if name in to_type else column.as_text()

    table = pd.DataFrame(columns, copy=False).reset_index(drop=True)
    warn_of_sums(table, source, lambda: line_of(body.index[-1]))
    first = table.iloc[:, 0]
    if len(names) == 1 and not source.separator and not source.text:
        _warn_if_several(names[0], first, source)
    if header[0] or len(header) == 1 or source.header == 0 or source.as_text:
        return table
    if first.dtype.kind == "f" or first.hasnans or not first.is_unique:
        return table
    return with_row_names(table.iloc[:, 1:], first)


def with_row_names(table: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    """Row names become the index, unless they only count the rows as R and pandas do."""
    if names.dtype.kind == "i" and names.iat[0] in (0, 1) and (np.diff(names) == 1).all():
        return table
    return table.set_axis(pd.Index(names.array))


def column_names(header: list[str], source: Source) -> list[str]:
    """Distinct names on one line each. A column without one is called V1, V2, ... as in R."""
    stem = "V" if not any(re.fullmatch(r"V\d+", name) for name in header) else "Column "
    names = [" ".join(name.split()) or f"{stem}{j}" for j, name in enumerate(header, start=1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        source.warn(f"several columns are named {listing(repeated)}; the later ones are numbered.")
        taken = set(names)
        for j, name in enumerate(names):
            if names.index(name) < j:
                numbered = (f"{name} ({number})" for number in range(2, len(names) + 2))
                names[j] = next(new for new in numbered if new not in taken)
                taken.add(names[j])
    for name in sorted(source.text - set(names)):
        raise source.error(f"there is no column {name!r}. {suggestion(name, names)}")
    return names


def _warn_if_several(name: str, column: pd.Series, source: Source) -> None:
    """A lone column of text may be a table that was not cut, or was pasted into a sheet whole."""
    cells = [cell for cell in column.head(100) if isinstance(cell, str)]
    marks = {mark for mark in name if not mark.isalnum()} - set(" " * source.as_text + "._-")

    def is_several(cell: str) -> bool:
        words = cell.split()
        spaced = len(words) > 1 and not source.as_text and (words[2:] or any(map(number, words)))
        alike = any(cell.count(mark) == name.count(mark) for mark in marks)
        return bool(spaced or alike or re.search(r"[\t;|]|,\S", cell))

    if several := [cell for cell in cells if is_several(cell)][len(cells) // 2 :]:
        source.warn(
            f"this is read as one column, but {several[0][:60]!r} looks like several. Pass the "
            f"character between them, as in separator=' ', or text={[name]!r} to confirm one."
        )


def _empty(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "if":
        return cells.isna()
    return cells.isna() | (cells.astype(str).str.strip() == "")


def _without_empty_rows(body: pd.DataFrame) -> pd.DataFrame:
    suspects = body.index
    # Numbers first: they clear most rows at no cost.
    for j in sorted(body.columns, key=lambda j: body[j].dtype.kind not in "if"):
        cells = body[j] if len(suspects) == len(body) else body[j].loc[suspects]
        suspects = suspects[_empty(cells).to_numpy()]
        if not len(suspects):
            return body
    return body.drop(suspects)


def whole_if_possible(column: pd.Series) -> pd.Series:
    return column.astype(np.int64) if ((column.abs() < EXACT) & (column % 1 == 0)).all() else column
