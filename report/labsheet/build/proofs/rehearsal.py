"""Running each notebook as a student would, from its pack alone, and comparing with the page."""

from collections.abc import Container, Iterable

from labsheet.build.kit.cells import Cell, Plan, sources_of
from labsheet.build.kit.layout import Layout
from labsheet.course.layout import SETTINGS
from labsheet.course.script import Source
from labsheet.errors import CourseError, Place, Problem
from labsheet.lab.results import Results, Step
from labsheet.lab.values import overwrites
from labsheet.worksheet.flow import Flow

from .repeating import Repeat
from .reruns import Reruns, shows_otherwise


def steps_of(plan: Plan, layout: Layout, reruns: Reruns) -> tuple[Source, ...]:
    opening = Source("opening", Place(reruns.lab.sources.files[0]), layout.opening)
    return opening, *sources_of(plan.cells)


def perform(
    what: str,
    plan: Plan,
    layout: Layout,
    flow: Flow,
    waiting: Container[str],
    reruns: Reruns,
    pause_at: Iterable[int] = (),
    again: bool = False,
) -> Results:
    """`what` names the notebook. The steps `waiting` for a student's answer may fail."""
    steps, loose = steps_of(plan, layout, reruns), _loose(plan, flow, waiting)
    why = f"Rehearsing {what}{' again' * again}"
    try:
        return reruns.alone(why, steps, loose, layout.folder, layout.files, pause_at)
    except CourseError as fault:
        [problem, *_] = fault.problems
        message = f"Run from the lab pack alone, {what} stops here with {problem.message}"
        raise CourseError(Problem(problem.place, f"{message}\n  {_remedy(reruns)}")) from None


def rehearse(
    what: str,
    plan: Plan,
    layout: Layout,
    flow: Flow,
    waiting: Container[str],
    reruns: Reruns,
    repeat: Repeat,
    pause_at: Iterable[int] = (),
) -> Results:
    first, loose = reruns.run.results, _loose(plan, flow, waiting)
    # Code that finds an old copy of the file that it is to write may say so.
    left_over = {name for name in flow.products if (reruns.lab.root / name).exists()}

    def misses(cell: Cell, got: Results) -> bool:
        step, again = first.named[cell.step], got.named[cell.step]
        acts = [flow.acts[number][1] for number in cell.acts]
        if cell.step in loose or not cell.whole or any(act.looks for act in acts):
            return False
        if any(left_over.intersection(act.writes) for act in acts):
            return False
        # Given code may keep what a solution added to a table, and still show the same.
        values = (
            [] if plan.absent and flow.reach(cell.step) else _other_values(step, again, flow, plan)
        )
        shown = cell.step in flow.first and shows_otherwise(step, again)
        if not (shown or values) or cell.step in repeat.steps:
            return False
        return not repeat.names.intersection(n for act in acts for n in (*act.uses, *act.binds))

    got = perform(what, plan, layout, flow, waiting, reruns, pause_at)
    if missed := [cell.step for cell in plan.cells if misses(cell, got)]:
        # What differs by chance is unlikely to differ twice in the same way.
        twice = perform(what, plan, layout, flow, waiting, reruns.using(None), again=True)
        for step in missed:
            one, other = got.named[step], twice.named[step]
            if not shows_otherwise(one, other) and repr(one.values) == repr(other.values):
                message = (
                    f"Run from the lab pack alone, {what} gives other results here than the page."
                )
                raise CourseError(
                    Problem(one.place, f"{message} {_left_out(step, plan, flow)}{_remedy(reruns)}")
                )
    return got


def _loose(plan: Plan, flow: Flow, waiting: Container[str]) -> set[str]:
    unfinished = {cell.step for cell in plan.cells if plan.absent and not cell.whole}
    steps = (cell.step for cell in plan.cells)
    return {
        step for step in steps if step in waiting or (step in unfinished and flow.builds_on(step))
    }


def _remedy(reruns: Reruns) -> str:
    return (
        f"Put what it lacks into the `setup` step, or name that file or step under `gives:` for "
        f"`{reruns.lab.name}` in {SETTINGS}. A file must be within the course folder."
    )


def _other_values(step: Step, again: Step, flow: Flow, plan: Plan) -> list[str]:
    """A value is kept with all that later steps add, so one that they change is left aside."""
    included = {number for cell in plan.cells for number in cell.acts}
    changed = {
        n for at, (_, act) in enumerate(flow.acts) if at not in included for n in act.changes
    }
    names = (name for name in again.values if name in step.values and name not in changed)
    return [name for name in names if overwrites(again.values[name], step.values[name])]


def _left_out(step: str, plan: Plan, flow: Flow) -> str:
    included = {number for cell in plan.cells for number in cell.acts}
    earlier = range(min(flow.numbers[step], default=0))
    names = dict.fromkeys(f"`{flow.acts[n][0].name}`" for n in earlier if n not in included)
    return f"It runs without all or part of {', '.join(list(names)[-6:])}. " if names else ""
