"""Giving answers in a notebook, and the rules by which they are right."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from labstats.answers import AnswerSheet, Given, as_answer, is_right, records_in, sealed
from labstats.answers._records import as_html

TABLE = pd.DataFrame({"no": [9, 34], "yes": [5, 56]}, index=["down", "up"])
SLOPES = pd.Series({"Intercept": 0.2669, "Lag2": 0.05844})


@pytest.mark.parametrize(
    ("given", "answer", "right"),
    [
        (0.436, 0.436179, True),
        (0.44, 0.436179, False),
        (np.float32(0.4362), 0.436179, True),
        (Fraction(1, 3), 0.33333, True),
        (Decimal("2.5"), 2.5, True),
        (np.array([[7.0]]), 7, True),
        (pd.Series([7]), 7, True),
        (7.01, 7, False),
        (TABLE.iloc[::-1, ::-1], TABLE, True),
        (TABLE.to_numpy(), TABLE, True),
        ([[9, 5], [34, 56]], TABLE.to_dict(), True),
        (pl.DataFrame({"yes": [5, 56], "no": [9, 34]}), TABLE, True),
        (TABLE.T, TABLE, False),
        (TABLE.set_axis(["up", "down"]), TABLE, False),
        ([9, 5, 34, 56], TABLE, False),
        (SLOPES.iloc[::-1].round(4), SLOPES, True),
        (SLOPES.rename({"Intercept": "const"}), SLOPES, True),
        (SLOPES.iloc[::-1].to_frame().T, SLOPES, True),
        ((0.267, 0.06), SLOPES, False),
        ([1, -3e-17], [1.0, 2e-17], True),
        (pd.array([1, None]), [1, float("nan")], True),
        ([1, 0], [1, None], False),
        ({"b", "a"}, ["a", "b"], True),
        (1, [1, 1], False),
    ],
)
def test_what_is_right_is_the_same_after_saving(given, answer, right):
    record = Given("lab", "", "check", as_answer(given), 1.0)
    assert list(records_in(as_html(['"<&'], [record]))) == [record]
    assert is_right(record.value, as_answer(answer), None) == right


@pytest.mark.parametrize(
    "value",
    [None, float("nan"), [], [[1], [2, 3]], np.ones((2, 2, 2)), range(10**9), 10**400, len, 1j],
    ids=range(9),
)
def test_what_is_no_answer_is_refused(value):
    with pytest.raises(ValueError, match=r"^it"):
        as_answer(value)


@pytest.mark.parametrize(
    ("wanted", "value", "said"),
    [
        ("number", 0.25, "recorded 0.25\n✓ right"),
        ("number", "25%", "recorded 0.25\n✓ right"),
        ("number", "0,25", "recorded 0.25\n✓ right"),
        ("number", "5 / 20", "recorded 0.25\n✓ right"),
        ("number", "−1,5/6", "recorded -0.25\n✗ wrong"),
        ("number", "1/0", "✗ wants-number"),
        ("number", "1/2/2", "✗ wants-number"),
        (["1/3", "1/2"], 1 / 3, "recorded 1/3\n✗ wrong"),
        (["1/3", "1/2"], 0.46, "✗ wants-choice"),
        ("number", 3, "recorded 3\n✗ wrong"),
        ("number", [1, 2], "✗ wants-number"),
        ("number", "nan", "✗ wants-number"),
        ("table", 1, "✗ wants-table"),
        ("number", ..., "blank"),
        (["Lag 1", "Lag 2"], " lag2", "recorded Lag 2\n✗ wrong"),
        (["−0.33", "0.25"], -1 / 3, "recorded −0.33\n✗ wrong"),
        (["10,000", "7"], np.int64(10_000), "recorded 10,000\n✗ wrong"),
        (["True", "False"], np.False_, "recorded False\n✗ wrong"),
        (["2", "7"], 2.4, "✗ wants-choice"),
    ],
)
def test_a_cell_says_what_it_recorded(capsys, wanted, value, said):
    names = ["blank", "right", "wrong", "missing", "complete"]
    names += ["wants-number", "wants-table", "wants-choice"]
    words = {name: name for name in names} | {"recorded": "recorded {value}"}
    sheet = AnswerSheet("lab", {"q": ["Q", wanted]}, words, open_answers=sealed({"q": (0.25, 0)}))
    sheet.give("q", value)
    sheet.summary()
    left = "complete" if said.startswith("recorded") else "missing\nQ"
    assert capsys.readouterr().out == f"{said}\n{left}\n"
