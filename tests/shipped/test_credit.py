"""The credit lab's named values against R's."""

import json
from pathlib import Path

import pytest

R = json.loads((Path(__file__).parents[1] / "reference" / "credit.json").read_text())
COSTS = {
    "squared": "squared_error",
    "symmetric": "symmetric",
    "five_to_one": "cost_5_to_1",
    "auc": "auc",
}


def close(expected):
    # Without abs=0, any p-value below 1e-12 would pass.
    return pytest.approx(expected, rel=1e-6, abs=0)


@pytest.fixture(scope="module")
def values(lab_values):
    return lab_values("credit")


def test_counts(values):
    assert (values["rows"], values["defaults"]) == (R["rows"], R["defaults"])


def test_logistic_fit(values):
    fit, expected = values["fit"], R["fit"]
    assert list(fit["terms"]) == expected["terms"]
    for column in ("estimate", "std_error", "z", "p"):
        assert [fit[column][term] for term in fit["terms"]] == close(expected[column])
    for name in ("null_deviance", "deviance", "df_residual", "aic"):
        assert fit[name] == close(expected[name])
    quartiles = "deviance_residual_quartiles"
    assert list(fit[quartiles]) == close(expected[quartiles])


@pytest.mark.parametrize("name", COSTS)
def test_cross_validated_cost(values, name):
    result, expected = values[name], R["cv"][COSTS[name]]
    assert (values["seed"], result["k"]) == (R["cv"]["seed"], R["cv"]["k"])
    assert result["raw"] == close(expected["raw"])
    assert result["adjusted"] == close(expected["adjusted"])
