"""The rehearsals of one lab's notebooks. What they begin with alike is run only once."""

from collections.abc import Container, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from labsheet.build.kit.cells import Plan
from labsheet.build.kit.layout import Layout
from labsheet.course.script import Source, steps_shared
from labsheet.errors import CourseError
from labsheet.lab.checkpoints import Checkpoints
from labsheet.lab.results import Results
from labsheet.system import workers
from labsheet.worksheet.flow import Flow

from .rehearsal import rehearse, steps_of
from .repeating import Repeat
from .reruns import Reruns

_LATER = "later "


@dataclass(frozen=True)
class Notebook:
    name: str
    plan: Plan
    layout: Layout
    waiting: Container[str] = ()  # The steps that wait for a student's answer.


def rehearse_all(
    solved: Notebook,
    others: Sequence[Notebook],
    flow: Flow,
    reruns: Reruns,
    repeat: Repeat,
    side_by_side: bool,
) -> None:
    """With cores to spare, it ends sooner if the notebooks run `side_by_side` and share nothing."""
    steps = steps_of(solved.plan, solved.layout, reruns)
    rest = _rest_of_lab(solved.plan, flow, reruns)
    partings = {len(steps)} if rest else set()
    for other in () if side_by_side else others:
        if other.layout == solved.layout:
            partings.add(steps_shared(steps, steps_of(other.plan, other.layout, reruns)))

    def one(book: Notebook) -> None:
        pauses = partings if book is solved else ()
        got = rehearse(book.name, book.plan, book.layout, flow, book.waiting, ours, repeat, pauses)
        if book is solved and rest is not None:
            repeat.settle_by(lambda: _with_rest(steps, rest, book.layout, ours) if rest else got)

    with closing(Checkpoints()) as checkpoints:
        ours, books = reruns.using(checkpoints), [solved, *others]
        try:
            workers.each(one, books) if side_by_side else list(map(one, books))
        except CourseError as fault:  # The others mostly stop for the same cause.
            raise CourseError(fault.problems[0]) from None


def _rest_of_lab(plan: Plan, flow: Flow, reruns: Reruns) -> list[Source] | None:
    """The steps that the notebook lacks. None if it may take over any luck of the first run."""
    whole = {cell.step for cell in plan.cells if cell.whole}
    rest = [step for step in reruns.lab.sources.steps if step.name not in whole]
    writes = any(flow.acts[n][1].writes for step in rest for n in flow.numbers[step.name])
    return None if writes or any(cell.restores for cell in plan.cells) else rest


def _with_rest(
    steps: Sequence[Source], rest: Sequence[Source], layout: Layout, reruns: Reruns
) -> Results:
    """The notebook, and then what it left out: so every step has run a second time."""
    later = [replace(step, name=_LATER + step.name) for step in rest]
    why, loose = f"Running the rest of {reruns.lab.name} again", [step.name for step in later]
    got = reruns.alone(why, [*steps, *later], loose, layout.folder, layout.files)
    named = (replace(step, name=step.name.removeprefix(_LATER)) for step in got.steps)
    return replace(got, steps=tuple(named))
