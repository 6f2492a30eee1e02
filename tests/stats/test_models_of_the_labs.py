"""The figures that the three labs teach, against R's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import labstats

ROOT = Path(__file__).parents[2]


def reference(lab):
    return json.loads((ROOT / "tests" / "reference" / f"{lab}.json").read_text())


WEEKLY, SMARKET, CREDIT = map(reference, ["weekly", "smarket", "credit"])


@pytest.fixture(scope="module")
def weekly():
    return pd.read_csv(ROOT / "data" / "weekly.csv").drop(columns="Today")


@pytest.fixture(scope="module")
def fold(weekly):
    return labstats.folds(len(weekly), 10, seed=5)


@pytest.fixture(scope="module")
def credit():
    data = pd.read_csv(ROOT / "data" / "credit_default.csv")
    data["EDUCATION"] = data["EDUCATION"].where(data["EDUCATION"].between(1, 3), 4)
    data["MARRIAGE"] = data["MARRIAGE"].replace(0, 3)
    return data.astype(dict.fromkeys(["SEX", "EDUCATION", "MARRIAGE"], "category"))


def assert_fit(fit, r):
    assert list(fit.terms) == r["terms"]
    assert fit.df_residual == r["df_residual"]
    for name in ["estimate", "std_error", "z", "p", "null_deviance", "deviance", "aic"]:
        assert_allclose(getattr(fit, name), r[name], rtol=1e-6, err_msg=name)
    assert_allclose(fit.deviance_residual_quartiles, r["deviance_residual_quartiles"], rtol=1e-6)


def assert_subsets(search, r):
    assert [list(names) for names in search.predictors] == r["predictors"]
    assert_allclose(search.loglik, r["loglik"], rtol=1e-9)
    assert_allclose(getattr(search, search.criterion), r[f"bestglm_{search.criterion}"], rtol=1e-9)
    assert search.best_size == r[f"best_by_{search.criterion}"]


@pytest.mark.parametrize(("key", "right"), [("full", "."), ("lag2", "Lag2")])
def test_weekly_fits_and_their_cv_errors(weekly, fold, key, right):
    def fold_error(train, test):
        predicted = labstats.logistic(f"Direction ~ {right}", train).classify(test)
        return (predicted != test["Direction"]).mean()

    assert_fit(labstats.logistic(f"Direction ~ {right}", weekly), WEEKLY[key])
    cv = labstats.cross_validate(fold_error, weekly, fold)
    assert cv.error == pytest.approx(WEEKLY[f"{key}_cv"]["error"], rel=1e-9)
    assert list(cv.fold_sizes) == WEEKLY["fold_sizes"]


def test_weekly_training_classes(weekly):
    counts = pd.crosstab(weekly["Direction"], labstats.logistic("Direction ~ .", weekly).classify())
    assert counts.to_numpy().tolist() == WEEKLY["full_training"]["observed_by_predicted"]


def test_weekly_folds(fold):
    assert fold[:20].tolist() == WEEKLY["first_folds"]


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_weekly_subsets(weekly, criterion):
    assert_subsets(labstats.best_subset("Direction ~ .", weekly, criterion), WEEKLY["subsets"])


def test_weekly_selection_inside_cross_validation(weekly, fold):
    def errors_by_size(train, test):
        search = labstats.best_subset("Direction ~ .", train)
        fits = [labstats.logistic(search.formula(size), train) for size in range(8)]
        return [(fit.classify(test) != test["Direction"]).mean() for fit in fits]

    cv = labstats.cv_subsets("Direction ~ .", weekly, fold)
    assert_allclose(cv.error, WEEKLY["subset_cv_error"], rtol=1e-9)
    assert cv.best_size == 1
    by_hand = labstats.cross_validate(errors_by_size, weekly, fold)
    assert_allclose(by_hand.error, WEEKLY["subset_cv_error"], rtol=1e-9)


def test_weekly_leave_one_out(weekly):
    cv = labstats.cv_glm("Direction ~ .", weekly, k=len(weekly))
    r = WEEKLY["full_leave_one_out_squared_error"]
    assert_allclose([cv.raw, cv.adjusted], [r["raw"], r["adjusted"]], rtol=1e-9)


@pytest.mark.parametrize(
    ("key", "right"),
    [
        ("all_years_six", ". - Year - Today"),
        ("before_2005_six", ". - Year - Today"),
        ("before_2005_two", "Lag1 + Lag2"),
    ],
)
def test_smarket_fits_and_predictions(key, right):
    train = test = pd.read_csv(ROOT / "data" / "smarket.csv")
    if key.startswith("before"):
        train, test = train[train["Year"] < 2005], test[test["Year"] == 2005]
    fit, r = labstats.logistic(f"Direction ~ {right}", train), SMARKET[key]
    assert_fit(fit, r)
    first = r["first_probabilities"]
    assert_allclose(fit.predict(test).iloc[: len(first)], first, rtol=1e-6)
    assert np.mean(fit.classify(test) != test["Direction"]) == pytest.approx(r["error"])
    assert labstats.auc(test["Direction"], fit.predict(test)) == pytest.approx(r["auc"])
    if key.endswith("two"):
        days = pd.DataFrame(SMARKET["new_days"])
        assert_allclose(fit.predict(days), days["probability"], rtol=1e-6)


def test_credit_fit(credit):
    assert_fit(labstats.logistic("default.payment.next.month ~ .", credit), CREDIT["fit"])


def test_credit_costs_on_the_same_folds(credit):
    cv = labstats.cv_glm("default.payment.next.month ~ .", credit, k=10, seed=1)
    costs = {
        "squared_error": labstats.squared_error,
        "symmetric": labstats.symmetric_cost,
        "cost_5_to_1": labstats.asymmetric_cost(5),
        "auc": labstats.auc,
    }
    for name, cost in costs.items():
        result, r = cv.with_cost(cost), CREDIT["cv"][name]
        assert_allclose([result.raw, result.adjusted], [r["raw"], r["adjusted"]], rtol=1e-8)


def test_credit_subsets_with_categories(credit):
    search = labstats.best_subset("default.payment.next.month ~ .", credit.iloc[:, [*range(8), 23]])
    assert_subsets(search, CREDIT["subsets_of_first_eight"])
    by_bic = labstats.best_subset(search.formula(8), credit, criterion="bic")
    assert_allclose(by_bic.bic, CREDIT["subsets_of_first_eight"]["bestglm_bic"], rtol=1e-9)
    assert by_bic.best_size == CREDIT["subsets_of_first_eight"]["best_by_bic"]
    assert by_bic.predictors[4] != search.predictors[4]
