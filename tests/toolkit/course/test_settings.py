"""`_quarto.yml`: no slip in it may open a solution in silence."""

from datetime import date

import pytest
from courses import Course

from labsheet.course.release import release_of
from labsheet.course.settings import load_course
from labsheet.errors import CourseError


@pytest.mark.parametrize(
    ("settings", "at", "expected"),
    [
        ({"lab": "solution: hidden"}, "solution", "Did you mean `solutions`?"),
        ({"lab": "solutions: hiden"}, "hiden", "Did you mean `hidden`?"),
        ({"lab": "solutions: false"}, "false", "is not `open`, `hidden` or a date"),
        ({"lab": "solutions: 01/02/2027"}, "2027", "a date such as 2027-03-15"),
        ({"lab": "solutions: "}, "solutions", "is not `open`, `hidden` or a date"),
        ({"lab": "solutions: hidden, solutions: open"}, "solutions", "duplicate key"),
        ({"lab": "class-set: {seed: [a]}"}, "class-set", "Did you mean `seeds`?"),
        ({"course": "solutons: hidden"}, "solutons", "Did you mean `solutions`?"),
        ({"course": "colour: blue"}, "colour", "hexadecimal"),
        ({"course": "paper: a5"}, "paper", "'a4' or 'letter'"),
        ({"course": "logo: gone.png"}, "logo", "There is no file `gone.png`"),
        ({"quarto": "solutions: hidden"}, "solutions", "has no effect here"),
        ({"quarto": "website: {solution: hidden}"}, "solution", "has no effect here"),
    ],
)
def test_a_slip_is_an_error_at_its_line(tmp_path, settings, at, expected):
    course = Course.tiny(tmp_path)
    course.configure(**settings)
    with pytest.raises(CourseError) as raised:
        load_course(tmp_path)
    assert str(raised.value).startswith(course.line("_quarto.yml", at) + ":")
    assert expected in str(raised.value)


def test_misspelt_names_get_a_suggestion(tmp_path):
    course = Course.tiny(tmp_path, lab="solutions: hidden, open: [meen]")
    assert "Did you mean `one`?" in course.fails("build", "onne")
    assert "has no exercise `meen`. Did you mean `mean`?" in course.fails("build")
    course.edit("_quarto.yml", "one:", "onne:")
    assert "Did you mean `one.py`?" in course.fails("build")
    course.edit("_quarto.yml", "labsheet:\n", "labshet:\n")
    assert "Is `labshet:` meant" in course.fails("build")


@pytest.mark.parametrize(
    ("lab", "course", "override", "said"),
    [
        ("", "", None, "solutions open"),
        ("", "solutions: hidden", None, "solutions hidden"),
        ("solutions: open", "solutions: hidden", None, "solutions open"),
        ("solutions: 2027-03-15", "", None, "solutions open"),
        ("solutions: '2027-03-16'", "", None, "solutions hidden until 2027-03-16"),
        ("solutions: hidden, open: mean", "", None, "solutions hidden, except mean"),
        ("solutions: hidden", "", "open", "solutions open"),
        ("solutions: open, open: [mean]", "", "hidden", "solutions hidden"),
    ],
)
def test_what_is_open_on_a_day(tmp_path, lab, course, override, said):
    Course.tiny(tmp_path, lab=lab, course=course)
    assert str(release_of(load_course(tmp_path), "one", override, date(2027, 3, 15))) == said
