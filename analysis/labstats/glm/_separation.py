"""Separation: predictors that tell some rows' class without error, so no finite estimate exists."""

import numpy as np

from .._arrays import Floats, Indices
from ._newton import Likelihood

# At convergence a separated row's log-odds are far beyond this.
_CERTAIN = 15


def maximise(basis: Floats, y: Indices, guess: Floats) -> tuple[Floats, float]:
    """Follow the likelihood as far as it rises, by safeguarded steps; also gives the deviance."""
    start = np.nan_to_num(guess)[None]
    fits = Likelihood(basis, y).fit(start, np.ones(start.shape, dtype=bool))
    position, deviance = fits.coefficients[0], float(fits.deviance[0])
    if deviance == 0:
        narrowest = ((2 * y - 1) * (basis @ position)).min()
        position = position * max(1, 2 * _CERTAIN / narrowest)
    return position, deviance


def diverging_directions(basis: Floats, y: Indices, limit: Floats) -> tuple[Floats, int]:
    """The directions (as columns) that the data leave unbounded, and how many rows they separate.

    Rows fitted with certainty may be separated or merely extreme. They are separated if a
    direction that moves no other row moves them all towards their own class.
    """
    signed = basis * (2 * y - 1)[:, None]
    certain = signed @ limit > _CERTAIN
    while certain.any():
        others = np.vstack([signed[~certain], np.zeros((len(limit), len(limit)))])
        _, sizes, axes = np.linalg.svd(np.linalg.qr(others, mode="r"))
        directions = axes[sizes < 1e-9 * np.sqrt(len(y))].T
        pushed = signed @ (directions @ (directions.T @ limit)) > 1e-3
        if pushed[certain].all():
            return directions, int(certain.sum())
        certain &= pushed
    return np.empty((len(limit), 0)), 0
