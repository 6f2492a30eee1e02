"""Forward and backward selection: one term in or out at a time, the best by the criterion."""

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..glm import Likelihood, NewtonFits, probability
from ._minorant import find_minorant
from ._path import TIE, SearchPath, Terms
from ._removals import Removals


def greedy_path(
    matrix: Floats, y: Indices, terms: Terms, penalty: float, forward: bool
) -> SearchPath:
    """The path of sizes 0 to p, given scaled columns."""
    kept = np.full(terms.count, not forward)
    current = _fit(matrix, y, np.zeros((1, matrix.shape[1])), terms.columns(kept[None]))
    models, fits = [kept], [current]
    floors = np.zeros(terms.count)
    for _ in range(terms.count):
        options = np.flatnonzero(kept != forward)
        candidates = kept ^ np.eye(terms.count, dtype=bool)[options]
        if forward:
            expected, floors[options], starts = _additions(matrix, y, terms, kept, current)
        else:
            expected, fresh, starts = _deletions(matrix, y, terms, kept, current)
            # A floor found for dropping a term from a larger model still holds.
            floors[options] = np.maximum(floors[options], fresh)
        charge = penalty * (candidates @ terms.widths)
        waiting, record, count = np.argsort(expected + charge, kind="stable"), np.inf, 1
        while len(waiting):
            tried, waiting, count = waiting[:count], waiting[count:], min(4 * count, 16)
            new = _fit(matrix, y, starts[tried], terms.columns(candidates[tried]))
            floors[options[tried]] = new.deviance
            for i, criterion in enumerate(new.deviance + charge[tried]):
                if criterion < record - TIE:
                    record, kept = criterion, candidates[tried[i]]
                    current = NewtonFits(new.coefficients[[i]], new.deviance[[i]], new.regular[[i]])
            waiting = waiting[floors[options[waiting]] + charge[waiting] < record - TIE]
        models.append(kept)
        fits.append(current)
    if not forward:
        models.reverse()
        fits.reverse()
    joined = NewtonFits(
        np.concatenate([fit.coefficients for fit in fits]),
        np.concatenate([fit.deviance for fit in fits]),
        np.concatenate([fit.regular for fit in fits]),
    )
    return SearchPath(np.array(models), joined)


def _fit(matrix: Floats, y: Indices, starts: Floats, used: Flags) -> NewtonFits:
    """Fit a few models, touching only the columns that they use."""
    needed = used.any(axis=0)
    fits = Likelihood(matrix[:, needed], y).fit((starts * used)[:, needed], used[:, needed])
    coefficients = np.zeros(used.shape)
    coefficients[:, needed] = fits.coefficients
    return NewtonFits(coefficients, fits.deviance, fits.regular)


def _additions(
    matrix: Floats, y: Indices, terms: Terms, kept: Flags, current: NewtonFits
) -> tuple[Floats, Floats, Floats]:
    """For each term not in the model: the deviance expected with it, a floor, and a start.

    All come from the first Newton step, for which the candidates share the current fit's weights.
    """
    options, used = np.flatnonzero(~kept), terms.columns(kept)
    coefficients, deviance = current.coefficients[0], current.deviance[0]
    expected, floors = np.full(len(options), deviance), np.zeros(len(options))
    starts = np.tile(coefficients, (len(options), 1))
    if deviance == 0:
        return expected, floors, starts
    fitted = probability(matrix @ coefficients)
    weight, inside = fitted * (1 - fitted), matrix[:, used]
    cross = (inside.T * weight) @ matrix
    explained = np.linalg.lstsq(cross[:, used], cross)[0]
    novel = matrix.T - explained.T @ inside.T
    score = novel @ (y - fitted)
    for i, term in enumerate(options):
        span = terms.spans[term]
        information = (novel[span] * weight) @ novel[span].T
        if np.linalg.eigvalsh(information)[0] < 1e-8 * len(y):
            continue  # too nearly aliased for a bound, so it will be fitted
        move = np.linalg.solve(information, score[span])
        gain, reach = move @ score[span], np.abs(move @ novel[span]).max()
        expected[i] -= gain
        if reach <= 1:
            floors[i] = deviance - (1 + reach) * gain  # as in Likelihood.step
            starts[i, span] = move
            starts[i, used] -= explained[:, span] @ move
    return expected, floors, starts


def _deletions(
    matrix: Floats, y: Indices, terms: Terms, kept: Flags, current: NewtonFits
) -> tuple[Floats, Floats, Floats]:
    """For each term in the model: the deviance expected without it, a floor, and a start."""
    used, inside = terms.columns(kept), Terms(terms.widths[kept])
    likelihood, fitted = Likelihood(matrix[:, used], y), current.coefficients[:, used]
    floors = np.full(inside.count, current.deviance[0])
    if minorant := find_minorant(likelihood, fitted[0]):
        information = minorant.information[None]
        rises = Removals(minorant.centre[None], minorant.curvature[None], inside.spans).wald[0]
        floors = np.maximum(floors, np.minimum(minorant.least + rises, minorant.limit))
    else:
        information = likelihood.step(fitted, np.ones(fitted.shape, dtype=bool)).information
    removals = Removals(fitted, information, inside.spans)
    starts = np.zeros((inside.count, len(used)))
    starts[:, used] = removals.without(np.zeros(inside.count, np.intp), np.arange(inside.count))
    return current.deviance[0] + removals.wald[0], floors, starts
