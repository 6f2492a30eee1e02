"""`labsheet add`: the blank lab, the entry in the settings, and what is refused."""

import ast
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from labsheet.commands.add.command import add_lab
from labsheet.commands.new.command import new_course
from labsheet.commands.scaffold.entries import with_labs
from labsheet.commands.scaffold.literals import assignment
from labsheet.course.settings import load_course
from labsheet.errors import CourseError


def add(root, name, title=None, response=None):
    lists = {"predictors": [], "categories": [], "numbers": []}
    return add_lab(root, name, title=title, data=None, response=response, event=None, **lists)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def course(tmp_path):
    (tmp_path / "_quarto.yml").write_text("labsheet:\n  labs:\n    old:\n")
    return tmp_path


def test_a_blank_lab_builds_at_once(labsheet, tmp_path):
    new_course(tmp_path, empty=True)
    assert labsheet(tmp_path, "add", "first", "--title", 'Lines: "fit" #1').returncode == 0
    built = labsheet(tmp_path, "build", "--to", "html", "--solutions", "open")
    assert built.returncode == 0, built.stderr
    page = (tmp_path / "_site/first.html").read_text()
    assert "#1" in page
    assert "The spread about the line" in page


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "labsheet:  # ours\n  labs:\n    a:   {title: A}  # first\n\n  # Look\n  paper: a4\n",
            "labsheet:  # ours\n  labs:\n    a:   {title: A}  # first\n"
            "    b:\n      title: B\n\n  # Look\n  paper: a4\n",
        ),
        (
            "labsheet:\n    labs:\n        a:\n            summary: >-\n                One\n\n"
            "                # Two\n# Quarto\ntoc: true",
            "labsheet:\n    labs:\n        a:\n            summary: >-\n                One\n\n"
            "                # Two\n        b:\n            title: B\n# Quarto\ntoc: true\n",
        ),
        (
            "labsheet:\n  labs:\n    a:\n  # old:\n    c:\n",
            "labsheet:\n  labs:\n    a:\n  # old:\n    c:\n    b:\n      title: B\n",
        ),
        (
            "labsheet:\n  labs: {}  # none\n",
            "labsheet:\n  labs:     # none\n    b:\n      title: B\n",
        ),
        ("labsheet:\n  code: '1'", "labsheet:\n  code: '1'\n  labs:\n    b:\n      title: B\n"),
        ("labsheet:\ntoc: true\n", "labsheet:\n  labs:\n    b:\n      title: B\ntoc: true\n"),
        (
            "---\nx:\n- ~\n- [ 1,\n  True ]\nlabsheet:\n  labs:\n    a:\n      title: one\n"
            "        two\n      solutions: 2027-03-15 09:00:00\ny:\n    z:   1\n",
            "---\nx:\n- ~\n- [ 1,\n  True ]\nlabsheet:\n  labs:\n    a:\n      title: one\n"
            "        two\n      solutions: 2027-03-15 09:00:00\n    b:\n      title: B\n"
            "y:\n    z:   1\n",
        ),
        (
            "labsheet:\n  labs:\n\n# Quarto\ntoc: true\n",
            "labsheet:\n  labs:\n    b:\n      title: B\n\n# Quarto\ntoc: true\n",
        ),
    ],
)
def test_the_entry_is_the_only_change_to_the_settings(before, after):
    after = re.sub(r"( +)title: B\n", r"\g<0>\1solutions: hidden\n", after)
    assert with_labs(before, {"b": {"title": "B"}}) == after


def test_settings_in_braces_keep_their_comments():
    after = with_labs("# Mine\nlabsheet: {labs: {a: {title: A}}}\n", {"2024": {"title": "no"}})
    assert after.startswith("# Mine\n")
    labs = YAML(typ="safe").load(after)["labsheet"]["labs"]
    assert labs == {"a": {"title": "A"}, "2024": {"title": "no", "solutions": "hidden"}}


def test_uneven_indents_keep_their_meaning_and_an_anchor_is_refused():
    after = with_labs("labsheet:\n  labs:  # Mine\n       a:\n        title: A\n", {"b": {}})
    assert "# Mine" in after
    labs = YAML(typ="safe").load(after)["labsheet"]["labs"]
    assert labs == {"a": {"title": "A"}, "b": {"solutions": "hidden"}}
    with pytest.raises(CourseError, match="without anchors"):
        with_labs("labsheet:\n  labs: &all\n    a:\nother: *all\n", {"b": {}})


def test_windows_line_ends_are_kept(course):
    before = "\ufefflabsheet:\r\n  title: É\r\n  labs:\r\n".encode()
    (course / "_quarto.yml").write_bytes(before)
    add(course, "my-lab")
    assert (
        course / "_quarto.yml"
    ).read_bytes() == before + b"    my-lab:\r\n      title: My lab\r\n      solutions: hidden\r\n"


@pytest.mark.parametrize("title", ["a: b # c", "two\nlines", "- 'x' \"y\"", "1.0", "\u2028é"])
def test_any_title_reads_back(course, title):
    add(course, "lab", title)
    assert load_course(course).settings.labs["lab"].title == title


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("old", "already has `old`"),
        ("My Lab", "lower-case"),
        ("../up", "lower-case"),
        ("index", "taken"),
        ("statistics", "would hide Python's module"),
        ("pandas", "would hide Python's module"),
        ("mine", "templates/mine.qmd.jinja: This file already exists"),
    ],
)
def test_a_bad_name_changes_nothing(course, name, message):
    (course / "templates").mkdir()
    (course / "templates/mine.qmd.jinja").write_text("mine")
    before = contents(course)
    with pytest.raises(CourseError, match=message):
        add(course, name)
    assert contents(course) == before


def test_a_failure_part_way_changes_nothing(course):
    (course / "templates").write_text("a file where a folder must go")
    before = contents(course)
    with pytest.raises(CourseError, match="Nothing was changed"):
        add(course, "lab")
    assert contents(course) == before


def test_a_response_needs_data(course):
    with pytest.raises(CourseError, match="--data FILE"):
        add(course, "lab", response="y")


NAMES = st.text(max_size=20) | st.text("ab '\"\\\n", min_size=60, max_size=200)


@given(NAMES | st.lists(NAMES | st.integers(0, 99)) | st.dictionaries(NAMES, st.lists(NAMES)))
def test_a_literal_reads_back_and_fits_the_page(value):
    source = assignment("common_levels", value)
    assert ast.literal_eval(ast.parse(source).body[0].value) == value
    assert max(map(len, source.split("\n"))) <= 84
