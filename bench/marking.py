"""`labsheet mark` beside nbgrader, on the homework of docs/homework.md."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import nbformat
import psutil
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from openpyxl import load_workbook

from labsheet.system import programs

from .timing import DATA, Row, labsheet

OURS = 300
THEIRS = (2, 12)  # The difference is what nbgrader takes for each, without its start.
NBGRADER = ("nbgrader=0.9", "ipykernel", "pandas")
MANUAL = (DATA.parent / "docs/homework.md").read_text(encoding="utf-8")
SCRIPT, TEMPLATE = (
    re.findall(rf"(?ms)^```{kind}\n(.*?)^```", MANUAL)[0] for kind in ("python", "markdown")
)


def measure(scratch: Path) -> Iterator[Row]:
    mine = ours(scratch / "ours", OURS)
    few, more = (_theirs(scratch / f"theirs-{count}", SCRIPT, count) for count in THEIRS)
    for clock, own, first, second in zip(("wall", "CPU"), mine, few, more, strict=True):
        each = (second - first) / (THEIRS[1] - THEIRS[0])
        note = f"nbgrader from {THEIRS[0]} and {THEIRS[1]}: {each:.2f} s each"
        work = f"Marking {OURS} submissions with feedback, {clock} time"
        yield Row(work, own, second + each * (OURS - THEIRS[1]), 20, note)


def _timed(job: Callable[[], object]) -> tuple[float, float]:
    """Wall time, and the CPU time of the programs that it starts."""

    def used() -> float:
        times = psutil.Process().cpu_times()
        return float(times.children_user + times.children_system)

    if sys.platform == "linux":  # PR_SET_CHILD_SUBREAPER: a worker that outlives the job counts.
        ctypes.CDLL(None).prctl(36, 1)
    others, started, before = set(psutil.Process().children()), perf_counter(), used()
    job()
    taken = perf_counter() - started
    psutil.wait_procs(set(psutil.Process().children()) - others, timeout=60)
    return taken, used() - before


def ours(course: Path, count: int) -> tuple[float, float]:
    labsheet(course.parent, "new", course.name, "--empty")
    labsheet(course, "add", "waits")
    (course / "analysis/labs/waits.py").write_text(SCRIPT)
    (course / "templates/waits.qmd.jinja").write_text(TEMPLATE)
    labsheet(course, "build")
    book = nbformat.read(course / "_instructor/waits-solutions.ipynb", 4)
    book.cells.insert(-2, new_markdown_cell("Waiting times are skewed."))
    NotebookClient(book).execute()
    text = nbformat.writes(book)
    with zipfile.ZipFile(course / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(count):  # Each has its own times of answering, as if it had been run.
            own = re.sub(r"(\d{10})\.\d+\]", rf"\g<1>.{n:04}]", text)
            archive.writestr(f"Sample {n}_{n}_assignsubmission_file/waits.ipynb", own)
    taken = _timed(lambda: labsheet(course, "mark", "waits", "in.zip"))
    marks = course / "_instructor/marks/waits"
    totals = [row[2] for row in load_workbook(marks / "marks.xlsx").active.values][1:]
    if totals != [4] * count or len(list(marks.glob("feedback/*"))) != count:
        sys.exit("labsheet did not mark the submissions.")
    return taken


def _theirs(course: Path, script: str, count: int) -> tuple[float, float]:
    tools = programs.prefix_with("nbgrader", *NBGRADER) / "bin"
    environment = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}

    def nbgrader(*arguments: str) -> None:
        command = [str(tools / "nbgrader"), *arguments]
        done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)

    (source := course / "source/waits").mkdir(parents=True)
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'bench'\n")
    nbformat.write(_assignment(script), source / "waits.ipynb")
    nbgrader("generate_assignment", "waits")
    for n in range(count):
        shutil.copytree(source, course / f"submitted/s{n}/waits")

    def mark() -> None:
        nbgrader("autograde", "waits")
        nbgrader("generate_feedback", "waits")

    taken = _timed(mark)
    pages = [page.read_text() for page in course.glob("feedback/*/waits/waits.html")]
    if len(pages) != count or not all("Score: 4.0 / 5.0" in page for page in pages):
        sys.exit("nbgrader did not mark the submissions.")
    return taken


def _assignment(script: str) -> Any:
    """The same steps, with a test for each check, and the written answer."""

    def graded(make: Any, source: str, points: float = 0, solution: bool = False) -> Any:
        facts = {"grade_id": f"cell-{len(cells)}", "schema_version": 3, "task": False}
        facts |= {"grade": bool(points), "solution": solution, "locked": not solution}
        return make(source, metadata={"nbgrader": facts | ({"points": points} if points else {})})

    cells: list[Any] = []
    steps = [step.strip() for step in re.split(r"(?m)^# %%.*\n", script)[1:]]
    for step in [*steps, "width = 'narrower'"]:
        is_given = step in steps[:3] or step.startswith("print")
        cells.append(new_code_cell(step) if is_given else graded(new_code_cell, step, 0, True))
    for test, points in (
        ("assert abs(error - waits.std(ddof=1) / 40**0.5) < 0.005", 2),
        ("assert np.allclose(interval, waits.mean() + np.array([-1.96, 1.96]) * error)", 1),
        ("assert width == 'narrower'", 1),
    ):
        cells.append(graded(new_code_cell, test, points))
    cells.append(graded(new_markdown_cell, "Waiting times are skewed.", 1, True))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})
