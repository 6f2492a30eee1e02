"""`labsheet new`: the course it writes, and how that course finds labsheet again."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata

import pytest
from courses import ROOT
from packaging.requirements import Requirement
from ruamel.yaml import YAML

from labsheet.commands.new import requirement
from labsheet.commands.new.command import new_course
from labsheet.commands.publish.record import Record
from labsheet.course.settings import load_course
from labsheet.errors import CourseError

FROM_GIT = {
    "url": "https://example.org/labsheet.git",
    "vcs_info": {"vcs": "git", "commit_id": "c0"},
}


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "statistique appliquée"
    new_course(folder, empty=False)
    return folder


def test_the_course_holds_this_repositorys_labs(course):
    made, ours = load_course(course), load_course(ROOT)
    assert made.settings.labs == ours.settings.labs
    assert made.quarto["project"] == ours.quarto["project"]
    assert (made.settings.title, made.settings.lecturer) == ("Statistique appliquée", "")
    files = contents(course)
    names = [f"analysis/labs/{lab}.py" for lab in ours.settings.labs]
    names += [f"templates/{lab}.qmd.jinja" for lab in ours.settings.labs]
    for name in [*names, "data/weekly.csv", "data/README.md", "data/ISLP-LICENSE.txt"]:
        assert files[name] == (ROOT / name).read_bytes()
    assert "analysis/labs/ruff.toml" not in files


def test_no_file_holds_a_local_path(course):
    files = contents(course)
    for wheel in course.glob("vendor/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    paths = (str(ROOT).encode(), str(course).encode())
    assert [name for name, data in files.items() if any(path in data for path in paths)] == []


def test_git_ignores_the_solutions_and_keeps_the_rest(course, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".gitignore").write_bytes((course / ".gitignore").read_bytes())
    made = ["_instructor/a.pdf", "_site/a.html", ".labsheet/a", ".quarto/a", ".venv/a"]
    command = ["git", "check-ignore", *made, "snapshots/a.json", *contents(course)]
    ignored = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert ignored.split() == made


def test_the_workflow_deploys_the_published_branch_by_githubs_own_actions(course):
    deploy = YAML(typ="safe").load(course / ".github/workflows/publish.yml")["jobs"]["deploy"]
    used = [step["uses"].partition("@")[0].removeprefix("actions/") for step in deploy["steps"]]
    assert used == ["checkout", "upload-pages-artifact", "deploy-pages"]
    assert deploy["steps"][0]["with"] == {"ref": "gh-pages"} and "publish" in deploy["needs"]
    assert deploy["permissions"]["pages"] == deploy["permissions"]["id-token"] == "write"


def test_the_workflow_checks_before_it_publishes(course):
    workflow = YAML(typ="safe").load(course / ".github/workflows/publish.yml")
    assert set(workflow["on"]) == {"push", "schedule", "workflow_dispatch"}
    assert workflow["permissions"] == {"contents": "write"}
    commands = "\n".join(step.get("run", "") for step in workflow["jobs"]["publish"]["steps"])
    order = ["pip install -r requirements.txt", "labsheet check", "labsheet publish"]
    assert sorted(order, key=commands.index) == order


@pytest.mark.parametrize(
    ("next_change", "now", "due"),
    [
        ("2027-03-15T09:00:00Z", "2027-03-15T08:07:00Z", False),
        ("2027-03-15T09:00:00Z", "2027-03-15T09:07:00Z", True),
        ("", "2027-03-15T09:07:00Z", False),
        ("", "2027-03-15T05:07:00Z", True),
    ],
)
def test_an_hourly_run_goes_on_when_a_release_is_due(course, tmp_path, next_change, now, due):
    workflow = YAML(typ="safe").load(course / ".github/workflows/publish.yml")
    step = workflow["jobs"]["due"]["steps"][0]
    script = 'gh() { echo "$MESSAGE"; }; date() { echo "$NOW"; }\n' + step["run"]
    facts = {"MESSAGE": Record(next_change=next_change).message(), "NOW": now}
    env = os.environ | facts | {"GITHUB_OUTPUT": str(tmp_path / "said")}
    subprocess.run(["bash", "-e", "-c", script], env=env, check=True)
    assert contents(tmp_path) == ({"said": b"due=yes\n"} if due else {})


def test_a_local_install_travels_as_a_wheel_that_can_start_a_course(monkeypatch, tmp_path):
    monkeypatch.setattr(requirement, "public_address", lambda _: None)
    said = "\n".join(new_course(tmp_path / "first", empty=True))
    [wheel] = (tmp_path / "first").glob("vendor/*.whl")
    assert f"commit vendor/{wheel.name}" in said
    assert f"./vendor/{wheel.name}" in (tmp_path / "first/requirements.txt").read_text().split("\n")

    target = tmp_path / "installed"
    install = [
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        target,
    ]
    subprocess.run([sys.executable, "-m", *install, wheel], check=True)
    [installed] = metadata.distributions(path=[str(target)])
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(map(Requirement, needs)) <= set(map(Requirement, installed.requires))
    script = "import labsheet.cli as c; print(c.__file__); c.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "new", "second"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(target)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith(str(target)), done.stderr
    assert load_course(tmp_path / "second").settings.labs == load_course(ROOT).settings.labs
    assert (tmp_path / "second/data/weekly.csv").is_file()


@pytest.mark.parametrize(
    ("origin", "address"),
    [
        (FROM_GIT, "git+https://example.org/labsheet.git@c0"),
        (
            {**FROM_GIT, "subdirectory": "a"},
            "git+https://example.org/labsheet.git@c0#subdirectory=a",
        ),
        ({"url": "https://example.org/a.whl", "archive_info": {}}, "https://example.org/a.whl"),
        ({"url": "https://example.org/a.whl?token=t", "archive_info": {}}, None),
        ({**FROM_GIT, "url": "file:///srv/labsheet"}, None),
        ({**FROM_GIT, "url": "ssh://git@example.org/labsheet.git"}, None),
        ({**FROM_GIT, "url": "https://${TOKEN}@example.org/labsheet.git"}, None),
        ({"url": "file:///srv/labsheet", "dir_info": {"editable": True}}, None),
        (None, None),
    ],
)
def test_only_an_address_that_anyone_can_fetch_is_used(origin, address):
    assert requirement.public_address(origin and json.dumps(origin)) == address


def test_a_public_address_needs_no_wheel(monkeypatch, tmp_path):
    monkeypatch.setattr(requirement, "public_address", lambda _: "git+https://example.org/l@c0")
    new_course(tmp_path, empty=True)
    lines = (tmp_path / "requirements.txt").read_text().split("\n")
    assert "labsheet @ git+https://example.org/l@c0" in lines
    assert not (tmp_path / "vendor").exists()


@pytest.mark.parametrize("name", ["_quarto.yml", ".gitignore", "data/weekly.csv"])
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(CourseError, match=name):
        new_course(tmp_path, empty=False)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_failure_part_way_leaves_nothing(tmp_path):
    (tmp_path / "templates").write_text("a file where a folder must go")
    with pytest.raises(CourseError, match="Nothing was changed"):
        new_course(tmp_path, empty=False)
    assert [path.name for path in tmp_path.iterdir()] == ["templates"]


def test_an_existing_readme_is_kept(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "README.md was there already" in "\n".join(new_course(tmp_path, empty=True))
    assert (tmp_path / "README.md").read_text() == "mine"


def test_an_empty_course_builds(labsheet, tmp_path):
    name = "année 2: #1"
    said = labsheet(tmp_path, "new", name, "--empty").stdout
    assert "labsheet check --update" in said
    assert "public repository" in said
    built = labsheet(tmp_path / name, "build")
    assert built.returncode == 0, built.stderr
    assert "Année 2: #1" in (tmp_path / name / "_site/index.html").read_text()
