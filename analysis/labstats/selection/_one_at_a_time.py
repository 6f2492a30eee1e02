"""Forward and backward selection: one term in or out at a time, the best by the criterion."""

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..glm import Likelihood, NewtonFits
from ._changes import Changes, Rows
from ._path import TIE, SearchPath, Terms

# New weights cost as much as many steps, so wait until the fit's differ by this mean square.
_STALE = 0.03
_CONVERGED = 1e-10


class _Inside:
    """A model's columns side by side. The next model differs by a few, so only those are copied."""

    def __init__(self, x: Floats) -> None:
        self._x, self._held, self._order = x, np.empty_like(x), np.full(len(x), -1)

    def of(self, used: Flags) -> tuple[Indices, Floats]:
        """The numbers of these columns, in any order, and the columns in that order."""
        order = self._order[: np.count_nonzero(used)]
        self._order[len(order) :] = -1
        free, missing = (order < 0) | ~used[order], used.copy()
        missing[order[~free]] = False
        for place, column in zip(free.nonzero()[0], missing.nonzero()[0], strict=True):
            order[place], self._held[place] = column, self._x[column]
        return order, self._held[: len(order)]


# A row that is all but certain can make a strain overflow, where it gives no floor anyway.
@np.errstate(over="ignore", invalid="ignore")
def greedy_path(
    matrix: Floats, y: Indices, terms: Terms, penalty: float, forward: bool
) -> SearchPath:
    """The path of sizes 0 to p, given scaled columns."""
    # With each row's sign turned by its class, a larger margin is always a better fit.
    x = np.multiply(matrix.T, 2.0 * y - 1, order="C")
    kept = np.full(terms.count, not forward)
    models, fits = [kept], [_newton(matrix, y, np.zeros(len(x)), terms.columns(kept))]
    changes: Changes | None = None
    inside = _Inside(x)
    known = np.zeros(terms.count)
    for _ in range(terms.count):
        current, used = fits[-1], terms.columns(kept)
        coefficients, deviance = current.coefficients[0], current.deviance[0]
        numbers, held = inside.of(used)
        rows, options = Rows(coefficients[numbers] @ held), np.flatnonzero(kept != forward)
        if not changes or _is_stale(changes.weight, rows.weight):
            changes = Changes(x, rows.weight, used, forward)
        expected, floors, moves = changes.outlook(terms.widths[options], coefficients, rows)
        if forward:
            # Once the classes are completely separated every addition ties, and the first is taken.
            expected *= deviance > 0
            floors = np.maximum(deviance + floors, 0)
        else:  # A floor found for dropping a term from a larger model still holds.
            floors = np.fmax(deviance + floors * current.regular, known[options])
        charge = penalty * terms.widths[options] * (1 if forward else -1)

        record, quick = np.inf, False
        for i in np.argsort(expected + charge, kind="stable").tolist():
            if floors[i] + charge[i] >= record - TIE:
                continue
            candidate = models[-1].copy()
            candidate[options[i]] = forward
            columns, bar = terms.columns(candidate), record - TIE - charge[i]
            start, fit = (coefficients + moves[i]) * columns, None
            if current.regular[0] and moves[i].any():
                numbers, held = inside.of(columns)
                covariance = changes.covariance(columns ^ used, numbers)
                fit = _chord(held, numbers, start, covariance, changes.weight, bar)
            if forward and not floors[i]:
                start = coefficients  # The step was too long to trust.
            new = fit or _newton(matrix, y, start, columns)
            floors[i] = new.deviance[0]
            if new.deviance[0] < bar:
                record, kept, best, quick = floors[i] + charge[i], candidate, new, bool(fit)
        known[options] = floors
        models.append(kept)
        fits.append(best)
        if quick:
            changes.make(terms.columns(kept) ^ used)
        else:
            changes = None
    order = slice(None, None, 1 if forward else -1)
    joined = NewtonFits(
        np.concatenate([fit.coefficients for fit in fits[order]]),
        np.concatenate([fit.deviance for fit in fits[order]]),
        np.concatenate([fit.regular for fit in fits[order]]),
    )
    return SearchPath(np.array(models[order]), joined)


def _is_stale(old: Floats, new: Floats) -> bool:
    return bool(((old - new) ** 2 / new).sum() > _STALE * new.sum())


def _chord(
    x: Floats, order: Indices, start: Floats, covariance: Floats, fixed: Floats, bar: float
) -> NewtonFits | None:
    """Newton's steps without new information, each far cheaper. None if they do not settle.

    `x` has the model's columns, and `order` their numbers.
    A model that is proved to be no better than `bar` is left there, with its floor as deviance.
    """
    if covariance.diagonal().max() * len(fixed) > 1e8:
        return None
    coefficients, margin, before = start.copy(), start[order] @ x, np.inf
    while True:
        rows = Rows(margin)
        score = x @ rows.residual
        move = covariance @ score
        if not 0 <= (gain := move @ score) < before / 3:
            return None
        shift = move @ x
        margin += shift
        coefficients[order] += move
        if gain < _CONVERGED or (bar < np.inf and rows.deviance - gain >= bar):
            reach, doubt = rows.strain(shift * fixed / rows.weight)
            converged = reach < 0.5 and doubt < _CONVERGED
            if converged or (reach <= 1 and rows.deviance - doubt >= bar):
                deviance = rows.deviance - (gain if converged else doubt)
                return NewtonFits(coefficients[None], np.array([deviance]), np.array([True]))
        before = gain


def _newton(matrix: Floats, y: Indices, start: Floats, used: Flags) -> NewtonFits:
    """A fit that also copes with separation and aliased columns."""
    fit = Likelihood(matrix[:, used], y).fit(start[None, used], used[None, used])
    coefficients = np.zeros((1, len(used)))
    coefficients[:, used] = fit.coefficients
    return NewtonFits(coefficients, fit.deviance, fit.regular)
