"""Fits, searches and cross-validation against R on other tables than the labs'.

tests/reference/models.R makes the answers. To check a wider set that it made, name the file in
the environment variable LABSTATS_R_ANSWERS.
"""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import labstats

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")

KEPT = Path(__file__).parents[1] / "reference" / "models.json"
ANSWERS = json.loads(Path(os.environ.get("LABSTATS_R_ANSWERS", KEPT)).read_text(encoding="utf-8"))
CASES = ANSWERS["cases"]
COSTS = {
    "squared_error": labstats.squared_error,
    "symmetric": labstats.symmetric_cost,
    "five_to_one": labstats.asymmetric_cost(5),
    "auc": labstats.auc,
}


def table(name):
    return pd.DataFrame(
        {
            column: pd.Categorical(r["values"], r["levels"], r["ordered"])
            if "levels" in r
            else r["values"]
            for column, r in CASES[name]["table"].items()
        }
    )


def having(key):
    return [name for name, case in CASES.items() if case.get(key)]


def each(key, label):
    return [
        pytest.param(name, r, id=f"{name}: {r[label]}")
        for name in having(key)
        for r in CASES[name][key]
    ]


@pytest.mark.parametrize("r", ANSWERS["draws"], ids=lambda r: str(r["seed"]))
def test_one_random_stream_through_every_kind_of_draw(r):
    stream = labstats.RRandom(r["seed"])
    assert_allclose(stream.uniform(3), r["uniform"], rtol=1e-13)
    assert stream.sample(6, 8, replace=True).tolist() == r["dice"]
    assert stream.sample(17).tolist() == r["shuffle"]
    assert_allclose(stream.normal(3, 10, 2), r["normal"], rtol=1e-13)
    assert stream.sample(1, 2, replace=True).tolist() == r["one"]
    assert stream.sample(70000, 4).tolist() == r["few"]
    assert stream.sample(66000)[-3:].tolist() == r["last_of_many"]
    assert stream.sample(["a", "b", "c"], 2).tolist() == r["items"]
    assert stream.sample(2e7, 3).tolist() == r["huge"]
    assert stream.sample(2**40, 2, replace=True).tolist() == r["huger"]
    assert_allclose(stream.uniform(2, -1, 1), r["after"], rtol=1e-13)


@pytest.mark.parametrize(("name", "r"), each("fits", "formula"))
def test_logistic(name, r):
    data = table(name)
    fit = labstats.logistic(r["formula"], data)
    assert list(fit.terms) == r["terms"]
    assert list(fit.aliased) == r["aliased"]
    assert (fit.df_null, fit.df_residual) == (r["df_null"], r["df_residual"])
    if fit.deviance < r["deviance"] - 1:
        assert fit.separating or not r["converged"]  # R's steps overshot
        return
    assert fit.iterations == r["iterations"]
    ours = fit.table.drop(list(fit.aliased))
    finite = ours["estimate"].notna().to_numpy()
    assert finite.all() == (not fit.separating)
    for column in ["estimate", "std_error", "p"]:
        expected = np.array(r[column], dtype=float)[finite]
        assert_allclose(ours[column][finite], expected, rtol=1e-6, err_msg=column)
    for figure in ["deviance", "null_deviance", "aic", "bic", "deviance_residual_quartiles"]:
        assert_allclose(getattr(fit, figure), r[figure], rtol=1e-6, atol=1e-7, err_msg=figure)
    predicted = fit.predict(data.iloc[r["first_rows"]])
    assert_allclose(predicted, r["first_probabilities"], rtol=1e-6, atol=1e-10)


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


@pytest.mark.parametrize(("name", "r"), each("cv", "k"))
def test_cv_glm(name, r):
    if isinstance(r["deltas"]["squared_error"], str):  # R stopped at a level it had not seen
        with pytest.raises(labstats.DataError, match="occurs only in fold"):
            labstats.cv_glm("y ~ .", table(name), r["k"], seed=r["seed"])
        return
    cv = labstats.cv_glm("y ~ .", table(name), r["k"], seed=r["seed"])
    for cost, delta in r["deltas"].items():
        judged = cv.with_cost(COSTS[cost])
        expected = np.array(delta, dtype=float)
        assert_allclose([judged.raw, judged.adjusted], expected, rtol=1e-6, err_msg=cost)


@pytest.mark.parametrize("name", having("cv_subsets"))
def test_cv_subsets(name):
    data = table(name).dropna()
    fold = labstats.folds(len(data), 4, seed=3)
    cv = labstats.cv_subsets("y ~ .", data, fold, cost=labstats.squared_error)
    assert_allclose(cv.error, CASES[name]["cv_subsets"], rtol=1e-6)
