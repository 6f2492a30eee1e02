"""Choosing predictors for a logistic regression: exact best subsets, and stepwise selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import log
from typing import Any

import pandas as pd

from .._threads import on_one_thread
from ..display import Displayed, Part, aliased_note, dropped_note, shorten
from ..errors import DataError, listing, warn, whole_number
from ..formulas import build_design
from ._path import TIE
from ._problem import MAX_MODELS, METHODS, Selection, choice, first_minimum

_LIST_WIDTH = 44


@dataclass(frozen=True, repr=False)
class Subsets(Displayed):
    """One model of each size. Entry k of each tuple is for the model with k predictors."""

    predictors: tuple[tuple[str, ...], ...]
    loglik: tuple[float, ...]
    aic: tuple[float, ...]
    """-2 loglik + 2m, where m counts coefficients without the intercept, as bestglm does."""
    bic: tuple[float, ...]
    criterion: str
    method: str
    response: str
    event: Any
    n: int
    dropped: int
    aliased: tuple[str, ...]
    """Predictors left out of the search because earlier ones determine them."""
    separating: tuple[str, ...]
    separated_sizes: tuple[int, ...]
    """Sizes whose model has no finite estimate; their log-likelihood is its upper limit."""
    _formulas: tuple[str, ...]

    @property
    def best_size(self) -> int:
        return first_minimum(self.aic if self.criterion == "aic" else self.bic, TIE)

    @property
    def best(self) -> tuple[str, ...]:
        """The predictors of the model that the criterion chooses."""
        return self.predictors[self.best_size]

    @property
    def table(self) -> pd.DataFrame:
        columns = {
            "predictors": [", ".join(names) for names in self.predictors],
            "loglik": self.loglik,
            "aic": self.aic,
            "bic": self.bic,
        }
        return pd.DataFrame(columns).rename_axis("size")

    def formula(self, size: int | None = None) -> str:
        """The formula of the model of this size (by default the best), ready for `logistic`."""
        size = self.best_size if size is None else whole_number(size, "size", 0)
        if size >= len(self._formulas):
            raise DataError(f"size runs from 0 to {len(self._formulas) - 1}; it is {size}.")
        return self._formulas[size]

    def _repr_parts_(self) -> list[Part]:
        items: list[Sequence[str]] = [shorten(names, _LIST_WIDTH - 3) for names in self.predictors]
        heading = "Predictors"
        if max(len(", ".join(names)) for names in items) > _LIST_WIDTH:
            heading = "Change from the size before"
            items[1:] = map(_change, items[:-1], items[1:])
        rows, index = [], []
        for size, names in enumerate(items):
            first, *more = _lines(names or ["(none)"])
            chosen = "*" if size == self.best_size else ""
            values = self.loglik[size], self.aic[size], self.bic[size]
            rows += [[first, *(f"{v:.2f}" for v in values)], *([line, "", "", ""] for line in more)]
            index += [f"{size}{chosen}", *[""] * len(more)]
        table = pd.DataFrame(rows, index=index, columns=[heading, "Log-lik.", "AIC", "BIC"])
        chosen = ", ".join(self.best) or "the intercept alone"
        parts: list[Part] = [
            f"{METHODS[self.method]} for {self.response}, on {self.n:,} rows."
            + dropped_note(self.dropped),
            ("", table.rename_axis(columns="Size")),
            f"* {self.criterion.upper()} is lowest at size {self.best_size}: {chosen}.",
        ]
        if self.aliased:
            parts.append(aliased_note(self.aliased))
        if self.separating:
            parts.append(_separation_note(self.separating, self.separated_sizes))
        return parts


@on_one_thread
def best_subset(
    formula: str, data: pd.DataFrame, criterion: str = "aic", *, max_models: int = MAX_MODELS
) -> Subsets:
    """The best logistic model of every size, as R's `bestglm(Xy, binomial, IC = "AIC")`.

    The search is exact. Each term of the formula is one predictor, so a category enters whole.
    It takes up to 40 predictors, and gives up if it needs more than `max_models` models.
    `stepwise` is for such cases.
    """
    return _subsets(Selection(build_design(formula, data), criterion, "exact", max_models))


@on_one_thread
def stepwise(
    formula: str, data: pd.DataFrame, criterion: str = "aic", direction: str = "forward"
) -> Subsets:
    """A model of every size, found by adding ("forward") or dropping ("backward") one at a time.

    Far quicker than `best_subset` when predictors are many, but it can miss the best model.
    """
    direction = choice(direction, "direction", ["forward", "backward"])
    return _subsets(Selection(build_design(formula, data), criterion, direction))


def _subsets(selection: Selection) -> Subsets:
    design, models = selection.design, selection.search()
    if models.separating:
        warn(_separation_note(models.separating, models.separated_sizes))
    counts, n = selection.coefficient_counts(models), len(design.y)
    codes = [":".join(variable.code for variable in term) for term in design.formula.terms]
    right_sides = (" + ".join(compress(codes, kept)) or "1" for kept in models.terms.tolist())
    return Subsets(
        predictors=selection.names(models),
        loglik=tuple((0 - models.deviance / 2).tolist()),
        aic=tuple((models.deviance + 2 * counts).tolist()),
        bic=tuple((models.deviance + log(n) * counts).tolist()),
        criterion=selection.criterion,
        method=selection.method,
        response=design.response,
        event=selection.event,
        n=n,
        dropped=design.dropped,
        aliased=selection.aliased,
        separating=models.separating,
        separated_sizes=models.separated_sizes,
        _formulas=tuple(f"{design.formula.response.code} ~ {right}" for right in right_sides),
    )


def _change(before: Sequence[str], after: Sequence[str]) -> list[str]:
    added = [f"+ {name}" for name in after if name not in before]
    return added + [f"− {name}" for name in before if name not in after]


def _lines(names: Sequence[str]) -> list[str]:
    """The names joined by commas, on as many lines as they need."""
    lines = [names[0]]
    for name in names[1:]:
        if len(lines[-1]) + len(name) + 2 > _LIST_WIDTH:
            lines[-1:] = [f"{lines[-1]},", name]
        else:
            lines[-1] += f", {name}"
    return lines


def _separation_note(terms: Sequence[str], sizes: Sequence[int]) -> str:
    return (
        f"No finite estimate exists at {'size' if len(sizes) == 1 else 'sizes'} {listing(sizes)}: "
        f"the two classes are separated, at size {sizes[0]} by {listing(terms)}. The "
        "log-likelihood given is the limit that such a model approaches."
    )
