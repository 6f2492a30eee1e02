"""What adding or dropping each term would do to a fit, judged with one set of row weights.

Weights near the fit's own are enough, so they serve for many steps, and the floors are true with
any. Probabilities that solve a model's score equations have an entropy under its least deviance,
by duality. Moving each probability by its weight times a Newton step's shift gives such a solution.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..glm import restrict

# Work on this many numbers at a time, so that they stay in the processor's cache.
_BLOCK = 2**15


class Rows:
    """Each row's part in a fit, given its log-odds in favour of its own class."""

    def __init__(self, margin: Floats) -> None:
        odds = (-margin).clip(-200, 200)
        self._total = 1 + np.exp(odds, out=odds)
        self.residual = np.divide(odds, self._total, out=odds)
        self.weight = self.residual / self._total

    @cached_property
    def deviance(self) -> float:
        # A logarithm costs many products, and no three of these overflow.
        third, total = len(self._total) // 3, self._total
        products = total[:third] * total[third : 2 * third] * total[2 * third : 3 * third]
        return float(2 * (np.log(products).sum() + np.log(total[3 * third :]).sum()))

    def strain(self, shifts: Floats, times: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """Move each probability by its weight, its shift and `times`. Gives the largest shift and,
        if that is 1 or less, a ceiling on the deviance between old and new probabilities."""
        size, times = np.abs(shifts, out=shifts), np.abs(times)
        reach, squares = size.max(axis=-1), size * size
        cubes = np.multiply(squares, size, out=size)
        return times * reach, times**2 * (squares @ self.weight + times * (cubes @ self.weight))


class Outlook(NamedTuple):
    """For each term on offer, from the first Newton step."""

    expected: Floats
    """The change in deviance."""
    floor: Floats
    """A floor under that change."""
    move: Floats
    """The change in the coefficients; 0 for a term that is all but aliased."""


class Changes:
    """Each column on offer has a direction in which the coefficients can move without changing
    the scores of the others in the model, and shifts: what that does to each row's log-odds."""

    def __init__(self, x: Floats, weight: Floats, used: Flags, forward: bool) -> None:
        self.weight, self._forward = weight, forward
        self._columns = np.flatnonzero(~used) if forward else np.flatnonzero(used)[1:]
        inside = x[used]
        weighted = inside * np.sqrt(weight)
        every = np.ones((1, len(inside)), dtype=bool)
        information = restrict((weighted @ weighted.T)[None], every, len(weight))[0]
        self._covariance = np.zeros((len(x), len(x)))
        self._covariance[np.ix_(used, used)] = np.linalg.inv(information)
        if forward:
            self._shifts = x[~used]
            explained = np.linalg.solve(information, (inside * weight) @ self._shifts.T).T
            self._directions = np.eye(len(x))[~used]
            self._directions[:, used] = -explained
            self._shifts -= explained @ inside
            self._lengths = np.array([(row * weight) @ row for row in self._shifts])
        else:
            self._directions = self._covariance[self._columns]
            self._shifts = self._directions[:, used] @ inside
            self._lengths = self._covariance.diagonal()[self._columns]

    def outlook(self, widths: Indices, coefficients: Floats, fit: Rows) -> Outlook:
        """For the terms of these widths, from the model that has these coefficients."""
        firsts, n = widths.cumsum() - widths, len(self.weight)
        pull = self._shifts @ fit.residual if self._forward else -coefficients[self._columns]
        least = 1e-8 * n if self._forward else 0
        sound = self._lengths[firsts] > least
        steps = pull / np.where(self._lengths > least, self._lengths, np.inf)
        reach, cost = np.empty((2, len(widths)))
        singles, ratio = np.flatnonzero(widths == 1), self.weight / fit.weight
        for part in _blocks(len(singles), n):
            rows = firsts[singles[part]]
            shifts = self._shifts[rows]
            shifts *= ratio
            reach[singles[part]], cost[singles[part]] = fit.strain(shifts, steps[rows])
        for term in np.flatnonzero(widths > 1):
            rows = np.arange(firsts[term], firsts[term] + widths[term])
            overlap = self._overlap(rows, rows)
            sound[term] = np.linalg.eigvalsh(overlap)[0] > least
            steps[rows] = np.linalg.solve(overlap, pull[rows]) if sound[term] else 0
            reach[term], cost[term] = fit.strain(steps[rows] @ self._shifts[rows] * ratio)
        gain = np.add.reduceat(steps * pull, firsts)
        move = np.add.reduceat(steps[:, None] * self._directions, firsts)
        if self._forward:
            return Outlook(-gain, np.where(sound & (reach <= 1), -cost, -np.inf), move)
        # Any share of the way to a coefficient of 0 gives a floor, and costs its square or less.
        share = np.minimum(gain / np.maximum(cost, 1e-300), 1 / np.maximum(reach, 1))
        return Outlook(gain, share * (2 * gain - share * cost), move)

    def covariance(self, changed: Flags, wanted: Indices) -> Floats:
        """The inverse information of the `wanted` columns, once some are added or dropped."""
        rows = np.flatnonzero(changed[self._columns])
        directions = self._directions.take(rows, 0).take(wanted, 1)
        if len(rows) == 1:
            change = directions.T * (directions / self._lengths[rows])
        else:
            change = directions.T @ np.linalg.solve(self._overlap(rows, rows), directions)
        before = self._covariance.take(wanted, 0).take(wanted, 1)
        return np.asarray(before + change if self._forward else before - change)

    def make(self, changed: Flags) -> None:
        """Add or drop these columns: one step of Gram and Schmidt's process."""
        rows, rest = (np.flatnonzero(changed[self._columns] == flag) for flag in (True, False))
        overlap, gone = self._overlap(slice(None), rows), self._shifts[rows]
        shares = np.linalg.solve(overlap[rows], overlap[rest].T).T
        self._covariance = self.covariance(changed, np.arange(len(changed)))
        self._columns = self._columns[rest]
        self._directions = self._directions[rest] - np.dot(shares, self._directions[rows])
        self._lengths = self._lengths[rest] - np.vecdot(shares, overlap[rest])
        shifts, self._shifts = self._shifts, self._shifts[: len(rest)]
        for part in _blocks(len(rest), len(self.weight)):
            np.subtract(shifts[rest[part]], np.dot(shares[part], gone), out=self._shifts[part])

    def _overlap(self, rows: Indices | slice, others: Indices) -> Floats:
        """The information that two sets of directions share."""
        if self._forward:
            return np.asarray(self._shifts[rows] @ (self._shifts[others] * self.weight).T)
        return self._directions[rows][:, self._columns[others]]


def _blocks(count: int, n: int) -> list[slice]:
    step = max(1, _BLOCK // n)
    return [slice(first, first + step) for first in range(0, count, step)]
