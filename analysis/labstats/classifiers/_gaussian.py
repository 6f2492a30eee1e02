"""The arithmetic of linear and quadratic discriminant analysis, on plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats, Indices, read_only
from .._threads import on_one_thread
from ..display import aliased_note
from ..errors import DataError, listing, warn
from ..formulas import independent_columns

Prior = Mapping[Any, float] | Sequence[float] | None

# MASS drops a direction whose spread is below the first; it calls a class singular at the second.
_RANK_TOLERANCE = 1e-4
_SINGULAR_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Classes:
    """Gaussian classes, fitted to the columns `kept`; the other columns are aliased."""

    prior: Floats
    counts: Indices
    means: Floats
    """Classes by all columns."""
    kept: Indices

    def log_density(self, x: Floats) -> Floats:
        """Rows by classes, up to a constant for each row."""
        raise NotImplementedError

    def posterior(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logs = self.log_density(x) + np.log(self.prior)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Linear(Classes):
    scaling: Floats
    """Kept columns by discriminants."""
    singular_values: Floats

    def scores(self, x: Floats) -> Floats:
        return (x - self.prior @ self.means)[:, self.kept] @ self.scaling

    def log_density(self, x: Floats) -> Floats:
        centres = self.scores(self.means)
        return np.asarray(self.scores(x) @ centres.T - 0.5 * (centres**2).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Quadratic(Classes):
    scaling: Floats
    """For each class, the triangular matrix that makes its covariance the identity."""

    def log_density(self, x: Floats) -> Floats:
        kept = x[:, self.kept]
        return np.column_stack(
            [
                np.log(np.abs(sphere.diagonal())).sum()
                - 0.5 * (((kept - mean) @ sphere) ** 2).sum(axis=1)
                for mean, sphere in zip(self.means[:, self.kept], self.scaling, strict=True)
            ]
        )


@on_one_thread
def fit_linear(
    x: Floats, y: Indices, levels: Sequence[Any], columns: Sequence[str], prior: Prior = None
) -> Linear:
    """LDA of the classes `y` (positions in `levels`), with the pooled covariance over n - G."""
    n, groups = len(x), len(levels)
    if n <= groups:
        raise DataError(f"LDA needs more rows than classes; there are {n} rows, {groups} classes.")
    base = _classes(x, y, levels, columns, prior)
    names = np.array(columns, dtype=object)[base.kept]
    within = (x - base.means[y])[:, base.kept]
    sd = within.std(axis=0, ddof=1)
    # MASS compares with a fixed 1e-4, so that its answer depends on the units; this does not.
    flat = sd <= _SINGULAR_TOLERANCE * np.ptp(base.means[:, base.kept], axis=0)
    if flat.any():
        raise DataError(
            f"{listing(names[flat])} is constant within each class, so it gives the class away "
            "and no finite discriminant exists. Leave it out."
        )

    # The same two decompositions as MASS, because they fix the discriminants' signs.
    _, spread, axes = np.linalg.svd(within / (sd * np.sqrt(n - groups)), full_matrices=False)
    full = spread > _RANK_TOLERANCE
    if full.sum() < len(names):
        involved = (axes[full] ** 2).sum(axis=0) < 1 - _RANK_TOLERANCE
        warn(
            f"{listing(names[involved])} are collinear within the classes. As in R, the "
            "combination that does not vary there is ignored."
        )
    sphere = axes[full].T / spread[full] / sd[:, None]
    centred = (base.means - base.prior @ base.means)[:, base.kept]
    between = (np.sqrt(n * base.prior / (groups - 1))[:, None] * centred) @ sphere
    _, ratios, axes = np.linalg.svd(between, full_matrices=False)
    useful = ratios > max(_RANK_TOLERANCE * ratios[0], 1e-10)
    if not useful.any():
        warn("The classes have the same means, so there is no discriminant: the priors decide.")
    return Linear(
        **vars(base),
        scaling=read_only(sphere @ axes[useful].T),
        singular_values=read_only(ratios[useful]),
    )


@on_one_thread
def fit_quadratic(
    x: Floats, y: Indices, levels: Sequence[Any], columns: Sequence[str], prior: Prior = None
) -> Quadratic:
    """QDA of the classes `y` (positions in `levels`), each covariance over its n_k - 1."""
    base = _classes(x, y, levels, columns, prior)
    names = np.array(columns, dtype=object)[base.kept]
    spheres = []
    for code, (level, count) in enumerate(zip(levels, base.counts, strict=True)):
        if count <= len(names):
            raise DataError(
                f"QDA needs more rows in each class than predictor columns ({len(names)}), but "
                f"the class {level!r} has {count}. Use fewer predictors, or LDA."
            )
        rows = x[y == code][:, base.kept]
        if len(varying := independent_columns(rows, _SINGULAR_TOLERANCE)) < len(names):
            raise DataError(
                f"Within the class {level!r}, {listing(np.delete(names, varying))} is constant "
                "or follows from earlier columns, so QDA has no finite estimate. Leave it out, "
                "or use LDA."
            )
        root = np.linalg.qr((rows - base.means[code, base.kept]) / np.sqrt(count - 1), mode="r")
        spheres.append(np.linalg.inv(root))
    return Quadratic(**vars(base), scaling=read_only(np.array(spheres)))


def _classes(
    x: Floats, y: Indices, levels: Sequence[Any], columns: Sequence[str], prior: Prior
) -> Classes:
    if not x.shape[1]:
        raise DataError("Discriminant analysis needs at least one predictor.")
    kept = independent_columns(x)
    aliased = np.delete(np.array(columns, dtype=object), kept).tolist()
    if not len(kept):
        raise DataError(f"Every predictor is constant: {listing(aliased)}.")
    if aliased:
        warn(aliased_note(aliased))
    counts = np.bincount(y, minlength=len(levels))
    means = np.array([x[y == code].mean(axis=0) for code in range(len(levels))])
    shares = counts / len(y) if prior is None else _checked(prior, levels)
    return Classes(read_only(shares), read_only(counts), read_only(means), read_only(kept))


def _checked(prior: Prior, levels: Sequence[Any]) -> Floats:
    try:
        named: Any = prior
        shares = np.array([named[c] for c in levels] if hasattr(prior, "keys") else prior, float)
    except (KeyError, TypeError, ValueError):
        shares = np.empty(0)
    if shares.shape != (len(levels),) or (shares < 0).any() or round(shares.sum(), 5) != 1:
        raise DataError(
            f"prior must give a probability to each of {listing(levels)}, with a sum of 1; "
            f"it is {prior!r}."
        )
    return shares
