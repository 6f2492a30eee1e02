"""Gaps in what is summarised."""

import pandas as pd
import pytest

import labstats
from labstats import DataWarning, confusion, roc

pytestmark = pytest.mark.filterwarnings("error::labstats.DataWarning")


@pytest.mark.parametrize(
    "function",
    [
        lambda x: confusion([0, 1, 1, 0][: len(x)], x).error,
        lambda x: roc([0, 1, 1, 0][: len(x)], x).auc,
        lambda x: labstats.histogram(x).counts.tolist(),
        lambda x: labstats.density(x).y.tolist(),
        labstats.bandwidth,
    ],
)
def test_missing_values_in_plain_columns_are_dropped_and_counted(function):
    with pytest.warns(DataWarning, match="Dropped 1 of 4"):
        assert function([0, 1, 0, None]) == function([0, 1, 0])


def test_summaries_count_gaps_and_skip_constants():
    data = pd.DataFrame({"a": [1, 2, 4, None], "b": [2, 4, 8, 0], "flat": 1, "w": [*"xyx", None]})
    summary = labstats.summarise(data)
    assert summary.missing == {"a": 1, "b": 0, "flat": 0, "w": 1}
    assert summary.counts == {"w": {"x": 2, "y": 1}}
    with pytest.warns(DataWarning, match="'flat'"), pytest.warns(DataWarning, match="1 of 4"):
        pairs = labstats.correlated_pairs(data)
    assert pairs.to_numpy().tolist() == [["a", "b", pytest.approx(1)]]
