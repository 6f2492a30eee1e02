"""Formulas one by one, without Quarto: their text, their tags and their labels."""

import unicodedata

import pytest

from labsheet.course.language import ENGLISH
from labsheet.formats.maths import _run
from labsheet.quarto.equations import labels_of, resolved

WORDS = ENGLISH.group("spoken-")
TEXTS = {
    r"p < 0.001": "p < 0.001",
    r"1{,}089 \text{ rows}, 43.6\%": "1,089 rows, 43.6%",
    r"\log \frac{p}{1 - p} = \beta_0 + \beta_1 x^2": "log(p/(1−p)) = β₀ + β₁x²",
    r"\sqrt{x_i + 1}": "√(x_i + 1)",
    r"e^{-x} \bar y": "e^(−x) ȳ",
    r"\text{my_name, 50% of #}": "my_name, 50% of #",
    r"\text{été}": "été",
    r"\word{a}": "a",
    r"\require{cancel} \cancel{x}": "x",
}


def test_a_formula_reads_as_one_line_of_text():
    made = _run([r"\newcommand{\word}[1]{\text{#1}}"], [(tex, False) for tex in TEXTS], WORDS)
    assert [unicodedata.normalize("NFC", m["text"]) for m in made] == list(TEXTS.values())


def test_tags_stand_at_their_rows_and_an_unknown_label_is_an_error():
    sources = [r"\begin{align} a \tag{A} \\ b \\ c \tag*{C} \end{align}", r"\eqref{nowhere}"]
    rows, unknown = _run([], [(tex, True) for tex in sources], WORDS)
    (first, top), (last, bottom) = rows["tags"]
    assert (first, last) == ("(A)", "C") and top < 1 and bottom > rows["height"] - 1
    assert unknown == {"error": r"it refers to no \label"}


@pytest.mark.parametrize(
    ("tex", "labels", "expected"),
    [
        (r"a \label{x}", {"x": None}, r"a \tag{7}"),
        (r"a \tag{A} \label{x}", {"x": "A"}, r"a \tag{A} "),
        (
            r"\begin{align} a \tag{A} \\ b \label{x} \end{align}",
            {"x": None},
            r"\begin{align} a \tag{A} \\ b \tag{7} \end{align}",
        ),
        (
            r"\label{x} \begin{matrix} 1 \\ 2 \end{matrix} \tag{B}",
            {"x": "B"},
            r" \begin{matrix} 1 \\ 2 \end{matrix} \tag{B}",
        ),
        (r"\eqref{x} \ref{x} \ref{y}", {}, r"\text{(7)} \text{7} \ref{y}"),
    ],
)
def test_a_label_gets_a_number_unless_its_row_has_a_tag(tex, labels, expected):
    assert labels_of(tex) == labels
    assert resolved(tex, {"x": "7"}) == expected
