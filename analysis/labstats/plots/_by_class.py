"""One or two numeric columns, drawn class by class."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..describe import Breaks, bandwidth, bin_edges, density, histogram
from ..errors import DataError
from ._appearance import COLOURS, HATCHES, add_legend, label_x, line_look, new_figure, panel, plain
from ._groups import grouped, sample_note


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    by: ArrayLike | None = None,
    *,
    max_points: int = 5000,
    ax: Axes | None = None,
) -> Figure:
    """`y` against `x`, with a marker for each class of `by`. Long tables are sampled."""
    (across, up), names, groups = grouped(by, x=x, y=y)
    rows = groups.sample(max_points)
    with panel(ax, 3.8) as (figure, ax):
        handles = groups.draw_points(ax, rows, across[rows], up[rows], 4 if len(rows) < 500 else 3)
        ax.autoscale_view()
        label_x(ax, names[0])
        ax.set_ylabel(plain(names[1], 40))
        if note := sample_note(len(rows), len(across)):
            ax.set_title(note, loc="right", fontsize=7)
        if groups.named:
            add_legend(ax, handles, groups.levels, groups.title)
    return figure


def histograms(
    x: ArrayLike,
    by: ArrayLike | None = None,
    breaks: Breaks = 30,
    *,
    density: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Overlaid histograms on common bins, one for each class of `by`.

    `breaks` is as for `histogram`. With `density`, each class has an area of 1 in place of counts.
    """
    (values,), (name,), groups = grouped(by, x=x)
    edges = bin_edges(values, breaks)
    with panel(ax) as (figure, ax):
        handles = [
            _bars(ax, part, edges, code, density) for code, part in enumerate(groups.split(values))
        ]
        label_x(ax, name)
        ax.set_ylabel("Density" if density else "Count")
        if groups.named:
            add_legend(ax, handles, groups.levels, groups.title)
    return figure


def densities(x: ArrayLike, by: ArrayLike | None = None, *, ax: Axes | None = None) -> Figure:
    """Kernel densities with R's bandwidth, one for each class of `by`."""
    (values,), (name,), groups = grouped(by, x=x)
    # A class of one row has no spread of its own to set a bandwidth.
    curves = [
        density(part, None if len(part) > 1 else bandwidth(values)) for part in groups.split(values)
    ]
    with panel(ax) as (figure, ax):
        handles = [ax.plot(c.x, c.y, **line_look(code))[0] for code, c in enumerate(curves)]
        label_x(ax, name)
        ax.set_ylabel("Density")
        handles[0].sticky_edges.y.append(0)
        if groups.named:
            add_legend(ax, handles, groups.levels, groups.title)
    return figure


def scores(x: ArrayLike, by: ArrayLike, breaks: Breaks = 25) -> Figure:
    """Histograms of a discriminant's scores, a class to a row, as R's `plot` of an LDA fit.

    `x` is one column of scores, or the table from `LdaFit.scores`, whose first column is drawn.
    """
    if isinstance(x, pd.DataFrame):
        if not x.shape[1]:
            raise DataError("The table of scores has no columns: the fit has no discriminant.")
        x = x.iloc[:, 0]
    (values,), (name,), groups = grouped(by, x=x)
    edges = bin_edges(values, breaks)
    count = len(groups.levels)
    with new_figure(min(0.8 + 1.3 * count, 8)) as figure:
        panels = figure.subplots(count, sharex=True, sharey=True, squeeze=False)[:, 0]
        for code, (ax, part) in enumerate(zip(panels, groups.split(values), strict=True)):
            _bars(ax, part, edges, code, density=True)
            title = f"{groups.title or 'Class'}: {groups.levels[code]}"
            ax.set_title(plain(title, lines=1), loc="left", y=1, pad=3)
            ax.set_ylabel("Density")
        panels[-1].set_xlabel(plain(name or "Score"))
    return figure


def _bars(ax: Axes, values: Floats, edges: Floats, code: int, density: bool) -> StepPatch:
    bins = histogram(values, edges)
    heights = bins.density if density else bins.counts
    colour = COLOURS[code]
    ax.vlines(edges[1:-1], 0, np.minimum(heights[:-1], heights[1:]), colour, lw=0.3, alpha=0.6)
    return ax.stairs(
        heights,
        edges,
        fill=True,
        facecolor=to_rgba(colour, 0.08 if HATCHES[code] else 0.3),
        edgecolor=colour,
        hatch=HATCHES[code],
        linewidth=0.9,
    )
