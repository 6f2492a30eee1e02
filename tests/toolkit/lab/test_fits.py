"""What is kept of a fit from statsmodels or scikit-learn."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from labsheet.commands.check.record import FITTED, OUTLINE, recorded_values
from labsheet.lab.freeze import MOST_FITS, freeze
from labsheet.lab.outline import _Reader, outline
from labsheet.lab.results import Results
from labsheet.lab.values import Fit, Omitted, Record

DATA = pd.DataFrame({"x": np.arange(12.0), "y": [1, 3, 2, 5, 4, 7, 8, 8, 7, 12, 9, 13.0]})
DATA = DATA.assign(up=[0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1], group=list("abc") * 4)


def kept(value):
    stored = Results("lab", Record([("value", freeze(value))]), ()).to_json()
    return Results.from_json(stored).values["value"]


def test_a_regression_keeps_its_statistics_under_their_labels():
    fit = kept(smf.ols("y ~ x", DATA).fit())
    assert fit["rsquared"] == pytest.approx(np.corrcoef(DATA.x, DATA.y)[0, 1] ** 2)
    assert fit["params"]["x"] == pytest.approx(np.polyfit(DATA.x, DATA.y, 1)[0])
    low, high = (fit["conf_int"]()[side]["x"] for side in (0, 1))
    assert (high - low) / 2 == pytest.approx(2.228139 * fit["bse"]["x"])  # qt(0.975, 10)
    assert fit["model"]["formula"] == "y ~ x"
    with pytest.raises(ValueError, match="only without arguments"):
        fit["conf_int"](0.1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: smf.logit("up ~ x", DATA).fit(disp=0), "prsquared"),
        (lambda: smf.glm("up ~ x", DATA, family=sm.families.Binomial()).fit(), "null_deviance"),
        (lambda: smf.mixedlm("y ~ x", DATA, groups="group").fit(), "llf"),
        (lambda: smf.quantreg("y ~ x", DATA).fit(), "prsquared"),
        (lambda: sm.tsa.ARIMA(DATA.y, order=(1, 0, 0)).fit(), "aicc"),
        (lambda: smf.ols("y ~ x", DATA).fit().f_test("x = 1"), "pvalue"),
        (lambda: sm.stats.Table2x2([[3, 1], [2, 5]]), "oddsratio"),
    ],
)
def test_other_models_and_tests_keep_theirs(make, name):
    assert kept(make())[name] == pytest.approx(getattr(make(), name))


def test_freezing_leaves_the_fit_and_the_lab_alone():
    fit = smf.glm("up ~ x", DATA, family=sm.families.Binomial()).fit()
    before, state = dict(fit._results._cache), np.random.get_state()[1].copy()
    with warnings.catch_warnings(action="error"):
        assert "bic" in freeze(fit)
    assert fit._results._cache.keys() == before.keys()
    assert (np.random.get_state()[1] == state).all()


def test_what_would_take_long_is_left_out():
    fit = smf.ols("y ~ x", DATA).fit()
    influence = kept(fit.get_influence())
    assert sum(influence["hat_matrix_diag"]) == pytest.approx(2)
    assert isinstance(influence["dfbetas"], Omitted)  # It refits once for each row.
    assert "summary_frame" not in influence
    counts = smf.mnlogit("y ~ 1", pd.DataFrame({"y": [0, 1, 2] * 400})).fit(disp=0)
    assert isinstance(kept(counts)["llnull"], Omitted)
    many = kept([fit] * 1000)
    assert sum(isinstance(one, Fit) for one in many) < MOST_FITS and isinstance(many[0], Fit)
    forest = kept(RandomForestRegressor(12).fit(DATA[["x"]], DATA.y))
    assert forest["feature_importances_"] == [1] and isinstance(forest["estimators_"], Omitted)


def test_a_search_keeps_its_choice_and_no_timings():
    def search():
        model = make_pipeline(StandardScaler(), Ridge())
        return GridSearchCV(model, {"ridge__alpha": [0.01, 1000]}, cv=2).fit(DATA[["x"]], DATA.y)

    first = kept(search())
    assert dict(first["best_params_"]) == {"ridge__alpha": 0.01}
    best = first["best_estimator_"]
    assert best[-1]["intercept_"] == pytest.approx(DATA.y.mean())
    assert best["ridge"]["alpha"] == best["named_steps"]["ridge"]["alpha"] == 0.01
    assert first["cv_results_"]["param_ridge__alpha"] == [0.01, 1000]
    assert repr(first) == repr(kept(search()))


def test_a_snapshot_only_adds_to_what_format_1_recorded():
    fit = smf.ols("y ~ x", DATA).fit()
    values = {"fit": fit, "mixed": [1.5, fit], "named": {"a": fit, "n": 3}, "big": [np.ones(5001)]}
    recorded = recorded_values(kept(values))
    assert {path: v for path, v in recorded.items() if not path.endswith((FITTED, OUTLINE))} == {
        "mixed": [1.5, {"$omitted": "an object of type RegressionResultsWrapper"}],
        "named.n": 3,
        "big": [{"$omitted": "a ndarray of more than 5,000 cells"}],
    }
    slope = np.polyfit(DATA.x, DATA.y, 1)[0]
    assert recorded[f"mixed[1].params.x{FITTED}"] == pytest.approx(slope)
    assert f"big[0]{OUTLINE}" in recorded


@pytest.mark.parametrize("edges", [[-1, 2.5, 9], [0, 2.5, 9]])  # The second leaves one out.
def test_the_outline_of_bands_is_that_of_their_items(edges):
    bands = np.asarray(pd.cut(np.arange(6), edges))
    by_item = _Reader()
    by_item._exact(bands.shape)
    by_item.read(bands.tolist(), 1)
    by_item.flush()
    assert outline(bands).digest == by_item.digest.hexdigest()[:12]
