"""What every search takes and gives: a design's terms, and the best model of each size."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Flags, Indices
from ..glm import NewtonFits

# Criteria this close are a tie, which the model found first keeps.
TIE = 1e-8


@dataclass(frozen=True)
class SearchPath:
    """One model of each size from 0 up."""

    terms: Flags
    fits: NewtonFits


class Terms:
    """Which columns belong to which term. Column 0 is the intercept, and is in every model."""

    def __init__(self, widths: Indices) -> None:
        self.widths, self.count = widths, len(widths)
        ends = (1 + widths.cumsum()).tolist()
        self.spans = [slice(a, b) for a, b in zip([1, *ends], ends, strict=False)]

    def columns(self, terms: Flags) -> Flags:
        used = np.empty((*terms.shape[:-1], 1 + self.widths.sum()), dtype=bool)
        used[..., 0], used[..., 1:] = True, terms.repeat(self.widths, axis=-1)
        return used
