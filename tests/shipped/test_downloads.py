"""The three labs' PDFs, notebooks and packs."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import nbformat
import pytest
from courses import Course
from equipment import run_from, verapdf
from newest import warnings_shown
from packaging.requirements import Requirement

from labsheet.system.dom import find, parse, words_of
from labsheet.worksheet.gaps import filled

LABS = ["weekly", "smarket", "credit"]


def test_every_pdf_passes_pdf_ua(real_course):
    pdfs = sorted(real_course.root.glob("_site/*.pdf"))
    checked = run_from(verapdf(), "verapdf", "-f", "ua1", "--format", "text", "-v", *pdfs)
    assert checked.stdout.count("PASS") == 6 and "FAIL" not in checked.stdout, checked.stdout


@pytest.mark.parametrize("lab", LABS)
def test_the_site_and_both_pdfs_number_alike(real_course, lab):
    page = parse(real_course.text(f"_site/{lab}.html"))
    for solution in find(page, ".ls-solution"):
        solution.drop_tree()
    labels = [
        words_of(e).split()[:3]
        for e in find(page, "main h2[data-number], main h3, .ls-exercise-head, figcaption")
    ]
    assert len(labels) > 10
    for name in (f"_site/{lab}.pdf", f"_instructor/{lab}-solutions.pdf"):
        text = "".join(real_course.text(name).split())
        assert [label for label in labels if "".join(label) not in text] == []


def test_hidden_builds_pass_the_audit(real_course, tmp_path):
    course = real_course.copy(tmp_path / "course")
    course.run("build", "--solutions", "hidden")
    assert [name for name in course.state() if "solutions" in name] == []
    before, after = real_course.state("_instructor"), course.state("_instructor")
    assert [name for name in before if after[name] != before[name]] == [".made.json"]


def clean_python(folder, requirements):
    """An environment with only `requirements` and what they need, linked from this one."""
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    waiting, done = list(requirements), set()
    while waiting:
        requirement = Requirement(waiting.pop())
        if requirement.name.lower() in done or (
            requirement.marker and not requirement.marker.evaluate({"extra": ""})
        ):
            continue
        done.add(requirement.name.lower())
        installed = distribution(requirement.name)
        assert installed.version in requirement.specifier
        waiting += installed.requires or []
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(installed.locate_file(top))
    return folder / "bin/python"


RUN_NOTEBOOK = """
import importlib.util, sys, nbclient, nbformat
assert not any(map(importlib.util.find_spec, ["labsheet", "weasyprint", "jinja2"]))
book = nbformat.read(sys.argv[1], 4)
nbclient.execute(book)
nbformat.write(book, "ran.ipynb")
"""


def run_in_pack(pack, notebook, folder):
    """The code cells of `notebook`, run in a real kernel beside the unpacked `pack`."""
    zipfile.ZipFile(pack).extractall(folder)
    needed = (folder / "requirements.txt").read_text().replace("jupyterlab", "ipykernel nbclient")
    python = folder.parent / "environment/bin/python"
    python = python if python.exists() else clean_python(python.parent.parent, needed.split())
    nbformat.validate(nbformat.read(notebook, 4))
    environment = {"PATH": str(python.parent), "HOME": str(folder.parent)}
    done = subprocess.run(
        [python, "-c", RUN_NOTEBOOK, notebook],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [
        cell for cell in nbformat.read(folder / "ran.ipynb", 4).cells if cell.cell_type == "code"
    ]


@pytest.mark.parametrize("lab", LABS)
def test_the_notebooks_run_from_the_pack_and_give_the_worksheets_outputs(
    real_course, tmp_path, lab
):
    site = real_course.root / "_site"
    steps = json.loads(real_course.text(f"_instructor/{lab}.results.json"))["steps"]
    outputs = {filled(step["source"]): step["outputs"] for step in steps}
    solved = run_in_pack(site / f"{lab}.zip", site / f"{lab}-solutions.ipynb", tmp_path / "solved")
    answers = [cell for cell in solved if "answer_sheet.give(" in cell.source]
    assert answers and all("✓" in cell.outputs[0].data["text/plain"] for cell in answers)
    solved = [cell for cell in solved if "answer_sheet" not in cell.source]
    for cell in solved:
        data = [output.get("data", {"text/plain": output.get("text")}) for output in cell.outputs]
        shown = " ".join(
            " ".join(parse(d["text/html"]).itertext()) if "text/html" in d else d["text/plain"]
            for d in data
        ).split()
        expected = outputs[cell.source]
        assert sum("image/png" in d for d in data) == sum(o["kind"] == "figure" for o in expected)
        for output in expected:
            texts = [output.get("text", ""), *(c for row in output.get("rows", ()) for c in row)]
            assert set(" ".join(texts).split()) <= set(shown), cell.source
    starter = run_in_pack(
        site / f"{lab}.zip", tmp_path / "starter" / f"{lab}.ipynb", tmp_path / "starter"
    )
    given = [cell for cell in starter if cell.source in outputs]
    assert 5 < len(given) < len(solved) and len(starter) - len(given) >= 3


@pytest.mark.parametrize("lab", LABS)
def test_a_script_runs_under_plain_python(real_course, lab, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    command = [sys.executable, f"analysis/labs/{lab}.py"]
    done = subprocess.run(command, cwd=real_course.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("lab", LABS)
def test_a_class_set_varies_the_answers(tmp_path, lab):
    import openpyxl

    course = Course.real(tmp_path)
    course.write("roster.csv", "ID,Name\n01,Sample One\n02,Sample Two\n")
    course.write("_instructor/class-sets/secret.txt", "a sample secret")
    course.run("class-set", lab, "--roster", "roster.csv")
    key = openpyxl.load_workbook(tmp_path / f"_instructor/class-sets/{lab}/answer-key.xlsx")
    answers = [
        column[1:]
        for column in key.active.iter_cols(values_only=True)
        if re.match("Exercise", column[0])
    ]
    assert sum(first != second for first, second in answers) >= 2


def test_no_lab_shows_a_warning(real_course):
    assert len(list(real_course.root.glob("_instructor/*.results.json"))) == 3
    assert list(warnings_shown(real_course.root)) == []
