"""Mistakes that only Quarto or the finished page can find are still told at the author's line."""

from contextlib import closing

import pytest
from courses import Course

from labsheet.build.pipeline import Builder
from labsheet.build.request import Request
from labsheet.course.settings import load_course
from labsheet.errors import CourseError
from labsheet.progress import Progress

TEMPLATE = "templates/one.qmd.jinja"


def problems(root, template, quarto=""):
    course = Course(root)
    course.configure(quarto=quarto)
    course.write(TEMPLATE, template)
    course.write("images/t.png", b"")
    with (
        closing(Builder(root, Progress(quiet=True))) as builder,
        pytest.raises(CourseError) as told,
    ):
        builder.make(load_course(root), Request(to="html"))
    return course, {str(problem.place): problem.message for problem in told.value.problems}


def test_a_refused_setting_is_told_once_at_its_line_without_our_json(tmp_path):
    settings = (
        "toc: maybe\nformat:\n  html:\n    toc-depth: deep\nwebsite:\n  navbar:\n    pinned: 3"
    )
    course, told = problems(tmp_path, "Words.", settings)
    lines = [course.line("_quarto.yml", word) for word in ("maybe", "deep", "pinned")]
    assert sorted(told) == sorted(lines)
    assert "`true` or `false`" in told[lines[0]] and "\n" not in "".join(told.values())


def test_an_open_formula_is_told_where_it_is_and_not_where_its_command_first_was(tmp_path):
    text = "Sound $\\hat\\beta_1$.\n\nOpen $\\beta_1 = 0.\n\nOpen again $\\beta_2 = 0.\n"
    told = problems(tmp_path, text)[1]
    assert list(told) == [f"{TEMPLATE}:3", f"{TEMPLATE}:5"]
    assert "Is a $ missing" in told[f"{TEMPLATE}:3"]


def test_a_path_from_the_templates_folder_is_put_right(tmp_path):
    told = problems(tmp_path, "Words.\n\n![](../images/t.png){fig-alt=Tree}\n")[1]
    assert "Did you mean `images/t.png`?" in told[f"{TEMPLATE}:3"]
