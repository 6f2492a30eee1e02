"""Class sets, and the rosters that they start from. Every student here is a sample."""

import io
import json
import signal
import zipfile

import openpyxl
import pytest
from courses import Course, pdf_text

from labsheet.commands.class_set.roster import Student, read_roster
from labsheet.errors import CourseError

FOLDER = "_instructor/class-sets"
SCRIPT = """\
# %% parameters
seed = 2

# %% load
import pandas as pd
table = pd.read_csv("data/numbers.csv", sep=";")

# %% total
total = int(table["y"].sum()) + seed
"""
TEMPLATE = """\
<% step "parameters" %>
<% step "load" %>
<% claim seed % 2 == 0 %>The seed is even.<% endclaim %>
<% exercise "total" %>
Add the seed to the total.
<% check total, prompt="Total" %>
<% solution %>
<% step "total" %>
Zebras make it << total | string >>.
<% endsolution %>
<% endexercise %>
"""


@pytest.fixture
def course(tmp_path):
    made = Course.tiny(tmp_path, SCRIPT, TEMPLATE, "class-set: {sample: {data/numbers.csv: 0.5}}")
    made.write("data/numbers.csv", "x;y\n" + "".join(f"{i};{i * i}\n" for i in range(40)))
    made.write("roster.csv", "ID,Name\n007,Sample One\n7,=1+1\nb/2,../Sample *Três*\n")
    made.write(f"{FOLDER}/secret.txt", "a sample secret")
    return made


def key_of(course):
    sheet = openpyxl.load_workbook(course.root / FOLDER / "one/answer-key.xlsx").active
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    head, *rows = sheet.values
    return {row[0]: dict(zip(head, row, strict=True)) for row in rows}


def test_each_student_gets_a_true_version_that_matches_the_key(course):
    course.run("class-set", "one", "--roster", "roster.csv", "--with-solutions")
    key = key_of(course)
    assert {id_: row["Name"] for id_, row in key.items()} == {
        "007": "Sample One",
        "7": "=1+1",
        "b/2": "../Sample *Três*",
    }
    assert len({row["seed"] for row in key.values()}) == 3
    for id_, row in key.items():
        stem = f"{FOLDER}/one/students/one_{Student(id_, row['Name']).file_stem}"
        sheet = course.text(f"{stem}.pdf")
        assert f"{row['Name']} ({id_})" in sheet and f"seed = {row['seed']}" in sheet
        assert row["seed"] % 2 == 0 and "Zebras" not in sheet
        pack = zipfile.ZipFile(course.root / f"{stem}.zip")
        rows = pack.read("data/numbers.csv").decode().split()[1:]
        assert len(rows) == 20
        assert row["Exercise 1: Total"] == sum(int(r.split(";")[1]) for r in rows) + row["seed"]
        starter = json.dumps(json.loads(pack.read("one.ipynb")))
        assert f"seed = {row['seed']}" in starter and "Zebras" not in starter
        solved = (
            course.root / f"{stem.replace('students', 'solutions')}_solutions.pdf"
        ).read_bytes()
        assert f"Zebras make it {row['Exercise 1: Total']}" in pdf_text(solved)
    assert not (course.root / "_site").exists()


def test_a_late_enrolment_or_an_interruption_changes_nobody_else(course, tmp_path_factory):
    fresh = course.copy(tmp_path_factory.mktemp("fresh") / "course")
    process = course.start("class-set", "one", "--roster", "roster.csv")
    next(line for line in process.stdout if "2 of 3" in line)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    for each in (course, fresh):
        each.edit("roster.csv", "ID,Name\n", "ID,Name\n001,Sample Late\n")
    assert "Made 2, kept 2" in course.run("class-set", "one", "--roster", "roster.csv")
    assert "Made 4, kept 0" in fresh.run("class-set", "one", "--roster", "roster.csv")
    assert course.state(f"{FOLDER}/one/students") == fresh.state(f"{FOLDER}/one/students")
    assert key_of(course) == key_of(fresh)

    course.edit("templates/one.qmd.jinja", "Add the seed", "Now add the seed")
    assert "Made 4, kept 0" in course.run("class-set", "one", "--roster", "roster.csv")
    assert key_of(course) == key_of(fresh)
    course.write(f"{FOLDER}/secret.txt", "another secret")
    course.run("class-set", "one", "--roster", "roster.csv")
    assert key_of(course)["007"]["seed"] != key_of(fresh)["007"]["seed"]
    (course.root / FOLDER / "secret.txt").unlink()
    assert "would change every student's version" in course.fails(
        "class-set", "one", "--roster", "roster.csv"
    )


def test_redrawing_is_bounded_and_shows_the_sentence(course):
    course.edit("templates/one.qmd.jinja", "seed % 2 == 0", "seed == 2")
    said = course.fails("class-set", "one", "--roster", "roster.csv")
    assert "None of 25 versions" in said and "The seed is even." in said


@pytest.mark.parametrize(
    ("seeding", "expected"),
    [("", "Two runs with the same seed gave different"), ("1", "would get the same results")],
)
def test_a_seed_that_is_not_used_is_refused(course, seeding, expected):
    course.configure()
    draw = f"__import__('random').Random({seeding}).random()"
    course.edit("analysis/labs/one.py", "+ seed", f"+ {draw}")
    said = course.fails("class-set", "one", "--roster", "roster.csv")
    assert expected in said and "Keep roster.csv in _instructor/" in said
    assert not list((course.root / FOLDER).glob("one/students/*"))


def test_a_lab_with_nothing_to_vary_is_refused(course):
    course.configure()
    course.edit("analysis/labs/one.py", "%% parameters", "%% start")
    course.edit("templates/one.qmd.jinja", '"parameters"', '"start"')
    assert "`seed`, which this lab lacks" in course.fails(
        "class-set", "one", "--roster", "roster.csv"
    )


def workbook():
    book = openpyxl.Workbook()
    for row in (
        ["Sample class list"],
        [],
        ["Student number", "Name"],
        [42, "Sample Ünö"],
        ["0100", "Sample Two"],
    ):
        book.active.append(row)
    book.active["A4"].number_format = "0000"
    book.save(made := io.BytesIO())
    return made.getvalue()


ROSTERS = {
    "moodle.csv": '\ufeff"First name","Last name","ID number","Email address",Groups\n'
    "Sample,Ünö,0042,a@example.org,\nSample,Two,0100,b@example.org,\n".encode(),
    "canvas.csv": "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12)\n"
    "    Points Possible,,,,,10.00\nSample Ünö,901,0042,a,S1,\nSample Two,902,0100,b,S1,7.00\n"
    '"Student, Test",903,,f3a9,S1,\n'.encode(),
    "excel.csv": (
        "Matrikelnummer;Vorname;Nachname\r\n0042;Sample;Ünö\r\n;;\r\n0100;Sample;Two\r\n"
    ).encode("cp1252"),
    "excel.xlsx": workbook(),
}


@pytest.mark.parametrize("name", ROSTERS)
def test_rosters_are_read_as_they_are_exported(tmp_path, name):
    (tmp_path / name).write_bytes(ROSTERS[name])
    students, _ = read_roster(tmp_path / name, None, [])
    assert students == [Student("0042", "Sample Ünö"), Student("0100", "Sample Two")]


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("ID,Name\nab1,Sample A\nAB1 ,Sample B\n", None, "The id AB1 is there twice"),
        ("ID,Name\n1,Sample A\n,Sample B\n", None, "Sample B has no `ID`"),
        ("ID,Name\n1.23E+11,Sample A\n", None, "has cut the id"),
        ("Code,Name\n1,Sample A\n", None, "--id-column"),
        ("Code,Name\n1,Sample A\n", "Cod", "Did you mean `Code`?"),
        ("ID\n" + "\n".join(map(str, range(5001))), None, "at most 5,000 students"),
    ],
    ids=range(6),
)
def test_a_bad_roster_is_refused_with_the_cause(tmp_path, text, column, expected):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(CourseError) as raised:
        read_roster(tmp_path / "roster.csv", column, [])
    assert expected in str(raised.value)
