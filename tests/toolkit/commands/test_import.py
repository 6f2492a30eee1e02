"""`labsheet import`: what it copies, writes and reports, and what it refuses."""

import json

import pytest
from courses import Course
from notebooks import code, md, notebook, picture

from labsheet.commands.import_labs.command import import_labs
from labsheet.course.settings import load_course
from labsheet.errors import CourseError

FAILED = {"output_type": "error", "ename": "ZeroDivisionError", "evalue": "", "traceback": []}
PRINTED = {"output_type": "stream", "name": "stdout", "text": "an old output"}


@pytest.fixture
def course(tmp_path):
    made = Course(tmp_path / "course")
    made.write("_quarto.yml", "labsheet:\n  solutions: open  # Mine.\n")
    return made


@pytest.fixture
def mine(tmp_path):
    return Course(tmp_path / "teaching")


def bring(course, *files, name=None):
    return "\n".join(import_labs(course.root.resolve(), list(files), name))


def test_a_notebook_comes_with_the_files_that_it_uses_and_no_others(course, mine):
    used = [
        "data/shared.csv",
        "week 1/heights.csv",
        "week 1/joined/a.csv",
        "week 1/years/2020.csv",
        "week 1/years/2021.csv",
        "week 1/listed/b.txt",
        "week 1/shell.txt",
        "week 1/helpers.py",
        "week 1/for helpers.json",
        "week 1/img/a b.png",
    ]
    for name in [*used, "data/marks.csv", "week 1/joined/other.csv", "week 1/exam.ipynb"]:
        mine.write(name, picture() if name.endswith("png") else "x")
    mine.write("week 1/helpers.py", "open('for helpers.json')")
    reading = (
        "import helpers, os\nread('../data/shared.csv'), read('./heights.csv')\n"
        "read(os.path.join('joined', 'a.csv')), read(f'years/{year}.csv'), os.listdir('listed')\n"
        "print(f'{x}', '.', '..', '*')\n!head -2 shell.txt"
    )
    cells = ["# Heights\n\n![A square](img/a%20b.png)", code(reading, [PRINTED])]
    mine.write(file := "week 1/Lab 1 (Größe).ipynb", notebook(*cells))
    before = mine.state("")
    bring(course, mine.root / file)
    assert set(course.state("labs/lab-1-groe")) == {*used, file}
    assert "an old output" not in course.text(f"labs/lab-1-groe/{file}")
    assert mine.state("") == before
    lab = load_course(course.root).settings.labs["lab-1-groe"]
    assert (lab.title, lab.file, lab.solutions) == ("Heights", f"labs/lab-1-groe/{file}", "hidden")
    assert "# Mine." in course.text("_quarto.yml")


def test_labs_that_hand_a_file_on_share_a_folder_and_each_has_a_place_to_save(course, mine):
    saving = "read('../data/raw.csv').to_csv('../data/clean.csv')\nplt.savefig('figs/a.png')"
    mine.write("nb/w1.ipynb", notebook(code(saving), "![Saved](figs/a.png)"))
    mine.write("nb/w2.ipynb", notebook(code("read('../data/clean.csv')")))
    mine.write("nb/w3.ipynb", notebook(code("read('../data/raw.csv')")))
    mine.write("data/raw.csv", "x")
    (mine.root / "nb/figs").mkdir()
    assert "Left to do" not in bring(course, *sorted(mine.root.glob("nb/*.ipynb")))
    together = ["data/raw.csv", "nb/figs/.gitkeep", "nb/w1.ipynb", "nb/w2.ipynb"]
    assert sorted(course.state("labs/w1")) == together
    assert sorted(course.state("labs/w3")) == ["data/raw.csv", "nb/w3.ipynb"]


def test_a_columns_name_brings_no_folder_from_far_or_near(course, mine):
    for name in ("y/private.txt", "term/y/private.txt", "term/nb/y/private.txt", "term/data/d.csv"):
        mine.write(name, "x")
    mine.write("term/nb/a.py", 'read(Path("..") / "data" / "d.csv")["y"]')
    bring(course, mine.root / "term/nb/a.py")
    assert set(course.state("labs/a")) == {"nb/a.py", "data/d.csv"}


def test_a_module_that_the_notebook_writes_need_not_be_installed(course, mine):
    cells = [code("%%writefile my_own.py\nx = 1"), code("import my_own\nimport not_mine")]
    mine.write("one.ipynb", notebook(*cells))
    said = bring(course, mine.root / "one.ipynb")
    assert "`not_mine`, which is not installed" in said and "my_own" not in said


def test_the_report_says_what_is_hidden_and_what_is_left_to_do(course, mine):
    cells = [
        "**Exercise 1.** Why? ![](https://example.org/far.png)",
        "### Solution",
        code("answer = 1"),
        "Because.",
        "## Next",
        code("import not_installed_here\nread('gone.csv')\nread('/home/me/x.csv')"),
        code("1 / 0", [FAILED]),
        code("%pip install that"),
        md("For me.", tags=["remove-cell"]),
    ]
    mine.write("one.ipynb", notebook(*cells))
    said = bring(course, mine.root / "one.ipynb")
    for expected in (
        "cell 3, line 1: the heading “Solution”, down to cell 4 (exercise `exercise-1`): answer =",
        "cell 9, line 1: the tag `remove-cell`",
        "`not_installed_here`, which is not installed",
        "cell 6, line 2: There is no file gone.csv",
        "cell 6, line 3: /home/me/x.csv is on this computer only",
        "cell 7: This cell was saved with an error",
        "cell 8, line 1: This installs a library at every build",
        "cell 1, line 1: The picture https://example.org/far.png is on another site",
    ):
        assert expected in said
    copied = json.loads(course.text("labs/one/one.ipynb"))["cells"]
    assert ["".join(cell["source"]) for cell in copied[:4]] == [*cells[:2], "answer = 1", cells[3]]
    assert copied[6]["metadata"]["tags"] == ["raises-exception"]


def test_data_that_only_the_prose_or_a_command_names_is_copied(course, mine):
    for name in ("data/boston.csv", "train.csv"):
        mine.write(name, "a\n1\n")
    mine.write("lab.ipynb", notebook("Load `data/boston.csv`.", code("!head train.csv")))
    said = bring(course, mine.root / "lab.ipynb")
    assert set(course.state("labs/lab")) == {"lab.ipynb", "data/boston.csv", "train.csv"}
    assert "cell 1, line 1: The prose names data/boston.csv" in said and "no file" not in said


def test_a_missing_file_that_a_cell_loads_is_listed_and_is_read_once_it_is_there(course, mine):
    mine.write("lab.ipynb", notebook("Add them.", code("# %load solutions/1.py")))
    assert "loads 1.py, which is missing" in bring(course, mine.root / "lab.ipynb")
    course.run("build", "--to", "html", "--solutions", "open")
    course.write("labs/lab/solutions/1.py", "print(4000 + 321)")
    course.run("build", "--to", "html", "--solutions", "open")
    assert "4321" in course.text("_site/lab.html")


def test_a_question_with_no_marker_in_a_file_of_solutions_is_listed(course, mine):
    cells = ["**Q1.** Why?", code("# Solution\nx"), "**Q2.** How?", code("y")]
    mine.write("lab1_sol.ipynb", notebook(*cells))
    said = bring(course, mine.root / "lab1_sol.ipynb")
    assert said.count("no marked solution") == 1 and "cell 3, line 1: This question" in said


def test_a_file_in_the_course_stays_where_and_as_it_is(course):
    course.write("week2/a.ipynb", text := notebook(code("open('a.csv')", [PRINTED])))
    course.write("week2/a.csv", "x")
    bring(course, course.root / "week2/a.ipynb", name="second")
    assert load_course(course.root).settings.labs["second"].file == "week2/a.ipynb"
    assert course.text("week2/a.ipynb") == text and not (course.root / "labs").exists()


def test_a_file_of_solutions_with_none_marked_is_all_taken_for_one(course, mine):
    mine.write("lab3-solutions.py", "# %%\nprint(42)\n")
    said = bring(course, mine.root / "lab3-solutions.py")
    assert "Imported `lab3`" in said and "line 2: the name “lab3-solutions”" in said


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("r.ipynb", notebook(code("x <- 1"), language="R"), r"r.ipynb: This is R code"),
        ("r.ipynb", notebook("a", code("%%R\nx <- 1")), r"r.ipynb, cell 2, line 1: This is R"),
        ("r.qmd", "a\n\n```{r}\nx <- 1\n```\n", r"r.qmd:3: This is R code"),
        ("r.qmd", "a\nIt is `r mean(x)`.\n", r"r.qmd:2: This is R code"),
        ("r.Rmd", "a", r"r.Rmd: This is R code"),
        ("j.ipynb", notebook(code("1"), language="julia"), "is in julia"),
        ("a.docx", "PK", "Save it as one of those"),
        ("cut.ipynb", notebook("a")[:-9], "cannot be read as a notebook"),
        ("odd.ipynb", '{"nbformat": 4, "cells": [3]}', "cannot be read as a notebook"),
        ("merged.ipynb", "{\n<<<<<<< HEAD\n", "conflict markers"),
        ("empty.ipynb", notebook(), "is empty"),
        ("old.qmd", "é".encode("cp1252"), "not UTF-8"),
        ("yaml.qmd", "---\ntitle: a\nb: [\n---\n", r"yaml.qmd:\d: This is not valid YAML"),
        ("other/good.qmd", "b", "would be called `good`"),
        ("gone.qmd", None, "gone.qmd: This file is missing"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_one_bad_file_is_named_and_nothing_is_written(course, mine, name, content, expected):
    mine.write("good.qmd", "a")
    if content:
        mine.write(name, content)
    before = course.state("")
    with pytest.raises(CourseError, match=expected):
        bring(course, mine.root / "good.qmd", mine.root / name)
    assert course.state("") == before


def test_a_second_import_overwrites_nothing(course, mine):
    mine.write("a.qmd", "First.")
    bring(course, mine.root / "a.qmd")
    mine.write("a.qmd", "Second.")
    with pytest.raises(CourseError, match=r"already has `a`\. Give another with --name"):
        bring(course, mine.root / "a.qmd")
    assert course.text("labs/a/a.qmd") == "First."
