"""Observed classes against predicted ones, and the rates that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._arrays import Indices, read_only
from ..display import Displayed, Part, narrow
from ..errors import DataError, listing, warn
from ..formulas import complete, factorize

MAX_CLASSES = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Confusion(Displayed):
    """A confusion matrix. Matrices can be added, so `sum` pools those of several folds.

    Sensitivity, specificity, precision and negative predictive value need two classes, and are
    NaN otherwise or when their denominator is 0.
    """

    levels: tuple[Any, ...]
    counts: NDArray[np.int64]
    """`counts[i][j]` rows were observed as `levels[i]` and predicted as `levels[j]`."""
    _event: Any = None

    @property
    def table(self) -> pd.DataFrame:
        """The counts with their labels."""
        return pd.DataFrame(
            self.counts.copy(),
            index=pd.Index(self.levels, name="Observed"),
            columns=pd.Index(self.levels, name="Predicted"),
        )

    @property
    def event(self) -> Any:
        """The class that counts as positive: the second of two, unless another was named."""
        if len(self.levels) != 2:
            return None
        return self.levels[1] if self._event is None else self._event

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def correct(self) -> int:
        return int(self.counts.trace())

    @property
    def wrong(self) -> int:
        return self.n - self.correct

    @property
    def error(self) -> float:
        return self.wrong / self.n

    @property
    def accuracy(self) -> float:
        return self.correct / self.n

    @property
    def sensitivity(self) -> float:
        """The share of events that were predicted."""
        return self._share(self.counts, of_event=True)

    @property
    def specificity(self) -> float:
        """The share of non-events that were predicted as such."""
        return self._share(self.counts, of_event=False)

    @property
    def precision(self) -> float:
        """The share of predicted events that were events."""
        return self._share(self.counts.T, of_event=True)

    @property
    def negative_predictive_value(self) -> float:
        """The share of predicted non-events that were non-events."""
        return self._share(self.counts.T, of_event=False)

    def _share(self, counts: NDArray[np.int64], of_event: bool) -> float:
        if len(self.levels) != 2:
            return np.nan
        row = int((self.levels[1] == self.event) == of_event)
        total = counts[row].sum()
        return float(counts[row, row] / total) if total else np.nan

    def __add__(self, other: "Confusion") -> "Confusion":
        if not isinstance(other, Confusion):
            return NotImplemented
        events = {matrix._event for matrix in (self, other)} - {None}
        if len(events) > 1:
            raise DataError(f"The matrices have different events: {self.event!r}, {other.event!r}.")
        # A small fold may lack a class.
        levels = _union(self.levels, other.levels)
        counts = np.zeros((len(levels), len(levels)), dtype=np.int64)
        for matrix in (self, other):
            places = _places(matrix.levels, levels)
            counts[np.ix_(places, places)] += matrix.counts
        return Confusion(levels, read_only(counts), next(iter(events), None))

    def __radd__(self, other: int) -> "Confusion":
        return self if other == 0 else NotImplemented

    def _repr_parts_(self) -> list[Part]:
        return [
            *narrow("Confusion matrix", self.table.astype(str)),
            f"{self.wrong:,} of {self.n:,} wrong: error {self.error:.4f}, "
            f"accuracy {self.accuracy:.4f}.",
        ]


def confusion(
    observed: ArrayLike,
    predicted: ArrayLike,
    *,
    levels: Sequence[Any] | None = None,
    event: Any = None,
) -> Confusion:
    """Count observed classes (rows) by predicted classes (columns), as R's `table` does.

    The two columns are paired by position and must use the same coding. `levels` fixes the
    classes and their order; `event` names the positive one of two classes.

    >>> confusion(["Down", "Up", "Up"], ["Up", "Up", "Up"]).wrong
    1
    """
    truth, guess = complete({"observed": observed, "predicted": predicted})
    rows, seen = factorize(truth)
    columns, said = factorize(guess)
    if any(isinstance(value, float) and value % 1 and value not in seen for value in said):
        raise DataError(
            f"predicted holds {listing(said, limit=3)}, which are not classes. Turn probabilities "
            "into classes first, with a fit's classify or a cut-off."
        )
    if max(len(seen), len(said)) > MAX_CLASSES:
        raise DataError(
            f"There are over {MAX_CLASSES:,} different values; a confusion matrix needs classes."
        )
    classes = _union(seen, said) if levels is None else tuple(dict.fromkeys(levels))
    if levels is None and len(classes) == 1 and isinstance(truth.dtype, pd.CategoricalDtype):
        classes = tuple(truth.dtype.categories.tolist())
    if unknown := [value for value in dict.fromkeys(seen + said) if value not in classes]:
        raise DataError(f"The data hold {listing(unknown)}, but levels are {listing(classes)}.")
    if levels is None and len(classes) > max(len(seen), len(said), 2):
        warn(f"observed has {listing(seen)} but predicted has {listing(said)}. Same coding?")
    if event is not None and event not in classes:
        if len(classes) > 1:
            raise DataError(f"The event {event!r} is not one of the classes, {listing(classes)}.")
        classes = _union(classes, (event,))
    size = len(classes)
    cells = _places(seen, classes)[rows] * size + _places(said, classes)[columns]
    counts = np.bincount(cells, minlength=size * size).reshape(size, size)
    return Confusion(classes, read_only(counts), event)


def _union(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    """The classes of both, in the order of the one that has them all, or else sorted."""
    for levels in (first, second):
        if set(levels) >= {*first, *second}:
            return levels
    kinds = [{isinstance(value, Real) for value in levels} for levels in (first, second)]
    disjoint = not set(first) & set(second) and min(len(first), len(second)) > 1
    if disjoint or not kinds[0] & kinds[1]:
        raise DataError(
            f"The classes are coded in two ways: {listing(first)} against {listing(second)}. "
            "Use one coding for both."
        )
    return factorize(pd.Series(first + second, dtype=object))[1]


def _places(values: tuple[Any, ...], levels: tuple[Any, ...]) -> Indices:
    return np.array([levels.index(value) for value in values], dtype=np.intp)
