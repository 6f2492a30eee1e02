"""The kits of a lab's two notebooks, each proved by a rehearsal."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from labsheet.course.settings import Course
from labsheet.formats.kit import Kit
from labsheet.system.cache import Files
from labsheet.system.dependence import EVERY_NAME, NAMES, state_of
from labsheet.system.fingerprints import path_state
from labsheet.worksheet.flow import Flow
from labsheet.worksheet.model import Placed, Shown, Worksheet

from .kit.cells import SETUP, Plan, cell_is_all, plan_of, restoring, sources_of
from .kit.files import Supplies
from .kit.filling import filled_in
from .kit.layout import Layout, layout_of
from .kit.licences import licences
from .proofs.notebooks import Notebook, rehearse_all
from .proofs.rehearsal import perform
from .proofs.repeating import Repeat
from .proofs.reruns import Reruns

_DEFINED = re.compile(rb"(?m)^[ \t]*(?:def|class) (\w+)")


@dataclass(frozen=True)
class Packing:
    starter: Kit
    solved: Kit
    inputs: dict[str, str]
    holds: str  # For the lecturer: all that the pack has beyond the page.


def pack(
    course: Course,
    flow: Flow,
    whole: Worksheet,
    public: Worksheet,
    reruns: Reruns,
    repeat: Repeat | None,
    kept_back: Container[str],
    side_by_side: bool,
) -> Packing:
    """Without `repeat`, nothing is rehearsed."""
    lab, run = reruns.lab, reruns.run
    supplies = Supplies(course, lab, run, flow, kept_back)
    gives = course.settings.labs[lab.name].gives
    guarded = any(exercise.withheld for exercise in public.exercises)
    starter = plan_of(lab, run, flow, public, False, gives)
    opened = plan_of(lab, run, flow, public, True, gives)  # With the solutions that are out.
    solved = plan_of(lab, run, flow, whole, True, gives)
    named = supplies.named()
    given = supplies.opened([starter, opened], guarded, named)
    needed = supplies.opened([solved], False, named, public=False) if guarded else given
    steps = (piece for piece in whole.pieces() if isinstance(piece, Shown | Placed))
    waiting = {piece.step for piece in steps if piece.behind or piece.revealed}
    if guarded and (idle := supplies.read_by_modules([starter, opened]) - named.keys()):
        trial = layout_of(lab.sources, [starter], given)
        ran = perform(f"{lab.name}.ipynb", starter, trial, flow, waiting, reruns)
        idle -= {name for step in ran.steps for name in step.reads}
        given = {name: data for name, data in given.items() if name not in idle}
    given |= licences(course.root, given)
    layouts = (
        layout_of(lab.sources, [starter, opened], given),
        layout_of(lab.sources, [solved], given | needed),
    )
    if repeat:
        others = []
        if (sources_of(starter.cells), layouts[0]) != (sources_of(solved.cells), layouts[1]):
            others.append(Notebook(f"{lab.name}.ipynb", starter, layouts[0], waiting))
        if filled := filled_in(lab, flow, whole, starter, solved):
            plan, reads = filled
            files = given | {name: needed[name] for name in reads & needed.keys()}
            layout = layout_of(lab.sources, [plan], files)
            others.append(Notebook(f"{lab.name}.ipynb with its gaps filled", plan, layout))
        first = Notebook(f"{lab.name}-solutions.ipynb", solved, layouts[1])
        rehearse_all(first, others, flow, reruns, repeat, side_by_side)

    on_page = {SETUP, *(p.step for p in public.pieces() if isinstance(p, Shown) and p.code)}
    holds = [
        *(
            name if data == needed.get(name, data) else f"part of {name}"
            for name, data in sorted(given.items())
            if name[-1] != "/"
        ),
        *(
            f"{'' if cell_is_all(flow, c) else 'part of '}step `{c.step}`"
            for c in starter.cells
            if c.step not in on_page and c.code
        ),
    ]
    lacking = [name for name in needed if name not in given and name[-1] != "/"]
    lacking += _cut_from_modules(flow, starter, given, needed)
    inputs = {name: path_state(course.root / name) for name in (*given, *needed) if name[-1] != "/"}
    names = EVERY_NAME if gives else NAMES  # A licence may be added, or a file to a given folder.
    inputs[names] = state_of(course.root, names)
    notes = (
        f" Only its solutions read {_listed(lacking)}; `gives:` would add that." if lacking else ""
    )
    kits = _kit(starter, flow, whole, layouts[0]), _kit(solved, flow, whole, layouts[1])
    return Packing(*kits, inputs, f"{_listed(holds) or 'only the notebook'}.{notes}")


def _cut_from_modules(flow: Flow, starter: Plan, given: Files, needed: Files) -> Iterator[str]:
    """They may be the answer, or a tool that students need for it. Only the lecturer can tell."""
    used = {word for n in starter.absent for word in re.findall(r"\w+", flow.text(n))}
    for name in sorted(given.keys() & needed.keys()):
        part, whole = (set(_DEFINED.findall(files[name])) for files in (given, needed))
        cut = sorted(used.intersection(word.decode() for word in whole - part))
        if cut and name.endswith(".py"):
            yield f"{_listed([f'`{word}`' for word in cut])} of {name}"


def _kit(plan: Plan, flow: Flow, worksheet: Worksheet, layout: Layout) -> Kit:
    cells: dict[str, tuple[str, ...]] = {}
    if layout.opening and plan.cells:
        cells[plan.places[plan.cells[0].step]] = (layout.opening,)
    for cell in plan.cells:
        before = restoring(cell)[0]
        before = before and f"# {worksheet.language.say('restore-generator')}\n{before}"
        place = plan.places[cell.step]
        cells[place] = (*cells.get(place, ()), *filter(None, [before, cell.code]))
    coded = frozenset(cell.step for cell in plan.cells if cell_is_all(flow, cell))
    top = layout.top
    files = {name.removeprefix(top): data for name, data in layout.files.items() if name != top}
    return Kit(cells, coded, files, layout.folder.removeprefix(top))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")
