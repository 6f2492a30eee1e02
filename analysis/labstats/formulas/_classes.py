"""From a model's probabilities back to classes, in the response's own coding."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._arrays import Floats, Indices
from ..errors import DataError


def proportion(value: float, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise DataError(f"{name} must be a number from 0 to 1; it is {value!r}.")
    return float(value)


def exceeds(probability: Floats, cutoff: float) -> NDArray[np.bool_]:
    """Whether to predict the event. Rounding must not decide a probability equal to the cut-off."""
    return probability > cutoff + 1e-9 * cutoff * (1 - cutoff)


def labels(codes: Indices, levels: tuple[Any, ...], index: pd.Index, name: str) -> pd.Series:
    """The levels at the positions `codes`, where -1 stands for a missing value."""
    return pd.Series(levels, name=name).iloc[codes].set_axis(index).where(codes >= 0)
