"""Cross-validating a logistic regression, as cv.glm in R's boot package."""

from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._arrays import Flags, Floats, Indices, as_tuples, read_only
from .._threads import on_one_thread
from ..display import (
    Displayed,
    Part,
    aliased_note,
    dropped_note,
    fold_names,
    separated_folds_note,
    significant,
)
from ..errors import DataError, warn, whole_number
from ..formulas import Design, build_design, orthonormal, scale
from ..glm import (
    IrlsFit,
    Likelihood,
    fit_and_report,
    fit_logistic,
    log_odds,
    probability,
    separating_terms,
)
from ..rrandom import RRandom
from ._costs import Cost, CostFunction, as_cost, squared_error
from ._cross_validate import Split


@dataclass(frozen=True, eq=False)
class _FoldFits:
    """All that a cost needs: the fit to all rows, and the fit without each fold."""

    design: Design
    y: Indices
    event: Any
    split: Split
    full: Floats
    without_fold: Floats
    aliased: tuple[str, ...]
    separating: tuple[str, ...]
    separated_folds: tuple[Any, ...]


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidatedCost(Displayed):
    """A logistic regression's cross-validated cost. It is NaN if any fold's cost is undefined."""

    cost: str
    raw: float
    """The mean of the folds' costs, weighted by their sizes."""
    adjusted: float
    """`raw`, corrected for training on fewer rows: raw + training - all_rows."""
    training: float
    """The cost on all rows of the model fitted to all rows."""
    all_rows: float
    """The weighted mean cost, on all rows, of the models fitted without each fold."""
    k: int
    fold_labels: tuple[Any, ...]
    fold_sizes: tuple[int, ...]
    fold_costs: tuple[float, ...]
    undefined_folds: tuple[Any, ...]
    folds: NDArray[Any]
    """Each row's fold."""
    observed: Indices
    """Each row's response: 1 for the event and 0 otherwise."""
    probabilities: Floats
    """Each row's probability of the event, by the model fitted without its fold."""
    response: str
    event: Any
    n: int
    dropped: int
    aliased: tuple[str, ...]
    separating: tuple[str, ...]
    separated_folds: tuple[Any, ...]
    """Folds without which the model has no finite estimate."""
    _fits: _FoldFits

    @on_one_thread
    def with_cost(self, cost: CostFunction | None) -> "CrossValidatedCost":
        """The same folds and fits, judged by another cost."""
        return _judge(self._fits, as_cost(squared_error if cost is None else cost))

    def out_of_fold(self) -> pd.DataFrame:
        """`folds`, `observed` and `probabilities` as one table, with the data's row labels."""
        columns = {"fold": self.folds, "observed": self.observed, "probability": self.probabilities}
        return pd.DataFrame(columns, index=self._fits.design.index)

    def _repr_parts_(self) -> list[Part]:
        scheme = "Leave-one-out" if self.k == self.n else f"{self.k}-fold"
        table = pd.DataFrame(
            {"Raw": significant(self.raw, 7), "Adjusted": significant(self.adjusted, 7)},
            index=[self.cost[:1].upper() + self.cost[1:]],
        )
        parts: list[Part] = [
            f"{scheme} cross-validation of the probability that {self.response} is {self.event}, "
            f"on {self.n:,} rows.{dropped_note(self.dropped)}",
            ("", table),
        ]
        if self.undefined_folds:
            parts.append(_undefined_note(self.cost, self._fits, self.undefined_folds))
        if self.aliased:
            parts.append(aliased_note(self.aliased))
        if self.separated_folds:
            parts.append(separated_folds_note(self.separating, self.separated_folds))
        return parts


@on_one_thread
def cv_glm(
    formula: str,
    data: pd.DataFrame,
    k: int = 10,
    cost: CostFunction | None = None,
    seed: int = 1,
    *,
    event: object = None,
    folds: ArrayLike | None = None,
) -> CrossValidatedCost:
    """R's `set.seed(seed); cv.glm(data, glm(formula, binomial, data), cost, k)`.

    `cost(observed, probability)` gets the response as 0 and 1; the default is `squared_error`.
    `k=len(data)` is leave-one-out. `folds`, a label for each row, replaces `k` and `seed`.
    """
    cost = as_cost(squared_error if cost is None else cost)
    design = build_design(formula, data)
    code = design.event_code(event)
    y = read_only((design.y == code).astype(np.intp))
    if folds is None:
        folds = _even_folds(len(y), len(y) if k == len(data) else k, seed)
    split = Split.of(folds, len(data), design.rows)
    split.check(design, classes=False)
    full, aliased, separating = fit_and_report(design, y)

    without_fold, regular = _fit_folds(design, y, split, full)
    separated, one_class, blind = [], [], {}
    for fold in np.flatnonzero(~regular).tolist():
        # Where no single maximum exists, predictions depend on the route, so take R's.
        train, label = split.others(fold), split.labels[fold]
        matrix = design.matrix.T.take(train, axis=1).T
        fit = fit_logistic(matrix, y[train], design.intercept, bool(full.separated_rows))
        without_fold[fold] = fit.coefficients
        if lost := list(compress(design.columns, fit.aliased & ~full.aliased)):
            blind[label] = lost
        if np.ptp(y[train]) == 0:
            one_class.append(label)
        elif fit.separated_rows or full.separated_rows:
            separated.append(label)
            separating = separating or separating_terms(design, matrix, y[train], fit)
    if one_class:
        warn(f"Without {fold_names(one_class)}, {design.response!r} has only one value to learn.")
    if blind:
        lost = list(dict.fromkeys(chain(*blind.values())))
        warn(f"Without {fold_names(list(blind))}: {aliased_note(lost)}")
    if separated and not full.separated_rows:
        warn(separated_folds_note(separating, separated))
    fits = _FoldFits(
        design=design,
        y=y,
        event=design.levels[code],
        split=split,
        full=full.coefficients,
        without_fold=without_fold,
        aliased=aliased,
        separating=separating,
        separated_folds=tuple(separated),
    )
    return _judge(fits, cost)


def _even_folds(n: int, wanted: int, seed: int) -> NDArray[np.int64]:
    """cv.glm's folds, whose number is moved to one that divides the rows nearly evenly."""
    wanted = whole_number(wanted, "k", 2)
    if wanted > n:
        raise DataError(f"{n:,} rows cannot fill k = {wanted:,} folds.")
    possible = np.rint(n / np.arange(1, n // 2 + 1))
    k = int(possible[np.abs(possible - wanted).argmin()])
    if k != wanted:
        warn(f"k has been set to {k}, as in R, because {wanted} folds do not suit {n:,} rows.")
    return RRandom(seed).sample(np.tile(np.arange(1, k + 1), -(-n // k)), n)


def _fit_folds(design: Design, y: Indices, split: Split, full: IrlsFit) -> tuple[Floats, Flags]:
    """Each training set's coefficients, found together from the full fit; and which are regular."""
    k = len(split.labels)
    if full.separated_rows:
        return np.zeros((k, len(design.columns))), np.zeros(k, dtype=bool)
    scaled = scale(design.matrix, design.intercept)
    _, basis, mapping = orthonormal(scaled)
    linear = design.matrix @ full.coefficients
    start = np.tile(linear @ basis / len(y), (k, 1))
    if k == len(y):
        start[split.fold_of_row] -= _influence(basis, y, probability(linear))
    likelihood = Likelihood(basis, y, split.fold_of_row)
    fits = likelihood.fit(start, np.ones(start.shape, dtype=bool), held_out=np.arange(k))
    return scaled.unscale(fits.coefficients @ mapping.T), fits.regular


def _influence(basis: Floats, y: Indices, fitted: Floats) -> Floats:
    """Each row's pull on the coefficients: the first Newton step of leaving it out, undone."""
    weight = fitted * (1 - fitted)
    direction = basis @ np.linalg.pinv((basis.T * weight) @ basis, hermitian=True)
    leverage = weight * np.vecdot(direction, basis)
    return np.asarray(direction * ((y - fitted) / np.maximum(1 - leverage, 0.1))[:, None])


def _judge(fits: _FoldFits, cost: Cost) -> CrossValidatedCost:
    matrix, split = fits.design.matrix, fits.split
    observed, k = fits.y.astype(float), len(split.labels)
    held_out = probability(log_odds(matrix, fits.without_fold.T[:, split.fold_of_row]))
    by_fold = np.array([cost.unchecked(observed[rows], held_out[rows]) for rows in split.members()])
    training = cost.unchecked(observed, probability(log_odds(matrix, fits.full)))
    # Exact ties matter only to a cost of ranks, which is of no use with a great many folds.
    product = log_odds if k <= 100 else np.matmul
    on_all = [cost.unchecked(observed, probability(product(matrix, b))) for b in fits.without_fold]
    undefined = tuple(split.labels[fold] for fold in np.flatnonzero(np.isnan(by_fold)))
    if undefined:
        warn(_undefined_note(cost.name, fits, undefined))
    raw, all_rows = float(split.average(by_fold)), float(split.average(np.array(on_all)))
    return CrossValidatedCost(
        cost=cost.name,
        raw=raw,
        adjusted=raw + training - all_rows,
        training=training,
        all_rows=all_rows,
        k=k,
        fold_labels=split.labels,
        fold_sizes=as_tuples(split.sizes),
        fold_costs=as_tuples(by_fold),
        undefined_folds=undefined,
        folds=read_only(np.array(split.labels)[split.fold_of_row]),
        observed=fits.y,
        probabilities=read_only(held_out),
        response=fits.design.response,
        event=fits.event,
        n=len(observed),
        dropped=fits.design.dropped,
        aliased=fits.aliased,
        separating=fits.separating,
        separated_folds=fits.separated_folds,
        _fits=fits,
    )


def _undefined_note(cost: str, fits: _FoldFits, undefined: tuple[Any, ...]) -> str:
    split = fits.split
    events = np.bincount(split.fold_of_row, fits.y)
    one_class = {split.labels[f] for f in np.flatnonzero((events == 0) | (events == split.sizes))}
    note = f"The {cost} is undefined in {fold_names(undefined)}, and so is its average."
    if one_class.issuperset(undefined):
        note += " Only one class occurs there: use fewer folds, or pool the probabilities."
    return note
