"""The template language: formats, claims, and the mistakes that it catches."""

import pytest
from courses import Course
from hypothesis import given, settings
from hypothesis import strategies as st

from labsheet.build.draft import Care, write_draft
from labsheet.course.release import HIDDEN, OPEN
from labsheet.course.settings import load_course
from labsheet.errors import CourseError
from labsheet.quarto.manuscript import Manuscript
from labsheet.worksheet.model import Check, Exercise, Prose
from labsheet.worksheet.wording import Wording

SCRIPT = """\
# %% facts
import labstats, pandas as pd, matplotlib.pyplot as plt
error, other, weeks, names = 0.436179, 0.4536, 1089, ["Lag1", "Lag2", "Lag4"]
fit = {"p": {"Lag2": 0.0275}, "values": 3}
summary, nothing, twice, model = 4, float("nan"), 1, object()
frame, wider = pd.DataFrame({"v": [1, None, 3]}), pd.DataFrame({"v": [4, 5, 6]})
slopes = {"b": 1}
# %% again
twice = 2
frame.dropna(inplace=True)
slopes["b"] = 2
wider["w"] = 0
# %% answer
answer = error * 2
# %% derived
half = answer / 2
# %% later
print(answer)
# %% plot
plt.plot([1, 2])
# %% refit
fit["p"]["Lag3"] = 0.5
# %% use
print(fit)
"""
SOLVED = (
    '<% exercise "e" %>\nQ\n'
    '<% solution %>\n<% step "answer" %>\n<% endsolution %>\n<% endexercise %>\n'
)


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    course = Course.tiny(tmp_path_factory.mktemp("templates"), SCRIPT)
    run = course.lab().run()

    def draft(template, release=OPEN):
        course.write("templates/one.qmd.jinja", template)
        return write_draft(load_course(course.root), course.lab(), run, release, Care())

    draft.course = course
    return draft


def prose(draft):
    return " ".join(p.text.strip() for p in draft.public.pieces() if isinstance(p, Prose))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("error", "0.4362"),
        ("0.1 + 0.2", "0.3"),
        ("2005", "2005"),
        ("round(1234.5678, 2)", "1,234.57"),
        ("error | round(6)", "0.436179"),
        ("error | round(1, 'ceil')", "0.5"),
        ("round(2.5)", "3"),
        ("len(wider)", "3"),
        ("wider | listing", "v and w"),
        ('"<<"', "<<"),
        ("30000.0", "30,000"),
        ("-1496.25 | number(1)", "−1,496.3"),
        ("-0.0001 | number(2)", "0.00"),
        ("0.059449 | significant", "0.0594"),
        ("0.09996 | significant", "0.100"),
        ("0.000000713 | significant(2)", "7.1\xa0×\xa010⁻⁷"),
        ("error | percent", "43.6%"),
        ("fit.p.Lag2 | pvalue", "= 0.028"),
        ("0.0496 | pvalue", "= 0.0496"),
        ("0.00004 | pvalue", "< 0.001"),
        ("2 | words | capitalize", "Two"),
        ("21 | words", "21"),
        ("names | plural('is', 'are')", "are"),
        ("names[:1] | counted('predictor')", "one predictor"),
        ("0 | counted('class', 'classes')", "no classes"),
        ("names | listing", "Lag1, Lag2 and Lag4"),
        ("names[1:] | code | listing('or')", "`Lag2` or `Lag4`"),
        ("[] | listing", "none"),
        ("error | compare(other)", "lower than"),
        ("(0.1 + 0.2) | compare(0.3)", "the same as"),
        ("fit.values + max(summary, 1)", "7"),
    ],
)
def test_formats_and_wording(fill, expression, expected):
    assert prose(fill(f"<< {expression} >>")) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(-1e9, 1e9), st.integers(0, 2))
def test_a_formatted_number_is_the_nearest_one(value, decimals):
    shown = float(Wording().number(value, decimals).replace(",", "").replace("−", "-"))
    assert abs(shown - value) <= 0.5 * 10**-decimals + 1e-11 * abs(value)


def test_braces_belong_to_tex_and_quarto(fill):
    text = r"$\frac{{a}}{b}$ {#sec-x} {{< meta title >}} {% x"
    assert prose(fill(text)) == text


def test_a_box_may_speak_of_a_solution_and_code_may_show_any_syntax(fill):
    text = '::: {.callout-tip collapse="true"}\n## A closed-form solution\n`{{ x }}`\n:::'
    assert prose(fill(text)) == text


def test_a_tag_at_the_end_of_a_line_does_not_join_words(fill):
    assert (
        prose(fill("a <% claim true %>b<% endclaim %>\nc\n<% if true %>\nd\n<% endif %>\ne"))
        == "a b\nc\nd\ne"
    )


def test_every_false_claim_is_listed_with_its_line_sentence_and_values(fill):
    template = (
        '<% claim names == ["Lag1", "Lag2", "Lag4"] %>True.<% endclaim %>\n'
        '<% claim names == ["Lag2"] %>Only << names[1] >>\nmatters.<% endclaim %>\n'
        '<% for name in ["Lag2"] %>\n'
        "<% claim fit.p[name] > error %>It is large.<% endclaim %>\n"
        "<% endfor %>\n"
    )
    with pytest.raises(CourseError) as raised:
        fill(template)
    first, second = map(str, raised.value.problems)
    assert first.startswith("templates/one.qmd.jinja:2:")
    assert "“Only Lag2 matters.”" in first and "names = ['Lag1', 'Lag2', 'Lag4']" in first
    assert second.startswith("templates/one.qmd.jinja:5:")
    assert "fit.p[name] = 0.0275" in second and "error = 0.436179" in second


def test_a_claim_in_a_hidden_solution_is_still_checked(fill):
    with pytest.raises(CourseError, match="no longer true"):
        fill(SOLVED.replace('<% step "answer" %>', "<% claim false %>So.<% endclaim %>"), HIDDEN)


@pytest.mark.parametrize(
    ("template", "line", "expected"),
    [
        ("a\n<< eror >>", 2, "`eror` is not defined. Did you mean `error`?"),
        ("a\nb\n<< fit.p.lag2 | number >>", 3, "Did you mean `Lag2`?"),
        ("<< error | precent >>", 1, "Did you mean `percent`?"),
        ("<< names >>", 1, "`| listing`"),
        ("<< nothing | number >>", 1, "This value is nan"),
        ("<< model.score >>", 1, "an object of type object, which is not kept"),
        ("<< twice >>", 1, "one value after step `facts` and another after step `again`"),
        ("<< len(frame.v) >>", 1, "one value after step `facts` and another after step `again`"),
        ("<< slopes.b >>", 1, "one value after step `facts` and another after step `again`"),
        ("<< error:.2f >>", 1, "number(2)"),
        ("$p << n$", 1, "For a plain <<"),
        ("a\n{{ error | percent }}", 2, "would be printed as it stands"),
        ('{% step "facts" %}', 1, "would be printed as it stands"),
        ("a\nIt is `{python} error`.", 2, "would not run"),
        ("a\n\n```{python}\nerror\n```", 3, "would not run"),
        ('a\n::: {.callout-tip collapse="true"}\n## Show solution\nx\n:::', 2, "hide nothing"),
        ("::: callout-note\n\n## Solution\nx\n:::", 1, "would hide nothing"),
        ("<details><summary>Solution 2</summary>x</details>", 1, "would hide nothing"),
        ('<% figure "facts", alt="A" %>C<% endfigure %>', 1, "draws no figure"),
        ("<< error +", 1, "cannot be read"),
        ('\n<% step "fact" %>', 2, "Did you mean `facts`?"),
        ('<% step "facts", cod=false %>', 1, "unexpected keyword argument 'cod'"),
        ('<% step "plot" %>', 1, "draws a figure that the worksheet does not place"),
        ('<% exercise "e" %>\n<% soluton %>', 2, "Did you mean `solution`?"),
        (
            '<% exercise "e" %>\n<% solution %>\nx\n<% endexercise %>',
            4,
            "`endexercise` is out of place",
        ),
        ("<% solution %>x<% endsolution %>", 1, "goes inside an `exercise`"),
        ("a\n{% solution %}x{% endsolution %}", 2, "would hide nothing"),
        ("a\n\n< % solution %>", 3, "would hide nothing"),
        ("<solution>x</solution>", 1, "would hide nothing"),
        ("<% if true %>\n\n::: {.soluton}\nx\n:::\n<% endif %>", 3, "would hide nothing"),
        ('::: {.callout-tip title="Solution" collapse="true"}\nx\n:::', 1, "would hide nothing"),
        ("---\nsolutions: hidden\n---\n", 2, "has no effect here"),
        (SOLVED + "<< answer >>", 7, "solution of exercise `e`"),
        (SOLVED + "<< half | percent >>", 7, "solution of exercise `e`"),
        (SOLVED + "<% set copy = answer %>\n<< copy >>", 8, "solution of exercise `e`"),
        (SOLVED + '<% figure "plot", alt="At " ~ answer %>C<% endfigure %>', 7, "solution of"),
        (SOLVED + '<% step "later" %>', 7, "would fail for a student who has not solved that"),
        (
            SOLVED.replace("answer", "refit") + '<% step "use" %>',
            7,
            "whose step `refit` changes `fit`",
        ),
        (SOLVED + '<% step "answer" %>', 7, "shown both in a solution and outside"),
        ('<% step "later" %>\n<% step "answer" %>', 1, "which is shown later"),
        (
            '<% exercise "e" %>\n<% check "x", choices=["a", "b"] %><% endexercise %>',
            2,
            "exactly one of",
        ),
        ('<% include "gone.jinja" %>', 1, "gone.jinja"),
    ],
)
def test_a_mistake_is_reported_at_its_line(fill, template, line, expected):
    with pytest.raises(CourseError) as raised:
        fill(template)
    problem = raised.value.problems[0]
    assert problem.place[:2] == ("templates/one.qmd.jinja", line)
    assert expected in problem.message


def test_a_solutions_value_may_be_tested_or_revealed_on_purpose(fill):
    text = "<% claim answer < 1 %>Small.<% endclaim %> << answer | reveal | number(2) >>"
    assert prose(fill(SOLVED + text)).endswith("Small. 0.87")


def test_a_withheld_solution_is_not_in_what_quarto_gets(fill):
    draft = fill(
        SOLVED.replace("Q\n", "Q\n<% check answer %>\n").replace(
            "<% step", "Secret << answer >>\n<% step"
        ),
        HIDDEN,
    )
    assert "Secret 0.8724" in draft.whole.exercises[0].solutions[0].body[0].text
    assert "Secret" not in Manuscript(draft.public).markdown
    assert [type(piece) for piece in draft.public.pieces()] == [Exercise, Prose, Check]
    assert "0.87" not in repr(draft.public)


def test_the_course_can_add_and_replace_macros(fill):
    macros = "<% macro aims() %>Goals: << caller() >><% endmacro %>\n"
    macros += "<% macro unit(x) %><< x >> kg<% endmacro %>"
    fill.course.write("templates/macros.jinja", macros)
    try:
        assert (
            prose(fill("<% call aims() %>run<% endcall %>, << unit(weeks) >>"))
            == "Goals: run, 1089 kg"
        )
    finally:
        (fill.course.root / "templates/macros.jinja").unlink()
