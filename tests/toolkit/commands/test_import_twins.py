"""A notebook with solutions is marked by its students' copy: SECRET is what only it has."""

import ast
import json
import random

import pytest
from courses import Course
from notebooks import code, notebook, unrun_worksheet

from labsheet.commands.import_labs.command import import_labs
from labsheet.course.release import HIDDEN
from labsheet.course.settings import load_course
from labsheet.worksheet.edition import released
from labsheet.worksheet.model import Prose, Shown

OPENING = ["We study the heights of trees.\n\nThe data are below.", code("heights = [3, 4, 8]")]


def texts(worksheet):
    pieces = (p for p in worksheet.pieces() if type(p) in (Prose, Shown))
    return [p.text if isinstance(p, Prose) else p.code for p in pieces]


def bring(root, theirs, ours, names=("mine/lab.ipynb", "mine/lab_solutions.ipynb")):
    """The report, and what students and the lecturer get."""
    course = Course(root / "course")
    course.write("_quarto.yml", "labsheet: {}\n")
    for name, cells in zip(names, (theirs, ours), strict=True):
        Course(root).write(name, notebook(*OPENING, *cells))
    said = "\n".join(import_labs(course.root.resolve(), [root / names[1]], "one"))
    assert (root / names[1]).read_text() == notebook(*OPENING, *ours)
    whole = unrun_worksheet(course)
    return said, "\n".join(texts(released(whole, HIDDEN))), "\n".join(texts(whole))


# The students' cells, the lecturer's, and what students must still read.
PAIRS = {
    "a cell of code": (["Add them."], ["Add them.", code("SECRET = 1")], "Add them."),
    "a cell of prose": (["Why is it so?"], ["Why is it so?", "As SECRET."], "Why is it so?"),
    "below the question": (["Why is it so?"], ["Why is it so?\nAs SECRET."], "Why is it so?"),
    "on its line": (["Is the line straight?"], ["Is the line straight? SECRET"], "straight?"),
    "a blank": (["The mean height is ___ m."], ["The mean height is SECRET m."], "is ___ m."),
    "a formula": (
        ["Derive it.\n\n$$\na = b\n$$"],
        ["Derive it.\n\n$$\na = b\n$$\n\n$$\na = b\n+ SECRET\n$$"],
        "a = b",
    ),
    "a named value": (
        [code("total = ...\nprint(total)")],
        [code("total = SECRET(heights)\nprint(total)")],
        "total = ...\nprint(total)",
    ),
    "a body": (
        [code("def f(x):\n    # Halve it.\n    pass")],
        [code("def f(x):\n    # Halve it.\n    y = SECRET(\n        x)\n    return y")],
        "def f(x):\n    # Halve it.\n    ...",
    ),
    "an argument": ([code("g(a=1,\n  b=...)\nh()")], [code("g(a=1,\n  b=SECRET)\nh()")], "h()"),
    "a comment": ([code("# Is it big?\nf()")], [code("# Is it big?\n# SECRET\nf()")], "f()"),
    "beside a marker": (
        [code("f()\ng()")],
        [code("f()\n### BEGIN SOLUTION\nSECRET\n### END SOLUTION\ng()\nSECRET(2)")],
        "g()",
    ),
    "above a placeholder": (
        [code("f()\n# Your code here")],
        [code("SECRET(1)\nf()\n# Your code here\nSECRET(2)")],
        "f()",
    ),
    "a heading": (["## The mean height"], ["## The mean height: SECRET", code("SECRET")], "mean"),
    "a magic": (["Ask for them."], ["Ask for them.", code("%%sql\nSELECT SECRET")], "Ask for"),
    "a prompt": (
        [code("# ==> Plot it\np = sum(___) / n\nf()")],
        [code("p = sum(SECRET) / n\nf()")],
        "# ==> Plot it\n# p = sum(___) / n\np = ...",
    ),
    "a link": (
        ["Run it [online](https://example.org/lab)."],
        ["Run it [online](https://example.org/SECRET).", code("SECRET")],
        "example.org/lab",
    ),
    "a typo": (
        ["Find the varience of it."],
        ["Find the variance of it.", code("import math\nSECRET")],
        "Find the variance of it.",
    ),
}


@pytest.mark.parametrize("case", PAIRS)
def test_students_get_their_own_copy_and_no_more(tmp_path, case):
    theirs, ours, kept = PAIRS[case]
    said, public, whole = bring(tmp_path, theirs, ours)
    assert "All that it adds to lab.ipynb" in said
    assert "SECRET" not in public and "SECRET" in whole
    assert kept in public and "heights = [3, 4, 8]" in public


@pytest.mark.parametrize(
    "names",
    [
        ("mine/week 2.ipynb", "mine/Week 2 - solved.ipynb"),
        ("mine/TP1_ELEVE.ipynb", "mine/TP1_CORRIGE.ipynb"),
        ("mine/Blatt 1.ipynb", "mine/Blatt 1 - Musterloesung.ipynb"),
        ("mine/lab_students.ipynb", "mine/lab.ipynb"),
        ("mine/lab.ipynb", "mine/solutions/lab.ipynb"),
        ("mine/release/lab.ipynb", "mine/instructor/lab.ipynb"),
        ("course/labs/lab_student.ipynb", "course/labs/lab_key.ipynb"),
    ],
)
def test_the_copy_is_found_where_lecturers_keep_it(tmp_path, names):
    public = bring(tmp_path, ["Add them."], ["Add them.", code("SECRET")], names)[1]
    assert "SECRET" not in public and "Add them." in public


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (
            "Which is sparse?\n\n- Ridge\n- Lasso\n- OLS",
            "Which is sparse?\n\n- Ridge\n- **Lasso**\n- OLS",
        ),
        ("Tick one.\n\n- [ ] Ridge\n- [ ] Lasso", "Tick one.\n\n- [x] Ridge\n- [ ] Lasso"),
        ("Which is best? Rank: ridge, lasso, OLS", "Which is best? Rank: lasso, ridge, OLS"),
        ("The slope of height is positive / negative.", "The slope of height is positive"),
    ],
)
def test_a_choice_that_was_made_does_not_show(tmp_path, theirs, ours):
    said, public, _ = bring(tmp_path, [theirs], [ours])
    assert public.strip().endswith(theirs.replace("[ ] ", "&#9744;&nbsp;"))
    assert "Taken for solutions" in said


def test_a_line_that_was_only_reworded_makes_no_exercise(tmp_path):
    theirs, ours = (
        "These come from the town's own survey.",
        "These come from the SECRET's own survey.",
    )
    public, whole = bring(tmp_path, [theirs], [ours, "## Sum", code("# Solution\nx")])[1:]
    assert theirs in public and "SECRET" not in whole
    assert ours in (tmp_path / "course/labs/one/lab_solutions.ipynb").read_text()


def test_blanks_show_which_is_the_students_copy(tmp_path):
    names = ("mine/a.ipynb", "mine/b.ipynb")
    theirs, ours = code("a = ...\nb = ___\nf(a)\ng(b)"), code("a = SECRET\nb = 2\nf(a)\ng(b)")
    public = bring(tmp_path, [theirs], [ours], names)[1]
    assert "SECRET" not in public and "heights" in public


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("py", "# %% [markdown]\n# Why is it so?\n{0}\n# %%\nx = [1, 2]\n{1}print(x)\n"),
        (
            "qmd",
            "---\ntitle: T\n---\n\n```{{python}}\n```\n\nWhy is it so?\n{0}\n"
            "```{{python}}\nx = [1, 2]\n{1}print(x)\n```\n",
        ),
    ],
)
def test_scripts_and_quarto_files_are_compared_too(tmp_path, kind, text):
    course = Course(tmp_path / "course")
    course.write("_quarto.yml", "labsheet: {}\n")
    (tmp_path / f"lab.{kind}").write_text(text.format("", ""))
    ours = tmp_path / f"lab_solutions.{kind}"
    ours.write_text(text.format("# " * (kind == "py") + "As SECRET.\n", "m = SECRET\n"))
    magic = "# %%\n%%time\nSECRET\n" if kind == "py" else "```{python}\n%%time\nSECRET\n```\n"
    ours.write_text(f"{ours.read_text()}\n{magic}")
    import_labs(course.root, [ours], "one")
    whole = unrun_worksheet(course)
    public = "\n".join(texts(released(whole, HIDDEN)))
    assert "\n".join(texts(whole)).count("SECRET") == 3 and "SECRET" not in public
    assert "Why is it so?" in public and "x = [1, 2]\n..." in public


def test_a_notebook_that_is_not_named_as_solutions_is_compared_with_none(tmp_path):
    names = ("mine/lab-2025.ipynb", "mine/lab-2026.ipynb")
    assert "newer" in bring(tmp_path, ["Add them."], ["Add them.", code("newer")], names)[1]


def test_another_lab_is_not_taken_for_the_copy(tmp_path):
    other = [f"Another matter, number {n}." for n in range(9)]
    said, public, _ = bring(tmp_path, other, ["Add them.", code("SECRET")])
    assert "none is marked" in said and "SECRET" not in public


def test_the_students_page_is_not_titled_solutions(tmp_path):
    course = Course(tmp_path)
    course.write("_quarto.yml", "labsheet: {}\n")
    marked = ["Add.", code("# Solution\nx")]
    course.write("a.ipynb", notebook("# Lab 3: Means (Solutions)", "Given.", "# More", *marked))
    course.write("lab_4_solutions.ipynb", notebook(*marked))
    course.write(
        "m.ipynb", notebook("# 📃 Solution for Exercise M1.03", "Add.", code("# Answer\ny"))
    )
    course.write("n.ipynb", notebook("# Lecture 1 : solutions notebook", "Sum.", code("# Ans\nz")))
    import_labs(tmp_path, sorted(tmp_path.glob("*.ipynb")), None)
    loaded = load_course(tmp_path)
    assert [*map(loaded.title_of, loaded.settings.labs)] == [
        "Lab 3: Means",
        "Lab 4",
        "Exercise M1.03",
        "Lecture 1",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_marks_change_no_program_and_hide_each_added_line(tmp_path, seed):
    chance = random.Random(seed)
    shapes = ["{0}()", "x = {0}(\n    1,\n)", "for a in b:\n    given()\n    {0}()", "# {0}"]
    shapes += ["@{0}\ndef f():\n    pass", "if a:\n    given()\nelse:\n    {0}()", "'''\n{0}\n'''"]
    parts = [(chance.choice(shapes), chance.random() < 0.4 or n == 3) for n in range(8)]
    ours = "\n".join(s.format("SECRET" if new else f"g{n}") for n, (s, new) in enumerate(parts))
    theirs = "\n".join(s.format(f"g{n}") for n, (s, new) in enumerate(parts) if not new)
    public = bring(tmp_path, ["Fill it in.", code(theirs)], ["Fill it in.", code(ours)])[1]
    marked = json.loads((tmp_path / "course/labs/one/lab_solutions.ipynb").read_text())["cells"][-1]
    assert ast.dump(ast.parse("".join(marked["source"]))) == ast.dump(ast.parse(ours))
    assert "SECRET" not in public
    ast.parse(public.partition("Fill it in.")[2])
