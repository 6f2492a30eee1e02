"""What a quadratic approximation of the deviance says of dropping terms from models."""

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..glm import restrict


class Removals:
    """For each of several models, given its coefficients and its information matrix."""

    def __init__(self, coefficients: Floats, information: Floats, spans: list[slice]) -> None:
        self._coefficients, self._spans = coefficients, spans
        self._covariance = np.asarray(np.linalg.inv(information), dtype=float)
        # `_whiten` is block diagonal, and makes each term's own covariance the identity.
        variances = np.abs(self._covariance.diagonal(0, 1, 2))
        self._scale = 1 / np.sqrt(variances)
        self._blocks: dict[int, Floats] = {}
        for term, span in enumerate(spans):
            if span.stop - span.start > 1:
                sizes, axes = np.linalg.eigh(self._covariance[:, span, span])
                sizes = np.maximum(sizes, 1e-15 * variances[:, span].max(axis=1, keepdims=True))
                self._blocks[term] = (axes / np.sqrt(sizes)[:, None]).mT
        self._z = self._whiten(coefficients[..., None])[..., 0]
        self.wald: Floats = np.add.reduceat(self._z**2, [span.start for span in spans], axis=1)
        """Each model's expected rise in deviance on dropping each term."""

    def without(self, models: Indices, terms: Indices) -> Floats:
        """The coefficients expected of these models, each without one term."""
        moves = self._whiten(self._covariance) * self._z[..., None]
        firsts = np.array([span.start for span in self._spans])
        for term in self._blocks:
            moves[:, firsts[term]] = moves[:, self._spans[term]].sum(axis=1)
        return np.asarray(self._coefficients[models] - moves[models, firsts[terms]])

    def overlap(self, columns: Flags) -> Floats:
        """A factor such that dropping any of these terms together costs their sum over it, or more.

        The largest eigenvalue of the estimates' correlation would do. This bounds it cheaply.
        """
        excess = self._whiten(self._whiten(self._covariance).mT)
        excess -= np.eye(columns.shape[1])
        excess *= columns[:, :, None] & columns[:, None, :]
        excess = excess @ excess
        excess = excess @ excess
        return np.asarray(1 + np.einsum("mij,mij->m", excess, excess) ** (1 / 8))

    def _whiten(self, rows: Floats) -> Floats:
        result: Floats = rows * self._scale[..., None]
        for term, block in self._blocks.items():
            result[:, self._spans[term]] = block @ rows[:, self._spans[term]]
        return result


def project(coefficients: Floats, information: Floats, used: Flags) -> Floats:
    """The coefficients that minimise the quadratic when only some columns may be used."""
    target = information @ coefficients[..., None] * used[..., None]
    return np.asarray(np.linalg.solve(restrict(information, used, 1.0), target)[..., 0])
