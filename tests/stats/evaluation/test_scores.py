"""Properties of confusion matrices and the AUC."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stats.simulated import repeatable

from labstats import confusion, roc

pytestmark = pytest.mark.filterwarnings("error::labstats.DataWarning")


@repeatable
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=20))
def test_auc_is_the_share_of_pairs_in_order(rows):
    observed, score = np.array([(True, 2), (False, 2), *rows]).T
    gaps = score[observed == 1, None] - score[observed == 0]
    assert roc(observed, score).auc == pytest.approx((np.sign(gaps).mean() + 1) / 2)
    assert roc(observed, -score, event=0).auc == pytest.approx(roc(observed, score).auc)


def test_rates_of_a_confusion_matrix():
    observed, predicted = list("nnnnnyyy"), list("nnnyyyyn")
    matrix = confusion(observed, predicted)
    assert (matrix.n, matrix.wrong, matrix.error, matrix.accuracy) == (8, 3, 3 / 8, 5 / 8)
    assert (matrix.sensitivity, matrix.specificity) == (2 / 3, 3 / 5)
    assert (matrix.precision, matrix.negative_predictive_value) == (2 / 4, 3 / 4)
    assert confusion(observed, predicted, event="n").sensitivity == 3 / 5
    assert np.isnan(confusion(observed, ["n"] * 8).precision)
    assert np.isnan(confusion(list("abc"), list("abc")).sensitivity)


@repeatable
@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("ab")), min_size=1, max_size=9))
def test_matrices_of_single_rows_add_up_to_the_whole(rows):
    whole = confusion(*zip(*rows, strict=True))
    assert sum(confusion([seen], [said]) for seen, said in rows).table.equals(whole.table)
