"""A notebook without its pack, against a site on loopback."""

import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from courses import Course, served

NESTED = """\
---
title: Nested
---

```{python}
from pathlib import Path
print(Path("../../data/numbers.csv").read_text())
```
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    script = "# %% load\nprint(open('data/numbers.csv').read())\n"
    made = Course.tiny(tmp_path_factory.mktemp("alone"), script, '<% step "load" %>\n')
    with served(made.root) as address:
        made.configure(quarto=f"website: {{site-url: '{address}/_site/'}}")
        made.append("_quarto.yml", "    nested: {file: labs/week/nested.qmd}\n")
        made.write("labs/week/nested.qmd", NESTED)
        made.run("build")
        yield made


def run(course, name, folder, times=1):
    """A notebook's code, in a Python with no libraries at all."""
    book = nbformat.reads(course.text(f"_site/{name}.ipynb"), 4)
    nbformat.validate(book)
    code = [cell.source for cell in book.cells if cell.cell_type == "code"]
    assert code[0] == book.cells[0].source
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-IS", "-c", "\n".join(code * times)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", ["one", "one-solutions", "nested"])
def test_it_fetches_once_and_stays_within_its_folder(course, tmp_path, name):
    said = run(course, name, folder := tmp_path / "a/b/c", times=2)
    assert said.count("3,7") == 2
    assert said.count("files are now in") == 1
    assert "%pip install" in said
    assert all(folder in path.parents for path in tmp_path.rglob("*") if path.is_file())
    assert list(folder.rglob("labstats/__init__.py"))
    said = run(course, name, folder)  # After a restart.
    assert "3,7" in said
    assert "files are now in" not in said


def test_it_keeps_the_files_of_the_student(course, tmp_path):
    own = {"data/numbers.csv": "mine", "one.ipynb": "my answers", "requirements.txt": "my list"}
    for name, text in own.items():
        Course(tmp_path).write(name, text)
    assert "was kept: data/numbers.csv" in run(course, "one", tmp_path).replace("\\", "/")
    assert {name: (tmp_path / name).read_text() for name in own} == own


@pytest.mark.parametrize(("name", "folder"), [("one", ""), ("nested", "labs/week")])
def test_it_does_nothing_in_an_unpacked_pack(course, tmp_path, name, folder):
    with zipfile.ZipFile(course.root / f"_site/{name}.zip") as pack:
        pack.extractall(tmp_path)
    before = Course(tmp_path).state("")
    assert run(course, name, tmp_path / folder).split() == ["x,y", "1,2", "2,5", "3,7"]
    assert Course(tmp_path).state("") == before


@pytest.mark.parametrize("instead", [None, "<html>Please sign in</html>"])
def test_without_the_pack_it_says_what_to_do(course, tmp_path, instead):
    pack = course.root / "_site/one.zip"
    shutil.move(pack, kept := tmp_path / "one.zip")
    if instead:
        pack.write_text(instead)
    said = run(course, "one", tmp_path / "empty")
    shutil.move(kept, pack)
    assert "Download the lab pack in your browser" in said
    assert not list((tmp_path / "empty").iterdir())
