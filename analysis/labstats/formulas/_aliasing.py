"""Linear algebra on a design's columns: scaling them, and finding those that add nothing."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Flags, Floats, Indices

# R's glm calls a column aliased when earlier ones explain all but this share of its length.
ALIAS_TOLERANCE = 1e-11
# Below this share, cross-products have lost too many digits to be trusted.
WELL_CONDITIONED = 1e-4


@dataclass(frozen=True)
class Scaled:
    """Columns of mean square 1, centred if the first is an intercept. Constant ones become 0."""

    matrix: Floats
    centre: Floats
    spread: Floats

    @property
    def varying(self) -> Flags:
        return np.asarray(self.matrix.any(axis=0))

    def unscale(self, coefficients: Floats) -> Floats:
        """Coefficients (along the last axis) in the units of the original columns."""
        original = coefficients / self.spread
        original[..., 0] -= original @ self.centre
        return original


def scale(matrix: Floats, intercept: bool = True) -> Scaled:
    n = len(matrix)
    # Dividing by the largest value first keeps squares from overflowing or vanishing.
    size = np.maximum(matrix.max(axis=0), -matrix.min(axis=0))
    size[size == 0] = 1
    scaled = np.divide(matrix, size, order="F")
    centre = scaled.mean(axis=0) * intercept
    centre[0] = 0
    scaled -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / n)
    constant = spread <= ALIAS_TOLERANCE * np.abs(centre)
    spread[constant] = 1
    scaled *= ~constant / spread
    return Scaled(scaled, centre * size, spread * size)


def triangle(scaled: Scaled) -> tuple[Flags, Floats]:
    """Which columns are not aliased, and the R of their QR factorisation, over root n."""
    n, count = scaled.matrix.shape
    kept = scaled.varying
    try:
        gram = (scaled.matrix.T @ scaled.matrix)[kept][:, kept] / n
        factor = np.linalg.cholesky(gram).T
        if factor.diagonal().min(initial=1) > WELL_CONDITIONED:
            return kept, factor
    except np.linalg.LinAlgError:
        pass
    reduced = np.linalg.qr(scaled.matrix, mode="r") / np.sqrt(n)
    length = np.hypot(1, scaled.centre / scaled.spread)
    basis = np.empty((len(reduced), 0))
    for j in range(count):
        residual = reduced[:, j]
        for _ in range(2):  # the second pass removes the rounding errors of the first
            residual = residual - basis @ (basis.T @ residual)
        norm = np.linalg.norm(residual)
        kept[j] = norm > ALIAS_TOLERANCE * length[j]
        if kept[j]:
            basis = np.column_stack([basis, residual / norm])
    return kept, np.triu(basis.T @ reduced[:, kept])


def orthonormal(scaled: Scaled) -> tuple[Flags, Floats, Floats]:
    """The columns that are not aliased, an orthogonal basis of them, and the map that makes it."""
    kept, factor = triangle(scaled)
    mapping = np.zeros((len(kept), len(factor)))
    mapping[kept] = np.linalg.inv(factor)
    return kept, (mapping.T @ scaled.matrix.T).T, mapping


def independent_columns(x: Floats, tolerance: float = 0.0) -> Indices:
    """The columns that are neither constant nor a combination of earlier ones."""
    kept, factor = triangle(scale(np.column_stack([np.ones(len(x)), x])))
    kept[np.flatnonzero(kept)] = factor.diagonal() > tolerance
    return np.flatnonzero(kept[1:])
