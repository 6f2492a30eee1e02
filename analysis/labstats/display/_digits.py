"""Numbers and names as text that fits a display."""

from collections.abc import Sequence
from math import isnan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def aligned(values: ArrayLike, digits: int = 7) -> list[str]:
    """The largest value to `digits` significant digits, and the rest to as many decimals.

    Where that would hide a small value or print a very long one, each gets its own exponent.
    """
    numbers = np.asarray(values, dtype=float)
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    largest, smallest = (sizes.max(), sizes.min()) if sizes.size else (1.0, 1.0)
    decimals = max(0, digits - 1 - int(np.floor(np.log10(largest))))
    if largest >= 1e10 or decimals > digits + 3 or smallest < 10.0**-decimals:
        return [f"{number:.{digits}g}" for number in numbers]
    while decimals and np.allclose(
        numbers.round(decimals - 1), numbers, rtol=1e-12, atol=0, equal_nan=True
    ):
        decimals -= 1
    return [f"{number:.{decimals}f}" for number in numbers]


def as_text(table: pd.DataFrame, digits: int = 7) -> pd.DataFrame:
    """A numeric table with each column aligned."""
    cells = np.array([aligned(column, digits) for column in table.to_numpy().T]).T
    return pd.DataFrame(cells.reshape(table.shape), index=table.index, columns=table.columns)


def narrow(title: str, table: pd.DataFrame, width: int = 85) -> list[tuple[str, pd.DataFrame]]:
    """A table of text, cut between columns into parts that fit the width of a page."""
    table = table.rename(index=_shortener(table.index), columns=_shortener(table.columns))
    labels = max(len(str(label)) for label in [table.columns.name or "", *table.index])
    parts: list[list[int]] = []
    room = 0
    for place, (name, column) in enumerate(table.items()):
        needed = 2 + max(len(str(cell)) for cell in [name, *column])
        if needed > room:
            parts.append([])
            room = width - max(labels, len(str(table.index.name or "")))
        parts[-1].append(place)
        room -= needed
    return [
        (f"{title}, continued" if number else title, table.iloc[:, places])
        for number, places in enumerate(parts)
    ]


def _shortener(labels: pd.Index) -> dict[object, str]:
    return dict(zip(labels, shorten([str(label) for label in labels], 36), strict=True))


def significant(value: float, digits: int = 5) -> str:
    """`value` to so many significant digits."""
    if isnan(value):
        return "undefined"
    return f"{value:#.{digits}g}".rstrip(".") if value else "0"


def p_value(p: float) -> str:
    if p < 2e-16:
        return "< 2e-16"
    return f"{p:.4f}" if p >= 0.001 else f"{p:.1e}"


def shorten(names: Sequence[str], width: int) -> list[str]:
    """Names cut in the middle to fit a table, unless that would make two of them alike."""
    half = (width - 1) // 2
    short = [name if len(name) <= width else f"{name[:half]}…{name[-half:]}" for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)
