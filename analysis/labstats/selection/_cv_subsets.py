"""Cross-validation of a whole selection procedure: the search is repeated in each training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import as_tuples
from .._threads import on_one_thread
from ..display import Displayed, Part, aliased_note, dropped_note, separated_folds_note, significant
from ..errors import DataError, warn
from ..evaluation import CostFunction, Split, as_cost, symmetric_cost
from ..formulas import build_design
from ..glm import log_odds, probability
from ._problem import MAX_MODELS, METHODS, Selection, first_minimum


@dataclass(frozen=True, repr=False)
class CrossValidatedSubsets(Displayed):
    """The cross-validated error of choosing a model of each size."""

    error: tuple[float, ...]
    """By size, from 0."""
    best_size: int
    """The size with the least error; a tie goes to the smaller."""
    fold_errors: tuple[tuple[float, ...], ...]
    """By fold, then by size."""
    fold_predictors: tuple[tuple[tuple[str, ...], ...], ...]
    """What each training set chose: by fold, then by size."""
    fold_sizes: tuple[int, ...]
    fold_labels: tuple[Any, ...]
    cost: str
    method: str
    n: int
    dropped: int
    aliased: tuple[str, ...]
    separating: tuple[str, ...]
    separated_folds: tuple[Any, ...]

    @property
    def k(self) -> int:
        return len(self.fold_sizes)

    def _repr_parts_(self) -> list[Part]:
        table = pd.DataFrame(
            {"CV error": [significant(error) for error in self.error]},
            index=[f"{size}{'*' * (size == self.best_size)}" for size in range(len(self.error))],
        )
        parts: list[Part] = [
            f"{METHODS[self.method]}, repeated in each of {self.k} training sets, on {self.n:,} "
            f"rows.{dropped_note(self.dropped)}",
            ("", table.rename_axis(columns="Size")),
            f"* The cross-validated {self.cost} is best at size {self.best_size}.",
        ]
        if self.aliased:
            parts.append(aliased_note(self.aliased))
        if self.separated_folds:
            parts.append(separated_folds_note(self.separating, self.separated_folds))
        return parts


@on_one_thread
def cv_subsets(
    formula: str,
    data: pd.DataFrame,
    folds: ArrayLike,
    *,
    cost: CostFunction = symmetric_cost,
    criterion: str = "aic",
    method: str = "exact",
    event: object = None,
    max_models: int = MAX_MODELS,
) -> CrossValidatedSubsets:
    """Choose a model's size by cross-validation.

    For each fold, find the best model of every size without that fold, and test it on that fold.
    The default cost is the misclassification rate; `method` may also be "forward" or "backward".
    """
    cost = as_cost(cost)
    design = build_design(formula, data)
    code = design.event_code(event)
    observed = (design.y == code).astype(float)
    split = Split.of(folds, len(data), design.rows)
    split.check(design)
    selection = Selection(design, criterion, method, max_models)

    errors, chosen, separated = [], [], []
    separating: tuple[str, ...] = ()
    for fold, test in enumerate(split.members()):
        with split.naming(fold):
            models = selection.search(split.others(fold), predicting=True)
        # The search models the second level, whichever is the event.
        coefficients = models.coefficients.T[..., None] * (1 if code else -1)
        chances = probability(log_odds(design.matrix[test], coefficients))
        errors.append([cost.unchecked(observed[test], chance) for chance in chances])
        chosen.append(selection.names(models))
        if models.separating:
            separated.append(split.labels[fold])
            separating = separating or models.separating
    by_fold = np.array(errors)
    undefined = np.flatnonzero(np.isnan(by_fold).any(axis=1))
    if len(undefined):
        raise DataError(
            f"The {cost.name} is undefined in {split.name(undefined)}, so no size can be chosen. "
            "Use folds that each hold both classes."
        )
    if separated:
        warn(separated_folds_note(separating, separated))
    error = split.average(by_fold)
    return CrossValidatedSubsets(
        error=as_tuples(error),
        best_size=first_minimum(-error if cost.higher_is_better else error, 1e-12),
        fold_errors=as_tuples(by_fold),
        fold_predictors=tuple(chosen),
        fold_sizes=as_tuples(split.sizes),
        fold_labels=split.labels,
        cost=cost.name,
        method=selection.method,
        n=len(observed),
        dropped=design.dropped,
        aliased=selection.aliased,
        separating=separating,
        separated_folds=tuple(separated),
    )
