"""One logistic fit, by the iterations of R's glm, so that it stops where R stops."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..formulas import orthonormal, scale
from ._separation import diverging_directions, maximise

_EPSILON = float(np.finfo(float).eps)
_ROWS_IN_CACHE = 2048


@dataclass(frozen=True)
class IrlsFit:
    coefficients: Floats
    """0 where aliased. Under separation they are where the iterations stopped, fit to predict."""
    covariance: Floats
    std_error: Floats
    deviance: float
    iterations: int
    aliased: Flags
    infinite: Flags
    """The coefficients that have no finite estimate."""
    separated_rows: int


def probability(log_odds: Floats) -> Floats:
    """R's inverse logit, which stops just short of 0 and 1 once the log-odds pass 30."""
    if not np.abs(log_odds).max(initial=0) <= 30:
        log_odds = np.where(np.abs(log_odds) > 30, np.sign(log_odds) * -np.log(_EPSILON), log_odds)
    odds = np.exp(log_odds)
    return np.asarray(np.divide(odds, 1 + odds, out=odds))


def log_odds(matrix: Floats, coefficients: Floats) -> Floats:
    """matrix @ coefficients, such that equal rows give exactly equal results, as ties need.

    `coefficients` has one entry per column, each a number or an array to broadcast with it.
    """
    total = matrix[:, 0] * coefficients[0]
    for column, coefficient in zip(matrix.T[1:], coefficients[1:], strict=True):
        total += column * coefficient
    return np.asarray(total)


def unit_deviances(y: Indices, fitted: Floats) -> Floats:
    return -2 * np.log(np.where(y, fitted, 1 - fitted))


def fit_logistic(
    matrix: Floats, y: Indices, intercept: bool = True, known_separated: bool = False
) -> IrlsFit:
    """Fit `y`, coded 0 and 1. If `known_separated`, do not look again for what separates it."""
    scaled = scale(matrix, intercept)
    # The iterates do not depend on the basis, and an orthogonal one keeps them accurate.
    kept, basis, mapping = orthonormal(scaled)
    position, information, deviance, iterations, finite = _iterate(basis, y)
    infinite, separated_rows = np.zeros(len(kept), dtype=bool), 0
    if not finite and not (known_separated and deviance < 2 * len(y) * np.log(2)):
        limit, least = maximise(basis, y, position)
        directions, separated_rows = diverging_directions(basis, y, limit)
        if separated_rows:
            loading = scaled.unscale((mapping @ directions).T) * scaled.spread
            infinite = np.abs(loading).max(axis=0) > 1e-6 * np.abs(mapping @ directions).max()
        if not deviance < least + 1e-3 * (1 + least):
            # R's undamped steps went astray, and its answer is not the maximum.
            position, fitted = limit, probability(basis @ limit)
            information = _information(basis, fitted)
            deviance = float(unit_deviances(y, fitted).sum())
    # Covariances are built from a square root, so that extreme units cannot overflow.
    sizes, axes = np.linalg.eigh(information)
    sizes = np.maximum(sizes, _EPSILON * sizes.max(initial=0))
    root = scaled.unscale((mapping @ axes / np.sqrt(sizes)).T)
    with np.errstate(over="ignore", under="ignore"):
        covariance = root.T @ root
    return IrlsFit(
        coefficients=scaled.unscale(mapping @ position),
        covariance=covariance,
        std_error=np.hypot.reduce(root, axis=0, initial=0),
        deviance=deviance,
        iterations=iterations,
        aliased=~kept,
        infinite=infinite,
        separated_rows=separated_rows,
    )


def _information(basis: Floats, fitted: Floats) -> Floats:
    root, total = np.sqrt(fitted * (1 - fitted)), np.zeros((basis.shape[1],) * 2)
    for first in range(0, len(basis), _ROWS_IN_CACHE):
        rows = slice(first, first + _ROWS_IN_CACHE)
        weighted = basis[rows].T * root[rows]
        total += weighted @ weighted.T
    return total


def _solve(information: Floats, score: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.solve(information, score), dtype=float)
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.lstsq(information, score)[0], dtype=float)


def _iterate(basis: Floats, y: Indices) -> tuple[Floats, Floats, float, int, bool]:
    """R's last iterate, the information that produced it, and whether a maximum surely exists."""
    fitted = (y + 0.5) / 2
    deviance = float(unit_deviances(y, fitted).sum())
    position = np.zeros(basis.shape[1])
    # The first log-odds, +-log 3 with weight 3/16, belong to no coefficients.
    residual = y - fitted + 3 / 16 * np.log(3) * (2 * y - 1)
    for iteration in range(1, 26):
        information = _information(basis, fitted)
        move = _solve(information, residual @ basis)
        position = position + move
        fitted = probability(basis @ position)
        residual = y - fitted
        previous, deviance = deviance, float(unit_deviances(y, fitted).sum())
        if abs(deviance - previous) < 1e-8 * (abs(deviance) + 0.1):
            # Under separation some row's log-odds grow by 1 or more at every step, for ever.
            finite = np.abs(basis @ move).max() < 0.5 and np.abs(position).max(initial=0) < 1e6
            return position, information, deviance, iteration, bool(finite)
    return position, information, deviance, iteration, False
