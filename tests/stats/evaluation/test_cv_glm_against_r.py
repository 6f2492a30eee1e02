"""Cross-validated costs against R's cv.glm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stats.models_in_r import COSTS, each, table

import labstats

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")


@pytest.mark.parametrize(("name", "r"), each("cv", "k"))
def test_cv_glm(name, r):
    if isinstance(r["deltas"]["squared_error"], str):  # R stopped at a level it had not seen
        with pytest.raises(labstats.DataError, match="occurs only in fold"):
            labstats.cv_glm("y ~ .", table(name), r["k"], seed=r["seed"])
        return
    cv = labstats.cv_glm("y ~ .", table(name), r["k"], seed=r["seed"])
    for cost, delta in r["deltas"].items():
        judged = cv.with_cost(COSTS[cost])
        expected = np.array(delta, dtype=float)
        assert_allclose([judged.raw, judged.adjusted], expected, rtol=1e-6, err_msg=cost)
