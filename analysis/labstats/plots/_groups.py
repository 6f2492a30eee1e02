"""Splitting rows by class, and drawing each class's points with its own marker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from .._arrays import Floats, Indices
from ..errors import DataError, listing, whole_number
from ..formulas import complete, factorize, name_of, numbers
from ..rrandom import RRandom
from ._appearance import COLOURS, MARKERS

# Classes take turns in so many layers, or the last would hide the others.
_LAYERS = 8


@dataclass(frozen=True)
class Groups:
    """The classes of some rows. Without a column of classes, all rows are in one unnamed class."""

    title: str
    levels: tuple[Any, ...]
    codes: Indices

    @classmethod
    def of(cls, by: pd.Series | None, rows: int) -> "Groups":
        if by is None:
            return cls("", (None,), np.zeros(rows, dtype=np.intp))
        codes, levels = factorize(by)
        if len(levels) > len(COLOURS):
            raise DataError(
                f"A plot can tell {len(COLOURS)} classes apart, but {name_of(by, 'by')!r} has "
                f"{len(levels):,}: {listing(levels, limit=3)}."
            )
        return cls(name_of(by), levels, codes)

    @property
    def named(self) -> bool:
        return self.levels != (None,)

    def split(self, values: Floats) -> list[Floats]:
        return [values[self.codes == code] for code in range(len(self.levels))]

    def sample(self, limit: int) -> Indices:
        """About `limit` rows in a shuffled order, the same each time; rare classes stay in."""
        count = len(self.codes)
        shuffled = RRandom(1).uniform(count).argsort()
        shown = np.arange(count) < whole_number(limit, "max_points", 1)
        for code in range(len(self.levels)):
            shown[np.flatnonzero(self.codes[shuffled] == code)[:10]] = True
        return shuffled[shown]

    def draw_points(
        self, ax: Axes, rows: Indices, x: Floats, y: Floats, size: float
    ) -> list[Line2D]:
        """Mark the `rows`, whose coordinates run along the first axis; returns legend entries."""
        layer_of = np.arange(len(rows)) % _LAYERS
        for layer in range(_LAYERS):
            for code in range(len(self.levels)):
                chosen = (layer_of == layer) & (self.codes[rows] == code)
                ax.add_line(_points(x[chosen].ravel(), y[chosen].ravel(), code, size))
        return [_points([], [], code, 5) for code in range(len(self.levels))]


def _points(x: ArrayLike, y: ArrayLike, code: int, size: float) -> Line2D:
    # Lines stamp one marker many times, which is far quicker than a scatter's collection.
    return Line2D(
        x,
        y,
        linestyle="none",
        marker=MARKERS[code],
        markersize=size * (1.2 if MARKERS[code] in "+1*" else 1),
        markerfacecolor="none",
        markeredgewidth=0.1 + size / 7,
        color=COLOURS[code],
        alpha=0.8,
        rasterized=True,
    )


def grouped(by: ArrayLike | None, **columns: ArrayLike) -> tuple[list[Floats], list[str], Groups]:
    """The complete rows of numeric columns, the columns' names, and those rows' classes."""
    found = complete(columns if by is None else {**columns, "by": by})
    classes = None if by is None else found.pop()
    values = [numbers(column, role) for role, column in zip(columns, found, strict=True)]
    return values, [name_of(column) for column in found], Groups.of(classes, len(values[0]))


def sample_note(shown: int, total: int) -> str:
    return f"A random {shown:,} of {total:,} rows" if shown < total else ""
