"""ROC curves against R's ROCR."""

from stats.classifiers_in_r import assert_close, each_table

import labstats


@each_table
def test_roc(case):
    expected = case["roc"]
    curve = labstats.roc(expected["event"], expected["score"])
    assert_close(curve.false_positive_rate, expected["fpr"])
    assert_close(curve.true_positive_rate, expected["tpr"])
    assert_close(curve.auc, expected["auc"])
