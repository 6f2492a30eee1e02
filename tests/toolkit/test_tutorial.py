"""The tutorial's own commands, run from an installed package outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pandas as pd
import pytest
from courses import ROOT, Course
from notebooks import code, notebook

TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
PACKAGED = ["analysis", "report", "templates", "data"]
SAMPLE_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Sample"), ("EMAIL", "sample@example.org"))
}


def run(folder, *command, env=os.environ):
    done = subprocess.run(command, cwd=folder, env={**env, **SAMPLE_AUTHOR}, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode(errors="replace")


def install(kind, scratch):
    """A new environment that borrows our libraries, but not our labsheet. Returns its bin/."""
    source = scratch / "source"
    for name in PACKAGED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "_quarto.yml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if kind == "wheel":
        run(source, sys.executable, "-m", "build", "--no-isolation")  # By way of the sdist.
        [package] = source.glob("dist/*.whl")
    else:
        for words in ("init", "add .", "commit -m Source"):
            run(source, "git", *words.split())
        package = f"git+{source.as_uri()}"
    venv.create(home := scratch / "mon environnement à moi")
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(scratch, home / "bin/python", "-m", "pip", "install", *options, package)
    shutil.rmtree(source)
    where = run(scratch, home / "bin/python", "-c", "import labsheet; print(labsheet.__file__)")
    assert Path(where.strip()).is_relative_to(home)
    return home / "bin"


def preview_and_edit(course, env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = ["labsheet", "preview", "--no-browser"]
    with subprocess.Popen(command, cwd=course.root, env=env, **pipes) as preview:

        def outcome():
            return next(line for line in preview.stdout if line.startswith(("Up to", "error")))

        try:
            address = re.search(r"http://\S+", preview.stdout.readline())[0]
            assert "Up to date" in outcome()
            course.edit("analysis/labs/regression.py", "true_slope = 0.5", "true_slope = 0.8")
            assert "Up to date" in outcome()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"a line of slope 0.8" in direct.open(f"{address}regression.html").read()
            course.edit("analysis/labs/regression.py", "= 0.8", "= -0.8")
            while "error" not in (said := outcome()):  # One save can be noticed twice.
                pass
            assert course.line("templates/regression.qmd.jinja", "rises") in said
        finally:
            preview.terminate()
    course.edit("analysis/labs/regression.py", "= -0.8", "= 0.8")
    dated = re.search(r"```yaml\n(.*?)```", TUTORIAL, re.S)[1]
    course.write(
        "_quarto.yml", course.text("_quarto.yml").replace("      solutions: hidden\n", dated, 1)
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install("wheel", tmp_path_factory.mktemp("wheel"))


def test_installing_from_git_gives_the_wheels_files(installed, tmp_path):
    def files(programs):
        [packages] = programs.parent.glob("lib/*/site-packages")
        return [Course(packages).state(name) for name in ("labsheet", "labstats")]

    assert files(install("git", tmp_path)) == files(installed) and all(files(installed))


def test_the_tutorial_leads_from_a_notebook_to_a_published_site(installed, tmp_path):
    env = {**os.environ, "PATH": f"{installed}{os.pathsep}{os.environ['PATH']}"}
    credit = pd.read_csv(ROOT / "data/credit_default.csv", nrows=600)
    loans = credit[["LIMIT_BAL", "AGE", "PAY_0"]].assign(default=credit.iloc[:, -1])
    loans.to_excel(tmp_path / "loans.xlsx", index=False)
    cells = ["# Means\nWhat is the mean?", code("mean = 2.5", tags=["solution"])]
    (tmp_path / "week1.ipynb").write_text(notebook(*cells))
    run(tmp_path, "git", "init", "--bare", remote := tmp_path / "remote.git")

    folder = tmp_path
    for line in "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.S)).splitlines():
        words = [str(remote) if word == "ADDRESS" else word for word in shlex.split(line)]
        if words[0] == "cd":
            folder /= words[1]
        elif line == "labsheet preview":
            preview_and_edit(Course(folder), env)
        else:
            run(folder, *words, env=env)

    published = run(remote, "git", "ls-tree", "--name-only", "gh-pages").split()
    for lab in ("weekly", "smarket", "credit", "week1", "regression", "loans"):
        assert {f"{lab}.{form}" for form in ("html", "pdf", "ipynb", "zip")} <= set(published)
        assert (f"{lab}-solutions.pdf" in published) == (lab in ("weekly", "smarket", "credit"))
    assert "Solutions open on 15 March 2099" in run(remote, "git", "show", "gh-pages:week1.html")
    assert "_instructor" not in run(remote, "git", "ls-tree", "--name-only", "main")
    assert not run(folder, "git", "status", "--porcelain")
    assert "as recorded" in run(folder, "labsheet", "check", env=env)
