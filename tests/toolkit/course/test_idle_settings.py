"""A setting that has no effect is an error; one that has is left alone."""

import pytest
from courses import Course

from labsheet.build.draft import Care, lab_of, run_without_lab, write_draft
from labsheet.course.release import OPEN
from labsheet.course.settings import load_course
from labsheet.course.unlisted import unlisted_templates
from labsheet.errors import CourseError
from labsheet.formats.styles import style_sheet
from labsheet.quarto.project import Project

HOME = "templates/index.qmd.jinja"


def read(tmp_path, quarto="", course="", front="toc: true", text=""):
    made = Course.tiny(tmp_path)
    made.configure(course=course, quarto=quarto)
    made.write(HOME, f"---\n{front}\n---\n\n{text}")
    loaded = load_course(tmp_path)
    write_draft(loaded, lab_of(loaded, "index"), run_without_lab(loaded, "index"), OPEN, Care())
    style_sheet(tmp_path, loaded.settings, "screen.css")
    return Project.of(loaded)


@pytest.mark.parametrize(
    ("settings", "at", "expected"),
    [
        ({"quarto": "format: docx"}, "docx", "labsheet export --to docx"),
        ({"quarto": "format:\n  html: {}\n  pdf: {toc: true}"}, "pdf", "Every build makes"),
        ({"quarto": "format: [html, epub]"}, "epub", "`epub` has no effect"),
        ({"front": "toc: true\nformat: revealjs"}, "revealjs", "`revealjs` has no effect"),
        ({"front": "format:\n  html:\n    code-tools: true"}, "code-tools", "cannot be changed"),
        ({"front": "summary: Words"}, "summary", "belongs under `labsheet:`"),
        ({"quarto": "embed-resources: true"}, "embed", "cannot be changed"),
        ({"quarto": "geometry: margin=1in"}, "geometry", "another of Quarto's formats"),
        ({"quarto": "number-section: false"}, "number-s", "Did you mean `number-sections`?"),
        ({"quarto": "two:\n  title: Two"}, "two:", "Indent it under `labs:`"),
        ({"quarto": "one:"}, "one:", "Indent it under `labs:`"),
        ({"quarto": "pages: {about: About}"}, "pages: {", "belongs under `labsheet:`"),
        ({"quarto": "logo: logo.png"}, "logo", "belongs under `labsheet:`"),
        ({"quarto": "website:\n  search: {type: textbox}"}, "search", "has no options"),
        ({"quarto": "website:\n  site-url: example.org"}, "site-url", "whole address"),
        ({"quarto": "website:\n  navbar:\n    left: [onne.qmd]"}, "onne", "Did you mean `one`?"),
        ({"quarto": "website:\n  page-navigation: true"}, "page-nav", "lists the pages"),
        ({"quarto": "theme: flatley"}, "theme", "Did you mean `flatly`?"),
        ({"quarto": "theme: {dark: [darkly, my.scss]}"}, "theme", "no theme file `my.scss`"),
        ({"course": "logo: logo.pdf"}, "logo", "A browser cannot show"),
    ],
)
def test_it_is_an_error_at_its_line(tmp_path, settings, at, expected):
    (tmp_path / "logo.pdf").write_bytes(b"%PDF")
    with pytest.raises(CourseError) as raised:
        read(tmp_path, **settings)
    file = HOME if "front" in settings else "_quarto.yml"
    assert str(raised.value).startswith(Course(tmp_path).line(file, at) + ":")
    assert expected in str(raised.value)


@pytest.mark.parametrize("name", ["logo.png", "logo.svg"])
def test_a_logo_that_is_no_picture(tmp_path, name):
    (tmp_path / name).write_bytes(b"%PDF")
    with pytest.raises(CourseError, match=f"{name}: This logo cannot be read"):
        read(tmp_path, course=f"logo: {name}")


def test_what_has_an_effect_passes(tmp_path):
    quarto = "author: A\ncrossref: {fig-title: Fig}\nformat: html\nterm: Spring\nlecturer: B\n"
    quarto += "theme: {light: [cosmo, brand, light.scss], dark: default}\n"
    quarto += "toc-depth: 2\ncode-tools: false\nwebsite: {search: false, sidebar: {contents: auto}}"
    front = "title: T\ndate: 2027-01-01\nformat: {html: {toc: false}}"
    project = read(tmp_path, quarto, front=front, text="{{< meta lecturer >}}")
    assert project.config["lecturer"] == "B"


def test_a_template_with_no_entry(tmp_path):
    course = Course.tiny(tmp_path, template='<% include "part.qmd.jinja" %>')
    for name in ("two", "part", "_aside", ".#one"):
        course.write(f"templates/{name}.qmd.jinja", "Words.")
    [problem] = unlisted_templates(load_course(tmp_path))
    assert str(problem).startswith("templates/two.qmd.jinja: This is not built. Add `two:`")


def test_a_new_one_is_noticed_though_nothing_else_changed(built):
    built.run("build")
    built.write("templates/two.qmd.jinja", "Words.")
    assert "This is not built" in built.fails("build")
