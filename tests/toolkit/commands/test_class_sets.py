"""Class sets, and the rosters that they start from. Every student here is a sample."""

import io
import json
import shutil
import signal
import zipfile

import openpyxl
import pytest
from courses import Course, pdf_text

from labsheet.commands.class_set.command import class_set
from labsheet.commands.class_set.ledger import Answer, Ledger
from labsheet.commands.class_set.roster import Student, read_roster
from labsheet.errors import CourseError
from labsheet.progress import Progress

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


def key_of(course, sheet="Answers"):
    sheet = openpyxl.load_workbook(course.root / FOLDER / "one/answer-key.xlsx")[sheet]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    head, *rows = sheet.values
    return {row[0]: dict(zip(head, row, strict=True)) for row in rows}


def test_each_student_gets_a_true_version_that_matches_the_key(course):
    course.append("_quarto.yml", "website: {site-url: 'https://example.org'}\n")
    # Versions run side by side, and each must read back the file that it saved itself.
    saving = "import numpy, time\nnumpy.save('data/own.npy', seed)\ntime.sleep(0.5)\n"
    course.edit("analysis/labs/one.py", "# %% total\n", f"# %% total\n{saving}")
    course.edit("analysis/labs/one.py", "+ seed", "+ int(numpy.load('data/own.npy'))")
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
        assert b"one.zip" not in pack.read("one.ipynb")  # It must not fetch the common pack.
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


def make(course, roster, renew=False, with_solutions=False):
    students = [Student(*line.split(",")) for line in roster]
    lines = class_set(course.root, "one", students, with_solutions, renew, Progress(quiet=True))
    return "\n".join(lines)


FIRST = ["007,Sample One", "b2,Sample Two"]


def test_an_interruption_changes_nobodys_version(course, tmp_path_factory):
    fresh = course.copy(tmp_path_factory.mktemp("fresh") / "course")
    process = course.start("class-set", "one", "--roster", "roster.csv")
    next(line for line in process.stdout if "2 of 3" in line)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    roster = course.text("roster.csv").splitlines()[1:]
    assert "Made 1, kept 2" in make(course, roster)
    assert "Made 3, kept 0" in make(fresh, roster)
    assert course.state(f"{FOLDER}/one/students") == fresh.state(f"{FOLDER}/one/students")
    assert key_of(course) == key_of(fresh)


def test_what_was_handed_out_stays_until_new_versions_are_asked_for(course):
    make(course, FIRST)
    key, files = key_of(course), course.state(f"{FOLDER}/one/students")
    [check] = Ledger.read(course.root, "one").current["007"].checks
    assert (check.exercise, check.prompt) == ("total", "Total")
    assert check.answer == key["007"]["Exercise 1: Total"] and check.tolerance is not None

    course.edit("analysis/labs/one.py", "+ seed", "+ seed + 1")
    course.edit("analysis/labs/one.py", "seed = 2", "seed = 3")
    course.edit("templates/one.qmd.jinja", "% 2 == 0", "% 2 == 1")
    shutil.rmtree(course.root / ".labsheet")
    assert "Made 1, kept 0" in make(course, ["c3,Sample Late"])
    said = make(course, ["7,One Sample", "B2,Sample Two-Three"], with_solutions=True)
    assert "the lab has changed since 2 of these" in said and "nothing was printed for" in said
    assert key_of(course).keys() == {"007", "b2", "c3"} and key.items() <= key_of(course).items()
    assert files.items() <= course.state(f"{FOLDER}/one/students").items()
    assert not course.state(f"{FOLDER}/one/solutions")
    with pytest.raises(CourseError, match="was made for Sample One"):
        make(course, ["007,Another Person"])
    with pytest.raises(CourseError, match="versions under other ids"):
        make(course, ["a@example.org,Sample One", "b@example.org,Sample Two"])

    late, old_key = key_of(course)["c3"], course.state(f"{FOLDER}/one")["answer-key.xlsx"]
    assert "Made 2, kept 0" in make(course, FIRST, renew=True)
    assert key_of(course)["007"]["seed"] % 2 == 1 and key_of(course)["c3"] == late
    assert key_of(course, "Earlier versions")["007"] == key["007"] | {"Issue": 1}
    assert course.state(f"{FOLDER}/one/earlier/issue-1/students") == files
    assert course.state(f"{FOLDER}/one/earlier")["answer-key.xlsx"] == old_key


def test_a_clone_makes_the_same_versions_or_none(course, tmp_path_factory):
    make(course, FIRST)
    assert "sample" not in course.text("class-sets.txt").lower()
    clone = course.copy(tmp_path_factory.mktemp("clone") / "course")
    shutil.rmtree(clone.root / "_instructor")
    for secret in ("", "another secret"):
        clone.write(f"{FOLDER}/secret.txt", secret)
        with pytest.raises(CourseError, match="would change every student's version"):
            make(clone, FIRST)
    clone.write(f"{FOLDER}/secret.txt", "a sample secret")
    with pytest.raises(CourseError, match="the roster lacks 1 of their students"):
        make(clone, FIRST[:1])
    clone.edit("analysis/labs/one.py", "+ seed", "- seed")
    with pytest.raises(CourseError, match="no longer gives their answers"):
        make(clone, FIRST)
    clone.edit("analysis/labs/one.py", "- seed", "+ seed")
    make(clone, FIRST)
    assert key_of(clone) == key_of(course)
    assert clone.state(f"{FOLDER}/one/students") == course.state(f"{FOLDER}/one/students")


def test_a_set_without_a_ledger_is_taken_over_whole(course):
    make(course, [*FIRST, "c/3,Sample *Três*"])
    key, files = key_of(course), course.state(f"{FOLDER}/one/students")
    book = openpyxl.load_workbook(path := course.root / FOLDER / "one/answer-key.xlsx")
    book.active.delete_rows(4)  # The first release kept only the last roster in its key.
    book.active["D2"] = key["007"]["Exercise 1: Total"] = 5  # What the lab gave at the time.
    book.active["E1"], book.active["E2"] = "Mark", 17
    book.save(path)
    marked = course.state(f"{FOLDER}/one")["answer-key.xlsx"]
    for name in (f"{FOLDER}/one/ledger.json", "class-sets.txt"):
        (course.root / name).unlink()
    said = make(course, FIRST[:1])
    assert "Took over the 3 versions" in said and "Made 0, kept 1" in said
    assert key_of(course) == key and course.state(f"{FOLDER}/one/students") == files
    assert course.state(f"{FOLDER}/one/earlier") == {"answer-key.xlsx": marked}
    entries = Ledger.read(course.root, "one").current
    assert entries["007"].checks == (Answer("total", "Total", 5, None),)
    assert entries["b2"].checks[0].tolerance is not None


def test_redrawing_is_bounded_and_shows_the_sentence(course):
    course.edit("templates/one.qmd.jinja", "seed % 2 == 0", "seed == 2")
    said = course.fails("class-set", "one", "--roster", "roster.csv")
    assert "None of 25 versions" in said and "The seed is even." in said


@pytest.mark.parametrize(
    ("seeding", "expected"),
    [("", "comes out differently each time"), ("1", "would get the same results")],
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
    "canvas-no-sis.csv": "Student,ID,Section,Quiz (12)\n,,,Manual Posting\nPoints Possible,,,10\n"
    'Sample Ünö,0042,S1,\nSample Two,0100,S1,7\n"Student, Test",903,S1,\n'.encode(),
    "canvas-french.csv": "Student,ID,SIS Login ID,Section\nSample Ünö,0042,a,S1\n"
    f'Sample Two,0100,b,S1\n"test, Étudiant",903,{"f3a9" * 10},S1\n'.encode(),
    "brightspace.csv": "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\r\n"
    "#0042,#a,Ünö,Sample,#\r\n#0100,#b,Two,Sample,#\r\n".encode(),
    **{
        f"moodle-{n}.csv": f"{head}\nSample,Ünö,0042,a@x.org\nSample,Two,0100,b@x.org\n".encode()
        for n, head in enumerate(
            [
                "Vorname,Nachname,ID-Nummer,E-Mail-Adresse",
                'Prénom,"Nom de famille","Numéro d’identification","Adresse de courriel"',
                'Nombre,Apellido(s),"Número de ID","Dirección de correo"',
            ]
        )
    },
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


@pytest.mark.parametrize("email", ["E-Mail-Adresse", "Adresse de courriel", "Dirección de correo"])
def test_an_address_serves_where_there_is_no_number(tmp_path, email):
    (tmp_path / "roster.csv").write_text(f"Name,ID-Nummer,{email}\nTest Student,,a@example.org\n")
    students, _ = read_roster(tmp_path / "roster.csv", None, [])
    assert students == [Student("a@example.org", "Test Student")]
