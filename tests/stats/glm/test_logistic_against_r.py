"""Logistic fits against R's glm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stats.models_in_r import each, table

import labstats

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")


@pytest.mark.parametrize(("name", "r"), each("fits", "formula"))
def test_logistic(name, r):
    data = table(name)
    fit = labstats.logistic(r["formula"], data)
    assert list(fit.terms) == r["terms"]
    assert list(fit.aliased) == r["aliased"]
    assert (fit.df_null, fit.df_residual) == (r["df_null"], r["df_residual"])
    if fit.deviance < r["deviance"] - 1:
        assert fit.separating or not r["converged"]  # R's steps overshot
        return
    assert fit.iterations == r["iterations"]
    ours = fit.table.drop(list(fit.aliased))
    finite = ours["estimate"].notna().to_numpy()
    assert finite.all() == (not fit.separating)
    for column in ["estimate", "std_error", "p"]:
        expected = np.array(r[column], dtype=float)[finite]
        assert_allclose(ours[column][finite], expected, rtol=1e-6, err_msg=column)
    for figure in ["deviance", "null_deviance", "aic", "bic", "deviance_residual_quartiles"]:
        assert_allclose(getattr(fit, figure), r[figure], rtol=1e-6, atol=1e-7, err_msg=figure)
    predicted = fit.predict(data.iloc[r["first_rows"]])
    assert_allclose(predicted, r["first_probabilities"], rtol=1e-6, atol=1e-10)
