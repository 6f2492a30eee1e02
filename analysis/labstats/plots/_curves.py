"""Curves that compare models: criteria by size, ROC curves, and cost against the cut-off."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..errors import DataError
from ..evaluation import Roc
from ..formulas import as_series, numbers
from ._appearance import COLOURS, INK, RULE, add_legend, line_look, new_figure, panel, plain

Curves: TypeAlias = Mapping[Any, ArrayLike] | pd.DataFrame


def criteria(
    curves: Curves, sizes: ArrayLike | None = None, *, xlabel: str = "Number of predictors"
) -> Figure:
    """A panel for each named criterion, such as {"AIC": ..., "BIC": ...}, with its minimum ringed.

    `sizes` are the places along the x axis: by default a Series' own index, or 0, 1, 2, ...
    """
    lines = _lines(curves, sizes)
    across = min(len(lines), 3 if len(lines) != 4 else 2)
    down = -(-len(lines) // across)
    with new_figure(0.4 + 2.1 * down) as figure:
        for place, (name, (x, y)) in enumerate(lines.items(), start=1):
            ax = figure.add_subplot(down, across, place)
            ax.plot(x, y, marker="o", markersize=3.5 if len(x) < 15 else 2, **line_look(0))
            best = _ring_minimum(ax, x, y, COLOURS[1])
            ax.set_title(f"{plain(name, 72 // across)}\nlowest at {x[best]:g}", y=1)
            ax.set_xlabel(plain(xlabel, 72 // across))
            ax.xaxis.set_major_locator(MaxNLocator(24 // across, integer=True, steps=[1, 2, 5, 10]))
            ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            ax.ticklabel_format(useOffset=False)
            ax.margins(0.08)
    return figure


def cost_curve(
    cutoffs: ArrayLike,
    costs: ArrayLike | Curves,
    *,
    mark: float | Sequence[float] = (),
    ylabel: str = "Mean cost",
    ax: Axes | None = None,
) -> Figure:
    """Cost against the cut-off, for one curve or several named ones, each with its minimum ringed.

    `mark` draws a rule at a cut-off, or at several, such as the one that theory recommends.
    """
    named = isinstance(costs, Mapping | pd.DataFrame)
    curves: Any = costs if named else {"Cost": costs}
    lines = _lines(curves, cutoffs)
    with panel(ax) as (figure, ax):
        handles, names = [], []
        for code, (name, (x, y)) in enumerate(lines.items()):
            handles += ax.plot(x, y, **line_look(code))
            best = _ring_minimum(ax, x, y, INK)
            names.append(f"{name} (lowest at {x[best]:.3g})")
        for cutoff in np.atleast_1d(mark):
            ax.axvline(cutoff, color=RULE, linewidth=0.7, linestyle="-", zorder=1)
            ax.text(
                cutoff,
                1.01,
                f"{cutoff:.3g}",
                transform=ax.get_xaxis_transform(),
                size=8,
                ha="center",
                va="bottom",
            )
        ax.set(xlabel="Cut-off", ylabel=plain(ylabel, 40))
        add_legend(ax, handles, names, loc="best")
    return figure


def roc_curves(
    curves: Roc | Sequence[Roc] | Mapping[Any, Roc], *, ax: Axes | None = None
) -> Figure:
    """ROC curves from `roc`, with their AUCs and the diagonal of guessing.

    Curves given by name each get a style and a legend entry. A list, such as one curve for each
    fold, is drawn as a bundle of thin lines.
    """
    named = isinstance(curves, Mapping)
    if isinstance(curves, Mapping):
        entries = dict(curves)
    else:
        entries = dict(enumerate(curves if isinstance(curves, Sequence) else [curves]))
    if not entries or not all(isinstance(curve, Roc) for curve in entries.values()):
        raise DataError("roc_curves draws the results of roc(observed, probability).")
    bundle = not named and len(entries) > 1
    beside = ax is None
    with panel(ax, 3.6) as (figure, ax):
        handles, names = [], []
        for code, (name, curve) in enumerate(entries.items()):
            look = {**line_look(0), "linewidth": 0.6, "alpha": 0.7} if bundle else line_look(code)
            handles += ax.plot(curve.false_positive_rate, curve.true_positive_rate, **look)
            area = f"AUC\xa0{curve.auc:.3f}"
            names.append(f"{name} ({area})" if named else area)
        if bundle:
            areas = [curve.auc for curve in entries.values()]
            del handles[1:]
            names = [f"{len(areas)} curves (AUC {min(areas):.3f} to {max(areas):.3f})"]
        handles += ax.plot([0, 1], [0, 1], color=RULE, linewidth=0.7, linestyle="-", zorder=1)
        ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
        ax.set(xlabel="False positive rate", ylabel="True positive rate")
        place = {} if beside else {"loc": "lower right"}
        add_legend(ax, handles, [*names, "Guessing"], **place)
        if beside:
            # A layout engine cannot centre a square panel with a legend beside it.
            figure.set_layout_engine("none")
            ax.set_position((0.1, 0.13, 0.48, 0.84))
    return figure


def _lines(curves: Curves, places: ArrayLike | None) -> dict[Any, tuple[Floats, Floats]]:
    if not isinstance(curves, Mapping | pd.DataFrame) or not list(curves):
        raise DataError("Give the curves by name, as in {'AIC': values, 'BIC': values}.")
    lines = {}
    for name, curve in curves.items():
        column = as_series(curve, str(name))
        x = numbers(as_series(column.index if places is None else places, "x"), "x")
        y = numbers(column, str(name), finite=False)
        if len(x) != len(y):
            raise DataError(f"{name!r} has {len(y):,} values for {len(x):,} places on the x axis.")
        if not np.isfinite(y).any():
            raise DataError(f"{name!r} has no finite value to draw.")
        lines[name] = x, y
    return lines


def _ring_minimum(ax: Axes, x: Floats, y: Floats, colour: str) -> int:
    best = int(np.nanargmin(y))
    ax.plot(x[best], y[best], "o", color=colour, markersize=9, markerfacecolor="none", mew=1.2)
    return best
