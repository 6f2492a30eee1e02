"""What a released labsheet stored still opens. The files in tests/stored/ are never edited."""

import math
from datetime import date

import openpyxl
import pytest
from courses import ROOT, Course

from labsheet.lab.results import Results


@pytest.fixture(params=sorted((ROOT / "tests/stored").iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    return Course(request.param).copy(tmp_path / "course")


def test_a_results_file_opens_whole(stored):
    results = Results.from_json(stored.text("one.results.json"))
    assert results.values["secret_average"] == pytest.approx(14 / 3)
    assert dict(results.values["kinds"]) == {1: math.inf, 2: date(2020, 2, 3)}
    assert len(results.values["table"]) == 3
    steps = {step.name: step for step in results.steps}
    assert steps["load"].outputs[0].rows[-1] == ("2", "3", "7")
    assert steps["load"].place.file == "analysis/labs/one.py" and steps["load"].place.line > 1
    assert Results.from_json(results.to_json()) == results
    assert steps["plot"].figures[0].png.startswith(b"\x89PNG")


def test_a_course_builds_and_matches_its_snapshots(stored):
    assert "hidden until 2099-01-01, except top" in stored.run("build", "--to", "html")
    assert "as recorded" in stored.run("check")


def test_a_secret_gives_the_versions_in_the_answer_key(stored):
    def rows(name):
        return list(openpyxl.load_workbook(stored.root / name).active.values)

    stored.write("_instructor/class-sets/secret.txt", "sample-secret\n")
    stored.run("class-set", "one", "--roster", "roster.csv")
    assert rows("_instructor/class-sets/one/answer-key.xlsx") == rows("answer-key.xlsx")


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/stored/*/marked")), ids=lambda p: p.parent.name
)
def test_a_ledger_a_handed_in_notebook_and_typed_marks_and_numbers_still_count(folder, tmp_path):
    course = Course(folder.parent).copy(tmp_path / "course")
    (course.root / "marked/instructor").rename(course.root / "_instructor")
    (course.root / "marked/class-sets.txt").rename(course.root / "class-sets.txt")
    course.write("_instructor/class-sets/secret.txt", "sample-secret\n")
    course.run("mark", "one", "marked/handed-in")
    head, row = openpyxl.load_workbook(
        course.root / "_instructor/marks/one/marks.xlsx"
    ).active.values
    marks = dict(zip(head, row, strict=True))
    assert [marks[key] for key in ("ID", "Total", "Comment")] == ["007", 2, "A sample comment."]
    course.edit("data/numbers.csv", "3,7", "3,8")
    assert "4.667" in course.fails("build", "--to", "html")
