"""The labs' figures for LDA, QDA, nearest neighbours, ROC and the summaries, against R's."""

import json
from pathlib import Path

import numpy as np
import pytest

import labstats
from labstats import RRandom, confusion

ROOT = Path(__file__).parents[2]
SMARKET, WEEKLY = (
    json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())
    for name in ("smarket", "weekly")
)
TWO = "Direction ~ Lag1 + Lag2"


@pytest.fixture(scope="module")
def days():
    return labstats.read_table(ROOT / "data" / "smarket.csv")


@pytest.fixture(scope="module")
def split(days):
    return days[days.Year < 2005], days[days.Year == 2005]


def assert_close(ours, theirs):
    np.testing.assert_allclose(np.squeeze(np.asarray(ours)), theirs, rtol=1e-6)


def assert_matrix(matrix, expected):
    assert matrix.counts.tolist() == expected["observed_by_predicted"]
    assert_close(matrix.error, expected["error"])


def test_smarket_summaries(days):
    summary = labstats.summarise(days)
    assert_close(summary.numeric, list(SMARKET["summary"].values()))
    assert list(summary.counts["Direction"].values()) == SMARKET["class_counts"]
    ((first, second, r),) = labstats.correlated_pairs(days).to_numpy()
    assert (first, second) == ("Year", "Volume")
    assert_close(r, SMARKET["correlation"][0][6])
    every = np.array(SMARKET["correlation"])[np.triu_indices(8, 1)]
    assert_close(labstats.correlated_pairs(days, 0).correlation, sorted(every, key=abs)[::-1])


def test_smarket_histogram_and_bandwidth(days):
    bins = labstats.histogram(days.Lag1, 50)
    assert_close(bins.breaks, SMARKET["lag1_histogram"]["breaks"])
    assert bins.counts.tolist() == SMARKET["lag1_histogram"]["counts"]
    down = days.Lag1[days.Direction == "Down"]
    assert_close(labstats.bandwidth(down), SMARKET["lag1_down_bandwidth"])


def test_smarket_lda(split):
    (train, test), expected = split, SMARKET["lda"]
    fit = labstats.lda(TWO, train)
    for name in ("prior", "means", "scaling"):
        assert_close(getattr(fit, name), expected[name])
    down = fit.predict(test)["Down"]
    assert_close(down.head(20), expected["first_posteriors_down"])
    assert_close(fit.scores(test).head(20), expected["first_scores"])
    assert (down >= 0.5).sum() == expected["down_at_least_half"]
    assert (fit.classify(test, cutoff=0.1) == "Down").sum() == expected["down_above_nine_tenths"]
    assert_matrix(confusion(test.Direction, fit.classify(test)), expected["test"])


def test_smarket_qda(split):
    train, test = split
    fit = labstats.qda(TWO, train)
    assert_close(fit.predict(test)["Down"].head(20), SMARKET["qda"]["first_posteriors_down"])
    assert_matrix(confusion(test.Direction, fit.classify(test)), SMARKET["qda"]["test"])


def test_smarket_neighbours_share_one_stream(split):
    (train, test), stream = split, RRandom(1)
    for k in (1, 3):
        fit = labstats.knn(TWO, train, test, k, stream)
        assert_matrix(confusion(test.Direction, fit.predicted), SMARKET["knn"][f"k{k}"])


def test_smarket_roc(split):
    train, test = split
    probability = labstats.logistic(TWO, train).predict(test)
    assert_close(labstats.roc(test.Direction, probability).auc, SMARKET["before_2005_two"]["auc"])


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_weekly_discriminants(method):
    weeks = labstats.read_table(ROOT / "data" / "weekly.csv")
    folds = RRandom(5).sample(10, len(weeks), replace=True)

    def matrix(train, test):
        fit = getattr(labstats, method)("Direction ~ Lag2", train)
        return confusion(test.Direction, fit.classify(test))

    assert_matrix(matrix(weeks, weeks), WEEKLY[method]["training"])
    pooled = sum(matrix(weeks[folds != k], weeks[folds == k]) for k in range(1, 11))
    assert_matrix(pooled, WEEKLY[method]["cv"])
    if method == "lda":
        fit = labstats.lda("Direction ~ Lag2", weeks)
        for name in ("prior", "means", "scaling"):
            assert_close(getattr(fit, name), WEEKLY["lda"][name])
