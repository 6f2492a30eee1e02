"""Histograms, densities and summaries against R."""

import pandas as pd
from stats.classifiers_in_r import assert_close, each_sample

import labstats


@each_sample
def test_histogram(case):
    for expected in case["histograms"]:
        bins = labstats.histogram(case["x"], expected["asked"], right=expected["right"])
        assert bins.counts.tolist() == expected["counts"]
        for name in ("breaks", "mids", "density"):
            assert_close(getattr(bins, name), expected[name])


@each_sample
def test_density_and_summary(case):
    smooth = labstats.density(case["x"])
    assert_close(labstats.bandwidth(case["x"]), case["bandwidth"])
    assert_close(smooth.x[::73], case["density"]["x"])
    assert_close(smooth.y[::73], case["density"]["y"])
    assert_close(labstats.summarise(pd.Series(case["x"])).numeric.iloc[0], case["summary"])
