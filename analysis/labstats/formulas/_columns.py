"""Plain columns: checking those that a function is given, and making columns of classes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..errors import DataError, listing
from ._design import complete_rows


def as_series(values: ArrayLike, role: str) -> pd.Series:
    """One column, from a Series, an array, a list or a table of one column."""
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return values.iloc[:, 0]
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    if not pd.api.types.is_list_like(values, allow_sets=False):
        raise DataError(f"{role} must be a column of values, such as data['x']; it is {values!r}.")
    if getattr(values, "ndim", 1) != 1:
        raise DataError(f"{role} must be one column, but its shape is {np.shape(values)}.")
    return pd.Series(values)


def name_of(column: pd.Series, otherwise: str = "") -> str:
    return otherwise if column.name is None else str(column.name)


def complete(columns: Mapping[str, ArrayLike]) -> list[pd.Series]:
    """Columns paired by position, without the rows where one is missing; warns of those."""
    series = {role: as_series(values, role) for role, values in columns.items()}
    if len({len(column) for column in series.values()}) > 1:
        lengths = " and ".join(f"{role} has {len(column):,}" for role, column in series.items())
        raise DataError(
            f"The columns must be equally long, but {lengths} values. If a fit dropped rows, "
            "pass the data to its predict or classify, which answer for every row."
        )
    rows = complete_rows(series)
    return [column if len(rows) == len(column) else column.iloc[rows] for column in series.values()]


def numbers(column: pd.Series, role: str, *, finite: bool = True) -> Floats:
    """The column as floats, or a DataError that shows what it holds instead."""
    name = name_of(column, role)
    kind = pd.api.types.infer_dtype(column)
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "boolean"):
        found = listing(column.dropna().head(1000).astype(str).unique(), limit=3)
        raise DataError(f"{name!r} must hold numbers, but it has {kind} values such as {found}.")
    result: Floats = column.to_numpy(dtype=float, na_value=np.nan)
    if finite and np.isinf(result).any():
        row = column.index[np.isinf(result).argmax()]
        raise DataError(f"{name!r} has an infinite value, first in the row labelled {row}.")
    return result


def sample(x: ArrayLike) -> Floats:
    """The numbers in `x` that are not missing."""
    return numbers(complete({"x": x})[0], "x")


def numeric_columns(data: pd.DataFrame) -> pd.DataFrame:
    """The columns of a table that hold numbers."""
    if not isinstance(data, pd.DataFrame):
        raise DataError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
    return data.loc[:, [dtype.kind in "iuf" for dtype in data.dtypes]]
