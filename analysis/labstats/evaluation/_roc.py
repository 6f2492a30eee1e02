"""The receiver operating characteristic: true against false positives at every cut-off."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats, read_only
from ..display import Displayed, Part
from ..errors import DataError, listing
from ..formulas import as_series, complete, factorize, numbers
from ._costs import auc


@dataclass(frozen=True, repr=False, eq=False)
class Roc(Displayed):
    """An ROC curve from (0, 0) to (1, 1), with one point for each distinct probability."""

    event: Any
    events: int
    n: int
    cutoffs: Floats
    """Falling from infinity. A row is predicted as the event at or above the cut-off."""
    false_positive_rate: Floats
    true_positive_rate: Floats
    auc: float
    """The area under the curve; a tie between an event and a non-event counts as a half."""

    def _repr_parts_(self) -> list[Part]:
        return [
            f"ROC curve for {self.event!r} ({self.events:,} of {self.n:,} rows): "
            f"AUC {self.auc:.4f}."
        ]


def roc(observed: ArrayLike, probability: ArrayLike, *, event: Any = None) -> Roc:
    """The ROC curve and its area, as ROCR's `performance(prediction(...), "tpr", "fpr")`.

    `probability` is that of the event, or any score that rises with it, or the table of
    posteriors from `lda` or `qda`. The event is the second class unless `event` names the other.

    >>> roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).auc
    0.75
    """
    levels = factorize(as_series(observed, "observed"))[1]
    _require_two(levels)
    event = levels[1] if event is None else event
    if event not in levels:
        raise DataError(f"The event {event!r} is not one of the classes, {listing(levels)}.")
    if isinstance(probability, pd.DataFrame) and event in probability.columns.tolist():
        probability = probability.iloc[:, probability.columns.tolist().index(event)]
    truth, scores = complete({"observed": observed, "probability": probability})
    codes, levels = factorize(truth)
    _require_two(levels)

    values = numbers(scores, "probability", finite=False)
    distinct, rank = np.unique(-values, return_inverse=True)
    is_event = codes == levels.index(event)
    hits, alarms = (
        np.r_[0, np.bincount(rank[rows], minlength=len(distinct)).cumsum()]
        for rows in (is_event, ~is_event)
    )
    return Roc(
        event=event,
        events=int(hits[-1]),
        n=len(values),
        cutoffs=read_only(np.r_[np.inf, -distinct]),
        false_positive_rate=read_only(alarms / alarms[-1]),
        true_positive_rate=read_only(hits / hits[-1]),
        auc=auc.unchecked(is_event.astype(float), values),
    )


def _require_two(levels: tuple[Any, ...]) -> None:
    if len(levels) != 2:
        raise DataError(
            f"The ROC curve and its AUC are undefined unless two classes are observed; there "
            f"{'is' if len(levels) == 1 else 'are'} {len(levels):,}: {listing(levels)}."
        )
