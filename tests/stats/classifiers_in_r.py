"""R's answers on real and simulated tables, made by tests/reference/classifiers.R."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

KEPT = Path(__file__).parents[1] / "reference" / "classifiers.json.gz"
R = json.loads(gzip.decompress(Path(os.environ.get("CLASSIFIERS_REFERENCE", KEPT)).read_bytes()))

each_table = pytest.mark.parametrize("case", R["tables"], ids=lambda case: case["name"])
each_sample = pytest.mark.parametrize("case", R["samples"])


def table_of(case):
    table = pd.DataFrame(case["table"])
    for name, levels in case["levels"].items():
        table[name] = pd.Categorical(table[name], levels)
    return table


def assert_close(ours, theirs):
    theirs = np.asarray(theirs, dtype=float)
    floor = 1e-11 * np.abs(theirs).max()
    np.testing.assert_allclose(np.asarray(ours, dtype=float), theirs, rtol=1e-6, atol=floor)
