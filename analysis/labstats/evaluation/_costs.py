"""Costs of predicted probabilities: each is called as cost(observed, probability)."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..errors import DataError, DataWarning, listing, warn
from ..formulas import complete, exceeds, factorize, numbers, proportion

CostFunction = Callable[[Floats, Floats], float]


class Cost(ABC):
    """Base of the costs, which checks their input."""

    higher_is_better = False
    _takes_any_score = False

    @property
    @abstractmethod
    def name(self) -> str:
        """What a display calls it."""

    @abstractmethod
    def unchecked(self, observed: Floats, probability: Floats) -> float:
        """The cost of complete arrays, with `observed` coded 0 and 1."""

    def __call__(self, observed: ArrayLike, probability: ArrayLike, event: object = None) -> float:
        """The cost. `event` is the value whose probability is given; by default the second."""
        y, chance = _paired(observed, probability, event, self._takes_any_score)
        cost = self.unchecked(y, chance)
        if np.isnan(cost):
            warn(f"The {self.name} is undefined, because only one class was observed.")
        return cost

    def __repr__(self) -> str:
        return f"<cost: {self.name}>"


class SquaredError(Cost):
    """The mean of (observed - probability) squared, also known as the Brier score."""

    @property
    def name(self) -> str:
        return "squared error"

    def unchecked(self, observed: Floats, probability: Floats) -> float:
        error = observed - probability
        return float(error @ error) / len(error)


@dataclass(frozen=True, repr=False)
class MisclassificationCost(Cost):
    """The mean cost when a missed event costs `ratio` and a false alarm costs 1."""

    ratio: float
    cutoff: float

    @property
    def name(self) -> str:
        name = "misclassification rate" if self.ratio == 1 else f"{self.ratio:g}:1 cost"
        usual = self.cutoff == 1 / (1 + self.ratio)
        return name if usual else f"{name} at cut-off {self.cutoff:.4g}"

    def unchecked(self, observed: Floats, probability: Floats) -> float:
        alarm, event = exceeds(probability, self.cutoff), observed == 1
        missed, false = np.count_nonzero(event & ~alarm), np.count_nonzero(alarm & ~event)
        return float(self.ratio * missed + false) / len(observed)


class AreaUnderCurve(Cost):
    """The chance that an event outranks a non-event, ties counting a half. Higher is better.

    It is undefined (NaN) when only one class was observed.
    """

    higher_is_better = True
    _takes_any_score = True

    @property
    def name(self) -> str:
        return "AUC"

    def unchecked(self, observed: Floats, probability: Floats) -> float:
        events, others = np.sort(probability[observed == 1]), np.sort(probability[observed == 0])
        if not len(events) or not len(others):
            return float("nan")
        below, not_above = others.searchsorted(events, "left"), others.searchsorted(events, "right")
        return float(below.sum() + not_above.sum()) / (2 * len(events) * len(others))


@dataclass(frozen=True, repr=False)
class _OwnCost(Cost):
    function: CostFunction

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "cost").replace("<lambda>", "cost")

    def unchecked(self, observed: Floats, probability: Floats) -> float:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # the caller names the undefined folds
            # Copies, because a cost translated from R may well overwrite its arguments.
            value = np.asarray(self.function(observed.copy(), probability.copy()))
        if value.size != 1 or value.dtype.kind not in "biuf":
            raise DataError(
                "cost(observed, probability) must return one number, such as a mean over the rows."
            )
        return float(value.item())


def as_cost(cost: CostFunction) -> Cost:
    forgot_ratio = cast(object, cost) is asymmetric_cost
    if not callable(cost) or forgot_ratio:
        raise DataError(
            "cost must be a function cost(observed, probability), such as labstats.auc or "
            f"labstats.asymmetric_cost(5); it is {getattr(cost, '__name__', repr(cost))}."
        )
    return cost if isinstance(cost, Cost) else _OwnCost(cost)


def asymmetric_cost(ratio: float, cutoff: float | None = None) -> MisclassificationCost:
    """The cost for which missing an event is `ratio` times as bad as a false alarm.

    It predicts the event above `.cutoff`: by default 1 / (1 + ratio), the cheapest in the long run.
    """
    if not isinstance(ratio, Real) or not 0 < float(ratio) < np.inf:
        raise DataError(f"ratio must be a positive number, such as 5; it is {ratio!r}.")
    return MisclassificationCost(
        ratio, 1 / (1 + ratio) if cutoff is None else proportion(cutoff, "cutoff")
    )


squared_error = SquaredError()
symmetric_cost = asymmetric_cost(1)
auc = AreaUnderCurve()


def _paired(
    observed: ArrayLike, probability: ArrayLike, event: object, any_score: bool
) -> tuple[Floats, Floats]:
    if isinstance(probability, Real):
        probability = np.full(np.size(observed), probability)
    classes, scores = complete({"observed": observed, "probability": probability})
    chance = numbers(scores, "probability", finite=False)
    if not any_score and (chance.min() < 0 or chance.max() > 1):
        raise DataError(
            f"Probabilities lie from 0 to 1, but these run from {chance.min():g} to "
            f"{chance.max():g}."
        )
    codes, levels = factorize(classes)
    if len(levels) > 2:
        raise DataError(f"observed must have two values, but has {listing(levels)}.")
    if event is None:
        declared = list(getattr(classes.dtype, "categories", []))
        if len(levels) == 2 or len(declared) == 2:
            event = levels[1] if len(levels) == 2 else declared[1]
        elif levels[0] in (0, 1) or any_score:
            event = 1
        else:
            raise DataError(f"Only {levels[0]!r} was observed, so name the event with event=.")
    elif len(levels) == 2 and event not in levels:
        raise DataError(f"The event {event!r} is not among the observed {listing(levels)}.")
    return np.array([level == event for level in levels], dtype=float)[codes], chance
