"""Separation, odd responses, aliasing, gaps, rare levels, odd names and odd units."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

import labstats
from labstats import DataError, DataWarning

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)

N = 90
FOLD = np.arange(N) % 3 + 1


def table():
    random = np.random.default_rng(1)
    data = pd.DataFrame({"a": random.normal(size=N), "b": random.normal(size=N)})
    data["g"] = random.choice(["u", "v", "w"], N)
    return data.assign(y=(random.random(N) < expit(data["a"] - 0.5 * data["b"])).astype(int))


def fold_of(data):
    return FOLD[data.index]


def by_function(formula, data):
    def fold_error(train, test):
        return labstats.logistic(formula, train).predict(test).mean()

    return labstats.cross_validate(fold_error, data, fold_of(data))


# Every way in to a logistic model, and the figures of its result that must not change.
METHODS = {
    "logistic": (labstats.logistic, lambda r: [r.deviance, r.aic, *r.predict()]),
    "best_subset": (labstats.best_subset, lambda r: [*r.loglik, *r.bic, r.best_size]),
    "forward": (labstats.stepwise, lambda r: r.aic),
    "backward": (lambda f, d: labstats.stepwise(f, d, direction="backward"), lambda r: r.aic),
    "cv_glm": (lambda f, d: labstats.cv_glm(f, d, k=3), lambda r: [r.raw, r.adjusted]),
    "cv_subsets": (lambda f, d: labstats.cv_subsets(f, d, fold_of(d)), lambda r: r.error),
    "cross_validate": (by_function, lambda r: r.error),
}
every_method = pytest.mark.parametrize(("run", "figures"), METHODS.values(), ids=METHODS)

COMPLETE = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]})
QUASI = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 1, 1]})


@pytest.mark.parametrize(("data", "limit"), [(COMPLETE, 0), (QUASI, 4 * np.log(0.5))])
def test_separation_is_named_and_gives_no_huge_coefficient(data, limit):
    with pytest.warns(DataWarning, match="No finite estimate exists: 'x' separates"):
        fit = labstats.logistic("y ~ x", data)
    assert fit.separating == ("x",)
    assert fit.table.loc["x"].isna().all()
    assert fit.loglik == pytest.approx(limit, abs=1e-6)
    assert "No finite estimate" in repr(fit)
    assert "not finite" in repr(fit)
    assert fit.classify().tolist()[-2:] == [1, 1]
    with pytest.warns(DataWarning, match=r"No finite estimate exists at size 1.*'x'"):
        assert labstats.best_subset("y ~ x", data).loglik[1] == pytest.approx(limit, abs=1e-8)
    with pytest.warns(DataWarning, match="No finite estimate"):
        assert 0 <= labstats.cv_glm("y ~ x", data, k=6).raw <= 1


@every_method
@pytest.mark.parametrize("share", [1, 0.2], ids=["complete", "quasi"])
def test_every_method_finishes_under_separation_and_blames_only_the_cause(run, figures, share):
    data = table()
    data["leak"] = data["y"] * (data.index < share * N) * (1 + data.index / N)
    with pytest.warns(DataWarning, match="No finite estimate") as caught:
        result = run("y ~ .", data)
    assert np.isfinite(figures(result)).all()
    assert all("'leak'" in str(w.message) and "'a'" not in str(w.message) for w in caught)


def test_predictors_that_separate_only_together_are_all_named():
    data = table().assign(y=lambda d: d["a"] + d["b"] > 0)
    with pytest.warns(DataWarning, match="'a' and 'b' separate the two classes completely"):
        labstats.logistic("y ~ a + b", data)


def test_a_level_with_one_class_leaves_the_other_estimates_standing():
    data = table()
    data.loc[data["g"] == "w", "y"] = 0
    with pytest.warns(DataWarning, match="'g' separates"):
        fit = labstats.logistic("y ~ .", data)
    rest = labstats.logistic("y ~ .", data[data["g"] != "w"])
    assert_allclose(fit.estimate.dropna(), rest.estimate, rtol=1e-6)


def test_separation_in_one_training_set_names_the_fold():
    data = pd.DataFrame({"x": range(12), "y": [0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1]})
    for run in (labstats.cv_glm, labstats.cv_subsets):
        with pytest.warns(DataWarning, match=r"without fold 2: .* by 'x'"):
            assert run("y ~ x", data, folds=np.arange(12) % 3 + 1).separated_folds == (2,)


def test_extreme_but_overlapping_rows_are_not_called_separated():
    data = pd.DataFrame({"x": [-500, -2, -1, 0.01, 0, 1, 2, 900], "y": [0, 0, 0, 0, 1, 1, 1, 1]})
    assert labstats.logistic("y ~ x", data).estimate.notna().all()


@settings(seeded, max_examples=80)
@given(st.integers(0, 10**6), st.integers(6, 30), st.integers(1, 4), st.booleans())
def test_separation_is_found_exactly_when_a_linear_program_finds_it(seed, n, p, discrete):
    random = np.random.default_rng(seed)
    x = random.integers(0, 3, (n, p)) if discrete else random.standard_t(2, (n, p))
    y = np.r_[0, 1, random.random(n - 2) < expit(2 * x[2:, 0] - 1)]
    signed = np.column_stack([np.ones(n), x]) * (2 * y - 1)[:, None]
    push = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(n), bounds=(-1, 1))
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        fit = labstats.logistic("y ~ .", pd.DataFrame(x).assign(y=y))
    assert bool(fit.separating) == (-push.fun > 1e-7)


CODINGS = {
    "text": (lambda y: y.map({0: "no", 1: "Yes"}), "Yes"),
    "boolean": (lambda y: y == 1, True),
    "nullable": (lambda y: y.astype("boolean"), True),
    "one and two": (lambda y: y + 1, 2),
    "signs": (lambda y: 2.0 * y - 1, 1.0),
    "category": (lambda y: pd.Categorical.from_codes(2 * y, ["well", "unused", "ill"]), "ill"),
}


@every_method
@pytest.mark.parametrize(("recode", "event"), CODINGS.values(), ids=CODINGS)
def test_any_coding_of_the_response_gives_the_same_result(run, figures, recode, event):
    data = table()
    result = run("y ~ .", data.assign(y=recode(data["y"])))
    assert_allclose(figures(result), figures(run("y ~ .", data)), rtol=1e-12)
    assert getattr(result, "event", event) == event


def test_the_event_can_be_chosen_and_classes_keep_their_coding():
    data = table().assign(y=lambda d: d["y"].map({0: "no", 1: "yes"}))
    usual, turned = labstats.logistic("y ~ .", data), labstats.logistic("y ~ .", data, event="no")
    assert_allclose(turned.estimate, -usual.estimate)
    assert turned.classify().equals(usual.classify())
    assert set(usual.classify()) == {"no", "yes"}
    assert "that y is no" in repr(turned)
    cv = labstats.cv_glm("y ~ .", data, event="no")
    assert_allclose(cv.probabilities, 1 - labstats.cv_glm("y ~ .", data).probabilities)
    five, fifth = (
        labstats.cv_subsets("y ~ .", data, FOLD, cost=labstats.asymmetric_cost(ratio), event=event)
        for ratio, event in [(5, "no"), (1 / 5, "yes")]
    )
    assert_allclose(five.error, 5 * np.array(fifth.error))
    with pytest.raises(DataError, match=r"'Yes' is not a value of 'y'.*'no' and 'yes'"):
        labstats.logistic("y ~ .", data, event="Yes")


@every_method
def test_a_response_without_two_values_is_refused_with_its_values(run, figures):
    with pytest.raises(DataError, match="only one value, 'same'"):
        run("y ~ .", table().assign(y="same"))
    with pytest.raises(DataError, match="'u', 'v' and 'w'"):
        run("g ~ a", table())


@every_method
@pytest.mark.parametrize(
    "extra",
    [lambda d: 0.1, lambda d: 0, lambda d: "same", lambda d: 2 * d["a"], lambda d: d["g"]],
    ids=["constant", "zero", "one level", "multiple", "same category"],
)
def test_a_column_that_adds_nothing_is_reported_and_changes_nothing(run, figures, extra):
    with pytest.warns(DataWarning, match="'extra.* aliased"):
        result = run("y ~ .", table().assign(extra=extra))
    assert_allclose(figures(result), figures(run("y ~ .", table())), rtol=1e-9)
    assert run is by_function or result.aliased[0].startswith("extra")


def test_a_column_that_is_constant_in_one_training_set_names_the_fold():
    data = table().assign(rare=0.0)
    data.loc[[data.query(f"y == {y} and index % 3 == 1").index[0] for y in (0, 1)], "rare"] = 1
    with pytest.warns(DataWarning, match="Without fold 2: 'rare' is aliased"):
        cv = labstats.cv_glm("y ~ .", data, folds=FOLD)
    assert cv.fold_costs[1] == pytest.approx(
        labstats.cv_glm("y ~ .", table(), folds=FOLD).fold_costs[1]
    )
    assert len(labstats.cv_subsets("y ~ .", data, FOLD).error) == 5


@every_method
def test_incomplete_rows_are_dropped_once_and_counted(run, figures):
    data = table().astype({"a": "Float64", "y": "Int64"})
    data.loc[3, "a"] = data.loc[3, "g"] = data.loc[10, "g"] = data.loc[20, "y"] = None
    with pytest.warns(DataWarning, match="Dropped 3 of 90 rows") as caught:
        result = run("y ~ .", data)
    assert [warning.filename for warning in caught] == [__file__]
    assert (result.dropped, result.n) == (3, N - 3)
    assert "Dropped 3 rows" in " ".join(repr(result).split())
    assert_allclose(figures(result), figures(run("y ~ .", table().drop([3, 10, 20]))), rtol=1e-12)


def test_a_new_row_with_a_gap_gets_no_prediction():
    fit = labstats.logistic("y ~ a + g", table())
    new = pd.DataFrame({"a": [0, None, 1], "g": ["u", "v", None]}, index=list("pqr"))
    assert fit.predict(new).isna().to_dict() == {"p": False, "q": True, "r": True}
    assert fit.classify(new).isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    "run",
    [
        lambda d: labstats.cv_glm("y ~ .", d, folds=FOLD),
        lambda d: labstats.cv_subsets("y ~ .", d, FOLD),
        lambda d: labstats.cross_validate(GaussianNB(), d, FOLD, "y ~ ."),
        lambda d: by_function("y ~ .", d),
    ],
)
@pytest.mark.parametrize("level", ["a first", "z last"])
def test_a_level_in_one_fold_only_names_the_level_and_the_fold(run, level):
    data = table()
    data.loc[[data.query(f"y == {y} and index % 3 == 1").index[0] for y in (0, 1)], "g"] = level
    with pytest.raises(DataError) as caught:
        run(data)
    assert all(part in str(caught.value) for part in [repr(level), "'g'", "fold 2"])


def test_a_fold_with_one_class_makes_the_auc_undefined():
    data = table()
    data.loc[FOLD == 3, "y"] = 0
    for cost in (labstats.auc, lambda y, p: labstats.auc(y, p)):
        with pytest.warns(DataWarning, match="undefined in fold 3.*Only one class") as caught:
            cv = labstats.cv_glm("y ~ a", data, cost=cost, folds=FOLD)
        assert len(caught) == 1
        assert np.isnan([cv.raw, cv.adjusted, *cv.fold_costs]).tolist() == [1, 1, 0, 0, 1]
        assert cv.undefined_folds == (3,)
        assert "undefined" in repr(cv)
    with pytest.raises(DataError, match="AUC is undefined in fold 3"):
        labstats.cv_subsets("y ~ a", data, FOLD, cost=labstats.auc)
    with pytest.warns(DataWarning) as caught:
        cv = labstats.cross_validate(lambda _, test: labstats.auc(test["y"], test["a"]), data, FOLD)
    assert np.isnan(cv.error)
    assert "undefined in fold 3" in str(caught[-1].message)


def test_a_class_in_one_fold_only():
    data = table().assign(y=lambda d: d.index == 4)
    with pytest.warns(DataWarning, match="Without fold 2, 'y' has only one value"):
        assert labstats.cv_glm("y ~ 1", data, folds=FOLD).fold_costs[1] == pytest.approx(1 / 30)
    with pytest.raises(DataError, match="True of 'y' occurs only in fold 2"):
        labstats.cv_subsets("y ~ a", data, FOLD)


@every_method
def test_awkward_names_work(run, figures):
    data = table().set_axis(["body mass-index", "class", "état.civil", "re-offend?"], axis=1)
    expected = figures(run("y ~ .", table()))
    for right in [".", "`body mass-index` + class + état.civil"]:
        assert_allclose(figures(run(f"`re-offend?` ~ {right}", data)), expected, rtol=1e-12)


@seeded
@given(st.lists(st.text(min_size=1, max_size=8), min_size=3, max_size=3, unique=True))
def test_any_name_prints_as_typed_and_survives_the_formula_of_a_search(names):
    names = [name + "_" * (name == "y") for name in names]
    data = table().assign(g=lambda d: d["a"] * d["b"]).set_axis([*names, "y"], axis=1)
    search = labstats.best_subset("y ~ .", data)
    assert search.predictors[3] == tuple(names)
    assert labstats.logistic(search.formula(3), data).terms[1:] == tuple(names)


@every_method
@settings(seeded, max_examples=8)
@given(power=st.integers(-200, 200), shift=st.sampled_from([0, 273.15, -1e6]))
def test_a_change_of_units_changes_nothing(run, figures, power, shift):
    data = table()
    changed = data.assign(a=(data["a"] + shift) * 10.0**power, b=data["b"] * -(10.0**-power))
    assert_allclose(figures(run("y ~ .", changed)), figures(run("y ~ .", data)), rtol=1e-7)


def test_a_change_of_units_changes_no_p_value():
    usual, tiny = (labstats.logistic("y ~ .", table().eval(f"a = a * {u}")) for u in (1, 1e-170))
    assert_allclose(tiny.p, usual.p, rtol=1e-9)


def test_a_probability_of_exactly_a_half_is_not_the_event():
    data = pd.DataFrame({"g": list("aaaaaabbb"), "y": [0, 1, 0, 1, 1, 0, 1, 1, 0]})
    assert labstats.logistic("y ~ g", data).classify().tolist() == [0] * 6 + [1] * 3
