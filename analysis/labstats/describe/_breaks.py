"""Where R puts the edges of a histogram's bins."""

import math

import numpy as np

from .._arrays import Floats
from ..errors import DataError, suggestion


def bins_by_rule(x: Floats, rule: str) -> int:
    """The number of bins that Sturges', Scott's or Freedman and Diaconis' rule asks for."""
    rules = ("sturges", "scott", "fd", "freedman-diaconis")
    if rule.lower() not in rules:
        raise DataError(f"There is no rule {rule!r} for breaks. {suggestion(rule, rules)}")
    if rule.lower() == "sturges":
        return math.ceil(math.log2(len(x)) + 1)
    if not np.ptp(x):
        return 1
    spread = 0.0 if rule.lower() == "scott" else _robust_spread(x)
    return math.ceil(float(np.ptp(x) / (spread or 3.5 * x.std(ddof=1)) * len(x) ** (1 / 3)))


def _robust_spread(x: Floats) -> float:
    """Twice the interquartile range, or ever wider ranges while that is zero."""
    # Five digits, so that rounding noise does not pass for a tiny spread.
    unit = 10.0 ** (4 - np.floor(np.log10(np.abs(np.where(x == 0, 1, x)))))
    rounded = np.round(x * unit) / unit
    for tail in 0.5 ** np.arange(2, 10):
        low, high = np.quantile(rounded, [tail, 1 - tail])
        if high > low:
            return float((high - low) / (1 - 2 * tail))
    return 0.0


def pretty(low: float, high: float, bins: int) -> Floats:
    """About `bins` equal steps of 1, 2 or 5 times a power of ten that cover low to high."""
    size = max(abs(low), abs(high))
    if size == 0:
        wanted = 0.75
    elif high - low < size * 4.2 * bins * np.finfo(float).eps:
        # All but one value: the step follows its size, as there is no range to follow.
        wanted = 0.75 * (9 + size / 10 if size > 10 else size)
    else:
        wanted = (high - low) / bins
    step = power = 10.0 ** math.floor(math.log10(wanted))
    # R leans to the larger step, and most of all to 5.
    for multiple, lean in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * power - wanted < lean * (wanted - step):
            step = multiple * power

    first, last = math.floor(low / step + 1e-7), math.ceil(high / step - 1e-7)
    while first * step > low + 1e-10 * step:
        first -= 1
    while last * step < high - 1e-10 * step:
        last += 1
    if first == last:
        first, last = (first - 1, last) if first >= 0 else (first, last + 1)
    edges = np.linspace(min(low, first * step), max(high, last * step), last - first + 1)
    edges[np.abs(edges) < 1e-14 * step] = 0
    return edges
