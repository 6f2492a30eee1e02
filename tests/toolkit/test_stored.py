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
