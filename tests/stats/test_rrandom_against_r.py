"""The random stream against R's."""

import pytest
from numpy.testing import assert_allclose
from stats.models_in_r import ANSWERS

import labstats

pytestmark = pytest.mark.filterwarnings("ignore::labstats.DataWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("r", ANSWERS["draws"], ids=lambda r: str(r["seed"]))
def test_one_random_stream_through_every_kind_of_draw(r):
    stream = labstats.RRandom(r["seed"])
    assert_allclose(stream.uniform(3), r["uniform"], rtol=1e-13)
    assert stream.sample(6, 8, replace=True).tolist() == r["dice"]
    assert stream.sample(17).tolist() == r["shuffle"]
    assert_allclose(stream.normal(3, 10, 2), r["normal"], rtol=1e-13)
    assert stream.sample(1, 2, replace=True).tolist() == r["one"]
    assert stream.sample(70000, 4).tolist() == r["few"]
    assert stream.sample(66000)[-3:].tolist() == r["last_of_many"]
    assert stream.sample(["a", "b", "c"], 2).tolist() == r["items"]
    assert stream.sample(2e7, 3).tolist() == r["huge"]
    assert stream.sample(2**40, 2, replace=True).tolist() == r["huger"]
    assert_allclose(stream.uniform(2, -1, 1), r["after"], rtol=1e-13)
