"""k-fold cross-validation of any method."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats, Indices, as_tuples, read_only
from ..display import Displayed, Part, dropped_note, fold_names, significant
from ..errors import DataError, listing, warn, whole_number
from ..formulas import Design, build_design, complete_rows, factorize
from ..rrandom import RRandom

FoldError = Callable[[pd.DataFrame, pd.DataFrame], ArrayLike]


def folds(n: int, k: int = 10, seed: int = 1) -> NDArray[np.int64]:
    """A fold from 1 to k for each of n rows, as R's `set.seed(seed); sample(k, n, TRUE)`."""
    n, k = whole_number(n, "n, the number of rows,", 2), whole_number(k, "k", 2)
    if k > n:
        raise DataError(f"{n} rows cannot fill {k} folds.")
    return RRandom(seed).sample(k, n, replace=True)


@dataclass(frozen=True, eq=False)
class Split:
    """Rows divided into folds."""

    labels: tuple[Any, ...]
    fold_of_row: Indices
    """Each row's position in `labels`."""

    @classmethod
    def of(cls, folds: ArrayLike, n: int, rows: Indices) -> "Split":
        """The split of the complete `rows` of a table, given a label for each of its n rows."""
        if np.ndim(folds) != 1:
            raise DataError(
                "folds must give each row's fold, as folds(len(data), 10, seed=1) does."
            )
        labels = pd.Series(folds)
        if len(labels) == n:
            labels = labels.iloc[rows]
        elif len(labels) != len(rows):
            raise DataError(f"The data have {n:,} rows, but folds has {len(labels):,} entries.")
        codes, found = factorize(labels)
        if codes.min() < 0:
            raise DataError("folds has a missing value; every row needs a fold.")
        if len(found) < 2:
            raise DataError(f"Every row is in fold {found[0]!r}, which leaves none to train on.")
        return cls(found, read_only(codes))

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.fold_of_row)

    def members(self) -> list[Indices]:
        order = np.argsort(self.fold_of_row, kind="stable")
        return [order[a:b] for a, b in pairwise([0, *self.sizes.cumsum().tolist()])]

    def others(self, fold: int) -> Indices:
        return np.flatnonzero(self.fold_of_row != fold)

    def average(self, by_fold: Floats) -> Floats:
        """The mean over folds, weighted by their sizes."""
        return np.asarray(self.sizes @ by_fold / len(self.fold_of_row))

    def name(self, chosen: ArrayLike) -> str:
        return fold_names([self.labels[fold] for fold in np.atleast_1d(chosen)])

    def check(self, design: Design, classes: bool = True) -> None:
        """Refuse a level, or a class, that some training set would never see."""
        columns = [(v.label, c.levels, c.codes) for v, c in design.categories.items()]
        if classes and len(design.levels) == 2:
            columns.append((design.response, design.levels, design.y))
        for name, levels, codes in columns:
            some_fold = np.zeros(len(levels), dtype=np.intp)
            some_fold[codes] = self.fold_of_row
            elsewhere = np.bincount(codes, self.fold_of_row != some_fold[codes])
            confined = np.flatnonzero(elsewhere == 0)
            if len(confined):
                level, more = confined[0], [levels[other] for other in confined[1:]]
                raise DataError(
                    f"The level {levels[level]!r} of {name!r} occurs only in "
                    f"{self.name(some_fold[level])}, so the model fitted without that fold cannot "
                    "predict it. Merge it with another level, leave out its rows, or use other "
                    "folds." + (f" Also in one fold only: {listing(more)}." if more else "")
                )

    @contextmanager
    def naming(self, fold: int) -> Iterator[None]:
        """Add the fold to any error."""
        try:
            yield
        except DataError as error:
            error.args = (f"With {self.name(fold)} held out: {error}",)
            raise
        except Exception as error:
            error.add_note(f"This happened with {self.name(fold)} held out.")
            raise


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Displayed):
    """A cross-validated error: one number, or a tuple if each fold gave several."""

    error: Any
    """The mean of the folds' errors, weighted by their sizes."""
    fold_errors: tuple[Any, ...]
    fold_sizes: tuple[int, ...]
    fold_labels: tuple[Any, ...]
    n: int
    dropped: int
    _predictions: pd.Series | None

    @property
    def k(self) -> int:
        return len(self.fold_sizes)

    @property
    def predictions(self) -> pd.Series | None:
        """For an estimator, each row's prediction by the model that did not see it."""
        return None if self._predictions is None else self._predictions.copy()

    def _repr_parts_(self) -> list[Part]:
        heading = f"{self.k}-fold cross-validation on {self.n:,} rows.{dropped_note(self.dropped)}"
        if isinstance(self.error, tuple):
            return [heading, ("", pd.DataFrame({"CV error": map(significant, self.error)}))]
        parts: list[Part] = [heading]
        if self.k <= 20:
            columns = {
                "Rows": map(str, self.fold_sizes),
                "Error": map(significant, self.fold_errors),
            }
            table = pd.DataFrame({name: list(cells) for name, cells in columns.items()})
            parts.append(("", table.set_axis(self.fold_labels).rename_axis(columns="Fold")))
        return [*parts, f"CV error, weighted by fold size: {significant(self.error, 7)}."]


def cross_validate(
    method: FoldError | Any, data: pd.DataFrame, folds: ArrayLike, formula: str | None = None
) -> CrossValidation:
    """Hold out each fold in turn, and average the errors with the folds' sizes as weights.

    `method` is either a function `fold_error(train, test)` that returns a number or a list of
    numbers, or a scikit-learn estimator, for which `formula` names the response and predictors.
    An estimator's error is the misclassification rate, or for a regressor the mean squared error.

    Rows with a missing value are dropped first: in the formula's columns if there is a formula,
    and otherwise in any column.
    """
    is_estimator = hasattr(method, "fit") and hasattr(method, "predict")
    if isinstance(method, type):
        raise DataError(f"Pass an estimator, {method.__name__}(), rather than its class.")
    if not is_estimator and not callable(method):
        raise DataError(
            "The first argument must be a function fold_error(train, test) or a scikit-learn "
            f"estimator, not a {type(method).__name__}."
        )
    if not isinstance(data, pd.DataFrame):
        raise DataError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
    if formula is None and is_estimator:
        raise DataError("Say what the estimator should predict, with formula='y ~ x1 + x2'.")
    design = None if formula is None else build_design(formula, data)
    rows = design.rows if design else complete_rows({str(k): v for k, v in data.items()})
    split = Split.of(folds, len(data), rows)

    predictions = None
    if design and is_estimator:
        errors, predictions = _estimator_errors(method, design, split)
    else:
        errors = _function_errors(method, data.iloc[rows], split)
    undefined = np.flatnonzero(np.isnan(errors).reshape(len(errors), -1).any(axis=1))
    if len(undefined):
        warn(f"The error is undefined in {split.name(undefined)}, and so is its average.")
    return CrossValidation(
        error=as_tuples(split.average(errors)),
        fold_errors=as_tuples(errors),
        fold_sizes=as_tuples(split.sizes),
        fold_labels=split.labels,
        n=len(rows),
        dropped=len(data) - len(rows),
        _predictions=predictions,
    )


def _function_errors(fold_error: FoldError, data: pd.DataFrame, split: Split) -> Floats:
    errors: list[Floats] = []
    for fold, test in enumerate(split.members()):
        with split.naming(fold):
            returned = fold_error(data.iloc[split.others(fold)], data.iloc[test])
            try:
                error = np.asarray(returned)
            except ValueError:
                error = np.asarray(None)
            if error.dtype.kind not in "biuf" or error.ndim > 1 or not error.size:
                kind = "nothing" if returned is None else f"a {type(returned).__name__}"
                raise DataError(
                    f"A fold-error function must return a number or a list of numbers, not {kind}."
                )
            if errors and error.shape != errors[0].shape:
                raise DataError(
                    f"The fold-error function returned {error.size} values, but {errors[0].size} "
                    "for the first fold. Did it leave out a mean?"
                )
            errors.append(error.astype(float))
    return np.array(errors)


def _estimator_errors(estimator: Any, design: Design, split: Split) -> tuple[Floats, pd.Series]:
    from sklearn.base import clone, is_regressor

    numeric = hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)
    split.check(design, classes=not numeric)
    x = pd.DataFrame(design.predictors, columns=design.predictor_columns)
    y = pd.Series(design.levels).to_numpy()[design.y]
    members, pieces = split.members(), []
    for fold, test in enumerate(members):
        with split.naming(fold):
            train, model = split.others(fold), clone(estimator, safe=False)
            model.fit(x.iloc[train], y[train])
            pieces.append(np.ravel(model.predict(x.iloc[test])))
    predicted = np.concatenate(pieces)[np.concatenate(members).argsort()]
    loss = (predicted - y) ** 2 if numeric else predicted != y
    errors = np.bincount(split.fold_of_row, loss) / split.sizes
    return errors, pd.Series(predicted, index=design.index, name=design.response)
