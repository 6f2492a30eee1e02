"""Logistic regression with R's digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import erfc, log, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, Indices
from .._threads import on_one_thread
from ..display import Displayed, Part, aliased_note, dropped_note, p_value, shorten, significant
from ..errors import DataError, listing, warn
from ..formulas import Design, build_design, exceeds, labels, proportion
from ._irls import IrlsFit, fit_logistic, log_odds, probability, unit_deviances


@dataclass(frozen=True, repr=False, eq=False)
class LogisticFit(Displayed):
    """A fitted logistic regression. A coefficient that is aliased or infinite is NaN."""

    formula: str
    response: str
    levels: tuple[Any, ...]
    event: Any
    """The value of the response whose probability is modelled."""
    terms: tuple[str, ...]
    n: int
    dropped: int
    null_deviance: float
    deviance: float
    df_null: int
    df_residual: int
    iterations: int
    deviance_residual_quartiles: tuple[float, ...]
    """Minimum, quartiles and maximum."""
    aliased: tuple[str, ...]
    """Coefficients left out because earlier columns determine theirs."""
    separating: tuple[str, ...]
    """Predictors that separate the classes; empty if every estimate is finite."""
    _design: Design
    _fit: IrlsFit

    @property
    def loglik(self) -> float:
        return -self.deviance / 2

    @property
    def aic(self) -> float:
        return self.deviance + 2 * (self.n - self.df_residual)

    @property
    def bic(self) -> float:
        return self.deviance + log(self.n) * (self.n - self.df_residual)

    @property
    def estimate(self) -> pd.Series:
        return self._by_term(self._fit.coefficients, "estimate")

    @property
    def std_error(self) -> pd.Series:
        return self._by_term(self._fit.std_error, "std_error")

    @property
    def z(self) -> pd.Series:
        return (self.estimate / self.std_error).rename("z")

    @property
    def p(self) -> pd.Series:
        return self._by_term(np.array([erfc(abs(z) / sqrt(2)) for z in self.z]), "p")

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.estimate, self.std_error, self.z, self.p], axis=1)

    def covariance(self) -> pd.DataFrame:
        """R's `vcov`."""
        unknown = self._fit.aliased | self._fit.infinite
        values = np.where(unknown | unknown[:, None], np.nan, self._fit.covariance)
        return pd.DataFrame(values, index=self.terms, columns=self.terms)

    def confidence_intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals, as R's `confint.default`."""
        if not 0 < proportion(level, "level") < 1:
            raise DataError(f"level must lie strictly between 0 and 1; it is {level!r}.")
        half = NormalDist().inv_cdf((1 + level) / 2) * self.std_error
        return pd.DataFrame({"lower": self.estimate - half, "upper": self.estimate + half})

    def deviance_residuals(self) -> pd.Series:
        """R's `residuals`."""
        y = (self._design.y == self.levels.index(self.event)).astype(np.intp)
        values = _deviance_residuals(self._design.matrix, y, self._fit)
        return pd.Series(values, index=self._design.index, name="residual")

    def log_odds(self, new: pd.DataFrame | None = None) -> pd.Series:
        """The linear predictor, which is what R's `predict` gives by default."""
        design = self._design
        matrix = design.matrix if new is None else design.encode(new)
        index = design.index if new is None else new.index
        return pd.Series(log_odds(matrix, self._fit.coefficients), index=index, name="log_odds")

    def predict(self, new: pd.DataFrame | None = None) -> pd.Series:
        """The probability of the event for each new row, or else for each row that was fitted."""
        linear = self.log_odds(new)
        return pd.Series(probability(linear.to_numpy()), index=linear.index, name="probability")

    def classify(self, new: pd.DataFrame | None = None, cutoff: float = 0.5) -> pd.Series:
        """The event where its probability exceeds `cutoff`, and elsewhere the other value."""
        chance = self.predict(new)
        event = self.levels.index(self.event)
        codes = np.where(exceeds(chance.to_numpy(), proportion(cutoff, "cutoff")), event, 1 - event)
        return labels(np.where(chance.isna(), -1, codes), self.levels, chance.index, self.response)

    def _by_term(self, values: Floats, name: str) -> pd.Series:
        unknown = self._fit.aliased | self._fit.infinite
        return pd.Series(np.where(unknown, np.nan, values), index=self.terms, name=name)

    def _repr_parts_(self) -> list[Part]:
        rows = [
            ["aliased" if aliased else "not finite", "", "", ""]
            if np.isnan(estimate)
            else [significant(estimate), significant(error), f"{z:z.3f}", p_value(p)]
            for (estimate, error, z, p), aliased in zip(
                self.table.to_numpy(), self._fit.aliased, strict=True
            )
        ]
        coefficients = pd.DataFrame(
            rows, index=shorten(self.terms, 40), columns=["Estimate", "Std. error", "z", "p-value"]
        )
        residuals = pd.DataFrame(
            [[f"{value:z.4f}" for value in self.deviance_residual_quartiles]],
            index=[""],
            columns=["Min", "1st quartile", "Median", "3rd quartile", "Max"],
        )
        parts: list[Part] = [
            f"Logistic regression for the probability that {self.response} is {self.event}, "
            f"on {self.n:,} rows.{dropped_note(self.dropped)}"
        ]
        if self.separating:
            parts.append(separation_note(self.separating, self._fit.separated_rows, self.n))
        parts.append(("Coefficients", coefficients))
        if self.aliased:
            parts.append(aliased_note(self.aliased))
        return [
            *parts,
            ("Deviance residuals", residuals),
            f"Null deviance {self.null_deviance:.1f} on {self.df_null} degrees of freedom; "
            f"residual deviance {self.deviance:.1f} on {self.df_residual}. AIC {self.aic:.1f}.",
        ]


@on_one_thread
def logistic(formula: str, data: pd.DataFrame, event: object = None) -> LogisticFit:
    """Fit a logistic regression, as R's `glm(formula, binomial, data)`.

    The response has two values, of any type. The model is for the probability of `event`, by
    default the second in sorted order: 1, True, "Up", "Yes".
    """
    design = build_design(formula, data)
    code = design.event_code(event)
    y = (design.y == code).astype(np.intp)
    fit, aliased, separating = fit_and_report(design, y)
    n = len(y)
    null = np.full(n, y.mean() if design.intercept else 0.5)
    quartiles = np.quantile(_deviance_residuals(design.matrix, y, fit), [0, 0.25, 0.5, 0.75, 1])
    return LogisticFit(
        formula=formula,
        response=design.response,
        levels=design.levels,
        event=design.levels[code],
        terms=design.columns,
        n=n,
        dropped=design.dropped,
        null_deviance=float(unit_deviances(y, null).sum()),
        deviance=fit.deviance,
        df_null=n - design.intercept,
        df_residual=n - len(design.columns) + len(aliased),
        iterations=fit.iterations,
        deviance_residual_quartiles=tuple(quartiles.tolist()),
        aliased=aliased,
        separating=separating,
        _design=design,
        _fit=fit,
    )


def fit_and_report(design: Design, y: Indices) -> tuple[IrlsFit, tuple[str, ...], tuple[str, ...]]:
    """Fit the whole design; warn of, and return, its aliased columns and separating terms."""
    if not design.matrix.any():
        raise DataError("The formula leaves nothing to estimate. For no predictors, write 'y ~ 1'.")
    fit = fit_logistic(design.matrix, y, design.intercept)
    aliased = tuple(name for name, out in zip(design.columns, fit.aliased, strict=True) if out)
    if aliased:
        warn(aliased_note(aliased))
    separating = separating_terms(design, design.matrix, y, fit)
    if separating:
        warn(separation_note(separating, fit.separated_rows, len(y)))
    return fit, aliased, separating


def separating_terms(design: Design, matrix: Floats, y: Indices, fit: IrlsFit) -> tuple[str, ...]:
    """The terms to blame: those that separate rows alone, if they account for all such rows."""
    if not fit.separated_rows:
        return ()
    term_of_column = design.term_of_column
    suspects = [term for term in np.unique(term_of_column[fit.infinite]).tolist() if term >= 0]

    def rows_separated_by(terms: list[int]) -> int:
        columns = np.isin(term_of_column, [-1, *terms])
        return fit_logistic(matrix[:, columns], y, design.intercept).separated_rows

    if len(suspects) > 1:
        alone = [term for term in suspects if rows_separated_by([term])]
        if alone and rows_separated_by(alone) >= fit.separated_rows:
            suspects = alone
    return tuple(design.terms[term] for term in suspects)


def separation_note(terms: Sequence[str], rows: int, n: int) -> str:
    subject = f"{listing(terms)} {'separates' if len(terms) == 1 else 'separate'}"
    extent = "completely" if rows == n else f"in {rows:,} of the {n:,} rows"
    return (
        f"No finite estimate exists: {subject} the two classes {extent}, so the likelihood keeps "
        "rising as coefficients grow. Leave out the cause, merge rare levels, or get more rows."
    )


def _deviance_residuals(matrix: Floats, y: Indices, fit: IrlsFit) -> Floats:
    fitted = probability(log_odds(matrix, fit.coefficients))
    return np.asarray((2 * y - 1) * np.sqrt(unit_deviances(y, fitted)))
