"""Formulas and tables that cannot be used are explained."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stats.simulated_people import DATA

import labstats
from labstats import DataError, DataWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ hieght", "no column 'hieght'. Did you mean 'height'"),
        ("Y ~ .", "Did you mean 'y'"),
        ("y ~ . - Group", "Did you mean 'group'"),
        ("y ~ log(heigth)", "Did you mean 'height'"),
        ("y ~ body mass", "backticks: `body mass`"),
        ("y ~ lg(height)", "cannot call 'lg'. Did you mean 'log'"),
        ("y ~ log(height", "never closes"),
        ("y ~ log(group)", "'group' does not hold numbers"),
        ("y ~ I(height.__class__)", "no column"),
        ("y ~ I(height[0])", "Cannot read"),
        ("y ~ I(1 / (height - height))", "infinite"),
        ("y ~ I(2)", "uses no column"),
        ("y ~ poly(height, 0)", "degree"),
        ("y ~ relevel(group, 'x')", "no level 'x'"),
        ("y ~ height > 0", r"inside I\("),
        ("y ~ height +", "cannot be read"),
        ("y ~ height group", "cannot be read"),
        ("y ~ 2 * height", "cannot be read"),
        ("y ~ (height", "cannot be read"),
        ("y ~ y + height", "is the response"),
        ("y ~ 0", "nothing to estimate"),
        ("y + group ~ height", "one response"),
        ("~ height", "response ~ predictors"),
        ("y", "response ~ predictors"),
        (None, "must be text"),
    ],
)
def test_a_bad_formula_is_explained(formula, message):
    with pytest.raises(DataError, match=message):
        labstats.logistic(formula, DATA)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from([*"+-*/:^().,`102!", "height", "group", "log(", "I("]), max_size=7))
@pytest.mark.filterwarnings("ignore::labstats.DataWarning")
def test_any_formula_gives_a_fit_or_a_data_error(tokens):
    try:
        assert labstats.logistic("y ~ " + " ".join(tokens), DATA).deviance > 0
    except DataError as error:
        assert len(str(error)) > 20


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.to_numpy(), "DataFrame, not a ndarray"),
        (DATA.iloc[:0], "no rows"),
        (DATA.assign(notes=None), "No row is complete.*'notes'"),
        (DATA.assign(id=[f"s{i}" for i in range(60)]), "'id'.*identifier"),
        (DATA.assign(day=pd.date_range("2020", periods=60)), "'day' holds datetime"),
        (DATA.assign(height=np.inf), "'height' has an infinite value"),
        (DATA.assign(tags=[["a"]] * 60), "'tags' holds lists"),
        (pd.concat([DATA, DATA["height"]], axis=1), "2 columns named 'height'"),
    ],
)
def test_a_bad_table_is_explained(data, message):
    with pytest.raises(DataError, match=message):
        labstats.logistic("y ~ .", data)


def test_numbers_stored_as_text_are_pointed_out():
    data = DATA.assign(age=["?", *map(str, range(29))] * 2)
    with pytest.warns(DataWarning) as caught:
        labstats.logistic("y ~ age", data)
    assert "'age' looks numeric but is stored as text, because of '?'" in str(caught[0].message)
