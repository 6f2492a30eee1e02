"""`labsheet add --data` for a number: the lab against plain algebra, and its wording."""

import numpy as np
import pandas as pd
import pytest
from courses import Course
from own_data import add, plan, worksheet
from scipy import stats
from sklearn.model_selection import train_test_split

from labsheet.commands.add import sizes
from labsheet.commands.add.names import formula_names
from labsheet.course.release import HIDDEN

ROWS = 200


@pytest.fixture
def table():
    """`y` is linear in `x`, with normal noise; `noise` and `group` do nothing."""
    random = np.random.default_rng(1)
    x, noise, scatter = random.normal(size=(3, ROWS))
    group = random.choice(["a", "b", "c"], ROWS)
    return pd.DataFrame({"x": x, "noise": noise, "group": group, "y": 5 + 2 * x + scatter})


def test_the_numbers_equal_the_normal_equations(tmp_path, table):
    # Left on such a scale, this column would make statsmodels drop the others.
    said = add(tmp_path, table.assign(noise=1e16 * table["noise"]))
    assert "Predicting `y` as a number, in 200 rows.\nNumbers" in said
    sheet = worksheet(tmp_path, seed=2)
    x = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=float).assign(one=1)
    x, new, y, truth = map(np.array, train_test_split(x, table["y"], test_size=0.3, random_state=2))
    inverse = np.linalg.inv(x.T @ x)
    beta = inverse @ x.T @ y
    residuals, (n, p) = y - x @ beta, x.shape
    variance, leverage = residuals @ residuals / (n - p), np.diag(x @ inverse @ x.T)
    robust = inverse @ (x.T * residuals**2) @ x @ inverse * n / (n - p)
    margin = stats.t.ppf(0.975, n - p) * np.sqrt(variance * (1 + np.diag(new @ inverse @ new.T)))
    values, errors = sheet.values, truth - new @ beta

    assert f"the coefficient of `x`, or {beta[0]:#.4g}." in sheet.prose
    assert values["standard_errors"]["robust"]["x"] == pytest.approx(robust[0, 0] ** 0.5)
    cook = residuals**2 * leverage / (1 - leverage) ** 2 / (p * variance)
    assert values["most_cook"] == pytest.approx(cook.max())
    assert values["coverage"] == pytest.approx((abs(errors) <= margin).mean())
    rmse = values["scores"]["RMSE"]
    assert rmse["Least squares"] == pytest.approx((errors**2).mean() ** 0.5)
    assert rmse["No predictors"] == pytest.approx(((truth - y.mean()) ** 2).mean() ** 0.5)
    for said in ("no clear sign of a bend", "have about 0 and 3", "do tell us something"):
        assert said in sheet.prose
    assert not sheet.warnings


def test_a_curve_and_a_growing_spread_are_seen_in_a_sampled_table(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "SAMPLE_ROWS", 1000)
    x, noise = np.linspace(1, 5, 2200), np.random.default_rng(1).normal(size=2200)
    add(tmp_path, pd.DataFrame({"x": x, "y": x**3 * (1 + noise / 5)}))
    sheet = worksheet(tmp_path)
    for said in ("It bends", "the spread grows", "random sample of 1,000"):
        assert said in sheet.prose
    assert not sheet.warnings


def test_a_category_alone_with_no_signal_is_not_oversold_and_its_pack_runs(tmp_path, table):
    add(tmp_path, table[["group", "y"]].head(30), "one")
    draft = Course(tmp_path).draft(HIDDEN, pack=True, rehearse=True)
    assert not draft.warnings
    values = draft.run.results.values
    assert "No predictors" in [values["best"], *values["level_with_best"]]


def test_the_response_cut_into_bands_goes_and_groups_that_lie_far_apart_stay(table):
    assert plan(table.assign(low=(table["y"] < 4) * 1)).left_out == {"giveaway": ["low"]}
    assert not plan(table.assign(y=table["y"] + 40 * table["group"].map(ord))).left_out


def test_a_row_that_steers_the_fit_is_named(tmp_path, table):
    row = train_test_split(table, test_size=0.3, random_state=1)[0].index[0]
    table.loc[row, ["x", "y"]] = 9, -20
    add(tmp_path, table)
    assert f"This one is `train.loc[{row}]`" in worksheet(tmp_path).prose


def test_the_parts_of_a_total_go_unless_they_are_named(tmp_path, table):
    table = table.assign(rest=table["y"] - table["x"], log=np.log(table["y"] + 9))
    assert plan(table).left_out == {"giveaway": ["log", "x", "rest"]}
    add(tmp_path, table, predictors=["x", "rest"])
    sheet = worksheet(tmp_path)
    assert "Here the fit is exact" in sheet.prose and "Reading a slope" not in sheet.prose
    assert not sheet.warnings


@pytest.mark.parametrize(
    ("values", "wishes", "kind", "guessed"),
    [
        ([1, 2, 3, 4, 5] * 40, {}, "several-classes", True),
        ([1, 2, 3, 4, 5] * 40, {"numbers": ["y"]}, "number", False),
        ([0.5, 1, 1.5, 2] * 50, {}, "number", True),
        ([0.5, 1, 1.5, 2] * 50, {"categories": ["y"]}, "several-classes", False),
        ([*range(20)] * 10, {}, "number", True),
        ([*range(50)] * 4, {}, "number", False),
        ([*range(10)] * 3 + [None] * 170, {}, "number", True),
        (["01", "02", "03", "04"] * 50, {"numbers": ["y"]}, "number", False),
        (pd.Categorical([1, 2, 3, 4] * 50), {}, "several-classes", False),
    ],
)
def test_a_number_is_told_from_classes(table, values, wishes, kind, guessed):
    response = plan(table.assign(y=values), **wishes).wishes.response
    assert (response.kind, response.guessed) == (kind, guessed)


def test_names_for_a_formula_are_python_names_and_all_different():
    names = ["Weight (kg)", "Weight_kg", "class", "2nd", "fat %", "größe", "m²", "?", "Intercept"]
    assert formula_names(names) == {
        "Weight (kg)": "Weight_kg_",
        "class": "class_",
        "2nd": "x2nd",
        "fat %": "fat_percent",
        "m²": "m2",
        "?": "x",
        "Intercept": "Intercept_",
    }
