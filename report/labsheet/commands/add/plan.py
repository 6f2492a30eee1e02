"""Deciding what a lab on the user's table holds: its predictors, and the methods that apply."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from labsheet.errors import error
from labstats.formulas import quote

from . import columns
from .sizes import FEWEST_IN_CLASS, FEWEST_ROWS, TEST_SHARE, Sizes
from .table import Wishes, needs_text, quoted

MOST_EXACT = 15  # Predictors in an exact search, as in R's bestglm.
MOST_COEFFICIENTS = 150
ROWS_PER_COEFFICIENT = 3
# Columns with gaps are left out, worst first, until each class keeps this share of its rows.
COMPLETE_SHARE = 0.7
FEWEST_UNUSUAL = 5
POOL = "(other)"

# Why a column was left out, as the command words it.
REASONS = {
    "identifier": "an identifier or free text",
    "date": "a date",
    "constant": "constant, or nearly so",
    "gaps": "too many missing values",
    "giveaway": "gives the answer away",
    "rare": "its levels are too rare",
    "redundant": "follows from other columns",
    "unchosen": "not named with --predictor",
}


@dataclass
class Plan:
    """All that the script, the worksheet and the command's notes are written from."""

    wishes: Wishes
    table_rows: int
    text_response: bool
    numbers: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    left_out: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    giveaways: list[str] = field(default_factory=list)  # Kept, because the user named them.
    dates: list[str] = field(default_factory=list)  # To turn into days.
    spelt: list[str] = field(default_factory=list)  # To turn from text into numbers.
    labelled: list[str] = field(default_factory=list)  # To turn from dates into text.
    codes: list[str] = field(default_factory=list)  # Numbers that may stand for categories.
    common_levels: dict[str, list[Any]] = field(default_factory=dict)
    infinite: bool = False
    decimal_codes: bool = False  # Gaps make pandas store the code 1 as 1.0.
    gaussian: bool = False  # Whether the numbers vary enough for discriminant analysis.
    sizes: Sizes = field(init=False)
    events: int = field(init=False)

    most_exact, pool, reasons, test_share = MOST_EXACT, POOL, REASONS, TEST_SHARE
    quoted = staticmethod(quoted)

    @property
    def response(self) -> str:
        return self.wishes.response

    @property
    def formula(self) -> str:
        return f"{quote(self.response)} ~ ."

    @property
    def predictors(self) -> list[str]:
        return self.numbers + self.categories

    @property
    def exact(self) -> bool:
        return len(self.predictors) <= MOST_EXACT

    @property
    def neighbours(self) -> list[int]:
        return self.sizes.neighbours if self.numbers else []

    @property
    def cost_ratio(self) -> float:
        """A round ratio whose cut-off, 1 / (1 + ratio), falls among the probabilities."""
        share = self.events / self.sizes.rows
        steps = {0.01: 50, 0.1: 10, 0.3: 5, 0.6: 2, 0.8: 0.5, 1: 0.2}
        return next(ratio for limit, ratio in steps.items() if share <= limit)

    @property
    def settings(self) -> dict[str, object]:
        """The lab's entry in `_quarto.yml`, but for its title."""
        methods = ["Logistic regression", "best subsets" if self.exact else "stepwise selection"]
        methods += ["cross-validation", *["discriminant analysis"] * self.gaussian]
        methods += ["nearest neighbours"] * bool(self.neighbours)
        summary = f"{', '.join(methods)}, ROC curves and a cut-off that weighs the costs."
        slow = self.sizes.rows * len(self.predictors) > 10_000_000 or len(self.predictors) > 50
        return {"summary": summary, **({"time-limit": 1800} if slow else {})}

    def leave_out(self, name: str, reason: str) -> None:
        (self.numbers if name in self.numbers else self.categories).remove(name)
        self.left_out[reason].append(name)


def plan_lab(table: pd.DataFrame, wishes: Wishes) -> Plan:
    response = table[wishes.response]
    plan = Plan(wishes, len(table), needs_text(response))
    data = table[response.notna().to_numpy()].reset_index(drop=True)
    labels = data.pop(wishes.response)
    is_event = (labels.astype(str) if plan.text_response else labels) == wishes.classes[1]
    _check_rows(plan, is_event, "")
    for name in data.columns:
        data[name] = _admit(plan, data[name], is_event)

    # Leaving out a column with gaps brings rows back, and the other columns must be judged anew.
    while True:
        complete = _complete_rows(plan, data, is_event)
        gappy = [name for name in plan.predictors if data[name].hasnans]
        _check_rows(plan, is_event[complete], f" without a gap in {quoted(gappy)}")
        _narrow(plan, data.loc[complete, plan.predictors].copy(), is_event[complete])
        if set(gappy) <= set(plan.predictors):
            _describe(plan, data[complete], is_event[complete])
            return plan


def _narrow(plan: Plan, data: pd.DataFrame, is_event: pd.Series) -> None:
    """Keep the predictors that a model can use on these complete rows."""
    plan.events = int(is_event.sum())
    plan.sizes = Sizes(len(data), min(plan.events, len(data) - plan.events))
    plan.common_levels.clear()
    _thin(plan, data)
    _check_predictors(plan, data)
    for name in columns.redundant(data[plan.predictors]):
        plan.leave_out(name, "redundant")
        plan.common_levels.pop(name, None)


def _admit(plan: Plan, column: pd.Series, is_event: pd.Series) -> pd.Series:
    """List a column as a number, a category or left out; return it as the script will have it."""
    name, wishes = str(column.name), plan.wishes
    insisted = wishes.insists_on(name)
    if wishes.predictors and not insisted:
        plan.left_out["unchosen"].append(name)
        return column
    if not insisted and columns.is_date(column):
        plan.left_out["date"].append(name)
        return column
    numeric = name in wishes.numbers or (
        name not in wishes.categories and column.dtype.kind in "iufM"
    )
    if numeric:
        column = _as_number(plan, column)
    elif column.dtype.kind in "mM":
        plan.labelled.append(name)
        column = column.map(str, na_action="ignore")
    (plan.numbers if numeric else plan.categories).append(name)
    if column.nunique() < 2 and not columns.gives_away(column, numeric, is_event):
        plan.leave_out(name, "constant" if column.count() else "gaps")
    elif not insisted and columns.is_identifier(column, numeric):
        plan.leave_out(name, "identifier")
    elif columns.gives_away(column, numeric, is_event):
        if name in wishes.predictors:
            plan.giveaways.append(name)
        else:
            plan.leave_out(name, "giveaway")
    return column


def _as_number(plan: Plan, column: pd.Series) -> pd.Series:
    name = str(column.name)
    if column.dtype.kind == "M":
        plan.dates.append(name)
        return (column - column.min()) / pd.Timedelta(days=1)
    if column.dtype.kind not in "iuf":
        values = column.dropna().astype(object)
        if len(words := values[pd.to_numeric(values, errors="coerce").isna()].unique()):
            raise error(
                f"`{name}` cannot be a --number: it holds {quoted(words, 3)}. Correct the file, or "
                "name with --missing each spelling of a missing value."
            )
        plan.spelt.append(name)
    column = column.astype(float)
    plan.infinite |= bool(np.isinf(column).any())
    return column.mask(np.isinf(column))


def _complete_rows(plan: Plan, data: pd.DataFrame, is_event: pd.Series) -> pd.Series:
    gaps = data[plan.predictors].isna()
    while True:
        complete = ~gaps[plan.predictors].any(axis=1)
        kept = complete.groupby(is_event).mean()
        lost = gaps.loc[is_event == kept.idxmin(), plan.predictors].sum()
        optional = lost[(lost > 0) & ~lost.index.isin(plan.wishes.predictors)]
        if kept.min() >= COMPLETE_SHARE or optional.empty:
            return complete
        plan.leave_out(optional.idxmax(), "gaps")


def _thin(plan: Plan, data: pd.DataFrame) -> None:
    """Pool rare levels in `data`, and leave out columns that then hardly vary."""
    for name in list(plan.numbers):
        fewest = 1 if name in plan.wishes.predictors else FEWEST_UNUSUAL
        if columns.unusual_rows(data[name]) < fewest:
            plan.leave_out(name, "constant")
    for name in list(plan.categories):
        levels, pooled = columns.common_levels(data[name], plan.sizes.fewest_in_level)
        if len(levels) + pooled < 2:
            plan.leave_out(name, "rare" if data[name].nunique() > 1 else "constant")
            continue
        plan.decimal_codes |= data[name].dtype.kind == "f"
        if pooled:
            plan.common_levels[name] = [level for level in levels if level != POOL]
        data[name] = pd.Categorical(pd.Index(levels, dtype=object).get_indexer(data[name]))


def _describe(plan: Plan, data: pd.DataFrame, is_event: pd.Series) -> None:
    for names in (plan.giveaways, plan.dates, plan.spelt, plan.labelled):
        names[:] = [name for name in names if name in plan.predictors]
    varying = []
    for name in plan.numbers:
        values = data[name]
        varying.append(sum(columns.unusual_rows(part) for _, part in values.groupby(is_event)))
        few = 2 < values.nunique() <= 10 and (values % 1 == 0).all()
        if few and not plan.wishes.insists_on(name):
            plan.codes.append(name)
    # Whatever the seed, the training rows must vary within the classes.
    enough = plan.sizes.fewest_in_training
    plan.gaussian = bool(varying) and min(varying) > 0 and max(varying) >= enough


def _check_rows(plan: Plan, is_event: pd.Series, when: str) -> None:
    counts = [int((~is_event).sum()), int(is_event.sum())]
    if sum(counts) < FEWEST_ROWS or min(counts) < FEWEST_IN_CLASS:
        found = (f"{n:,} of `{c}`" for n, c in zip(counts, plan.wishes.classes, strict=True))
        raise error(
            f"There are too few rows{when}: {' and '.join(found)}. To train and to test, the lab "
            f"needs {FEWEST_ROWS} rows, with {FEWEST_IN_CLASS} in each class."
        )


def _check_predictors(plan: Plan, data: pd.DataFrame) -> None:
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
