"""The Weekly lab's named values against R's."""

import json
from pathlib import Path

import pytest

R = json.loads((Path(__file__).parents[1] / "reference" / "weekly.json").read_text())


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


@pytest.fixture(scope="module")
def values(lab_values):
    return lab_values("weekly")


def test_class_counts(values):
    assert [values["class_counts"][level] for level in ("Down", "Up")] == R["class_counts"]


@pytest.mark.parametrize("model", ["full", "lag2"])
def test_logistic_fit(values, model):
    fit, expected = values[model], R[model]
    assert list(fit["terms"]) == expected["terms"]
    for column in ("estimate", "std_error", "z", "p"):
        assert [fit[column][term] for term in fit["terms"]] == close(expected[column])
    for name in ("null_deviance", "deviance", "df_residual", "aic"):
        assert fit[name] == close(expected[name])
    quartiles = "deviance_residual_quartiles"
    assert list(fit[quartiles]) == close(expected[quartiles])


def test_best_subsets(values):
    subsets, expected = values["subsets"], R["subsets"]
    assert list(map(list, subsets["predictors"])) == expected["predictors"]
    assert list(subsets["loglik"]) == close(expected["loglik"])
    assert list(subsets["aic"]) == close(expected["bestglm_aic"])
    assert list(subsets["bic"]) == close(expected["bestglm_bic"])
    assert values["best_by_aic"] == expected["best_by_aic"]
    assert values["best_by_bic"] == expected["best_by_bic"]


def test_folds(values):
    assert list(values["fold"][:20]) == R["first_folds"]
    assert list(values["fold_sizes"]) == R["fold_sizes"]


def test_confusion_matrices(values):
    pairs = {
        "full, training": (values["full_training"], R["full_training"]),
        "full, CV": (values["full_cv_confusion"], R["full_cv"]),
        "Lag2, CV by scikit-learn": (values["lag2_cv_confusion"], R["lag2_cv"]),
        "Lag2, CV": (values["matrices"]["Logistic"], R["lag2_cv"]),
        "LDA, training": (values["lda_training"], R["lda"]["training"]),
        "LDA, CV": (values["matrices"]["LDA"], R["lda"]["cv"]),
        "QDA, training": (values["qda_training"], R["qda"]["training"]),
        "QDA, CV": (values["matrices"]["QDA"], R["qda"]["cv"]),
    }
    for name, (matrix, expected) in pairs.items():
        assert list(map(str, matrix["levels"])) == expected["levels"], name
        assert list(map(list, matrix["counts"])) == expected["observed_by_predicted"], name
        assert matrix["error"] == close(expected["error"]), name


def test_cross_validated_errors(values):
    assert values["full_cv"]["error"] == close(R["full_cv"]["error"])
    assert values["logistic_cv"]["all"] == close(R["full_cv"]["error"])
    assert values["logistic_cv"]["none"] == close(R["subset_cv_error"][0])
    assert list(values["search_cv"]["error"]) == close(R["subset_cv_error"])
    assert values["lag2_cv"]["error"] == close(R["lag2_cv"]["error"])
    assert values["lda_cv"] == close(R["lda"]["cv"]["error"])
    assert values["qda_cv"] == close(R["qda"]["cv"]["error"])


@pytest.mark.parametrize("estimate", ["raw", "adjusted"])
def test_leave_one_out(values, estimate):
    assert values["full_loo"][estimate] == close(R["full_leave_one_out_squared_error"][estimate])


def test_lda(values):
    lda, expected = values["lda"], R["lda"]
    assert [lda["prior"][code] for code in (0, 1)] == close(expected["prior"])
    assert [lda["means"]["Lag2"][code] for code in (0, 1)] == close(expected["means"])
    assert lda["scaling"]["LD1"]["Lag2"] == close(expected["scaling"])
