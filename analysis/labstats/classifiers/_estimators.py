"""LDA and QDA with R's conventions, as scikit-learn estimators."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._arrays import Floats
from ..errors import DataError
from ._gaussian import Prior, fit_linear, fit_quadratic


class _Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _fit_model: Callable[..., Any]

    def __init__(self, priors: Prior = None) -> None:
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to numeric columns with no missing values, as scikit-learn's estimators expect."""
        x, classes = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(classes)
        self.classes_, codes = np.unique(classes, return_inverse=True)
        levels = self.classes_.tolist()
        if len(levels) < 2:
            raise DataError(f"y has only one class, {levels[0]!r}: there is nothing to tell apart.")
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(x.shape[1])])
        self._model = self._fit_model(x, codes, levels, list(names), self.priors)
        self.priors_, self.means_ = self._model.prior, self._model.means
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Posterior probabilities, with columns in the order of `classes_`."""
        x = self._checked(X)
        return np.asarray(self._model.posterior(x))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        codes = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[codes])

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Estimator):  # type: ignore[misc]
    """`MASS::lda` as a scikit-learn classifier and transformer: covariance divided by n - G.

    After `fit` it has `classes_`, `priors_`, `means_` and `scalings_` (0 for an aliased column).
    """

    _fit_model = staticmethod(fit_linear)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        super().fit(X, y)
        self._n_features_out = self._model.scaling.shape[1]
        self.scalings_ = np.zeros((self.n_features_in_, self._n_features_out))
        self.scalings_[self._model.kept] = self._model.scaling
        return self

    def transform(self, X: ArrayLike) -> Floats | pd.DataFrame:
        """The discriminant scores."""
        x = self._checked(X)
        return np.asarray(self._model.scores(x))


class QDA(_Estimator):
    """`MASS::qda` as a scikit-learn classifier: each covariance divided by its n_k - 1.

    After `fit` it has `classes_`, `priors_` and `means_`.
    """

    _fit_model = staticmethod(fit_quadratic)
