"""The subset searches against brute force, with a plain Newton fit written here as the judge."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

import labstats
from labstats.formulas import scale
from labstats.glm import Likelihood
from labstats.selection import _branch_and_bound
from labstats.selection._changes import Changes, Rows
from labstats.selection._minorant import find_minorant
from labstats.selection._path import Terms
from labstats.selection._removals import project

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")
seeded = settings(derandomize=True, deadline=None, database=None)


def problem(seed, n, p, signal, rho=0.0, tails=30, categories=0):
    random = np.random.default_rng(seed)
    x = np.sqrt(1 - rho) * random.standard_t(tails, (n, p)) + rho**0.5 * random.normal(size=(n, 1))
    log_odds = random.normal(0, 0.7) + x @ (
        signal * random.normal(size=p) * (random.random(p) < 0.6)
    )
    data = pd.DataFrame(x * 10.0 ** random.integers(-4, 5, p)).add_prefix("x")
    for j in range(categories):
        group = random.permutation(np.arange(n) % random.integers(3, 6))
        log_odds += signal * random.normal(size=5)[group] / 2
        data[f"x{j * 2 % p}"] = pd.Categorical(group)
    y = random.random(n) < expit(log_odds)
    y[:2] = True, False
    return data.assign(y=y.astype(int))


def least_deviance(x, y):
    left, sizes, _ = np.linalg.svd(x / np.linalg.norm(x, axis=0), full_matrices=False)
    signed = left[:, sizes > 1e-11] * (2 * y - 1)[:, None]
    margin, deviance = np.zeros(len(y)), 2 * len(y) * np.log(2)
    while True:
        miss = expit(-margin)
        information = (signed.T * miss * (1 - miss)) @ signed
        move = signed @ np.linalg.solve(
            information + 1e-15 * np.eye(len(information)), miss @ signed
        )
        while (new := 2 * np.logaddexp(0, -margin - move).sum()) > deviance + 1e-11:
            move /= 2
        if deviance - new < 1e-10:
            return new
        margin, deviance = margin + move, new


class Judge:
    def __init__(self, data, criterion="aic"):
        self.names, self.y = list(data.columns[:-1]), data["y"].to_numpy()
        self.blocks = {
            name: pd.get_dummies(data[[name]], drop_first=True).to_numpy(float)
            for name in self.names
        }
        self.penalty = 2 if criterion == "aic" else np.log(len(data))

    def __call__(self, names):
        x = np.column_stack([np.ones(len(self.y)), *(self.blocks[name] for name in names)])
        return least_deviance(x, self.y) + self.penalty * (x.shape[1] - 1)


def assert_exact(data, criterion):
    judge = Judge(data, criterion)
    sizes = range(len(judge.names) + 1)
    best = [min(map(judge, combinations(judge.names, size))) for size in sizes]
    for few in (0, 10**9):  # walk the tree, then list every model
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_branch_and_bound, "_FEW", few)
            found = labstats.best_subset("y ~ .", data, criterion)
        assert [len(names) for names in found.predictors] == list(sizes)
        assert_allclose(getattr(found, criterion), best, rtol=0, atol=1e-6)
        assert_allclose([judge(names) for names in found.predictors], best, rtol=0, atol=1e-6)


problems = st.builds(
    problem,
    seed=st.integers(0, 10**6),
    n=st.sampled_from([25, 60, 200, 1000]),
    p=st.integers(1, 7),
    signal=st.sampled_from([0, 0.1, 0.5, 3]),
    rho=st.sampled_from([0, 0.6, 0.99]),
    tails=st.sampled_from([1.5, 30]),
    categories=st.integers(0, 2),
)


@settings(seeded, max_examples=60)
@given(problems, st.sampled_from(["aic", "bic"]))
def test_best_subset_equals_brute_force(data, criterion):
    assert_exact(data, criterion)


@pytest.mark.parametrize("signal", [0, 0.1])
def test_weak_predictors_are_searched_exactly_by_the_quadratic_floors(signal):
    assert_exact(problem(1, 1500, 10, signal, rho=0.3, categories=2), "aic")


def test_a_pair_that_is_useless_apart_is_found_where_forward_selection_misses_it():
    data = problem(2, 300, 6, 0)
    random = np.random.default_rng(0)
    hidden, shared = random.normal(size=(2, 300))
    data = data.assign(x0=20 * shared + hidden, x1=20 * shared, x2=hidden + random.normal(size=300))
    data["y"] = (random.random(300) < expit(2 * hidden)).astype(int)
    assert labstats.best_subset("y ~ .", data).predictors[2] == ("x0", "x1")
    assert "x2" in labstats.stepwise("y ~ .", data).predictors[2]


def test_columns_that_are_nearly_dependent_or_nested():
    data = problem(3, 200, 6, 0.5)
    town = np.arange(200) % 6
    data = data.assign(x1=pd.Categorical(town // 2), x2=pd.Categorical(town))
    data["x4"] = (data["x0"] / data["x0"].std() + data["x3"] / data["x3"].std()).round(6)
    assert_exact(data, "aic")


@settings(seeded, max_examples=40)
@given(problems, st.sampled_from(["forward", "backward"]))
def test_every_step_of_stepwise_is_the_best_single_change(data, direction):
    judge, found = Judge(data), labstats.stepwise("y ~ .", data, direction=direction)
    path = [set(names) for names in found.predictors][:: 1 if direction == "forward" else -1]
    for before, after in pairwise(path):
        options = [before ^ {name} for name in judge.names]
        options = [option for option in options if len(option) == len(after)]
        assert after in options
        assert found.aic[len(after)] == pytest.approx(min(map(judge, options)), abs=1e-6)


@settings(seeded, max_examples=40)
@given(problems, st.integers(0, 100))
def test_floors_and_ceilings_enclose_the_least_deviance(data, seed):
    y, random = data["y"].to_numpy(), np.random.default_rng(seed)
    columns = pd.get_dummies(data.drop(columns="y"), drop_first=True).to_numpy(float)
    x = scale(np.column_stack([np.ones(len(y)), columns])).matrix
    likelihood, used = Likelihood(x, y), random.random((8, x.shape[1])) < 0.7
    used[:, 0] = used[0] = True
    least = np.array([least_deviance(x[:, chosen], y) for chosen in used])
    start = np.tile(likelihood.null, (8, 1))
    for _ in range(4):
        step = likelihood.step(start, used)
        start = step.coefficients
        assert (step.floor <= least + 1e-7).all()
        assert (least <= step.ceiling + 1e-7).all()
        if minorant := find_minorant(likelihood, start[0]):
            minimisers = project(minorant.centre[None], minorant.curvature[None], used)
            assert (minorant.floor(minimisers) <= least + 1e-7).all()


@settings(seeded, max_examples=30)
@given(problems, st.booleans(), st.sampled_from([0, 0.3]))
def test_floors_of_single_changes_hold_with_stale_weights(data, forward, staleness):
    judge, y = Judge(data), data["y"].to_numpy()
    terms = Terms(np.array([block.shape[1] for block in judge.blocks.values()]))
    matrix = scale(np.column_stack([np.ones(len(y)), *judge.blocks.values()])).matrix
    first = np.arange(terms.count) == 0
    kept, x = first if forward else ~first, matrix.T * (2 * y - 1)
    used = terms.columns(kept)
    fit = Likelihood(matrix, y).fit(np.zeros((1, len(x))), used[None])
    assume(fit.regular[0] and terms.count > 1)
    rows = Rows(fit.coefficients[0] @ x)
    stale = rows.weight * np.exp(staleness * np.sin(np.arange(len(y))))
    changes = Changes(x, stale, terms.columns(kept ^ first), forward)
    changes.make(used ^ terms.columns(kept ^ first))
    outlook = changes.outlook(terms.widths[1:], fit.coefficients[0], rows)
    for term, floor in enumerate(outlook.floor, 1):
        columns = terms.columns(kept ^ (np.arange(terms.count) == term))
        assert rows.deviance + floor <= least_deviance(matrix[:, columns], y) + 1e-7


def test_too_many_predictors_are_refused_and_stepwise_takes_them():
    data = problem(4, 400, 45, 0.1)
    with pytest.raises(labstats.DataError, match=r"at most 40 predictors.* 45\. Use stepwise"):
        labstats.best_subset("y ~ .", data)
    found = labstats.stepwise("y ~ .", data)
    assert len(found.predictors) == 46
    assert found.loglik[-1] == pytest.approx(labstats.logistic("y ~ .", data).loglik)


def test_a_search_that_would_run_on_gives_up():
    with pytest.raises(labstats.DataError, match="more than 50 models"):
        labstats.best_subset("y ~ .", problem(5, 300, 25, 0.2), max_models=50)


def test_forward_selection_with_more_predictors_than_rows():
    data = problem(6, 30, 50, 0)
    data["x49"] = data["y"] + np.random.default_rng(0).normal(0, 0.4, 30)
    found = labstats.stepwise("y ~ .", data)
    assert found.predictors[1] == ("x49",)
    assert found.loglik[-1] == 0
    assert found.separated_sizes[-1] == 50
