"""The starter notebook as a student leaves it who fills each gap as its solution does."""

import re
from collections.abc import Iterable
from dataclasses import replace

from labsheet.lab.runner import Lab
from labsheet.worksheet.flow import Flow
from labsheet.worksheet.model import Shown, Worksheet

from .cells import Plan, cell_of


def filled_in(
    lab: Lab, flow: Flow, whole: Worksheet, starter: Plan, solved: Plan
) -> tuple[Plan, set[str]] | None:
    """As far as the gaps matter; and the files that its other exercises' solutions read.

    Those solutions bring all that they need, since students write their own. A gap brings nothing
    but imports: it must do with what the starter has.
    """
    gapped = {piece.step for piece in whole.pieces() if isinstance(piece, Shown) and piece.gap}
    ends = [
        index
        for index, cell in enumerate(solved.cells, 1)
        if cell.step in gapped or ((reach := flow.reach(cell.step)) and reach.by_gap)
    ]
    if not gapped or not ends:
        return None
    cells = solved.cells[: ends[-1]]
    answered = (c for c in cells if (use := flow.first.get(c.step)) and use.solution)
    others = _with_needs(flow, (n for c in answered if c.step not in gapped for n in c.acts))
    acts = others | {n for cell in starter.cells for n in cell.acts}
    acts |= {n for cell in cells for n in cell.acts if cell.step in gapped or _imports(flow, n)}
    sources = {source.name: source for source in lab.sources.steps}
    restores = {cell.step: cell.restores for cell in starter.cells}
    kept = [
        replace(
            cell_of(
                sources[cell.step], flow, [n for n in flow.numbers[cell.step] if n in acts], ()
            ),
            restores=restores.get(cell.step, cell.restores),
        )
        for cell in cells
        if acts.intersection(cell.acts)
    ]
    reads = {name for number in others for name in flow.acts[number][1].reads}
    return Plan(tuple(kept), solved.places, frozenset()), reads


def _with_needs(flow: Flow, roots: Iterable[int]) -> set[int]:
    found, waiting = set[int](), list(roots)
    while waiting:
        if (number := waiting.pop()) not in found:
            found.add(number)
            waiting += (other for _, other in flow.needs(number, ()))
    return found


def _imports(flow: Flow, number: int) -> bool:
    step, act = flow.acts[number]
    return bool(re.match(r"(import|from)\s", step.source.split("\n")[act.first - 1]))
