"""Histograms and kernel densities with R's bins and bandwidth."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats, read_only
from ..display import Displayed, Part, aligned, as_text
from ..errors import DataError, whole_number
from ..formulas import as_series, numbers, sample
from ._breaks import bins_by_rule, pretty

# A rule's name, a number of bins to aim for, or the edges themselves.
Breaks = str | int | ArrayLike

MAX_BINS = 1_000_000
_SHOWN_BINS = 16


@dataclass(frozen=True, repr=False, eq=False)
class Histogram(Displayed):
    """Counts in bins, as R's `hist(x, plot = FALSE)`."""

    breaks: Floats
    counts: NDArray[np.int64]

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def mids(self) -> Floats:
        return (self.breaks[:-1] + self.breaks[1:]) / 2

    @property
    def density(self) -> Floats:
        """The heights that give the bars a total area of 1."""
        return self.counts / (self.n * np.diff(self.breaks))

    @property
    def table(self) -> pd.DataFrame:
        """One row for each bin, numbered from 1."""
        columns = (self.breaks[:-1], self.breaks[1:], self.mids, self.counts, self.density)
        return pd.DataFrame(
            dict(zip(("from", "to", "mid", "count", "density"), columns, strict=True)),
            index=range(1, len(self.counts) + 1),
        )

    def _repr_parts_(self) -> list[Part]:
        table, half = self.table, _SHOWN_BINS // 2
        title = f"Histogram of {self.n:,} values in {len(table):,} bins"
        if len(table) > _SHOWN_BINS:
            table = pd.concat([table.head(half), table.tail(half)])
            title += f" (the first and last {half})"
        return [(title, as_text(table).assign(density=aligned(table["density"], 4)))]


@dataclass(frozen=True, repr=False, eq=False)
class Density(Displayed):
    """A Gaussian kernel density: heights `y` at the points `x`, from `n` values."""

    x: Floats
    y: Floats
    bandwidth: float
    n: int

    def _repr_parts_(self) -> list[Part]:
        return [
            f"Kernel density of {self.n:,} values: bandwidth {self.bandwidth:.4g}, "
            f"peak {self.y.max():.4g} at {self.x[self.y.argmax()]:.4g}."
        ]


def histogram(x: ArrayLike, breaks: Breaks = "sturges", *, right: bool = True) -> Histogram:
    """R's `hist`: breaks, counts, mids and density. Missing values are dropped with a warning.

    `breaks` is "sturges", "scott" or "fd", or a number of bins, or the edges. As in R, a rule or
    a number is only a suggestion: the edges fall on round values. Bins include their right edge
    (and the first its left edge too), or the reverse when `right` is false.

    >>> histogram([1, 2, 2, 3, 5], breaks=[0, 2, 4, 6]).counts
    array([3, 1, 1])
    """
    values = sample(x)
    edges = bin_edges(values, breaks)
    counts = np.bincount(bin_of(values, edges, right), minlength=len(edges) - 1)
    return Histogram(read_only(edges), read_only(counts))


def bin_edges(values: Floats, breaks: Breaks) -> Floats:
    if isinstance(breaks, str):
        breaks = bins_by_rule(values, breaks)
    if isinstance(breaks, Real):
        bins = min(whole_number(breaks, "breaks", 1), MAX_BINS)
        return pretty(values.min(), values.max(), bins)
    edges = np.sort(numbers(as_series(breaks, "breaks"), "breaks"))
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise DataError("breaks must be two or more different edges, none of them missing.")
    return edges


def bin_of(values: Floats, edges: Floats, right: bool = True) -> NDArray[np.intp]:
    """Each value's bin. Edges give a little, so that 0.6 is not past 3 × 0.2."""
    widths = np.diff(edges)
    scale = (
        np.ptp(values)
        if len(edges) <= 3
        else widths.min()
        if len(edges) <= 5
        else np.median(widths)
    )
    fuzz = 1e-7 * scale
    outside = (values < edges[0] - fuzz) | (values > edges[-1] + fuzz)
    if outside.any():
        raise DataError(
            f"The breaks run from {edges[0]:g} to {edges[-1]:g}, but the values run from "
            f"{values.min():g} to {values.max():g}. Widen the breaks."
        )
    if right:
        return np.searchsorted(edges[1:-1] + fuzz, values, side="left")
    return np.searchsorted(edges[1:-1] - fuzz, values, side="right")


def bandwidth(x: ArrayLike) -> float:
    """R's default bandwidth, `bw.nrd0`: 0.9 min(sd, IQR / 1.34) n^(-1/5)."""
    return _rule_of_thumb(sample(x))


def _rule_of_thumb(values: Floats) -> float:
    if len(values) < 2:
        raise DataError("A bandwidth needs at least two values; there is one.")
    sd = values.std(ddof=1) if np.ptp(values) else 0.0
    low, high = np.quantile(values, [0.25, 0.75])
    spread = min(sd, (high - low) / 1.34) or sd or abs(values[0]) or 1.0
    return float(0.9 * spread * len(values) ** -0.2)


def density(
    x: ArrayLike, bandwidth: float | None = None, *, adjust: float = 1.0, points: int = 512
) -> Density:
    """R's `density` (version 4.4 and later), at `points` places out to 3 bandwidths past the data.

    The bandwidth is the kernel's standard deviation: `bandwidth(x)` unless given, times `adjust`.
    """
    values = sample(x)
    points = whole_number(points, "points", 2)
    width = adjust * (_rule_of_thumb(values) if bandwidth is None else bandwidth)
    if not 0 < width < np.inf:
        raise DataError(f"The bandwidth must be a positive number; it is {width}.")
    start, stop = values.min() - 3 * width, values.max() + 3 * width

    # R smooths a grid, on which each value is shared between its two neighbours.
    size = max(512, 1 << (points - 1).bit_length())
    grid, step = np.linspace(start - 4 * width, stop + 4 * width, size, retstep=True)
    share, below = np.modf((values - grid[0]) / step)
    cell = below.astype(np.intp)
    mass = np.bincount(cell, 1 - share, size + 1) + np.bincount(cell + 1, share, size + 1)
    kernel = np.exp(-0.5 * (np.arange(1 - size, size) * step / width) ** 2)
    smooth = np.convolve(mass[:size], kernel, "valid") / (len(values) * width * np.sqrt(2 * np.pi))
    at = np.linspace(start, stop, points)
    return Density(read_only(at), read_only(np.interp(at, grid, smooth)), width, len(values))
