"""What a column is good for: the tests behind the choice of predictors."""

import re
from typing import Any

import numpy as np
import pandas as pd

from labstats.formulas import factorize, independent_columns
from labstats.reading import looks_like_a_date

MOST_LEVELS = 12
# A column gives the answer away if, alone, it errs on no more than this share of the rarer class.
GIVEAWAY_ERRORS = 0.02

# Earlier columns determine one if they leave unexplained only this share of its spread.
_ROUNDING = 1e-9**0.5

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


def gives_away(column: pd.Series, numeric: bool, is_event: pd.Series) -> bool:
    """Whether one threshold, the level, or a missing value all but tells the class."""
    allowed = GIVEAWAY_ERRORS * min(is_event.sum(), (~is_event).sum())
    if _errors_by_level(column.isna(), is_event) <= allowed:
        return True
    column, is_event = column.dropna(), is_event[column.notna()]
    events, others = int(is_event.sum()), int((~is_event).sum())
    if min(events, others) < 5:
        return False
    allowed = GIVEAWAY_ERRORS * min(events, others)
    # With few rows to a level, levels are pure by chance. A number with few values may be a code.
    most = min(len(column) / 5, MOST_LEVELS if numeric else np.inf)
    if column.nunique() <= most and _errors_by_level(column, is_event) <= allowed:
        return True
    if not numeric:
        return False
    below = is_event.groupby(column).agg(["sum", "size"]).cumsum()
    errors = below["sum"] + others - (below["size"] - below["sum"])
    return bool(min(errors.min(), len(column) - errors.max()) <= allowed)


def _errors_by_level(column: pd.Series, is_event: pd.Series) -> int:
    counts = is_event.groupby(column, observed=True).agg(["sum", "size"])
    return int(np.minimum(counts["sum"], counts["size"] - counts["sum"]).sum())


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


def redundant(data: pd.DataFrame) -> list[str]:
    """The columns that earlier ones determine, to within a file's rounding."""
    blocks = [
        pd.get_dummies(column, drop_first=True).to_numpy(dtype=float)
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column.to_numpy(dtype=float)[:, None]
        for _, column in data.items()
    ]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    useful = set(owners[independent_columns(np.hstack(blocks), _ROUNDING)])
    return [name for place, name in enumerate(data.columns) if place not in useful]
