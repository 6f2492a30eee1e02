"""Linear and quadratic discriminant analysis from a formula, as in R's MASS."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..display import Displayed, Part, aliased_note, as_text, dropped_note, narrow
from ..formulas import Design, build_design, exceeds, labels, proportion
from ._gaussian import Classes, Linear, Prior, Quadratic, fit_linear, fit_quadratic


@dataclass(frozen=True, repr=False, eq=False)
class _DiscriminantFit(Displayed):
    formula: str
    _design: Design
    _model: Classes

    @property
    def response(self) -> str:
        return self._design.response

    @property
    def levels(self) -> tuple[Any, ...]:
        """The classes, in R's order."""
        return self._design.levels

    @property
    def n(self) -> int:
        return len(self._design.y)

    @property
    def dropped(self) -> int:
        """How many rows were left out for a missing value."""
        return self._design.dropped

    @property
    def aliased(self) -> tuple[str, ...]:
        """Columns left out because they are constant or follow from earlier ones."""
        kept = set(self._kept)
        return tuple(name for name in self._design.predictor_columns if name not in kept)

    @property
    def _kept(self) -> list[str]:
        names = self._design.predictor_columns
        return [names[j] for j in self._model.kept]

    @property
    def counts(self) -> pd.Series:
        """The number of rows in each class."""
        return pd.Series(self._model.counts.copy(), list(self.levels), name="rows")

    @property
    def prior(self) -> pd.Series:
        """The prior probability of each class."""
        return pd.Series(self._model.prior.copy(), list(self.levels), name="prior")

    @property
    def means(self) -> pd.DataFrame:
        """Classes by predictor columns."""
        return pd.DataFrame(self._model.means[:, self._model.kept], list(self.levels), self._kept)

    def predict(self, new: pd.DataFrame | None = None) -> pd.DataFrame:
        """Posterior probabilities, a column for each class, for `new` or the fitted rows.

        A row of `new` with a missing predictor gets NaN.
        """
        x, index = self._rows(new)
        return pd.DataFrame(self._model.posterior(x), index, list(self.levels))

    def classify(self, new: pd.DataFrame | None = None, cutoff: float | None = None) -> pd.Series:
        """The most probable class of each row, in the response's own coding.

        With two classes and a `cutoff`, the second class wherever its posterior exceeds that.
        """
        x, index = self._rows(new)
        posterior = self._model.posterior(x)
        if cutoff is None:
            codes = posterior.argmax(axis=1)
        else:
            second = posterior[:, self._design.event_code()]
            codes = exceeds(second, proportion(cutoff, "cutoff")).astype(np.intp)
        codes[np.isnan(posterior[:, 0])] = -1
        return labels(codes, self.levels, index, self.response)

    def _rows(self, new: pd.DataFrame | None) -> tuple[Floats, pd.Index]:
        if new is None:
            return self._design.predictors, self._design.index
        return self._design.encode(new)[:, int(self._design.intercept) :], new.index

    def _summary(self, method: str) -> list[Part]:
        parts: list[Part] = [
            f"{method} discriminant analysis of {self.response}, on {self.n:,} rows."
            + dropped_note(self.dropped)
        ]
        if self.aliased:
            parts.append(aliased_note(self.aliased))
        return [
            *parts,
            *narrow("Prior probabilities", as_text(self.prior.to_frame()).T),
            *narrow("Group means", as_text(self.means).T),
        ]


@dataclass(frozen=True, repr=False, eq=False)
class LdaFit(_DiscriminantFit):
    """A fitted linear discriminant analysis."""

    _model: Linear

    @property
    def _discriminants(self) -> list[str]:
        return [f"LD{j + 1}" for j in range(self._model.scaling.shape[1])]

    @property
    def scaling(self) -> pd.DataFrame:
        """Coefficients of the discriminants LD1, LD2, ..., each of pooled variance 1."""
        return pd.DataFrame(self._model.scaling.copy(), self._kept, self._discriminants)

    @property
    def singular_values(self) -> pd.Series:
        """Each discriminant's ratio of between-class to within-class standard deviation."""
        return pd.Series(self._model.singular_values.copy(), self._discriminants)

    @property
    def proportion_of_trace(self) -> pd.Series:
        """Each discriminant's share of the variance between classes."""
        squares = self.singular_values**2
        return squares / squares.sum()

    def scores(self, new: pd.DataFrame | None = None) -> pd.DataFrame:
        """The discriminants' values, centred on the prior-weighted mean of the classes."""
        x, index = self._rows(new)
        return pd.DataFrame(self._model.scores(x), index, self._discriminants)

    def _repr_parts_(self) -> list[Part]:
        parts = self._summary("Linear")
        parts += narrow("Coefficients of linear discriminants", as_text(self.scaling))
        if len(self._discriminants) > 1:
            shares = self.proportion_of_trace.to_frame("share").map("{:.4f}".format)
            parts += narrow("Proportion of trace", shares.T)
        return parts


@dataclass(frozen=True, repr=False, eq=False)
class QdaFit(_DiscriminantFit):
    """A fitted quadratic discriminant analysis."""

    _model: Quadratic

    @property
    def scaling(self) -> Mapping[Any, pd.DataFrame]:
        """For each class, the triangular matrix that turns its covariance into the identity."""
        numbers = range(1, len(self._model.kept) + 1)
        tables = [
            pd.DataFrame(sphere.copy(), self._kept, numbers) for sphere in self._model.scaling
        ]
        return MappingProxyType(dict(zip(self.levels, tables, strict=True)))

    def _repr_parts_(self) -> list[Part]:
        return self._summary("Quadratic")


def lda(formula: str, data: pd.DataFrame, *, prior: Prior = None) -> LdaFit:
    """Linear discriminant analysis of two or more classes, as `MASS::lda`.

    `prior` gives each class's probability, by name or in order; the default is its share of rows.
    """
    design = build_design(formula, data)
    model = fit_linear(design.predictors, design.y, design.levels, design.predictor_columns, prior)
    return LdaFit(formula, design, model)


def qda(formula: str, data: pd.DataFrame, *, prior: Prior = None) -> QdaFit:
    """Quadratic discriminant analysis of two or more classes, as `MASS::qda`.

    `prior` gives each class's probability, by name or in order; the default is its share of rows.
    """
    design = build_design(formula, data)
    x, columns = design.predictors, design.predictor_columns
    return QdaFit(formula, design, fit_quadratic(x, design.y, design.levels, columns, prior))
