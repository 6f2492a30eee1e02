"""Refusing a table on which the lab could not run."""

import numpy as np
import pandas as pd

from labsheet.errors import error

from .columns import unusual_rows
from .plan import REASONS, Plan
from .response import NUMBER, SEVERAL
from .sizes import FEWEST_IN_CLASS, FEWEST_ROWS
from .table import quoted

MOST_COEFFICIENTS = 150
ROWS_PER_COEFFICIENT = 3


def check_rows(plan: Plan, target: pd.Series, when: str) -> None:
    counts = np.bincount(target, minlength=len(plan.classes)).tolist() if plan.classes else []
    if len(target) < FEWEST_ROWS or min(counts, default=len(target)) < FEWEST_IN_CLASS:
        found = " and ".join(f"{n:,} of `{c}`" for n, c in zip(counts, plan.classes, strict=True))
        each = f", with {FEWEST_IN_CLASS} in each class" * bool(counts)
        raise error(
            f"There are too few rows{when}: {found or len(target)}. To train and to test, the lab "
            f"needs {FEWEST_ROWS} rows{each}."
        )


def check_predictors(plan: Plan, data: pd.DataFrame) -> int:
    """Return the number of coefficients."""
    if not plan.predictors:
        why = "".join(f"\n  {quoted(v)}: {REASONS[key]}" for key, v in plan.left_out.items())
        remedy = f"{why}\nTo keep an identifier, a date or a giveaway, name it with --predictor."
        raise error(f"No column is left to predict `{plan.response}` from.{remedy * bool(why)}")
    count = len(plan.numbers) + sum(data[name].nunique() - 1 for name in plan.categories)
    most = min(MOST_COEFFICIENTS, plan.sizes.rows // ROWS_PER_COEFFICIENT)
    if count > most:
        raise error(
            f"The {len(plan.predictors):,} predictors need {count:,} coefficients, and a lab on "
            f"{plan.sizes.rows:,} rows can take {most}. Choose fewer, each with --predictor COLUMN."
        )
    return int(count)


def check_variation(plan: Plan, data: pd.DataFrame, target: pd.Series) -> None:
    """Whatever the seed, the training rows must leave the models something to estimate."""
    fewest = plan.sizes.fewest_in_one_split
    if plan.kind == NUMBER and (unusual := unusual_rows(target)) < fewest:
        raise error(
            f"`{plan.response}` has the same value in all but {unusual} of the complete rows, and "
            f"the lab needs {fewest} that differ. Choose another --response."
        )
    if plan.kind == SEVERAL:
        parts = [part for _, part in data[plan.predictors].groupby(target)]
        if sum(part.apply(unusual_rows).sum() for part in parts) < fewest:
            raise error(
                f"Within the classes of `{plan.response}` there is next to no variation in "
                f"{quoted(plan.predictors)}, so there is nothing to model. Add another --predictor."
            )
