"""The user's table, and what they asked for, checked against each other."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import labstats
from labsheet.errors import CourseError, Place, Problem, error, stop_on, suggest
from labsheet.system.portable import as_typed
from labstats.formulas import factorize

_OPTION = re.compile(
    r"\b(missing|text|skip|header|separator|decimal|dayfirst|last_year|encoding|sheet)="
    r"""(\[(?:'[^']*'|"[^"]*"|[^\]])*\]|'[^']*'|"[^"]*"|\w*)"""
)


def read(path: Path, options: Mapping[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what `read_table` warned of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", labstats.DataWarning)
        try:
            table = labstats.read_table(path, **options)
        except labstats.DataError as fault:
            raise error(_OPTION.sub(_as_flags, str(fault))) from None
    ours = [str(found.message) for found in caught if found.category is labstats.DataWarning]
    return table, [_OPTION.sub(_as_flags, message) for message in ours]


def _as_flags(found: re.Match[str]) -> str:
    """A remedy that `read_table` words for Python, as it is typed after `labsheet add`."""
    name, value = found.groups()
    if name == "dayfirst":
        return "--monthfirst" if value == "False" else "--dayfirst"
    name = name.replace("_", "-")
    values = re.findall(r"""'[^']*'|"[^"]*"|\w+""", value.replace("False", "0"))
    typed = [as_typed(v[1:-1]) if v[0] in "'\"" else v for v in values]
    return " ".join(f"--{name} {item}" for item in typed) or f"--{name}"


@dataclass(frozen=True)
class Wishes:
    response: str
    classes: list[Any]  # The event is the second.
    event_named: bool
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
            raise error(f"Say which column to predict: --response COLUMN. {_candidates(table)}")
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
        classes = _classes(table, response, event)
        return cls(response, classes, event is not None, predictors, categories, numbers)

    def insists_on(self, column: str) -> bool:
        return column in (*self.predictors, *self.categories, *self.numbers)


def quoted(values: Iterable[object], most: int = 8) -> str:
    names = [f"`{value}`" for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))


def needs_text(column: pd.Series) -> bool:
    """Whether a response's values must become text to serve as labels: True would be a mask."""
    kind = pd.api.types.infer_dtype(column.dropna().astype(object))
    return kind not in ("string", "integer", "floating")


def _classes(table: pd.DataFrame, response: str, event: str | None) -> list[Any]:
    column = table[response].dropna()
    levels = factorize(column.astype(str) if needs_text(column) else column)[1]
    classes = [int(v) if isinstance(v, float) and v.is_integer() else v for v in levels]
    if len(classes) != 2:
        raise _not_two(table, response, classes)
    if event is None:
        return classes
    for spelt in (str, lambda value: _as_typed(str(value)).casefold().removesuffix(".0")):
        named = [spelt(level) == spelt(event) for level in classes]
        if sum(named) == 1:
            return classes if named[1] else classes[::-1]
    raise error(f"`{event}` is not a value of `{response}`. Its values are {quoted(classes)}.")


def _not_two(table: pd.DataFrame, response: str, classes: list[Any]) -> CourseError:
    found = f"has {len(classes):,}: {quoted(classes, 6)}" if classes else "is empty"
    remedy = _candidates(table)
    if len({str(value).casefold() for value in classes}) == 2:
        remedy = "Some differ only in their capitals: spell each class one way in the file."
    elif 2 < len(classes) <= 4:
        remedy = f"If one of them means a missing value, name it with --missing. {remedy}"
    return error(f"The response needs two classes, but `{response}` {found}. {remedy}")


def _candidates(table: pd.DataFrame) -> str:
    if names := [name for name, column in table.items() if column.nunique() == 2]:
        return f"Columns with two values: {quoted(names)}."
    return "No column has two values: make one in your spreadsheet, such as high and low."


def _column(typed: str, table: pd.DataFrame) -> str:
    """The one column that this names, in these capitals or else in others. Empty if none."""
    for spelt in (_as_typed, lambda name: _as_typed(name).casefold()):
        if len(found := [name for name in table.columns if spelt(name) == spelt(typed)]) == 1:
            return str(found[0])
    return ""


def _nearest(name: str, table: pd.DataFrame) -> str:
    parts = [part.strip() for part in name.split(",")]
    if len(parts) > 1 and set(parts) <= set(table.columns):
        return "Repeat the option for each column."
    return suggest(name, table.columns) or f"Its columns are {quoted(table.columns, 20)}."


def _as_typed(name: str) -> str:
    """Line breaks in a heading, and the way its accents are stored, cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", name).split())
