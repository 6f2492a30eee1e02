"""From a formula and a table to the numbers that a model is fitted to, as R's model.matrix.

    design = build_design("Direction ~ Lag1 + Lag2", weekly)
    design.matrix, design.columns      # with the intercept; design.predictors is without it
    design.y, design.levels            # classes as 0, 1, ..., and the values those stand for
    design.encode(new)                 # the same columns for other rows

formulaic's own matrices differ from R's in names, order and coding, and cost more than a whole
subset search does, so the columns are assembled here.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly
from numpy.typing import NDArray

from .._arrays import Floats, Indices, read_only
from ..errors import DataError, listing, warn
from ._levels import factorize, level_name
from ._parse import Formula, Variable, parse
from ._transforms import evaluate

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class Category:
    """A categorical variable: its levels, and each row's position among them."""

    levels: tuple[Any, ...]
    codes: Indices
    ordered: bool = False


# A variable's values: a category, one numeric column, or several (as from poly).
Values = Category | Floats


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The complete rows of a table, coded as numbers."""

    formula: Formula
    matrix: Floats
    columns: tuple[str, ...]
    terms: tuple[str, ...]
    """The formula's terms, without the intercept. A category is one term of several columns."""
    term_of_column: Indices
    """Each column's position in `terms`; -1 for the intercept."""
    response: str
    levels: tuple[Any, ...]
    """The response's values, in R's order."""
    y: Indices
    """Each row's position in `levels`."""
    rows: Indices
    """Positions in the table of the rows that were kept."""
    index: pd.Index
    """Labels of the rows that were kept."""
    dropped: int
    """How many rows were left out for a missing value."""
    categories: Mapping[Variable, Category]
    _memory: dict[Any, Any]

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @property
    def predictors(self) -> Floats:
        """The matrix without the intercept's column."""
        return self.matrix[:, int(self.intercept) :]

    @property
    def predictor_columns(self) -> tuple[str, ...]:
        return self.columns[int(self.intercept) :]

    def encode(self, new: pd.DataFrame) -> Floats:
        """`matrix` for other rows, which need no response. A row with a gap is all NaN."""
        table = _Table(new)
        values: dict[Variable, Values] = {}
        missing = np.zeros(len(new), dtype=bool)
        for variable in _in_terms(self.formula):
            raw = evaluate(variable, table, self._memory)
            gaps = _gaps(raw)
            missing |= gaps
            if variable in self.categories:
                values[variable] = _recode(raw, self.categories[variable], variable.label)
            elif _is_category(raw) and not gaps.all():
                raise DataError(
                    f"{variable.label!r} held numbers when the model was fitted, but the new data "
                    f"have {listing(factorize(raw)[1], limit=3)}."
                )
            else:
                values[variable] = _numbers(raw, variable.label)
        matrix = _assemble(self.formula, values, len(new))[0]
        matrix[missing] = np.nan
        return matrix

    def event_code(self, event: object = None) -> int:
        """For a two-class method: which level is the event. R takes the second."""
        if len(self.levels) != 2:
            raise DataError(
                f"This method needs a response with two values, but {self.response!r} has "
                f"{len(self.levels):,}: {listing(self.levels)}."
            )
        if event is None:
            return 1
        if event not in self.levels:
            raise DataError(
                f"The event {event!r} is not a value of {self.response!r}, "
                f"whose values are {listing(self.levels)}."
            )
        return self.levels.index(event)


def build_design(formula: str, data: pd.DataFrame) -> Design:
    """Code `data` by `formula`. Rows with a missing value are dropped, with a DataWarning."""
    if not isinstance(formula, str):
        raise DataError(
            f"The formula must be text, such as 'y ~ x', not a {type(formula).__name__}."
        )
    table = _Table(data)
    parsed = parse(formula, tuple(table))
    memory: dict[Any, Any] = {}
    raw = {v: evaluate(v, table, memory) for v in (parsed.response, *parsed.variables)}
    rows = complete_rows({variable.label: column for variable, column in raw.items()})
    if len(rows) < len(data):
        raw = {variable: column.iloc[rows] for variable, column in raw.items()}

    response = parsed.response.label
    if isinstance(raw[parsed.response], pd.DataFrame):
        raise DataError(f"The response must be one column, but {response} is several.")
    y, levels = factorize(raw[parsed.response])
    if len(levels) < 2:
        raise DataError(
            f"The response {response!r} has only one value, {levels[0]!r}: there is nothing to "
            "tell apart."
        )
    values = {variable: _code(raw[variable], variable.label) for variable in _in_terms(parsed)}
    matrix, columns, term_of_column = _assemble(parsed, values, len(rows))
    return Design(
        formula=parsed,
        matrix=read_only(matrix),
        columns=columns,
        terms=tuple(":".join(variable.label for variable in term) for term in parsed.terms),
        term_of_column=read_only(term_of_column),
        response=response,
        levels=levels,
        y=read_only(y),
        rows=read_only(rows),
        index=raw[parsed.response].index,
        dropped=len(data) - len(rows),
        categories={v: coded for v, coded in values.items() if isinstance(coded, Category)},
        _memory=memory,
    )


def complete_rows(columns: Mapping[str, pd.Series | pd.DataFrame]) -> Indices:
    """Positions of the rows with no missing value; warns of the others."""
    gaps = {name: _gaps(column) for name, column in columns.items()}
    missing = np.any(list(gaps.values()), axis=0)
    if not missing.size:
        raise DataError("The data have no rows.")
    if missing.any():
        worst = sorted((name for name in gaps if gaps[name].any()), key=lambda c: -gaps[c].sum())
        if missing.all():
            raise DataError(f"No row is complete: values are missing in {listing(worst)}.")
        warn(
            f"Dropped {missing.sum():,} of {len(missing):,} rows for missing values in "
            f"{listing(worst)}."
        )
    return np.flatnonzero(~missing)


class _Table(Mapping[str, pd.Series]):
    """A DataFrame's columns by their names as text, fetched only when used."""

    def __init__(self, data: pd.DataFrame) -> None:
        if not isinstance(data, pd.DataFrame):
            raise DataError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
        labels = data.columns.tolist()
        self._data = data
        self._labels = {str(label): label for label in labels}
        self._counts = Counter(map(str, labels))

    def __getitem__(self, name: str) -> pd.Series:
        if self._counts[name] > 1:
            raise DataError(f"The data have {self._counts[name]} columns named {name!r}.")
        return self._data[self._labels[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._labels

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)


def _in_terms(formula: Formula) -> list[Variable]:
    return list(dict.fromkeys(variable for term in formula.terms for variable in term))


def _gaps(column: pd.Series | pd.DataFrame) -> NDArray[np.bool_]:
    if isinstance(column, pd.DataFrame):
        return np.asarray(column.isna().any(axis=1))
    return np.asarray(column.array.isna())


def _is_category(column: pd.Series | pd.DataFrame) -> bool:
    if isinstance(column, pd.DataFrame) or column.dtype.kind in "iufcmM":
        return False
    numeric = ("integer", "floating", "mixed-integer-float", "decimal", "date", "datetime")
    return bool(column.dtype != object or pd.api.types.infer_dtype(column) not in numeric)


def _numbers(column: pd.Series | pd.DataFrame, name: str) -> Floats:
    if isinstance(column, pd.Series) and column.dtype.kind not in "iuf":
        kind = pd.api.types.infer_dtype(column)
        if kind.startswith(("date", "time", "complex")):
            raise DataError(
                f"{name!r} holds {kind} values, which a model cannot use. Turn them into numbers "
                "(such as days since the first), or leave the column out."
            )
    numbers: Floats = column.to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(numbers)
    if infinite.any():
        row = column.index[np.nonzero(infinite)[0][0]]
        raise DataError(f"{name!r} has an infinite value, first in the row labelled {row}.")
    return numbers


def _code(column: pd.Series | pd.DataFrame, name: str) -> Values:
    if not _is_category(column):
        return _numbers(column, name)
    try:
        codes, levels = factorize(column)
    except TypeError:
        raise DataError(f"{name!r} holds lists or other objects, not numbers or text.") from None
    if len(levels) > MAX_COLUMNS or 20 < len(levels) == len(codes):
        raise DataError(
            f"{name!r} is a category with {len(levels):,} levels in {len(codes):,} rows "
            f"({listing(levels, limit=3)}). If it is an identifier, leave it out; if it should "
            "be numeric, convert it."
        )
    if len(levels) > 20 and not isinstance(column.dtype, pd.CategoricalDtype):
        words = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").isna()
        if words.mean() < 0.1:
            because = f", because of {listing(compress(levels, words))}" if words.any() else ""
            warn(
                f"{name!r} looks numeric but is stored as text{because}, so it enters as a "
                f"category of {len(levels):,} levels."
            )
    return Category(levels, read_only(codes), bool(getattr(column.dtype, "ordered", False)))


def _recode(column: pd.Series, fitted: Category, name: str) -> Category:
    codes, levels = factorize(column)
    # By name too, so that 2, 2.0 and "2" are one level.
    places = {level_name(level): place for place, level in enumerate(fitted.levels)}
    places.update({level: place for place, level in enumerate(fitted.levels)})
    found = [places.get(level, places.get(level_name(level))) for level in levels]
    if None in found:
        unseen = [level for level, place in zip(levels, found, strict=True) if place is None]
        raise DataError(
            f"{name!r} has {listing(unseen)} in the new data, but the model was fitted only to "
            f"{listing(fitted.levels)}."
        )
    return Category(fitted.levels, np.array([*found, 0])[codes], fitted.ordered)


def _contrasts(category: Category, every_level: bool) -> tuple[list[str], Floats]:
    """Column suffixes, and each level's row of values."""
    count = len(category.levels)
    names = [level_name(level) for level in category.levels]
    if every_level:
        return names, np.eye(count)
    if count == 1:
        return [""], np.zeros((1, 1))  # a constant, which a fit then reports as aliased
    if category.ordered:
        degrees = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))]
        return degrees[: count - 1], np.asarray(poly(np.arange(count), count - 1, _state={}))
    return names[1:], np.eye(count)[:, 1:]


def _assemble(
    formula: Formula, values: Mapping[Variable, Values], n: int
) -> tuple[Floats, tuple[str, ...], Indices]:
    # For each term, each variable's column names, and its levels' rows if it is a category.
    plan: list[list[tuple[list[str], Values, Any]]] = []
    spans_constant = formula.intercept
    for place, term in enumerate(formula.terms):
        plan.append([])
        for variable in term:
            value, coding = values[variable], None
            if isinstance(value, Category):
                # A level is left out only when an earlier term already spans what it would add.
                rest = set(term) - {variable}
                spanned = not rest or any(rest <= set(t) for t in formula.terms[:place])
                suffixes, coding = _contrasts(value, not (spanned and spans_constant))
                spans_constant = True
            elif value.ndim == 1 or value.shape[1] == 1:
                suffixes = [""]
            else:
                suffixes = [str(j + 1) for j in range(value.shape[1])]
            plan[-1].append(([variable.label + suffix for suffix in suffixes], value, coding))

    widths = [prod(len(names) for names, _, _ in parts) for parts in plan]
    total = formula.intercept + sum(widths)
    if total > MAX_COLUMNS:
        raise DataError(
            f"The formula gives {total:,} coefficients; the limit is {MAX_COLUMNS:,}. Use fewer "
            "interactions, or merge the levels of large categories."
        )
    matrix = np.ones((total, n))
    columns = [INTERCEPT] if formula.intercept else []
    for parts, width in zip(plan, widths, strict=True):
        # The first variable's columns vary fastest.
        block = matrix[len(columns) : len(columns) + width]
        faster = 1
        for names, value, coding in parts:
            numbers = coding[value.codes] if isinstance(value, Category) else value
            shape = (width // faster // len(names), len(names), faster, n)
            block.reshape(shape)[...] *= numbers.T.reshape(len(names), 1, n)
            faster *= len(names)
        slowest_first = [names for names, _, _ in reversed(parts)]
        columns += [":".join(reversed(pieces)) for pieces in product(*slowest_first)]
    term_of_column = np.repeat(np.arange(-1, len(plan)), [formula.intercept, *widths])
    return matrix.T, _distinct(columns), term_of_column


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Level 1 of `x` and a column `x1` share a name in R; here the later one is numbered."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)
