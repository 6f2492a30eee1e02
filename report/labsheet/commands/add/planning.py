"""Deciding which rows and columns a lab uses, and as what."""

from dataclasses import replace

import numpy as np
import pandas as pd

from . import columns
from .giveaways import gives_away, parts_of_total
from .limits import check_predictors, check_rows, check_variation
from .names import spoil_a_figure
from .plan import POOL, Plan
from .response import NUMBER, SEVERAL, TWO, needs_text
from .sizes import Sizes
from .table import as_numbers, quoted
from .wishes import Wishes

# Columns with gaps are left out, worst first, until each class keeps this share of its rows.
COMPLETE_SHARE = 0.7
FEWEST_UNUSUAL = 5


def plan_lab(table: pd.DataFrame, wishes: Wishes) -> Plan:
    plan = Plan(wishes, len(table))
    target = _target(plan, table[plan.response].reset_index(drop=True))
    data = table.drop(columns=plan.response).reset_index(drop=True).loc[target.index]
    check_rows(plan, target, "")
    for name in data.columns:
        data[name] = _admit(plan, data[name], target)

    # Leaving out a column with gaps brings rows back, and the other columns must be judged anew.
    while True:
        complete = _complete_rows(plan, data, target)
        gappy = [name for name in plan.predictors if data[name].hasnans]
        if (fewer := wishes.response.without_rare(target[complete])) != wishes.response:
            return plan_lab(table, replace(wishes, response=fewer))
        check_rows(plan, target[complete], f" without a gap in {quoted(gappy)}")
        _narrow(plan, data.loc[complete, plan.predictors].copy(), target[complete])
        if set(gappy) <= set(plan.predictors):
            _describe(plan, data[complete], target[complete])
            return plan


def _target(plan: Plan, response: pd.Series) -> pd.Series:
    """The response of the rows that have one, with classes as their places in the list."""
    response = response.dropna()
    if plan.kind == NUMBER:
        numbers = as_numbers(response)
        plan.text_response, plan.infinite = response.dtype.kind not in "iuf", numbers.hasnans
        return numbers.dropna()
    plan.text_response = needs_text(response)
    labels = response.astype(str) if plan.text_response else response
    codes = pd.Series(pd.Index(plan.classes, dtype=object).get_indexer(labels), response.index)
    plan.rare_rows = int((codes < 0).sum())
    return codes[codes >= 0]


def _narrow(plan: Plan, data: pd.DataFrame, target: pd.Series) -> None:
    """Keep the predictors that a model can use on these complete rows."""
    plan.class_rows = [] if plan.kind == NUMBER else np.bincount(target).tolist()
    rarest = min(plan.class_rows, default=len(data))
    plan.sizes = Sizes(len(data), rarest, 10 if plan.kind == TWO else 5)
    plan.common_levels.clear()
    _thin(plan, data)
    check_predictors(plan, data)
    # statsmodels cannot leave out one level's coefficient, as labstats does.
    for name in columns.redundant(data[plan.predictors], partly=plan.kind == NUMBER):
        plan.leave_out(name, "redundant")
    if plan.kind == NUMBER:
        for name in parts_of_total(data[plan.predictors], target):
            _give_away(plan, name)
    plan.coefficients = check_predictors(plan, data)
    plan.most_levels = max((data[name].nunique() for name in plan.categories), default=0)
    check_variation(plan, data, target)


def _give_away(plan: Plan, name: str) -> None:
    if name not in plan.wishes.predictors:
        plan.leave_out(name, "giveaway")
    elif name not in plan.giveaways:
        plan.giveaways.append(name)


def _admit(plan: Plan, column: pd.Series, target: pd.Series) -> pd.Series:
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
    telling = gives_away(column, numeric, target, plan.kind)
    if column.nunique() < 2 and not telling:
        plan.leave_out(name, "constant" if column.count() else "gaps")
    elif not insisted and columns.is_identifier(column, numeric):
        plan.leave_out(name, "identifier")
    elif telling:
        _give_away(plan, name)
    return column


def _as_number(plan: Plan, column: pd.Series) -> pd.Series:
    name = str(column.name)
    if column.dtype.kind == "M":
        plan.dates.append(name)
        return (column - column.min()) / pd.Timedelta(days=1)
    if column.dtype.kind not in "iuf":
        plan.spelt.append(name)
    numbers = as_numbers(column)
    plan.infinite |= numbers.count() < column.count()
    return numbers


def _complete_rows(plan: Plan, data: pd.DataFrame, target: pd.Series) -> pd.Series:
    gaps = data[plan.predictors].isna()
    groups = 0 * target if plan.kind == NUMBER else target
    while True:
        complete = ~gaps[plan.predictors].any(axis=1)
        kept = complete.groupby(groups).mean()
        lost = gaps.loc[groups == kept.idxmin(), plan.predictors].sum()
        optional = lost[(lost > 0) & ~lost.index.isin(plan.wishes.predictors)]
        if kept.min() >= COMPLETE_SHARE or optional.empty:
            return complete
        plan.leave_out(optional.idxmax(), "gaps")


def _thin(plan: Plan, data: pd.DataFrame) -> None:
    """Pool rare levels in `data`, and leave out columns that then hardly vary."""
    # The two-class lab copes with a constant column, but not with a level that a fold lacks.
    two, in_training = plan.kind == TWO, plan.sizes.fewest_in_one_split
    for name in list(plan.numbers):
        fewest = (1 if name in plan.wishes.predictors else FEWEST_UNUSUAL) if two else in_training
        if columns.unusual_rows(data[name]) < fewest:
            plan.leave_out(name, "constant")
    for name in list(plan.categories):
        fewest = plan.sizes.fewest_in_level if two else in_training
        levels, pooled = columns.common_levels(data[name], fewest)
        if len(levels) + pooled < 2:
            plan.leave_out(name, "rare" if data[name].nunique() > 1 else "constant")
            continue
        plan.decimal_codes |= data[name].dtype.kind == "f"
        if pooled:
            plan.common_levels[name] = [level for level in levels if level != POOL]
        data[name] = pd.Categorical(pd.Index(levels, dtype=object).get_indexer(data[name]))


def _describe(plan: Plan, data: pd.DataFrame, target: pd.Series) -> None:
    for names in (plan.giveaways, plan.dates, plan.spelt, plan.labelled):
        names[:] = [name for name in names if name in plan.predictors]
    plan.common_levels = {k: v for k, v in plan.common_levels.items() if k in plan.categories}
    for name in plan.numbers:
        few = 2 < data[name].nunique() <= 10 and (data[name] % 1 == 0).all()
        if few and not plan.wishes.insists_on(name):
            plan.codes.append(name)
    if plan.kind == NUMBER:
        plan.units = columns.handier_units(data[plan.numbers])
    levels = [level for name in plan.categories for level in data[name].unique()]
    plan.awkward = spoil_a_figure([plan.response, *plan.predictors, *plan.classes, *levels])
    least = target.std() if plan.kind == NUMBER else data[plan.numbers].std().min()
    if least > 0:
        plan.decimals = max(0, 3 - int(np.floor(np.log10(least))))
    if plan.kind == TWO and plan.numbers:
        by_class = data[plan.numbers].groupby(target).agg(columns.unusual_rows).sum()
        # Whatever the seed, the training rows must vary within the classes.
        enough = plan.sizes.fewest_in_training
        plan.gaussian = bool(by_class.min() > 0 and by_class.max() >= enough)
    elif plan.kind == SEVERAL and plan.numbers:
        fewest = plan.sizes.fewest_in_one_split
        plan.overlapping = columns.most_telling_overlap(data[plan.numbers], target, fewest)
