"""A small table of Gaussian classes, and settings for property tests."""

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st

repeatable = settings(derandomize=True, max_examples=25, deadline=None, database=None)
seeds = st.integers(0, 10**6)


def simulated(seed=0, classes=2, n=60):
    random = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return pd.DataFrame({"a": random.normal(y), "b": random.normal(-y, 1 + y), "y": y})
