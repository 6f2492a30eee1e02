"""The levels of a category, in R's order and with R's spelling."""

import unicodedata
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def factorize(values: pd.Series) -> tuple[NDArray[np.intp], tuple[Any, ...]]:
    """Each value's position among the levels (-1 if missing), and the levels that occur.

    A pandas category keeps its own order. Anything else is sorted as R's `factor` sorts it.
    """
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, found = values.array.codes, values.dtype.categories.tolist()
        order = np.flatnonzero(np.bincount(codes[codes >= 0], minlength=len(found))).tolist()
    elif isinstance(values.dtype, np.dtype) and values.dtype.kind in "iufb":
        codes, uniques = pd.factorize(values.to_numpy())
        found, order = uniques.tolist(), uniques.argsort().tolist()
    else:
        codes, uniques = values.array.factorize()
        found = [item.item() if isinstance(item, np.generic) else item for item in uniques.tolist()]
        order = sorted(range(len(found)), key=lambda i: _sort_key(found[i]))
    rank = np.full(len(found) + 1, -1, dtype=np.intp)
    rank[order] = np.arange(len(order))
    return rank[codes], tuple(found[i] for i in order)


def as_category(values: pd.Series) -> pd.Series:
    """R's `factor`."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values
    codes, levels = factorize(values)
    return pd.Series(pd.Categorical.from_codes(codes, list(levels)), index=values.index)


def level_name(level: object) -> str:
    """A level as R writes it in the name of a coefficient."""
    if isinstance(level, bool):
        return str(level).upper()
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def _sort_key(value: object) -> tuple[Any, ...]:
    """Numbers by size; text as a dictionary has it, with accents and then case breaking ties."""
    if isinstance(value, Real):
        return (0, value)
    text = unicodedata.normalize("NFD", str(value))
    letters = [c for c in text.casefold() if not unicodedata.combining(c)]
    primary = [(c.isalpha(), c.isdigit(), _PUNCTUATION.find(c), c) for c in letters]
    return (1, primary, text.casefold(), text.swapcase())


# The order of the Unicode collation algorithm, which R follows outside the C locale.
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
