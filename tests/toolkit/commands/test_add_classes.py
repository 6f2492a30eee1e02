"""`labsheet add --data` for several classes: the lab against brute force, and its wording."""

import numpy as np
import pandas as pd
import pytest
from courses import Course
from own_data import add, plan, worksheet
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

from labsheet.course.release import HIDDEN


@pytest.fixture
def iris():
    return load_iris(as_frame=True).frame.rename(columns={"target": "y"})


def test_the_numbers_equal_brute_force(tmp_path, iris):
    assert "To predict it as a number, name it with --number" in add(tmp_path, iris)
    sheet = worksheet(tmp_path, seed=2)
    values, table = sheet.values, iris.to_numpy()
    train, test = train_test_split(table, test_size=0.3, stratify=iris["y"], random_state=2)
    x, y, new, truth = train[:, :4], train[:, 4].astype(int), test[:, :4], test[:, 4]
    # The classes are the same size, so LDA takes the nearest mean in the pooled covariance.
    means = np.array([x[y == c].mean(axis=0) for c in range(3)])
    pooled = np.linalg.inv(np.cov((x - means[y]).T))
    lda = cdist(new, means, "mahalanobis", VI=pooled).argmin(axis=1)
    nearest = cdist(new / x.std(axis=0), x / x.std(axis=0)).argsort()[:, : values["best_k"]]
    knn = [np.bincount(votes).argmax() for votes in y[nearest]]

    mistakes = values["scores"]["mistakes"]
    assert (mistakes["LDA"], mistakes["KNN"]) == (sum(lda != truth), sum(knn != truth))
    assert mistakes["No predictors"] == 30
    assert values["gini"] == pytest.approx(2 / 3)
    # The petals separate setosa from the rest, which leaves no finite estimate.
    assert values["single"].startswith("sepal")
    assert "the predictors do tell us something about `y`" in sheet.prose
    assert not sheet.warnings


def test_rare_classes_gaps_and_no_signal(tmp_path):
    random = np.random.default_rng(1)
    y = [0.5] * 70 + [1.0] * 24 + [1.5] * 6 + [2.0] * 6 + [2.5] * 2 + [None] * 2
    table = pd.DataFrame({"group": random.choice(["a", "b"], len(y)), "y": y})
    table.loc[100, "group"] = None
    said = add(tmp_path, table, categories=["y"])
    assert "Too rare to keep, with 8 of the table's rows: `2.5`, `2.0`" in said
    assert "missing value: 2 of 110" in said
    sheet = worksheet(tmp_path)
    for words in ("We leave out eight rows", "We drop two rows", "no method clearly beat"):
        assert words in sheet.prose
    assert "The model never predicts the classes `1.0` and `1.5`" in sheet.prose
    assert not sheet.warnings


def test_the_pack_runs_with_its_solutions_hidden(tmp_path, iris):
    add(tmp_path, iris.iloc[::3], "one")
    assert not Course(tmp_path).draft(HIDDEN, pack=True, rehearse=True).warnings


def test_a_column_that_tells_every_class_or_merges_some_gives_the_answer_away(iris):
    found = plan(
        iris.assign(
            mark=iris["y"].map({0: 50, 1: 10, 2: 30}) + iris.iloc[:, 0],
            name=iris["y"].map({0: "p", 1: "q", 2: "r"}),
            merged=(iris["y"] > 0) * 1,
            island=iris["y"].map({0: "p", 1: "q", 2: "q"}).mask(iris.index % 10 == 0, "r"),
        )
    )
    assert found.left_out == {"giveaway": ["mark", "name", "merged"]}
    assert plan(iris, predictors=["petal length (cm)"]).overlapping is None
