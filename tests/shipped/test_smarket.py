"""The Smarket lab's named results equal R's."""

import json
from pathlib import Path

import numpy as np
import pytest

R = json.loads((Path(__file__).parents[1] / "reference" / "smarket.json").read_text("utf-8"))
COLUMNS = list(R["summary"])
CLASSES = ["Down", "Up"]
LAGS = ["Lag1", "Lag2"]


@pytest.fixture(scope="module")
def lab(lab_values):
    return lab_values("smarket")


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-12)


def pick(series, labels):
    return [series[label] for label in labels]


def first(series, count):
    return list(series if isinstance(series, tuple) else series.values())[:count]


def test_summary_and_class_counts(lab):
    table = lab["overview"]["numeric"]
    for name, expected in R["summary"].items():
        assert_close([statistic[name] for statistic in table.values()], expected)
    assert pick(lab["class_counts"], CLASSES) == R["class_counts"]


def test_correlations(lab):
    assert_close([pick(lab["correlation"][name], COLUMNS) for name in COLUMNS], R["correlation"])
    assert (lab["strong"]["first"], lab["strong"]["second"]) == (("Year",), ("Volume",))


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("full", "all_years_six"),
        ("six", "before_2005_six"),
        ("two", "before_2005_two"),
        ("library", "all_years_two"),
    ],
)
def test_logistic_fits(lab, name, key):
    fit, expected = lab[name], R[key]
    assert list(fit["terms"]) == expected["terms"]
    for column in ("estimate", "std_error", "z", "p"):
        assert_close(pick(fit[column], expected["terms"]), expected[column])
    for field in ("null_deviance", "deviance", "df_residual", "aic", "deviance_residual_quartiles"):
        assert_close(fit[field], expected[field])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("full_matrix", R["all_years_six"]),
        ("six_matrix", R["before_2005_six"]),
        ("two_matrix", R["before_2005_two"]),
        ("lda_matrix", R["lda"]["test"]),
        ("qda_matrix", R["qda"]["test"]),
        ("one_matrix", R["knn"]["k1"]),
        ("three_matrix", R["knn"]["k3"]),
    ],
)
def test_confusion_matrices(lab, name, expected):
    matrix = lab[name]
    assert list(matrix["levels"]) == expected["levels"]
    assert [list(row) for row in matrix["counts"]] == expected["observed_by_predicted"]
    assert_close(matrix["error"], expected["error"])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("fitted", "all_years_six"),
        ("six_probabilities", "before_2005_six"),
        ("two_probabilities", "before_2005_two"),
    ],
)
def test_first_probabilities(lab, name, key):
    assert_close(first(lab[name], 10), R[key]["first_probabilities"])


def test_areas_under_the_roc_curves(lab):
    assert_close(lab["full_auc"], R["all_years_six"]["auc"])
    assert_close(lab["six_roc"]["auc"], R["before_2005_six"]["auc"])
    assert_close(lab["two_roc"]["auc"], R["before_2005_two"]["auc"])


def test_rates_follow_from_rs_matrix(lab):
    (true_down, false_up), (false_down, true_up) = R["before_2005_two"]["observed_by_predicted"]
    matrix = lab["two_matrix"]
    assert_close(matrix["precision"], true_up / (true_up + false_up))
    assert_close(matrix["negative_predictive_value"], true_down / (true_down + false_down))
    assert_close(lab["sensitivity"], true_up / (true_up + false_down))
    assert_close(lab["specificity"], true_down / (true_down + false_up))
    assert_close(lab["baseline"], 1 - R["before_2005_two"]["error"])


def test_new_days(lab):
    for lag in LAGS:
        assert list(lab["new_days"][lag]) == R["new_days"][lag]
    assert_close(lab["new_days"]["P(Up)"], R["new_days"]["probability"])


def test_maximum_likelihood_by_hand(lab):
    expected = R["all_years_two"]
    found = {method: pick(column, expected["terms"]) for method, column in lab["estimates"].items()}
    assert_close(found["Newton"], expected["estimate"])
    assert_close(2 * lab["minimum"], expected["deviance"])
    # The simplex stops once its points are within 1e-4 of each other.
    assert found["Simplex"] == pytest.approx(expected["estimate"], abs=1e-4)
    # R's standard errors use the weights of its last step but one, not those at the minimum.
    by_hand = pick(lab["errors"]["By hand"], expected["terms"])
    assert by_hand == pytest.approx(expected["std_error"], rel=1e-4)


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_priors_and_means(lab, name):
    fit = lab[name]
    assert_close(pick(fit["prior"], CLASSES), R["lda"]["prior"])
    assert_close([[fit["means"][lag][k] for lag in LAGS] for k in CLASSES], R["lda"]["means"])


def test_discriminant_scores_and_posteriors(lab):
    assert_close(pick(lab["lda"]["scaling"]["LD1"], LAGS), R["lda"]["scaling"])
    assert_close(first(lab["forecasts"]["LD1"], 20), R["lda"]["first_scores"])
    assert_close(first(lab["posterior"]["Down"], 20), R["lda"]["first_posteriors_down"])
    assert_close(first(lab["qda_posterior"]["Down"], 20), R["qda"]["first_posteriors_down"])


def test_thresholds(lab):
    assert lab["down_at_least_half"] == R["lda"]["down_at_least_half"]
    assert lab["down_at_least_nine_tenths"] == R["lda"]["down_above_nine_tenths"]


def test_histogram_and_bandwidth(lab):
    assert_close(lab["bins"]["breaks"], R["lag1_histogram"]["breaks"])
    assert list(lab["bins"]["counts"]) == R["lag1_histogram"]["counts"]
    assert_close(lab["bandwidths"]["Down"], R["lag1_down_bandwidth"])
