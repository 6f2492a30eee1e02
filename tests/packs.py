"""Small labs whose packs are made and rehearsed, without Quarto."""

from textwrap import dedent

import pytest
from courses import Course

from labsheet.course.release import HIDDEN
from labsheet.errors import CourseError


def sheet(*parts):
    """A step's name shows it; `!name` is an exercise that it solves; the rest is as written."""
    solved = '<% exercise "{0}" %>\nQ\n<% solution %>\n<% step "{0}" %>\n<% endsolution %>\n'
    return "\n".join(
        f"{solved.format(part[1:])}<% endexercise %>"
        if part[0] == "!"
        else f'<% step "{part}" %>'
        if part.isidentifier()
        else part
        for part in parts
    )


def course_of(tmp_path, script, template, files=(), lab=""):
    course = Course.tiny(tmp_path / "course", script, template, lab)
    for name, text in dict(files).items():
        course.write(name, dedent(text))
    return course


def packed(course, release=HIDDEN):
    return course.draft(release, pack=True, rehearse=True)


def refusal(course, release=HIDDEN):
    with pytest.raises(CourseError) as raised:
        packed(course, release)
    return str(raised.value)
