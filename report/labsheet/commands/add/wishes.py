"""What the user asked for, checked against their table."""

from dataclasses import dataclass

import pandas as pd

from labsheet.errors import Place, Problem, error, stop_on, suggest

from .response import Response, response_of
from .table import as_seen, quoted


@dataclass(frozen=True)
class Wishes:
    response: Response
    predictors: list[str]
    categories: list[str]
    numbers: list[str]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        response: str | None,
        event: str | None,
        predictors: list[str],
        categories: list[str],
        numbers: list[str],
    ) -> "Wishes":
        if response is None:
            raise error(f"Say which column to predict: --response COLUMN. {_columns(table)}")
        known = {
            typed: _column(typed, table) for typed in (response, *predictors, *categories, *numbers)
        }
        stop_on(
            Problem(Place(), f"The table has no column `{name}`. {_nearest(name, table)}".strip())
            for name, found in known.items()
            if not found
        )
        [response], predictors, categories, numbers = (
            list(dict.fromkeys(known[name] for name in names))
            for names in ([response], predictors, categories, numbers)
        )
        if response in predictors:
            raise error(f"`{response}` is the response, so it cannot be a predictor too.")
        for name in set(categories) & set(numbers):
            raise error(f"`{name}` cannot be both a --category and a --number.")
        outcome = response_of(table[response], event, response in numbers, response in categories)
        return cls(outcome, predictors, categories, numbers)

    def insists_on(self, column: str) -> bool:
        return column in (*self.predictors, *self.categories, *self.numbers)


def _column(typed: str, table: pd.DataFrame) -> str:
    """The one column that this names, in these capitals or else in others. Empty if none."""
    for spelt in (as_seen, lambda name: as_seen(name).casefold()):
        if len(found := [name for name in table.columns if spelt(name) == spelt(typed)]) == 1:
            return str(found[0])
    return ""


def _nearest(name: str, table: pd.DataFrame) -> str:
    parts = [part.strip() for part in name.split(",")]
    if len(parts) > 1 and set(parts) <= set(table.columns):
        return "Repeat the option for each column."
    return suggest(name, table.columns) or _columns(table)


def _columns(table: pd.DataFrame) -> str:
    return f"The table's columns are {quoted(table.columns, 20)}."
