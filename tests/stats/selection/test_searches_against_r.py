"""Subsets, stepwise selection and their cross-validation, against R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stats.models_in_r import CASES, having, table

import labstats

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")


def assert_same_models(search, r):
    assert_allclose(search.loglik, r["loglik"], rtol=1e-7, atol=1e-5)
    for size, names in enumerate(r["predictors"]):
        # Among models that all fit perfectly, R's choice is made by rounding.
        assert search.loglik[size] == 0 or list(search.predictors[size]) == names


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("name", having("aic"))
def test_best_subset(name, criterion):
    search, r = labstats.best_subset("y ~ .", table(name), criterion), CASES[name][criterion]
    assert_same_models(search, r)
    assert_allclose(getattr(search, criterion), r["criterion"], rtol=1e-6)
    assert search.best_size == np.argmin(r["criterion"])


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("name", having("forward"))
def test_stepwise(name, direction):
    search = labstats.stepwise("y ~ .", table(name), direction=direction)
    assert_same_models(search, CASES[name][direction])


@pytest.mark.parametrize("name", having("cv_subsets"))
def test_cv_subsets(name):
    data = table(name).dropna()
    fold = labstats.folds(len(data), 4, seed=3)
    cv = labstats.cv_subsets("y ~ .", data, fold, cost=labstats.squared_error)
    assert_allclose(cv.error, CASES[name]["cv_subsets"], rtol=1e-6)
