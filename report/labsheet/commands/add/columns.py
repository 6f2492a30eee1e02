"""What a column is good for: the tests behind the choice of predictors."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from labstats.formulas import factorize, independent_columns
from labstats.reading import looks_like_a_date

MOST_LEVELS = 12

# Earlier columns determine one if they leave unexplained only this share of its spread.
ROUNDING = 1e-9**0.5
# So many standard deviations out, one row can throw Newton's method.
_FAR_OUT = 8

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uid|key|index|nr|no\.?|row)$|^id[\W_])|[a-z](Id|ID)$")
_DATE_NAME = re.compile(r"(?i:(^|[\W_])(date|datum|fecha)($|[\W_]))|[a-z]Date$")
# 1950 to 2100, as a spreadsheet counts days and as 20240131.
_DATE_NUMBERS = ((18_264, 73_051), (19_500_101, 21_000_101))


def is_date(column: pd.Series) -> bool:
    """Dates, also those left as text for being ambiguous, or stored as numbers."""
    if column.dtype.kind in "mM":
        return True
    values = column.dropna().head(50)
    if column.dtype.kind in "if" and _DATE_NAME.search(str(column.name)):
        return len(values) > 0 and any(values.between(*span).all() for span in _DATE_NUMBERS)
    return len(values) > 0 and all(isinstance(v, str) and looks_like_a_date(v) for v in values)


def is_identifier(column: pd.Series, numeric: bool) -> bool:
    values = column.dropna()
    distinct = values.nunique()
    if not numeric:
        return bool(distinct > max(MOST_LEVELS, len(values) / 2))
    if (values % 1 != 0).any():
        return False
    if _ID_NAME.search(str(column.name)) and distinct >= min(len(values), 50):
        return True
    return bool(distinct == len(values) and values.max() - values.min() < 1.1 * distinct)


def unusual_rows(column: pd.Series) -> int:
    """How many rows differ from the commonest value."""
    return int(column.count() - column.value_counts().max())


def common_levels(column: pd.Series, fewest: int) -> tuple[list[Any], bool]:
    """The levels that stay, and whether others are pooled. The pool too gets `fewest` rows."""
    codes, levels = factorize(column)
    counts = np.bincount(codes)
    if counts.min() >= fewest and len(levels) <= MOST_LEVELS:
        return list(levels), False
    kept = [i for i in np.argsort(-counts, kind="stable")[: MOST_LEVELS - 1] if counts[i] >= fewest]
    while kept and len(column) - counts[kept].sum() < fewest:
        kept.pop()
    return [levels[i] for i in sorted(kept)], True


def design(data: pd.DataFrame) -> tuple[NDArray[np.float64], list[str]]:
    """A column for each coefficient, and the name that each belongs to."""
    blocks = [
        pd.get_dummies(column, drop_first=True).to_numpy(dtype=float)
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column.to_numpy(dtype=float)[:, None]
        for _, column in data.items()
    ]
    owners = np.repeat(data.columns, [block.shape[1] for block in blocks])
    return np.hstack(blocks), list(owners)


def redundant(data: pd.DataFrame, partly: bool) -> list[str]:
    """The columns that earlier ones determine, to within a file's rounding.

    With `partly`, also a category of which they determine only some levels.
    """
    matrix, owners = design(data)
    free = pd.Series(False, range(len(owners)))
    free.iloc[independent_columns(matrix, ROUNDING)] = True
    useful = free.groupby(np.array(owners, dtype=object)).agg("all" if partly else "any")
    return [name for name in data.columns if not useful[name]]


def handier_units(numbers: pd.DataFrame) -> dict[str, float]:
    """A power of 1,000 for each column on so extreme a scale that statsmodels could lose rank."""
    thousands = np.floor(np.log10(numbers.std()) / 3)
    return {str(name): float(f"1e{3 * k:.0f}") for name, k in thousands.items() if abs(k) > 1}


def most_telling_overlap(numbers: pd.DataFrame, classes: pd.Series, fewest: int) -> str | None:
    """Of the columns on which a multinomial fit is finite for any split, the most telling."""
    scaled = (numbers - numbers.mean()) / numbers.std()
    explained = scaled.groupby(classes).transform("mean").var().sort_values(ascending=False)
    for name in explained.index:
        parts = [np.sort(part) for _, part in scaled[name].groupby(classes)]
        # The training rows of a class reach at least from `low` to `high`.
        depths = [min(fewest, len(part) // 3 + 2) for part in parts]
        low = np.array([part[depth - 1] for part, depth in zip(parts, depths, strict=True)])
        high = np.array([part[-depth] for part, depth in zip(parts, depths, strict=True)])
        mixed = (high[:, None] > low) & (low[:, None] < high)
        if connected_components(mixed)[0] == 1 and scaled[name].abs().max() < _FAR_OUT:
            return str(name)
    return None
