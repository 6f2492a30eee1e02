"""A first look at a table: R's summary, and the columns that move together."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, read_only
from ..display import Displayed, Part, aligned, narrow
from ..errors import DataError, listing, warn
from ..formulas import factorize, numeric_columns

_STATISTICS = ("Min", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max")
_SHOWN_LEVELS = 7


@dataclass(frozen=True, repr=False, eq=False)
class Summary(Displayed):
    """Quartiles and means of numeric columns, counts of the others, and missing values."""

    n: int
    _numeric: tuple[str, ...]
    _statistics: Floats
    _counts: tuple[tuple[str, tuple[tuple[Any, int], ...]], ...]
    _dates: tuple[tuple[str, str, str], ...]
    _missing: tuple[tuple[str, int], ...]

    @property
    def numeric(self) -> pd.DataFrame:
        """A row for each numeric column: Min, 1st Qu., Median, Mean, 3rd Qu. and Max."""
        return pd.DataFrame(self._statistics.copy(), list(self._numeric), list(_STATISTICS))

    @property
    def counts(self) -> Mapping[str, Mapping[Any, int]]:
        """For each column of text, booleans or categories, how often each level occurs."""
        return MappingProxyType({name: MappingProxyType(dict(c)) for name, c in self._counts})

    @property
    def missing(self) -> Mapping[str, int]:
        """How many values each column lacks."""
        return MappingProxyType(dict(self._missing))

    def _repr_parts_(self) -> list[Part]:
        parts: list[Part] = []
        if self._numeric:
            cells = [_rounded(row) for row in self._statistics]
            table = pd.DataFrame(cells, list(self._numeric), list(_STATISTICS))
            parts += narrow(f"Summary of {self.n:,} rows", table)
        for name, counts in self._counts:
            if len(counts) > _SHOWN_LEVELS:
                ranked = sorted(counts, key=lambda pair: -pair[1])
                common, rest = ranked[: _SHOWN_LEVELS - 1], ranked[_SHOWN_LEVELS - 1 :]
                counts = (*common, (f"({len(rest):,} others)", sum(n for _, n in rest)))
            if counts:
                labels = [str(level) for level, _ in counts]
                parts += narrow(name, pd.DataFrame([[f"{n:,}" for _, n in counts]], ["n"], labels))
        parts += [f"{name} runs from {first} to {last}." for name, first, last in self._dates]
        if gaps := {name: f"{count:,}" for name, count in self._missing if count}:
            parts += narrow("Missing values", pd.DataFrame(gaps, index=["n"]))
        return parts


def _rounded(row: Floats) -> list[str]:
    # A mean of nearly 0 must not push a whole row into exponents.
    largest = np.abs(row[np.isfinite(row)]).max(initial=0)
    decimals = max(0, 4 - int(np.floor(np.log10(largest or 1))))
    return aligned(row.round(decimals) + 0.0, 5)


def summarise(data: pd.DataFrame | pd.Series) -> Summary:
    """R's `summary` of a table or a column, with R's quartiles. Missing values are counted."""
    data = data.to_frame() if isinstance(data, pd.Series) else data
    numeric = numeric_columns(data)
    if data.empty:
        raise DataError("The data have no rows or no columns.")
    statistics = np.full((numeric.shape[1], len(_STATISTICS)), np.nan)
    for row, (_, column) in zip(statistics, numeric.items(), strict=True):
        if len(values := column.dropna().to_numpy(dtype=float)):
            with np.errstate(invalid="ignore"):
                low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
                row[:] = values.min(), low, median, values.mean(), high, values.max()
    counts, dates = [], []
    for name, column in data.items():
        if column.dtype.kind in "mM":
            first, last = (str(end).removesuffix(" 00:00:00") for end in column.agg(["min", "max"]))
            dates.append((str(name), first, last))
        elif column.dtype.kind not in "iuf":
            codes, levels = factorize(column)
            totals = np.bincount(codes[codes >= 0], minlength=len(levels)).tolist()
            counts.append((str(name), tuple(zip(levels, totals, strict=True))))
    return Summary(
        n=len(data),
        _numeric=tuple(map(str, numeric.columns)),
        _statistics=read_only(statistics),
        _counts=tuple(counts),
        _dates=tuple(dates),
        _missing=tuple((str(name), int(count)) for name, count in data.isna().sum().items()),
    )


def correlated_pairs(data: pd.DataFrame, above: float = 0.5) -> pd.DataFrame:
    """The pairs of numeric columns whose correlation exceeds `above` in size, strongest first.

    The table has the columns `first`, `second` and `correlation`. Each pair uses the rows where
    both are present, as R's `cor(data, use = "pairwise.complete.obs")`.
    """
    if not 0 <= above <= 1:
        raise DataError(f"above must be between 0 and 1; it is {above}.")
    numeric = numeric_columns(data).astype(float)
    if len(infinite := numeric.columns[np.isinf(numeric).any()]):
        raise DataError(f"There are infinite values in {listing(infinite)}.")
    varies = numeric.max() > numeric.min()
    if not varies.all():
        warn(f"Left out {listing(numeric.columns[~varies])}: a constant has no correlation.")
        numeric = numeric.loc[:, varies.to_numpy()]
    if incomplete := int(numeric.isna().any(axis=1).sum()):
        warn(f"{incomplete:,} of {len(data):,} rows have missing values; each pair uses the rest.")
    first, second = np.triu_indices(numeric.shape[1], 1)
    r = numeric.corr().to_numpy()[first, second]
    pairs = pd.DataFrame(
        {"first": numeric.columns[first], "second": numeric.columns[second], "correlation": r}
    )
    return pairs[np.abs(r) > above].sort_values(
        "correlation", key=abs, ascending=False, kind="stable", ignore_index=True
    )
