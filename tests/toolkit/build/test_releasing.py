"""Sheets that are not released yet, and solutions on plain pages."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

from courses import Course

from labsheet.build.pipeline import Builder
from labsheet.build.request import Request
from labsheet.course.settings import load_course
from labsheet.progress import Progress

THEORY = """\
See [next week's sheet](exam.qmd#exr-sum), [its PDF](exam.pdf) and [the notes](later.html).

<% exercise "why" %>
Why does ridge never give an exact zero?
<% solution %>
Walruses know that the penalty is smooth at the origin.
<% endsolution %>
<% endexercise %>
"""
EXAM = """\
<% step "load" %>
<% exercise "sum" %>
Add up the pelicans.
<% solution %>
Narwhals would simply count every one of them.
<% endsolution %>
<% endexercise %>
"""


def is_up_to_date_at(course, moment):
    program = (
        "import pathlib, time, labsheet.build.stamp as s, labsheet.build.request as r;"
        f"time.time = lambda: {moment};"
        "print(s.standing_report(pathlib.Path.cwd(), r.Request()))"
    )
    said = subprocess.check_output([sys.executable, "-c", program], cwd=course.root, text=True)
    return "not released" in said


def test_students_get_nothing_of_a_sheet_before_its_time(tmp_path):
    due = datetime.now(UTC).replace(microsecond=0) + timedelta(minutes=30)
    course = Course.tiny(tmp_path, "# %% a\nopen('data/numbers.csv').read()\n", '<% step "a" %>')
    course.append("templates/one.qmd.jinja", "\nThen sit [the test](exam.qmd).\n")
    course.configure(
        course="time-zone: UTC; solutions: hidden; "
        "pages: {theory: Problems, later: {title: Ostrich notes, release: never}}",
        quarto="  resources: [data]\nwebsite: {site-url: 'https://example.org/labs', "
        "navbar: {right: [{text: Zebra paper, href: exam.html}]}}",
    )
    entry = f"title: Zebra paper, solutions: open, release: {due:%Y-%m-%d %H:%M:%S}"
    course.append("_quarto.yml", f"    exam: {{{entry}}}\n")
    course.write("analysis/labs/exam.py", "# %% load\nopen('data/birds.csv').read()\n")
    course.write("data/birds.csv", "kind\ntoucan\n")
    course.write("templates/exam.qmd.jinja", EXAM)
    course.write("templates/theory.qmd.jinja", THEORY)
    course.write("templates/later.qmd.jinja", "Ostriches come later.\n")

    said = course.run("build")
    assert f"exam: not released until {due:%Y-%m-%d %H:%M} UTC" in said
    assert "later: not released\n" in said and "theory: solutions hidden" in said
    published = course.everything_published()
    secrets = ["zebra", "pelican", "narwhal", "toucan", "ostrich", "walrus", "exam.", "later.html"]
    assert [secret for secret in secrets if secret in published] == []
    assert [name for name in course.state() if "exam" in name or "birds" in name] == []
    assert "data/numbers.csv" in course.state() and "exact zero" in published
    assert "sheet, its PDF and the notes." in course.text("_site/theory.html")
    assert "Narwhals" in course.text("_instructor/exam-solutions.pdf")
    paper = course.text("_instructor/unreleased/exam.pdf")
    assert "pelicans" in paper and "Narwhals" not in paper

    builder = Builder(tmp_path, Progress(quiet=True))
    preview = builder.make(load_course(tmp_path), Request(to="html"), True, every_sheet=True).site
    builder.close()
    assert b"pelicans" in preview["exam.html"]
    assert b"Ostrich notes (not released)" in preview["index.html"]

    assert is_up_to_date_at(course, due.timestamp() - 1)
    assert not is_up_to_date_at(course, due.timestamp())

    course.edit("templates/theory.qmd.jinja", "#exr-sum", "#exr-sun")
    assert "Did you mean `exr-sum`?" in course.fails("build", "one", "--to", "html")
    course.edit("templates/theory.qmd.jinja", "#exr-sun", "#exr-sum")

    course.edit("_quarto.yml", f"{due:%Y-%m-%d}", "2020-01-01")
    assert "exam: solutions open" in course.run("build", "--to", "html")
    assert 'exam.html#exr-sum"' in course.text("_site/theory.html")
    assert "data/birds.csv" in course.state()
    assert "unreleased/exam.pdf" not in course.state("_instructor")
