"""Columns that give the answer away, as one computed from the response does."""

import numpy as np
import pandas as pd

from .columns import MOST_LEVELS, ROUNDING, design
from .response import NUMBER, TWO, Kind

# A column gives the answer away if, alone, it errs on no more than this share of the rarer class.
GIVEAWAY_ERRORS = 0.02
# For a number it takes this correlation, which a real measurement hardly ever reaches.
GIVEAWAY_CORRELATION = 0.9999
# With fewer different values, a real trend can put every row in order.
_FEWEST_RANKS = 50


def gives_away(column: pd.Series, numeric: bool, target: pd.Series, kind: Kind) -> bool:
    """`target` is the response, with classes as their places in the list."""
    if kind == NUMBER:
        return _tells_number(column, numeric, target) or _is_cut_from(column, target)
    if kind == TWO:
        return _tells_class(column, numeric, target == 1)
    if column.nunique() > 1 and (column.groupby(target).nunique() == 1).all():
        return True  # It merges classes, and would leave LDA no spread within them.
    if not numeric:
        return all(_tells_class(column, False, target == code) for code in target.unique())
    # As a mark tells the grade: there is a threshold between each class and the next.
    order = column.groupby(target).median().sort_values().index
    return all(_tells_class(column, True, target.isin(order[:k])) for k in range(1, len(order)))


def parts_of_total(data: pd.DataFrame, response: pd.Series) -> list[str]:
    """The columns of which the response is an exact linear function, if there are such."""
    matrix, owners = design(data)
    x = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
    y = ((response - response.mean()) / response.std()).to_numpy()
    weights = np.linalg.lstsq(x, y)[0]
    if (y - x @ weights).std() > ROUNDING:
        return []
    needed = np.flatnonzero(np.abs(weights) > 10 * ROUNDING)
    return list(dict.fromkeys(owners[place] for place in needed))


def _tells_number(column: pd.Series, numeric: bool, response: pd.Series) -> bool:
    """Whether it is the response in other units, on another scale or in words."""
    column, response = column.dropna(), response[column.notna()]
    if len(column) < 10 or min(column.nunique(), response.nunique()) < 2:
        return False
    if not numeric:
        means = response.groupby(column, observed=True).transform("mean")
        few = column.nunique() <= len(column) / 5
        return bool(few and means.std() > GIVEAWAY_CORRELATION * response.std())
    if response.nunique() >= _FEWEST_RANKS:
        column, response = column.rank(), response.rank()
    return bool(abs(column.corr(response)) > GIVEAWAY_CORRELATION)


def _is_cut_from(column: pd.Series, response: pd.Series) -> bool:
    """As "low" is from a weight: its groups meet without overlap. Real ones leave a wide gap."""
    bands = response.groupby(column, observed=True).agg(["min", "max", "size"]).sort_values("min")
    if not 2 <= len(bands) <= MOST_LEVELS or bands["size"].min() < 10:
        return False
    gaps = (bands["min"].shift(-1) - bands["max"]).dropna()
    return bool((gaps > 0).all() and gaps.sum() < 0.1 * (response.max() - response.min()))


def _tells_class(column: pd.Series, numeric: bool, is_event: pd.Series) -> bool:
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
