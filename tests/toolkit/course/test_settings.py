"""`_quarto.yml`: no slip in it may open a solution in silence."""

import pytest
from courses import Course

from labsheet.course.settings import load_course
from labsheet.errors import CourseError


@pytest.mark.parametrize(
    ("settings", "at", "expected"),
    [
        ({"lab": "solution: hidden"}, "one:", "Did you mean `solutions`?"),
        ({"lab": "solutions: hiden"}, "hiden", "Did you mean `hidden`?"),
        ({"lab": "solutions: false"}, "false", "is not `open`, `hidden` or a date"),
        ({"lab": "solutions: 01/02/2027"}, "2027", "a date such as 2027-03-15"),
        ({"lab": "solutions: "}, "one:", "is not `open`, `hidden` or a date"),
        ({"lab": "solutions: hidden, solutions: open"}, "one:", "duplicate key"),
        ({"lab": "solutions: 2027-02-30"}, "2027", "There is no `2027-02-30`"),
        ({"lab": "release: 2027-03-15 25:00"}, "2027", "hour must be"),
        ({"lab": "release: 2027-03-15 2pm"}, "2027", "or 2027-03-15 14:00"),
        ({"lab": "release: 0027-03-15"}, "0027", "The year must lie between"),
        ({"lab": "release: hidden"}, "release", "is not `never` or a date"),
        ({"lab": "release: "}, "release", "is not `never` or a date"),
        ({"course": "release: never"}, "release", "is not a setting here"),
        ({"course": "time-zone: Los Angeles"}, "zone", "Did you mean `America/Los_Angeles`?"),
        ({"course": "time-zone: Europe/Londn"}, "zone", "Did you mean `Europe/London`?"),
        ({"course": "time-zone: Europe"}, "zone", "is not a time zone"),
        ({"course": "time-zone: localtime"}, "zone", "is not a time zone"),
        ({"quarto": "release: never"}, "release", "has no effect here"),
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
    assert "Did you mean `one.qmd.jinja`?" in course.fails("build")
    course.edit("_quarto.yml", "labsheet:\n", "labshet:\n")
    assert "Is `labshet:` meant" in course.fails("build")
