"""A small table of numbers and categories."""

import numpy as np
import pandas as pd

RANDOM = np.random.default_rng(3)
DATA = pd.DataFrame(
    {
        "height": RANDOM.normal(size=60),
        "body mass": RANDOM.uniform(1, 2, 60),
        "group": RANDOM.choice(["u", "v", "w"], 60),
        "y": RANDOM.choice(["no", "yes"], 60),
    }
)
