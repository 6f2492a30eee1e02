"""A quadratic that lies under the deviance near the full model's fit.

Within an ellipsoid around that fit, a row's log-odds can move only so far, so its share of the
deviance keeps a known part of its curvature. That gives a true floor under any submodel at the
cost of least squares, whatever the number of rows. By convexity, whatever lies outside the
ellipsoid is no better than its surface.
"""

from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from ..glm import Likelihood

# A wider ellipsoid covers more models but keeps less curvature; narrow it until this much is kept.
_CURVATURE_KEPT = 0.9


@dataclass(frozen=True)
class Minorant:
    centre: Floats
    curvature: Floats
    least: float
    limit: float
    """A floor under everything outside the ellipsoid."""
    information: Floats
    """The deviance's own curvature, for estimates rather than bounds."""

    def floor(self, minimisers: Floats) -> Floats:
        """A floor for each model, given the coefficients with which it minimises the quadratic."""
        return np.minimum(self._rise(minimisers, self.curvature), self.limit)

    def expected(self, coefficients: Floats) -> Floats:
        return self._rise(coefficients, self.information)

    def _rise(self, coefficients: Floats, matrix: Floats) -> Floats:
        away = coefficients - self.centre
        return np.asarray(self.least + np.vecdot(away @ matrix, away))


def find_minorant(likelihood: Likelihood, anchor: Floats) -> Minorant | None:
    """The minorant around coefficients close to the full model's best, if there is a useful one.

    Its existence also proves that the full model, and so every submodel, has one finite estimate.
    """
    x = likelihood.signed
    odds = np.exp((-anchor @ x).clip(-200, 200))
    deviance, residual = 2 * np.log1p(odds).sum(), odds / (1 + odds)
    weight, score = residual / (1 + odds), x @ residual
    information = (x * weight) @ x.T
    sizes, axes = np.linalg.eigh(information)
    if not sizes[0] > 1e-8 * likelihood.n:
        return None
    whiten = axes / np.sqrt(sizes)
    white = whiten.T @ x
    leverage = np.einsum("ji,ji->i", white, white)

    # No model is worse than the null model, so the ellipsoid need reach no further.
    radius = np.sqrt(1.2 * max(likelihood.null_deviance - deviance, 0) + 2)
    while True:
        reach = (radius * np.sqrt(leverage)).clip(1e-3, None)
        # The mean curvature of a move is least at one end of its range or the other.
        move = np.minimum(reach, 30) * np.array([[1.0], [-1.0]])
        rise = (np.log1p(residual * np.expm1(move)) - residual * move).min(axis=0)
        kept = 2 * rise / reach**2 * (1 - 1e-4)  # with a margin for rounding
        if kept @ leverage >= _CURVATURE_KEPT * len(x):
            break
        radius /= np.sqrt(2)
        if radius < 1:
            return None
    curvature = (x * kept) @ x.T
    flattest = np.linalg.eigvalsh(whiten.T @ curvature @ whiten)[0]
    limit = deviance + flattest * radius**2 - 2 * radius * np.linalg.norm(score @ whiten)
    if not limit > deviance + 1e-3:
        return None
    step = np.linalg.solve(curvature, score)
    return Minorant(anchor + step, curvature, deviance - step @ score, limit, information)
