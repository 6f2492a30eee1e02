"""Labs from `labsheet add --data`, run and filled without Quarto."""

from dataclasses import dataclass, replace

import pandas as pd
from courses import start_workers

from labsheet.build.draft import lab_of
from labsheet.commands.add.command import add_lab
from labsheet.commands.add.planning import plan_lab
from labsheet.commands.add.wishes import Wishes
from labsheet.course.script import with_parameters
from labsheet.course.settings import load_course
from labsheet.lab.results import Notice, Results
from labsheet.quarto.manuscript import Manuscript
from labsheet.worksheet.template import Template

NO_WISHES = {"response": "y", "event": None, "predictors": [], "categories": [], "numbers": []}


def plan(table, **wishes):
    return plan_lab(table, Wishes.of(table, **(NO_WISHES | wishes)))


def add(root, table, name="lab", **wishes):
    if not (root / "_quarto.yml").exists():
        (root / "_quarto.yml").write_text("labsheet:\n")
    if isinstance(table, pd.DataFrame):
        table.to_csv(root / "table.csv", index=False)
        table = root / "table.csv"
    return "\n".join(add_lab(root, name, title=None, data=table, **(NO_WISHES | wishes)))


@dataclass
class Sheet:
    values: dict
    prose: str
    warnings: list


def worksheet(root, **parameters):
    """Run the lab and fill its template, with every check that a build makes of the two."""
    lab = lab_of(load_course(root), "lab")
    steps = with_parameters(list(lab.sources.steps), parameters, "")
    lab = replace(lab, sources=replace(lab.sources, steps=tuple(steps)))
    start_workers()
    results = Results.from_json(lab.again(lab.task(draw=False)))
    template = Template(root, lab.sources, {})
    edition = template.fill(results).worksheet
    assert max(len(line) for step in results.steps for line in step.source.split("\n")) <= 84
    said = [out.text for step in results.steps for out in step.outputs if isinstance(out, Notice)]
    for exercise in edition.exercises:
        assert exercise.marks and exercise.checks
    written = Manuscript(edition)
    return Sheet(results.values, " ".join(written.fill(written.markdown).split()), said)
