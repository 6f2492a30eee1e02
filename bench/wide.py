"""Inputs at the usual size and at ten times it, to show how the time grows. These have no peer."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import labstats

from .commands import class_set, new_course
from .timing import Row, labsheet, largest_process, seconds


def functions(scratch: Path) -> Iterator[Row]:
    model = "y ~ ."
    jobs: dict[str, Callable[[pd.DataFrame], object]] = {
        "read_table": lambda _: labstats.read_table(scratch / "table.csv"),
        "summarise": labstats.summarise,
        "logistic": lambda table: labstats.logistic(model, table),
        "best_subset": lambda table: labstats.best_subset(model, table),
        "stepwise": lambda table: labstats.stepwise(model, table),
        "cv_glm": lambda table: labstats.cv_glm(model, table, k=10),
        "lda": lambda table: labstats.lda(model, table),
        "qda": lambda table: labstats.qda(model, table),
        "roc": lambda table: labstats.roc(table["y"], table["x0"]),
        "density": lambda table: labstats.density(table["x0"]),
    }
    for rows in (300, 30_000, 300_000):  # The first only pays for the imports.
        table = _table(rows, 10)
        table.to_csv(scratch / "table.csv", index=False)
        for name, job in jobs.items():
            taken = seconds(partial(job, table))
            if rows > 300:
                yield Row(f"{name}, {rows:,} rows of 10 predictors", taken)
    for name, widths in {"stepwise": (20, 200), "cv_glm": (20, 200), "qda": (20, 200)}.items():
        for width in widths:
            taken = seconds(partial(jobs[name], _table(5_000, width)))
            yield Row(f"{name}, 5,000 rows of {width} predictors", taken)
    for width in (10, 20, 30, 40):
        taken = seconds(partial(jobs["best_subset"], _table(5_000, width, signal=0)))
        yield Row(f"best_subset, 5,000 rows of {width} pure-noise predictors", taken)


def courses(scratch: Path) -> Iterator[Row]:
    for rows in (30_000, 300_000):
        course = new_course(scratch / f"rows-{rows}", "--empty")
        _table(rows, 10).to_csv(scratch / "table.csv", index=False)
        adding = ["add", "own", "--data", scratch / "table.csv", "--response", "y"]
        yield _command(f"add, {rows:,} rows", course, *adding)
        yield _command(f"build of that lab, {rows:,} rows", course, "build")
    course = _thirty_labs(scratch / "thirty")
    yield _command("Cold build, 30 labs", course, "build")
    yield _command("Build with nothing changed, 30 labs", course, "build")
    with (course / "templates" / "weekly.qmd.jinja").open("a") as template:
        template.write("\nOne more sentence.\n")
    yield _command("Build after a prose edit, 30 labs", course, "build")
    for students in (30, 300):
        with largest_process() as memory:
            taken = class_set(new_course(scratch / f"class-{students}"), students)
        yield Row(f"Class set of {students}, per sheet", taken / students, note=memory())


def _command(work: str, course: Path, *arguments: object) -> Row:
    with largest_process() as memory:
        return Row(work, seconds(lambda: labsheet(course, *arguments)), note=memory())


def _thirty_labs(folder: Path) -> Path:
    course = new_course(folder)
    with (course / "_quarto.yml").open("a") as settings:
        for copy in range(2, 11):
            for lab in ("weekly", "smarket", "credit"):
                for name in ("analysis/labs/{}.py", "templates/{}.qmd.jinja"):
                    shutil.copy(course / name.format(lab), course / name.format(f"{lab}{copy}"))
                settings.write(f"    {lab}{copy}: {{}}\n")
    return course


def _table(rows: int, predictors: int, signal: float = 0.6) -> pd.DataFrame:
    """Correlated predictors, of which every third matters."""
    random = np.random.default_rng([rows, predictors])
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    odds = signal * x[:, ::3].sum(axis=1) / np.sqrt(predictors / 10)
    table = pd.DataFrame(x.round(4)).add_prefix("x")
    return table.assign(y=(odds > random.logistic(size=rows)).astype(int))
