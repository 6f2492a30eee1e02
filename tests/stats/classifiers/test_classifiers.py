"""Hard inputs and properties of lda, qda and knn."""

import dataclasses
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.utils.estimator_checks import check_estimator
from stats.simulated import repeatable, seeds, simulated

import labstats
from labstats import DataError, DataWarning, confusion, knn, lda, qda, roc
from labstats.classifiers import _knn, _votes

pytestmark = pytest.mark.filterwarnings("error::labstats.DataWarning")


def neighbours(formula, data):
    return knn(formula, data, data.dropna(), 3)


discriminants = pytest.mark.parametrize("method", [lda, qda])
classifiers = pytest.mark.parametrize("method", [lda, qda, neighbours])


@classifiers
@pytest.mark.parametrize(
    ("levels", "dtype"),
    [
        (["no", "Yes"], None),
        ([False, True], None),
        ([1, 2], None),
        (["low", "high"], pd.CategoricalDtype(["low", "high"])),
    ],
)
def test_any_coding_of_the_response_gives_the_same_fit(method, levels, dtype):
    data = simulated()
    coded = data.assign(y=pd.Series([levels[code] for code in data.y], dtype=dtype))
    plain, fit = method("y ~ .", data), method("y ~ .", coded)
    assert list(fit.predict().columns) == levels
    np.testing.assert_array_equal(fit.predict(), plain.predict())
    assert fit.classify().tolist() == [levels[code] for code in plain.classify()]
    matrix, curve = confusion(coded.y, fit.classify()), roc(coded.y, fit.predict())
    assert matrix.event == curve.event == levels[1]
    assert matrix.counts.tolist() == confusion(data.y, plain.classify()).counts.tolist()
    assert curve.auc == roc(data.y, plain.predict()[1]).auc


@classifiers
def test_a_response_with_one_value_is_refused(method):
    with pytest.raises(DataError, match="only one value, 'Up'"):
        method("y ~ .", simulated().assign(y="Up"))


def test_two_class_methods_list_the_values():
    with pytest.raises(DataError, match="'a', 'b' and 'c'"):
        roc(["a", "b", "c"], [0.1, 0.2, 0.3])
    with pytest.raises(DataError, match=r"undefined.*'a'"):
        roc(["a", "a"], [0.1, 0.2])
    with pytest.raises(DataError, match="0, 1 and 2"):
        lda("y ~ .", simulated(classes=3)).classify(cutoff=0.3)


@discriminants
def test_aliased_columns_change_nothing(method):
    data = simulated(classes=3)
    with pytest.warns(DataWarning, match="'flat' and 'twice' are aliased"):
        fit = method("y ~ a + flat + twice + b", data.assign(flat=0.1, twice=2 * data.a))
    assert fit.aliased == ("flat", "twice")
    assert "aliased" in repr(fit)
    np.testing.assert_allclose(fit.predict(), method("y ~ a + b", data).predict())


@pytest.mark.parametrize("standardise", [False, True])
def test_a_constant_column_changes_no_neighbour(standardise):
    data = simulated().assign(flat=0.1)
    with pytest.warns(DataWarning, match="Aliased.*'flat'"):
        fit = knn("y ~ .", data[:40], data[40:], 3, standardise=standardise)
    without = knn("y ~ a + b", data[:40], data[40:], 3, standardise=standardise)
    assert fit.predict().equals(without.predict())


@discriminants
def test_a_column_that_gives_the_class_away_is_named(method):
    data = simulated()
    with pytest.raises(DataError, match=r"'leak' is constant.*no finite"):
        method("y ~ .", data.assign(leak=0.1 * data.y + 0.3))


@discriminants
def test_separated_classes_have_finite_estimates(method):
    data = pd.DataFrame({"x": range(1, 7), "y": [0, 0, 0, 1, 1, 1]})
    assert method("y ~ x", data).classify().tolist() == data.y.tolist()


def test_qda_names_the_class_that_it_cannot_fit():
    data = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 1, 1]})
    with pytest.raises(DataError, match="class 0, 'x' is constant"):
        qda("y ~ x", data)
    with pytest.raises(DataError, match="the class 2 has 2"):
        qda("y ~ .", simulated(classes=3, n=8)[:8])


def test_lda_names_columns_that_are_collinear_within_classes():
    data = simulated()
    with pytest.warns(DataWarning, match="'a' and 'shifted' are collinear"):
        lda("y ~ .", data.assign(shifted=data.a + data.y))


def test_equal_means_leave_the_priors():
    data = pd.DataFrame({"x": [-1, 1, -2, 0, 2], "y": list("aabbb")})
    with pytest.warns(DataWarning, match="same means"):
        fit = lda("y ~ x", data)
    np.testing.assert_allclose(fit.predict(), [[0.4, 0.6]] * 5)
    assert "Group means" in repr(fit)


@classifiers
def test_rows_with_missing_values_are_dropped_and_counted(method):
    data = simulated()
    gappy = data.assign(a=data.a.mask(data.index == 3), y=data.y.mask(data.index == 8))
    with pytest.warns(DataWarning, match="Dropped 2 of 60"):
        fit = method("y ~ .", gappy)
    assert (fit.n, fit.dropped) == (58, 2)
    np.testing.assert_array_equal(fit.predict(), method("y ~ .", data.drop([3, 8])).predict())


def test_a_new_row_with_a_gap_gets_no_class():
    data, new = simulated(), pd.DataFrame({"a": [0, np.nan], "b": [0, 0]}, index=["p", "q"])
    with pytest.warns(DataWarning, match="1 of 2 test rows"):
        voted = knn("y ~ .", data, new).predicted
    for classes in (voted, lda("y ~ .", data).classify(new), qda("y ~ .", data).classify(new)):
        assert classes.isna().to_dict() == {"p": False, "q": True}


@pytest.mark.parametrize("method", [lda, qda, knn])
def test_a_level_that_only_the_new_rows_have_is_named(method):
    train = simulated().assign(site=["n", "n", "s", "s"] * 15)
    new = train.head(1).assign(site="west")
    with pytest.raises(DataError, match="'site' has 'west'"):
        knn("y ~ .", train, new) if method is knn else method("y ~ .", train).predict(new)


@classifiers
def test_awkward_names_print_as_typed(method):
    data = simulated()
    fit = method("class ~ .", data.set_axis(["âge-1", "pay.rate $", "class"], axis=1))
    np.testing.assert_array_equal(fit.predict(), method("y ~ .", data).predict())
    assert fit.classify().name == "class"
    assert method is neighbours or list(fit.means.columns) == ["âge-1", "pay.rate $"]


@discriminants
@repeatable
@given(seed=seeds, power=st.integers(-12, 12), shift=st.floats(-1e3, 1e3))
def test_a_change_of_units_changes_no_posterior(method, seed, power, shift):
    data = simulated(seed, classes=3)
    rescaled = data.assign(a=(data.a + shift) * 10.0**power)
    np.testing.assert_allclose(
        method("y ~ .", rescaled).predict(), method("y ~ .", data).predict(), rtol=1e-7
    )


def test_standardised_neighbours_do_not_depend_on_units():
    first, second = (
        knn("y ~ .", data[:40], data[40:], 3, standardise=True).predict()
        for data in (simulated(), simulated().eval("a = a * 1e6"))
    )
    assert first.equals(second)


@discriminants
@repeatable
@given(seed=seeds, classes=st.integers(2, 4))
def test_posteriors_follow_from_bayes_rule(method, seed, classes):
    data = simulated(seed, classes, n=47)
    groups = [rows[["a", "b"]] for _, rows in data.groupby("y")]
    pooled = sum(rows.cov() * (len(rows) - 1) for rows in groups) / (len(data) - classes)
    joint = np.column_stack(
        [
            len(rows)
            * multivariate_normal.pdf(
                data[["a", "b"]], rows.mean(), pooled if method is lda else rows.cov()
            )
            for rows in groups
        ]
    )
    np.testing.assert_allclose(method("y ~ .", data).predict(), joint / joint.sum(axis=1)[:, None])


@pytest.mark.parametrize("columns", [2, 14], ids=["tree", "brute force"])
@pytest.mark.parametrize("k", [1, 6])
def test_the_searches_for_large_tables_count_every_tie(monkeypatch, columns, k):
    monkeypatch.setattr(_votes, "_CELLS", 500)
    random = np.random.default_rng(columns)
    x, y = random.integers(0, 4, (400, columns)), random.integers(0, 3, 400)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y)
    distances = ((x[300:, None] - x[:300]) ** 2).sum(axis=2)
    voters = distances <= np.sort(distances)[:, [k - 1]]
    votes = voters @ np.eye(3)[y[:300]]
    fit = knn("y ~ .", data[:300], data[300:], k)
    np.testing.assert_allclose(fit.predict(), votes / votes.sum(axis=1)[:, None])
    assert fit.tied_distances == (voters.sum(axis=1) > k).sum()
    assert fit.tied_votes == (np.sort(votes)[:, -1] == np.sort(votes)[:, -2]).sum()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: confusion(["Down", "Up"], [0, 1]), "coded in two ways"),
        (lambda: confusion([0, 1], [0.2, 0.7]), "probabilities"),
        (lambda: confusion([0, 1], [0]), "observed has 2 and predicted has 1"),
        (lambda: confusion([], []), "no rows"),
        (lambda: roc([0, 1], ["Down", "Up"]), "must hold numbers"),
        (lambda: labstats.histogram([1, np.inf]), "infinite"),
        (lambda: labstats.histogram([1, 5], [0, 2]), "Widen the breaks"),
        (lambda: labstats.histogram([1, 5], "sturgis"), "Did you mean 'sturges'"),
        (lambda: labstats.histogram("Lag1"), "column of values"),
        (lambda: labstats.bandwidth([1]), "at least two"),
        (lambda: labstats.density([1, 2], -1), "positive"),
        (lambda: lda("y ~ 1", simulated()), "at least one predictor"),
        (lambda: lda("y ~ a", simulated(), prior=[0.5, 0.6]), "sum of 1"),
        (lambda: knn("y ~ a", simulated(), simulated(), 61), "only 60"),
        (lambda: knn("y ~ a", simulated(), simulated(), 0), "k must be"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(DataError, match=message):
        call()


def test_results_are_frozen_portable_and_fit_a_page():
    random = np.random.default_rng(1)
    data = pd.DataFrame(random.normal(size=(200, 9)) * 10.0 ** np.arange(-8, 10, 2))
    data = data.add_prefix("a long name " * 5).assign(y=[f"class {i % 8}" for i in range(200)])
    x = data.iloc[:, 0]
    for result in (
        *(method("y ~ .", data) for method in (lda, qda, neighbours)),
        confusion(data.y, data.y),
        roc(x > 0, x),
        labstats.histogram(x, 40),
        labstats.density(x),
        labstats.summarise(data),
    ):
        shown = repr(result)
        assert max(map(len, shown.splitlines())) <= 85
        for name in (name for name in dir(result) if not name.startswith("_")):
            value = getattr(result, name)
            if isinstance(value, pd.Series | pd.DataFrame):
                value.iloc[0] = value.iloc[-1]
            elif isinstance(value, np.ndarray) and value.flags.writeable:
                value[0] = value[-1]
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, dataclasses.fields(result)[0].name, None)
        assert repr(pickle.loads(pickle.dumps(result))) == shown


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("estimator", "method"), [(labstats.LDA(), lda), (labstats.QDA(), qda)])
def test_estimators_pass_scikit_learns_checks_and_equal_the_functions(estimator, method):
    check_estimator(estimator)
    data = simulated(classes=3)
    fitted = estimator.fit(data[["a", "b"]], data.y)
    np.testing.assert_allclose(
        fitted.predict_proba(data[["a", "b"]]), method("y ~ .", data).predict()
    )


@repeatable
@given(seeds, st.integers(-100, 100), st.sampled_from([0, 1, 1e9]))
def test_standardising_rounds_only_once_on_any_machine(seed, power, shift):
    column = (np.random.default_rng(seed).normal(size=50).round(2) + shift) * 10.0**power
    exact = [Fraction(value) for value in column]
    mean = float(sum(exact) / 50)
    variance = float(sum((value - Fraction(mean)) ** 2 for value in exact) / 49)
    assert _knn._mean_and_sd(column) == (mean, variance**0.5)
