"""Nearest-neighbour classification that breaks ties as R's class::knn does."""

from dataclasses import dataclass
from fractions import Fraction
from math import fsum
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, Indices, read_only
from ..display import Displayed, Part, dropped_note, narrow
from ..errors import DataError, listing, warn, whole_number
from ..formulas import build_design, independent_columns, labels
from ..rrandom import RRandom
from ._votes import count_votes


@dataclass(frozen=True, repr=False, eq=False)
class KnnFit(Displayed):
    """The classes that nearest neighbours gave to the test rows."""

    formula: str
    response: str
    levels: tuple[Any, ...]
    k: int
    standardised: bool
    n: int
    """The number of training rows used."""
    dropped: int
    """How many training rows were left out for a missing value."""
    _votes: Indices
    _codes: Indices
    _index: pd.Index

    @property
    def predicted(self) -> pd.Series:
        """Each test row's class, in the response's own coding."""
        return labels(self._codes, self.levels, self._index, self.response)

    @property
    def tied_distances(self) -> int:
        """How many test rows had more than k voters, as others were as near as the k-th."""
        return int(self._extra_voters().sum())

    @property
    def tied_votes(self) -> int:
        """How many test rows had a tied vote, which the random stream settled."""
        return int(self._level_vote().sum())

    @property
    def ties(self) -> int:
        """How many test rows met a tie of either kind."""
        return int((self._extra_voters() | self._level_vote()).sum())

    def classify(self) -> pd.Series:
        """The same as `predicted`, under the name that the other classifiers use."""
        return self.predicted

    def predict(self) -> pd.DataFrame:
        """Each class's share of the votes, for each test row."""
        with np.errstate(invalid="ignore"):
            shares = self._votes / self._votes.sum(axis=1, keepdims=True)
        return pd.DataFrame(shares, self._index, list(self.levels))

    def _extra_voters(self) -> Any:
        return self._votes.sum(axis=1) > self.k

    def _level_vote(self) -> Any:
        leaders = (self._votes == self._votes.max(axis=1, keepdims=True)).sum(axis=1)
        return (leaders > 1) & (self._codes >= 0)

    def _repr_parts_(self) -> list[Part]:
        counts = np.bincount(self._codes + 1, minlength=len(self.levels) + 1)[1:]
        table = pd.DataFrame([counts], ["test rows"], list(self.levels)).astype(str)
        return [
            f"Nearest neighbours, k = {self.k}: {self.n:,} training rows, "
            f"{'standardised' if self.standardised else 'unscaled'} predictors."
            + dropped_note(self.dropped),
            *narrow(f"Predicted {self.response}", table),
            f"Test rows with a tie in distance: {self.tied_distances:,}; "
            f"with a tied vote: {self.tied_votes:,}.",
        ]


def knn(
    formula: str,
    train: pd.DataFrame,
    test: pd.DataFrame,
    k: int = 1,
    random: RRandom | int = 1,
    *,
    standardise: bool = False,
) -> KnnFit:
    """Classify `test` by the votes of its k nearest rows in `train`, as `class::knn`.

    Tied votes are settled by `random`: a seed, or an RRandom whose stream the call continues.
    `standardise` divides each column by its standard deviation in `train`; without it, the
    columns with the largest units decide. Categories enter as R's 0/1 columns.
    """
    design = build_design(formula, train)
    stream = random if isinstance(random, RRandom) else RRandom(random)
    k = whole_number(k, "k", 1)
    known, unknown = design.predictors, design.encode(test)[:, int(design.intercept) :]
    if not known.shape[1]:
        raise DataError("Nearest neighbours needs at least one predictor.")
    if k > len(known):
        raise DataError(f"k is {k:,}, but there are only {len(known):,} complete training rows.")
    columns = np.array(design.predictor_columns, dtype=object)
    aliased = np.delete(columns, independent_columns(known)).tolist()
    if aliased and len(known) > len(columns):
        warn(
            f"Aliased (constant, or determined by earlier columns): {listing(aliased)}. As in R, "
            "every column still counts in the distance."
        )
    if standardise:
        mean, sd = np.transpose([_mean_and_sd(column) for column in known.T])
        known, unknown = (known - mean) / sd, (unknown - mean) / sd

    usable = ~np.isnan(unknown).any(axis=1)
    if not usable.all():
        warn(f"{(~usable).sum():,} of {len(test):,} test rows have missing values and no class.")
    votes = np.zeros((len(test), len(design.levels)), dtype=np.intp)
    codes = np.full(len(test), -1, dtype=np.intp)
    if usable.any():
        votes[usable] = count_votes(known, design.y, len(design.levels), unknown[usable], k)
        # A factor's unused levels take part in R's draws too, with no votes.
        declared = getattr(getattr(train.get(design.response), "dtype", None), "categories", None)
        ballot = pd.Index(design.levels if declared is None else declared)
        places = ballot.get_indexer(design.levels)
        padded = np.zeros((usable.sum(), len(ballot)), dtype=np.intp)
        padded[:, places] = votes[usable]
        codes[usable] = places.searchsorted(_winners(padded, stream))
    return KnnFit(
        formula=formula,
        response=design.response,
        levels=design.levels,
        k=k,
        standardised=standardise,
        n=len(known),
        dropped=design.dropped,
        _votes=read_only(votes),
        _codes=read_only(codes),
        _index=test.index,
    )


def _mean_and_sd(column: Floats) -> tuple[float, float]:
    """Rounded only once, as by R's extended precision: the last bit can make or break a tie.

    NumPy's longdouble will not do, being a plain double on Windows and Apple silicon.
    """
    mean = float(_total(column) / len(column))
    if not np.ptp(column):
        return mean, np.inf
    # Each deviation is `high`, short enough to have an exact square, plus a small `low`.
    deviation = column - mean
    back = deviation - column
    lost = (column - (deviation - back)) - (mean + back)
    digits, power = np.frexp(deviation)
    high = np.ldexp(np.round(digits * 2**26), power - 26)
    low = deviation - high + lost
    squares = _total(high**2) + Fraction(low @ (2 * high + low))
    return mean, float(squares / (len(column) - 1)) ** 0.5


def _total(values: Floats) -> Fraction:
    """The sum, to twice the digits of a float."""
    terms = values.tolist()
    rounded = fsum(terms)
    return Fraction(rounded) + Fraction(fsum([*terms, -rounded]))


def _winners(votes: Indices, stream: RRandom) -> Indices:
    """Scan the classes in order. One that equals the best so far, even 0, draws for the lead."""
    best = np.maximum.accumulate(np.pad(votes, ((0, 0), (1, 0))), axis=1)[:, :-1]
    ahead, level = votes > best, votes == best
    draws = np.ones(votes.shape)
    draws[level] = stream.uniform(int(level.sum()))
    winner, tied = np.zeros(len(votes), dtype=np.intp), np.ones(len(votes))
    for code in range(votes.shape[1]):
        tied = np.where(ahead[:, code], 1, tied + level[:, code])
        winner[ahead[:, code] | (level[:, code] & (tied * draws[:, code] < 1))] = code
    return winner
