"""R's answers on other tables than the labs', made by tests/reference/models.R.

To check a wider set that it made, name the file in the environment variable LABSTATS_R_ANSWERS.
"""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

import labstats

KEPT = Path(__file__).parents[1] / "reference" / "models.json"
ANSWERS = json.loads(Path(os.environ.get("LABSTATS_R_ANSWERS", KEPT)).read_text(encoding="utf-8"))
CASES = ANSWERS["cases"]
COSTS = {
    "squared_error": labstats.squared_error,
    "symmetric": labstats.symmetric_cost,
    "five_to_one": labstats.asymmetric_cost(5),
    "auc": labstats.auc,
}


def table(name):
    return pd.DataFrame(
        {
            column: pd.Categorical(r["values"], r["levels"], r["ordered"])
            if "levels" in r
            else r["values"]
            for column, r in CASES[name]["table"].items()
        }
    )


def having(key):
    return [name for name, case in CASES.items() if case.get(key)]


def each(key, label):
    return [
        pytest.param(name, r, id=f"{name}: {r[label]}")
        for name in having(key)
        for r in CASES[name][key]
    ]
