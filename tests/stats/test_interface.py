"""What the models' functions accept, refuse and show."""

import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from stats.simulated_people import DATA
from threadpoolctl import threadpool_info, threadpool_limits

import labstats
from labstats import DataError, DataWarning

pytestmark = pytest.mark.filterwarnings("error")
FOLD = labstats.folds(60, 4, seed=2)
FIT = labstats.logistic("y ~ .", DATA)


def uneven(train, test):
    return test["height"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FIT.predict(DATA.drop(columns="height")), "no column 'height'"),
        (lambda: FIT.predict(DATA.assign(height="tall")), "held numbers.*'tall'"),
        (lambda: FIT.classify(cutoff=50), "cutoff must be a number from 0 to 1"),
        (lambda: FIT.confidence_intervals(1), "strictly between"),
        (lambda: labstats.best_subset("y ~ .", DATA, "aik"), "Did you mean 'aic'"),
        (lambda: labstats.best_subset("y ~ . - 1", DATA), "has an intercept"),
        (lambda: labstats.best_subset("y ~ height * group", DATA), "'height:group'"),
        (lambda: labstats.best_subset("y ~ .", DATA).formula(4), "from 0 to 3"),
        (lambda: labstats.stepwise("y ~ .", DATA, direction="both"), "'forward' and 'backward'"),
        (lambda: labstats.cv_glm("y ~ .", DATA, k=1), "k must be a whole number, 2 or more"),
        (lambda: labstats.cv_glm("y ~ .", DATA, k=61), "60 rows cannot fill"),
        (lambda: labstats.cv_glm("y ~ .", DATA, seed=None), "seed must be"),
        (lambda: labstats.cv_glm("y ~ .", DATA, cost="auc"), "cost must be a function"),
        (lambda: labstats.cv_glm("y ~ .", DATA, cost=labstats.asymmetric_cost), r"cost\(5\)"),
        (lambda: labstats.cv_glm("y ~ .", DATA, cost=lambda y, p: y - p), "one number"),
        (lambda: labstats.cv_subsets("y ~ .", DATA, 10), "each row's fold"),
        (lambda: labstats.cv_subsets("y ~ .", DATA, FOLD[1:]), "60 rows, but folds has 59"),
        (lambda: labstats.cv_subsets("y ~ .", DATA, [1] * 60), "none to train on"),
        (lambda: labstats.cv_subsets("y ~ .", DATA, [None, 1, 2] * 20), "missing value"),
        (lambda: labstats.cross_validate(GaussianNB, DATA, FOLD), "rather than its class"),
        (lambda: labstats.cross_validate(GaussianNB(), DATA, FOLD), "formula="),
        (lambda: labstats.cross_validate("y ~ .", DATA, FOLD), "first argument"),
        (lambda: labstats.cross_validate(lambda *_: None, DATA, FOLD), "fold 1.*not nothing"),
        (lambda: labstats.cross_validate(uneven, DATA, FOLD), "leave out a mean"),
        (lambda: labstats.folds(5, 10), "5 rows cannot fill 10 folds"),
        (lambda: labstats.RRandom(1.5), "whole number"),
        (lambda: labstats.RRandom(2**31), "at most"),
        (lambda: labstats.RRandom(1).sample(3, 4), "replace=True"),
        (lambda: labstats.RRandom(1).sample([], 1, replace=True), "from 0 items"),
        (lambda: labstats.asymmetric_cost(0), "positive"),
        (lambda: labstats.auc([0, 1], [0.5]), "equally long"),
        (lambda: labstats.auc([0, 1, 2], [0.1, 0.2, 0.3]), "0, 1 and 2"),
        (lambda: labstats.squared_error([0, 1], [0.1, 7]), "from 0 to 1"),
        (lambda: labstats.symmetric_cost(["Up", "Up"], [0.1, 0.7]), "name the event"),
    ],
)
def test_a_bad_argument_is_explained(call, message):
    with pytest.raises(DataError, match=message):
        call()


def test_a_students_own_error_is_kept_and_names_the_fold():
    with pytest.raises(KeyError) as caught:
        labstats.cross_validate(lambda train, test: test["weight"], DATA, FOLD)
    assert caught.value.__notes__ == ["This happened with fold 1 held out."]


def test_estimators_agree_with_scikit_learns_own_cross_validation():
    x, split = DATA[["height"]], PredefinedSplit(FOLD)
    expected = cross_val_predict(GaussianNB(), x, DATA["y"], cv=split)
    cv = labstats.cross_validate(GaussianNB(), DATA, FOLD, "y ~ height")
    assert cv.predictions.tolist() == expected.tolist()
    assert cv.error == pytest.approx(np.mean(expected != DATA["y"]))
    expected = cross_val_predict(LinearRegression(), x, DATA["body mass"], cv=split)
    cv = labstats.cross_validate(LinearRegression(), DATA, FOLD, "`body mass` ~ height")
    assert cv.error == pytest.approx(np.mean((expected - DATA["body mass"]) ** 2))


def test_a_cost_of_ones_own_may_overwrite_its_arguments():
    def mistakes(observed, probability):
        probability[:] = probability > 0.5
        return np.mean(observed != probability)

    own = labstats.cv_glm("y ~ .", DATA, cost=mistakes)
    built_in = own.with_cost(labstats.symmetric_cost)
    assert (own.cost, own.raw, own.adjusted) == ("mistakes", built_in.raw, built_in.adjusted)
    rows = own.out_of_fold()
    assert labstats.symmetric_cost(rows["observed"], rows["probability"]) == pytest.approx(own.raw)


def test_k_moves_with_a_warning():
    with pytest.warns(DataWarning, match="k has been set to 20"):
        assert labstats.cv_glm("y ~ height", DATA, k=22).k == 20


def test_selection_by_auc_takes_the_highest():
    cv = labstats.cv_subsets("y ~ .", DATA, FOLD, cost=labstats.auc, method="forward")
    assert cv.error[0] == 0.5
    assert cv.best_size == np.argmax(cv.error)


def test_costs():
    observed, chance = ["no", "no", "yes", "yes", "no"], [0.1, 0.2, 0.15, 0.6, 0.6]
    five = labstats.asymmetric_cost(5)
    assert five.cutoff == 1 / 6
    assert five(observed, chance) == (1 + 5 + 1) / 5
    assert labstats.asymmetric_cost(5, cutoff=0.7)(observed, chance) == 10 / 5
    assert labstats.symmetric_cost(observed, chance) == 2 / 5
    assert labstats.symmetric_cost(observed, chance, event="no") == 3 / 5
    assert labstats.squared_error([1, 1], 0.5) == 0.25
    assert labstats.auc(observed, chance) == pytest.approx(roc_auc_score(observed, chance))


def test_derived_figures_of_a_fit():
    assert_allclose(np.sqrt(np.diag(FIT.covariance())), FIT.std_error)
    expected = norm.interval(0.9, FIT.estimate, FIT.std_error)
    assert_allclose(FIT.confidence_intervals(0.9).T, expected)
    assert (FIT.deviance_residuals() ** 2).sum() == pytest.approx(FIT.deviance)
    assert_allclose(FIT.log_odds(), np.log(FIT.predict() / (1 - FIT.predict())), atol=1e-12)


def test_a_search_of_no_predictors():
    for search in (labstats.best_subset, labstats.stepwise):
        found = search("y ~ 1", DATA)
        assert (found.predictors, found.formula()) == (((),), "y ~ 1")
        assert found.loglik[0] == pytest.approx(-FIT.null_deviance / 2)


WIDE = DATA.rename(
    columns=lambda name: name if name == "y" else f"{name} as the survey asked it " * 3
)


@pytest.mark.parametrize(
    "result",
    [
        labstats.logistic("y ~ .", WIDE),
        labstats.best_subset("y ~ .", WIDE),
        labstats.stepwise(f"I(`{WIDE.columns[0]}` > 0) ~ .", WIDE),
        labstats.cv_glm("y ~ .", WIDE),
        labstats.cv_subsets("y ~ .", WIDE, FOLD),
        labstats.cross_validate(GaussianNB(), WIDE, FOLD, "y ~ ."),
        labstats.cross_validate(lambda train, test: [len(train), len(test)], WIDE, FOLD),
    ],
    ids=lambda result: type(result).__name__,
)
def test_results_fit_a_page_and_cannot_be_changed(result):
    shown = repr(result)
    assert max(map(len, shown.splitlines())) <= 85
    assert "<table" in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == shown
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n = 0
    for name in (name for name in dir(result) if not name.startswith("_")):
        value = getattr(result, name)
        assert not isinstance(value, list | dict | set), name
        if isinstance(value, np.ndarray):
            assert not value.flags.writeable, name
        elif isinstance(value, pd.Series | pd.DataFrame):
            before = value.copy()
            value.iloc[0] = value.iloc[1]
            assert getattr(result, name).equals(before), name


def test_the_models_load_no_heavy_library():
    code = (
        "import sys, labstats; assert 'pandas' not in sys.modules;"
        "labstats.logistic, labstats.best_subset, labstats.cv_glm, labstats.cv_subsets;"
        "print(*{'sklearn', 'statsmodels', 'scipy.stats', 'matplotlib'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ""


def test_the_callers_thread_limit_is_restored_even_after_an_error():
    with threadpool_limits(2, user_api="blas"):
        before = threadpool_info()
        with pytest.raises(DataError):
            labstats.cv_glm("y ~ nothing", DATA)
        assert threadpool_info() == before
