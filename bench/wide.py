"""Inputs at the usual size and at ten times it, to show how the time grows. These have no peer."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import labstats

from .timing import Row, seconds


def functions(scratch: Path) -> Iterator[Row]:
    model = "y ~ ."
    jobs: dict[str, Callable[[pd.DataFrame], object]] = {
        "read_table": lambda _: labstats.read_table(scratch / "table.csv"),
        "summarise": labstats.summarise,
        "logistic": lambda table: labstats.logistic(model, table),
        "best_subset": lambda table: labstats.best_subset(model, table),
        "stepwise": lambda table: labstats.stepwise(model, table),
        "cv_glm": lambda table: labstats.cv_glm(model, table, k=10),
        "lda": lambda table: labstats.lda(model, table),
        "qda": lambda table: labstats.qda(model, table),
        "roc": lambda table: labstats.roc(table["y"], table["x0"]),
        "density": lambda table: labstats.density(table["x0"]),
    }
    for rows in (300, 30_000, 300_000):  # The first only pays for the imports.
        table = table_of(rows, 10)
        table.to_csv(scratch / "table.csv", index=False)
        for name, job in jobs.items():
            taken = seconds(partial(job, table))
            if rows > 300:
                yield Row(f"{name}, {rows:,} rows of 10 predictors", taken)
    for name, widths in {"stepwise": (20, 200), "cv_glm": (20, 200), "qda": (20, 200)}.items():
        for width in widths:
            taken = seconds(partial(jobs[name], table_of(5_000, width)))
            yield Row(f"{name}, 5,000 rows of {width} predictors", taken)
    for width in (10, 20, 30, 40):
        taken = seconds(partial(jobs["best_subset"], table_of(5_000, width, signal=0)))
        yield Row(f"best_subset, 5,000 rows of {width} pure-noise predictors", taken)


def table_of(rows: int, predictors: int, signal: float = 0.6) -> pd.DataFrame:
    """Correlated predictors, of which every third matters."""
    random = np.random.default_rng([rows, predictors])
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    odds = signal * x[:, ::3].sum(axis=1) / np.sqrt(predictors / 10)
    table = pd.DataFrame(x.round(4)).add_prefix("x")
    return table.assign(y=(odds > random.logistic(size=rows)).astype(int))
