"""Every column against every other: the pairs plot and the correlation matrix."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..errors import DataError, listing
from ..formulas import complete, no_such_column, numbers, numeric_columns
from ._appearance import COLOURS, INK, RULE, WIDTH, new_figure, plain
from ._groups import Groups, sample_note

_MAX_PAIRS, _MAX_CORRELATIONS = 12, 40
# In cell widths: the gap around a cell's frame, and around its points.
_GAP, _INSET = 0.03, 0.09


def pairs(
    data: pd.DataFrame, by: ArrayLike | str | None = None, *, max_points: int = 1500
) -> Figure:
    """Each numeric column against each other, as R's `pairs`, with a marker for each class.

    `by` is the name of a column, which is then not plotted, or the classes themselves. A table
    of more than `max_points` rows is sampled, and the figure says so.
    """
    table = numeric_columns(data)
    if by is not None and isinstance(by, Hashable) and np.ndim(by) == 0:
        if by not in data.columns:
            raise no_such_column(str(by), tuple(map(str, data.columns)))
        table, by = table.drop(columns=by, errors="ignore"), data[by]
    count = _counted(table, _MAX_PAIRS)
    if table.columns.has_duplicates:
        raise DataError(
            f"Columns share a name: {listing(table.columns[table.columns.duplicated()])}."
        )
    named = {str(name): column for name, column in table.items()}
    columns = complete(named if by is None else {**named, "the classes": by})
    groups = Groups.of(None if by is None else columns.pop(), len(columns[0]))
    rows = groups.sample(max_points)
    values = np.column_stack([numbers(column, "data")[rows] for column in columns])
    note = sample_note(len(rows), len(groups.codes))

    # One Axes holds the whole grid, in units of a cell: dozens of Axes are slow to draw.
    low, span = values.min(axis=0), np.ptp(values, axis=0)
    low, span = np.where(span > 0, low, low - 1), np.where(span > 0, span, 2)
    inside = _INSET + (values - low) / span * (1 - 2 * _INSET)
    down, across = np.nonzero(~np.eye(count, dtype=bool))
    side = min(WIDTH - 0.55, 1.7 * count)
    legend_rows = -(-(len(groups.levels) + 1) // 4) if groups.named else 0
    height = side + 0.3 + 0.2 * legend_rows + 0.12 * bool(note)
    with new_figure(height, layout="none") as figure:
        left = (WIDTH - side + 0.45) / 2
        bottom = 0.25 + 0.12 * bool(note)
        ax = figure.add_axes((left / WIDTH, bottom / height, side / WIDTH, side / height))
        ax.set(xlim=(0, count), ylim=(0, count))
        ax.set_axis_off()
        x, y = across + inside[:, across], count - 1 - down + inside[:, down]
        size = float(np.clip(100 * side / count / np.sqrt(len(rows) + 500), 1.4, 3.5))
        handles = groups.draw_points(ax, rows, x, y, size * 0.85)
        _frames_and_scales(ax, low, span, side / count)
        _names(ax, list(named), side / count)
        if groups.named:
            prefix = f"{groups.title}: " if 0 < len(groups.title) <= 30 else ""
            names = [plain(level, 16, lines=1) for level in groups.levels]
            if len(names) <= 2:
                names = [plain(prefix + str(level), 45, lines=1) for level in groups.levels]
            figure.legend(
                handles, names, loc="upper center", ncols=4, borderaxespad=0, handletextpad=0
            )
        figure.text(0.99, 0.004, note, size=7, ha="right", va="bottom")
    return figure


def _names(ax: Axes, names: list[str], inches: float) -> None:
    """Names down the diagonal, in type that shrinks a little before a word is broken."""
    room = 72 * inches / 0.68  # letters times points
    longest = max(len(word) for name in names for word in [*name.split(), "x"])
    points = float(np.clip(room / longest, 5.5 if inches < 0.7 else 6.5, 9 if inches > 1 else 8))
    for j, name in enumerate(names):
        label = plain(name, int(room / points + 0.01), lines=3 if inches < 0.6 else 4)
        ax.text(j + 0.5, len(names) - j - 0.5, label, size=points, ha="center", va="center")


def _frames_and_scales(ax: Axes, low: Floats, span: Floats, inches: float) -> None:
    count = len(low)
    corners = _GAP + (1 - 2 * _GAP) * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    lines: list[Any] = [corners + cell for cell in np.ndindex(count, count)]
    tick = 0.035 / inches
    for j, (start, length) in enumerate(zip(low, span, strict=True)):
        marks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(start, start + length))
        places = _INSET + (marks - start) / length * (1 - 2 * _INSET)
        shown = [(_short(m), p) for m, p in zip(marks, places, strict=True) if 0.08 < p < 0.92]
        width = 0.05 + 0.056 * max((len(text) for text, _ in shown), default=0)
        for _, place in shown:
            x, y = j + place, count - 1 - j + place
            lines += [[(x, _GAP), (x, _GAP - tick)], [(_GAP, y), (_GAP - tick, y)]]
        edge = _GAP - 1.6 * tick
        for text, place in _spaced(shown, width / inches):
            ax.text(j + place, edge, text, size=6.5, ha="center", va="top")
        for text, place in _spaced(shown, 0.16 / inches):
            ax.text(edge, count - 1 - j + place, text, size=6.5, ha="right", va="center_baseline")
    ax.add_collection(LineCollection(lines, colors=RULE, linewidths=0.5, clip_on=False))


def _spaced(marks: list[tuple[str, float]], room: float) -> list[tuple[str, float]]:
    """The most evenly spaced labels that leave each other room, in this cell and the next."""
    inside = [mark for mark in marks if 0.4 * room <= mark[1] <= 1 - 0.4 * room]
    for step in range(1, len(inside)):
        if inside[step][1] - inside[0][1] >= room:
            return inside[::step]
    return (inside or marks)[:1]


def _short(value: float) -> str:
    """200000 as 200k."""
    text = EngFormatter(sep="")(value) if abs(value) >= 1e4 else f"{value + 0:.6g}"
    return text.replace("-", "−")


def correlations(data: pd.DataFrame) -> Figure:
    """The correlations of the numeric columns, shaded by size and printed where there is room.

    Negative cells of a matrix too large for its numbers carry a minus sign.
    """
    table = numeric_columns(data)
    count = _counted(table, _MAX_CORRELATIONS)
    r = table.corr().to_numpy()
    shades = LinearSegmentedColormap.from_list("correlation", [COLOURS[1], "white", COLOURS[0]])
    names = [plain(name, 22, lines=1) for name in table.columns]
    with new_figure(min(2.2 + 0.25 * count, 5.6)) as figure:
        ax = figure.add_subplot()
        image = ax.imshow(r, shades.with_extremes(bad="#DDDDDD"), vmin=-1, vmax=1, aspect="auto")
        figure.colorbar(image, label="Correlation", ticks=[-1, -0.5, 0, 0.5, 1], aspect=30)
        size = 8 if count <= 24 else 6.5
        ax.set_xticks(range(count), names, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(count), names)
        ax.tick_params(length=0, labelsize=size)
        ax.spines[:].set_visible(False)
        if count <= 12:
            for i, j in np.argwhere(np.isfinite(r)):
                text = f"{round(r[i, j], 2) + 0:.2f}".replace("-", "−")
                colour = "white" if r[i, j] > 0.8 else INK
                ax.text(j, i, text, size=7, color=colour, ha="center", va="center", in_layout=False)
        else:
            ax.plot(*np.nonzero(r < -0.05), "_", color=INK, markersize=3, markeredgewidth=0.6)
    return figure


def _counted(table: pd.DataFrame, most: int) -> int:
    count = int(table.shape[1])
    if not 2 <= count <= most:
        found = f": {listing(table.columns, limit=4)}" if count else ""
        raise DataError(
            f"This plot takes 2 to {most} numeric columns, but the data have {count}{found}. "
            "Choose them, as in data[['a', 'b', 'c']]."
        )
    return count
