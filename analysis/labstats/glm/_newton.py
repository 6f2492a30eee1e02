"""Newton's method for many logistic models of one table at once.

Subset searches and cross-validation fit thousands of models that differ only in which columns or
rows they use. Taken together, their derivatives are a few large matrix products.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import log

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..formulas import ALIAS_TOLERANCE, WELL_CONDITIONED

# A deviance below this leaves every row on its own side: the classes are completely separated.
_SEPARATED = 2 * log(2) - 1e-6
_CONVERGED = 1e-10
MAX_STEPS = 200
# Work on this many numbers at a time, so that they stay in the processor's cache.
_BLOCK = 2**16
_MODELS_PER_BLOCK = 128


@dataclass(frozen=True)
class Step:
    """One Newton step of each model. A model's least deviance lies in [floor, ceiling]."""

    coefficients: Floats
    floor: Floats
    ceiling: Floats
    expected: Floats
    gain: Floats
    """How far the step was expected to lower the deviance."""
    reach: Floats
    """The most that it moved any row's log-odds."""
    information: Floats
    converged: Flags


@dataclass(frozen=True)
class NewtonFits:
    coefficients: Floats
    deviance: Floats
    regular: Flags
    """Proved to have one finite estimate: no separation, no aliased column."""


class Likelihood:
    """The logistic likelihood of `y` (0 or 1) given scaled columns, for any subsets of them."""

    def __init__(self, matrix: Floats, y: Indices, fold_of_row: Indices | None = None) -> None:
        self.n, self.width = matrix.shape
        self.batch = max(1, min(1024, 2**21 // self.width**2))
        self._fold_of_row = fold_of_row
        self._triangle: Floats | None = None
        # With each row's sign turned by its class, a larger margin is always a better fit.
        self.signed = np.multiply(matrix.T, 2.0 * y - 1, order="C")
        gram = self.signed @ self.signed.T / self.n
        self.null, self.null_deviance = np.zeros(self.width), self.n * 2 * log(2)
        events = int(np.count_nonzero(y))
        if 0 < events < self.n and matrix[0, 0] and (matrix[:, 0] == matrix[0, 0]).all():
            counts = events, self.n - events
            self.null[0] = log(counts[0] / counts[1]) / matrix[0, 0]
            self.null_deviance = -2 * sum(count * log(count / self.n) for count in counts)
        if np.linalg.eigvalsh(gram)[0] < WELL_CONDITIONED**2:
            basis, triangle = np.linalg.qr(self.signed.T)
            self._basis = np.ascontiguousarray(basis.T) * np.sqrt(self.n)
            self._triangle = triangle / np.sqrt(self.n)
        else:
            self._basis = self.signed

    def step(self, start: Floats, used: Flags, held_out: Indices | None = None) -> Step:
        """Step from each row of `start`, on the columns `used` and without the fold `held_out`."""
        deviance, score, information = self._derivatives(start, held_out)
        move, gain, information = self._solve(score, information, used)
        reach = self._reach(move)
        # If no log-odds moves by more than 1, the linearised probabilities stay within [0, 1].
        # They solve the score equations, so by duality their entropy is a floor. The curvature
        # changes by a factor of exp(reach) at most along the way, which gives the ceiling.
        expected, doubt = deviance - gain, gain * np.minimum(reach, 1)
        floor, ceiling = expected - doubt, expected + doubt
        converged = doubt < _CONVERGED
        if not (reach.max() <= 1 and deviance.max() <= self.null_deviance):
            floor[reach > 1] = 0
            lost = ~(deviance <= self.null_deviance * (1 + 1e-9))
            move[lost], converged[lost] = (self.null - start)[lost], False
            ceiling[lost] = self.null_deviance
            risky = np.flatnonzero((reach > 1) & ~lost & ~converged)
            for _ in range(100):
                if not len(risky):
                    break
                folds = None if held_out is None else held_out[risky]
                reached = self._deviance(start[risky] + move[risky], folds)
                better = reached < deviance[risky]
                ceiling[risky[better]] = reached[better]
                risky = risky[~better]
                move[risky] /= 2
            converged[risky] = True  # rounding, not the model, is now the limit
        if ceiling.min() < _SEPARATED:
            converged |= ceiling < _SEPARATED
            ceiling[ceiling < _SEPARATED] = 0
        floor = np.where(converged, ceiling, floor)
        expected = np.maximum(expected, floor)
        return Step(start + move, floor, ceiling, expected, gain, reach, information, converged)

    def fit(self, start: Floats, used: Flags, held_out: Indices | None = None) -> NewtonFits:
        """Step until every model has converged."""
        coefficients, deviance = start.copy(), np.empty(len(start))
        regular = np.zeros(len(start), dtype=bool)
        for first in range(0, len(start), self.batch):
            active = np.arange(first, min(first + self.batch, len(start)))
            for _ in range(MAX_STEPS):
                folds = None if held_out is None else held_out[active]
                step = self.step(coefficients[active], used[active], folds)
                coefficients[active], deviance[active] = step.coefficients, step.ceiling
                settled = step.converged & (step.reach < 0.5) & (step.ceiling > 0)
                if settled.any():
                    variances = np.linalg.inv(step.information[settled]).diagonal(0, 1, 2)
                    regular[active[settled]] = np.abs(variances).max(axis=1) * self.n < 1e9
                active = active[~step.converged]
                if not len(active):
                    break
        return NewtonFits(coefficients, deviance, regular)

    def _blocks(self, models: int) -> Iterator[tuple[slice, list[slice]]]:
        group = min(models, _MODELS_PER_BLOCK)
        rows = min(_BLOCK // group, 4096)
        groups = [slice(first, first + group) for first in range(0, models, group)]
        for first in range(0, self.n, rows):
            yield slice(first, first + rows), groups

    def _odds_against(
        self, coefficients: Floats, rows: slice, held_out: Indices | None, group: slice
    ) -> Floats:
        """The odds against each row's own class. A held-out row gets 0, and so counts nowhere."""
        odds: Floats = -coefficients[group] @ self.signed[:, rows]
        np.exp(odds.clip(-200, 200, out=odds), out=odds)
        if held_out is not None and self._fold_of_row is not None:
            odds[held_out[group, None] == self._fold_of_row[rows]] = 0
        return odds

    def _deviance(self, coefficients: Floats, held_out: Indices | None) -> Floats:
        deviance = np.zeros(len(coefficients))
        for rows, groups in self._blocks(len(coefficients)):
            for group in groups:
                odds = self._odds_against(coefficients, rows, held_out, group)
                odds += 1
                deviance[group] += 2 * np.log(odds, out=odds).sum(axis=1)
        return deviance

    def _derivatives(
        self, coefficients: Floats, held_out: Indices | None
    ) -> tuple[Floats, Floats, Floats]:
        models, width = len(coefficients), len(self._basis)
        deviance, score = np.zeros(models), np.zeros((models, width))
        # For many models it pays to multiply each pair of columns once and share the products.
        share = width / 2 < models and width <= 100
        count = width * (width + 1) // 2
        information = np.zeros((models, count) if share else (models, width, width))
        for rows, groups in self._blocks(models):
            x = self._basis[:, rows]
            if share:
                pairs = np.empty((count, x.shape[1]))
                for j in range(width):
                    np.multiply(x[: j + 1], x[j], out=pairs[j * (j + 1) // 2 :][: j + 1])
            for group in groups:
                odds = self._odds_against(coefficients, rows, held_out, group)
                total = odds + 1
                residual = np.divide(odds, total, out=odds)
                weight = residual / total
                deviance[group] += 2 * np.log(total, out=total).sum(axis=1)
                score[group] += residual @ x.T
                if share:
                    information[group] += weight @ pairs.T
                else:
                    for target, root in zip(information[group], np.sqrt(weight), strict=True):
                        weighted = x * root
                        target += weighted @ weighted.T
        if share:
            information = information.take(_pair_positions(width), axis=1)
        return deviance, score, information

    def _solve(
        self, score: Floats, information: Floats, used: Flags
    ) -> tuple[Floats, Floats, Floats]:
        """Each model's move, its expected gain, and its information on the scaled columns."""
        if self._triangle is None:
            information = restrict(information, used, self.n)
            score = score * used
            move = np.asarray(np.linalg.solve(information, score[..., None])[..., 0])
            return move, np.abs(np.vecdot(move, score)), information
        # Nearly dependent columns: solve in an orthogonal basis of each model's own columns.
        left, sizes, right = np.linalg.svd(self._triangle * used[:, None], full_matrices=False)
        real = sizes > ALIAS_TOLERANCE
        score = (score[:, None] @ left)[:, 0] * real
        inner = restrict(left.mT @ information @ left, real, self.n)
        turned = np.linalg.solve(inner, score[..., None])[..., 0]
        move = ((turned / np.where(real, sizes, 1))[:, None] @ right)[:, 0] * used
        information = restrict(self._triangle.T @ information @ self._triangle, used, self.n)
        return move, np.abs(np.vecdot(turned, score)), information

    def _reach(self, move: Floats) -> Floats:
        reach = np.zeros(len(move))
        for rows, groups in self._blocks(len(move)):
            for group in groups:
                change = move[group] @ self.signed[:, rows]
                np.maximum(reach[group], np.abs(change, out=change).max(axis=1), out=reach[group])
        return reach


@cache
def _pair_positions(width: int) -> Indices:
    index = np.arange(width)
    later, earlier = np.maximum.outer(index, index), np.minimum.outer(index, index)
    return np.asarray(later * (later + 1) // 2 + earlier)


def restrict(information: Floats, used: Flags, filler: float) -> Floats:
    """Information matrices with the unused columns cut loose, and never exactly singular."""
    result: Floats = information * (used[:, :, None] & used[:, None, :])
    diagonal = np.einsum("mii->mi", result)
    diagonal += np.where(used, 1e-13 * diagonal + 1e-14, filler)
    return result
