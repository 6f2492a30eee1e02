"""Each command at the usual size and at ten times it, to show how its time grows."""

import base64
import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from . import marking
from .commands import class_set, new_course
from .timing import Row, labsheet, largest_process, seconds
from .wide import table_of


def courses(scratch: Path) -> Iterator[Row]:
    """The shipped labs, and ten copies of each. Each command follows the one above it."""
    for count in (3, 30):
        course, labs = _copies(scratch / f"labs-{count}", count // 3), f"{count} labs"
        yield _command(f"Cold build, {labs}", course, "build")
        yield _command(f"build with nothing changed, {labs}", course, "build")
        with (course / "templates" / "weekly.qmd.jinja").open("a") as template:
            template.write("\nOne more sentence.\n")
        yield _command(f"build after a prose edit, {labs}", course, "build")
        for to in ("docx", "book"):
            yield _command(f"export --to {to}, {labs}", course, "export", "--to", to)
        labsheet(course, "check", "--update")
        yield _command(f"check, {labs}", course, "check")
        remote = _committed(course)
        yield _command(f"publish, {labs}", course, "publish", "--remote", remote)


def classes(scratch: Path) -> Iterator[Row]:
    for students in (30, 300):
        with largest_process() as memory:
            taken = class_set(new_course(scratch / f"class-{students}"), students)
        yield Row(f"class-set, {students} students", taken, note=memory())
    for students in (300, 3_000):
        with largest_process() as memory:
            taken = marking.ours(scratch / f"marks-{students}", students)[0]
        yield Row(f"mark, {students:,} submissions", taken, note=memory())


def tables(scratch: Path) -> Iterator[Row]:
    for rows, predictors in ((30_000, 10), (300_000, 10), (3_000, 100)):
        table = table_of(rows, predictors)
        score = table.pop("x0") + table["y"]
        responses = {
            "two classes": table["y"],
            "three classes": score.round().clip(-1, 1).map({-1: "low", 0: "middle", 1: "high"}),
            "a number": score,
        }
        for kind, response in responses.items():
            what = f"{kind}, {rows:,} rows by {predictors}"
            course = new_course(scratch / f"{kind}-{rows}".replace(" ", "-"), "--empty")
            table.assign(y=response).to_csv(file := scratch / "table.csv", index=False)
            yield _command(
                f"add --data, {what}", course, "add", "own", "--data", file, "--response", "y"
            )
            yield _command(f"build, {what}", course, "build")


def notebooks(scratch: Path) -> Iterator[Row]:
    for count, cells in ((1, 60), (1, 600), (14, 60), (140, 60)):
        what = f"{count} notebook{'s' * (count > 1)} of {cells} code cells"
        course = new_course(scratch / f"books-{count}-{cells}", "--empty")
        (folder := course.with_name(f"{course.name}-own")).mkdir()
        for number in range(count):
            nbformat.write(_notebook(cells, number), folder / f"week{number}.ipynb")
        yield _command(f"import, {what}", course, "import", *sorted(folder.iterdir()))
        if count == 1:
            yield _command(f"build, {what}", course, "build")


def _notebook(cells: int, seed: int) -> nbformat.NotebookNode:
    """Of each ten cells one is a solution, and one draws a figure, which is saved in the file."""
    luck = random.Random(seed)
    opening = "import numpy as np, pandas as pd\ntable = pd.DataFrame({'x': np.arange(200) % 17})"
    made = [new_markdown_cell(f"# Week {seed}"), new_code_cell(opening)]
    for n in range(1, cells):
        prose = f"Step {n} takes $x^{{{n % 5}}} + {n}$ and *describes* it."
        code = new_code_cell(f"part{n} = table['x'] ** {n % 5} + {n}\npart{n}.describe()")
        if n % 10 == 3:
            picture = {"image/png": base64.b64encode(luck.randbytes(40_000)).decode()}
            code.source, prose = f"part{n - 1}.plot();", f"## Section {n}\n\n{prose}"
            code.outputs = [new_output("display_data", picture)]
        elif n % 10 == 7:
            code.metadata.tags, prose = ["solution"], f"### Exercise {n}\n\n{prose}"
        made += [new_markdown_cell(prose), code]
    book: nbformat.NotebookNode = new_notebook(cells=made)
    return book


def _command(work: str, course: Path, *arguments: object) -> Row:
    with largest_process() as memory:
        return Row(work, seconds(lambda: labsheet(course, *arguments)), note=memory())


def _copies(folder: Path, copies: int) -> Path:
    course = new_course(folder)
    with (course / "_quarto.yml").open("a") as settings:
        for copy in range(2, copies + 1):
            for lab in ("weekly", "smarket", "credit"):
                for name in ("analysis/labs/{}.py", "templates/{}.qmd.jinja"):
                    shutil.copy(course / name.format(lab), course / name.format(f"{lab}{copy}"))
                settings.write(f"    {lab}{copy}: {{solutions: open}}\n")
    return course


def _committed(course: Path) -> Path:
    """Gives an empty remote on this disk."""
    remote = course.with_suffix(".git")
    who = ["config user.name Sample", "config user.email sample@example.org"]
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    for words in ("init -q", *who, "add .", "commit -qm Start"):
        subprocess.run(["git", *words.split()], cwd=course, check=True)
    return remote
