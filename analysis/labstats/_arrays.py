"""The kinds of array that the rooms pass each other, and how results keep them unchanged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def as_tuples(array: NDArray[Any]) -> Any:
    """An array as a Python number, or as tuples of them."""
    if array.ndim > 1:
        return tuple(map(as_tuples, array))
    return tuple(array.tolist()) if array.ndim else array.item()
