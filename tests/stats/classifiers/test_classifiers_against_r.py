"""LDA, QDA and nearest neighbours against R's MASS and class."""

import numpy as np
import pandas as pd
import pytest
from stats.classifiers_in_r import R, assert_close, each_table, table_of

import labstats
from labstats import DataError, RRandom


@each_table
@pytest.mark.parametrize("key", ["lda", "lda_equal_priors"])
def test_lda(case, key):
    table, expected = table_of(case), case[key]
    fit = labstats.lda(case["formula"], table, prior=None if key == "lda" else expected["prior"])
    shown = table.head(len(expected["scores"]))
    assert list(fit.means.columns) == case["columns"]
    assert_close(fit.prior, expected["prior"])
    assert_close(fit.means, expected["means"])
    assert_close(fit.singular_values, expected["svd"])
    assert_close(fit.predict(shown), expected["posterior"])
    signs = np.ones(len(expected["svd"]))
    if len(fit.levels) > 3:  # rounding inside LAPACK can then flip the later discriminants
        signs[1:] = np.sign((fit.scaling.to_numpy() * expected["scaling"]).sum(axis=0))[1:]
    assert_close(fit.scaling * signs, expected["scaling"])
    assert_close(fit.scores(shown) * signs, expected["scores"])
    # R draws lots between posteriors within 1e-5 of each other.
    second, first = np.sort(fit.predict().to_numpy())[:, -2:].T
    matrix = labstats.confusion(table[fit.response], fit.classify())
    assert np.abs(matrix.counts - expected["counts"]).sum() <= 2 * (first - second < 1e-5).sum()


@each_table
def test_qda(case):
    table, expected = table_of(case), case["qda"]
    if expected is None:
        with pytest.raises(DataError, match="the class"):
            labstats.qda(case["formula"], table)
        return
    fit = labstats.qda(case["formula"], table)
    assert_close(list(fit.scaling.values()), expected["scaling"])
    assert_close(fit.predict(table.head(len(expected["posterior"]))), expected["posterior"])


@each_table
def test_knn_draws_what_r_draws(case):
    table, train, stream = table_of(case), np.array(case["train"]), RRandom(1)
    for expected in case["knn"]:
        fit = labstats.knn(case["formula"], table[train], table[~train], expected["k"], stream)
        assert [fit.levels.index(label) + 1 for label in fit.predicted] == expected["class"]
        assert_close(fit.predict().max(axis=1), expected["share"])
    assert stream.uniform(1)[0] == pytest.approx(case["next_uniform"], rel=1e-12)
    if case["knn_standardised"]:
        fit = labstats.knn(case["formula"], table[train], table[~train], 3, 2, standardise=True)
        assert [fit.levels.index(label) + 1 for label in fit.predicted] == case["knn_standardised"]


@pytest.mark.parametrize("case", R["near_ties"])
def test_knn_keeps_the_near_ties_that_r_keeps(case):
    train = pd.DataFrame({"x": case["x"], "y": range(len(case["x"]))})
    shares = labstats.knn("y ~ x", train, pd.DataFrame({"x": [0]}), case["k"]).predict()
    assert np.count_nonzero(shares) == case["voters"]


def test_knn_draws_for_an_unused_level():
    iris = table_of(next(case for case in R["tables"] if case["name"] == "iris"))
    fit = labstats.knn("Species ~ Sepal.Length + Sepal.Width", iris[50::2], iris[51::2], 2)
    assert fit.predicted.tolist() == R["unused_level"]
