"""A selection problem: checked once, then searched on all rows or on each training set."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import log

import numpy as np

from .._arrays import Flags, Floats, Indices
from ..display import aliased_note
from ..errors import DataError, suggestion, warn, whole_number
from ..formulas import Design, scale, triangle
from ..glm import Likelihood, fit_logistic, separating_terms
from ._branch_and_bound import branch_and_bound
from ._one_at_a_time import greedy_path
from ._path import SearchPath, Terms

MAX_PREDICTORS = 40
MAX_STEPWISE_COLUMNS = 500
MAX_MODELS = 500_000
METHODS = {
    "exact": "Best subset selection",
    "forward": "Forward stepwise selection",
    "backward": "Backward stepwise selection",
}


@dataclass(frozen=True)
class Models:
    """The model chosen at each size, in terms of the whole design."""

    terms: Flags
    coefficients: Floats
    deviance: Floats
    separated_sizes: tuple[int, ...]
    separating: tuple[str, ...]
    """The terms to blame in the smallest model that has no finite estimate."""


class Selection:
    def __init__(
        self, design: Design, criterion: str, method: str, max_models: int = MAX_MODELS
    ) -> None:
        self.criterion = choice(criterion, "criterion", ["aic", "bic"])
        self.method = choice(method, "method", list(METHODS))
        self.design, self.event = design, design.levels[design.event_code()]
        self._max_models = whole_number(max_models, "max_models", 1)
        _check(design, self.method)

        self._scaled = scale(design.matrix)
        useful = self._scaled.varying
        # With more columns than rows the later ones are all aliased, yet any might be chosen.
        if len(design.columns) <= len(design.y):
            useful = triangle(self._scaled)[0]
        self._all = Terms(np.bincount(design.term_of_column[1:]))
        self._offered = np.bincount(design.term_of_column[1:], useful[1:]) > 0
        self._terms = Terms(self._all.widths[self._offered])
        self.aliased = self._named(~self._offered)
        if self.aliased:
            warn(aliased_note(self.aliased))
        if self.method == "exact" and self._terms.count > MAX_PREDICTORS:
            raise _too_many(self._terms.count)

    def search(self, rows: Indices | None = None, predicting: bool = False) -> Models:
        """Search these rows. If `predicting`, models without a single maximum get R's fit."""
        matrix, y, scaled = self.design.matrix, self.design.y, self._scaled
        if rows is not None:
            matrix, y = matrix.T.take(rows, axis=1).T, y[rows]
        columns = self._all.columns(self._offered)
        if rows is not None or self.aliased:
            scaled = scale(matrix[:, columns])
        path = self._path(scaled.matrix, y, predicting)
        terms = np.zeros((len(path.terms), self._all.count), dtype=bool)
        terms[:, self._offered] = path.terms
        coefficients = np.zeros((len(terms), len(columns)))
        coefficients[:, columns] = scaled.unscale(path.fits.coefficients)

        sizes: list[int] = []
        separating: tuple[str, ...] = ()
        for size in np.flatnonzero(~path.fits.regular).tolist():
            separated = any((terms[size] >= terms[smaller]).all() for smaller in sizes)
            if predicting or not separated:
                own = matrix * self._all.columns(terms[size])
                fit = fit_logistic(own, y)
                coefficients[size], separated = fit.coefficients, fit.separated_rows > 0
                separating = separating or separating_terms(self.design, own, y, fit)
            if separated:
                sizes.append(size)
        return Models(terms, coefficients, path.fits.deviance, tuple(sizes), separating)

    def names(self, models: Models) -> tuple[tuple[str, ...], ...]:
        return tuple(map(self._named, models.terms))

    def coefficient_counts(self, models: Models) -> Indices:
        return np.asarray(models.terms @ self._all.widths)

    def _named(self, chosen: Flags) -> tuple[str, ...]:
        return tuple(compress(self.design.terms, chosen.tolist()))

    def _path(self, matrix: Floats, y: Indices, predicting: bool) -> SearchPath:
        penalty = 2 if self.criterion == "aic" else log(len(y))
        if self.method == "exact":
            return branch_and_bound(
                Likelihood(matrix, y), self._terms, penalty, self._max_models, predicting
            )
        return greedy_path(matrix, y, self._terms, penalty, forward=self.method == "forward")


def choice(value: object, name: str, known: Sequence[str]) -> str:
    if not isinstance(value, str) or value.lower() not in known:
        raise DataError(f"{name} cannot be {value!r}. {suggestion(value, known)}")
    return value.lower()


def first_minimum(values: Sequence[float] | Floats, tolerance: float) -> int:
    """The position of the least value; a tie goes to the first, which is the smaller model."""
    return int(np.argmax(np.asarray(values) <= np.min(values) + tolerance))


def _too_many(count: int) -> DataError:
    return DataError(
        f"An exact search takes at most {MAX_PREDICTORS} predictors, and the formula has "
        f"{count:,}. Use stepwise, or offer fewer."
    )


def _check(design: Design, method: str) -> None:
    if not design.intercept:
        raise DataError("Every model in the search has an intercept; take out the '- 1' or '0 +'.")
    for label, term in zip(design.terms, design.formula.terms, strict=True):
        if len(term) > 1 and any(variable in design.categories for variable in term):
            raise DataError(
                f"The search cannot take {label!r}: what an interaction with a category means "
                "depends on which other terms are in the model. Make it a column of the data."
            )
    if method == "exact" and len(design.terms) > 2 * MAX_PREDICTORS:
        raise _too_many(len(design.terms))  # without waiting to see how many are aliased
    if len(design.columns) > MAX_STEPWISE_COLUMNS:
        raise DataError(
            f"A search takes at most {MAX_STEPWISE_COLUMNS} coefficients, and the formula has "
            f"{len(design.columns):,}. Offer fewer predictors, or merge the levels of categories."
        )
