"""The code of a notebook: what its page shows, and as much of the rest as that needs."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from labsheet.course.answers import has_gap
from labsheet.course.script import Source
from labsheet.lab.runner import Lab, Run
from labsheet.worksheet import gaps
from labsheet.worksheet.flow import Flow
from labsheet.worksheet.model import Placed, Shown, Worksheet

SETUP = "setup"
MOST_INLINE = 400  # Characters of a generator's state. A longer one goes into a file.


@dataclass(frozen=True)
class Cell:
    step: str
    acts: tuple[int, ...]  # All that it stands for, by their numbers in the `Flow`.
    code: str  # As the notebook has it.
    rehearsed: Source  # Without what cannot run until a student has solved something.
    whole: bool  # Whether `rehearsed` is the whole step, and so must give the page's output.
    restores: tuple[tuple[str, str], ...] = ()  # The code and state of each generator, to go first.


@dataclass(frozen=True)
class Plan:
    cells: tuple[Cell, ...]  # In the notebook's order.
    places: dict[str, str]  # For each cell's step, the shown step at which it stands.
    absent: frozenset[int]  # The solutions' acts that are not in it.


def plan_of(
    lab: Lab, run: Run, flow: Flow, edition: Worksheet, solutions: bool, gives: Collection[str]
) -> Plan:
    """`gives` may name steps. While anything is withheld, being shown without code gives none."""
    pieces = [p for p in edition.pieces(solutions) if isinstance(p, Shown | Placed)]
    guarded = any(exercise.withheld for exercise in edition.exercises)
    solved = {p.step for p in pieces if not (isinstance(p, Shown) and p.gap)}
    gapped = {
        p.step: p.code for p in pieces if isinstance(p, Shown) and p.gap and p.step not in solved
    }
    absent = frozenset(n for n in flow.solved if flow.acts[n][0].name not in solved)
    given = {p.step for p in pieces if not guarded or (isinstance(p, Shown) and p.code)}
    given |= {SETUP, *gives} & run.results.named.keys()

    roots = {n for step in given for n in flow.numbers[step]} - absent
    waiting = [need for number in roots for need in _own_needs(flow, number, absent)]
    for step, code in gapped.items():  # What is left of a statement with a gap has needs too.
        words = set(re.findall(r"\w+", code))
        for number in absent.intersection(flow.numbers[step]):
            waiting += flow.needs(number, absent, words.intersection(flow.acts[number][1].uses))
    included = set(roots)
    while waiting:
        if (number := waiting.pop()[1]) not in included:
            included.add(number)
            waiting += _own_needs(flow, number, absent)

    steps = [
        s
        for s in lab.sources.steps
        if s.name in given or included.intersection(flow.numbers[s.name])
    ]
    places = _places([step.name for step in lab.sources.steps], [p.step for p in pieces], given)
    shown = list(dict.fromkeys(p.step for p in pieces))
    steps = sorted(
        (s for s in steps if s.name in places), key=lambda s: shown.index(places[s.name])
    )
    cells = []
    for source in steps:
        acts = [number for number in flow.numbers[source.name] if number in included]
        cell = cell_of(source, flow, acts, absent)
        if source.name in gapped:
            cell = replace(cell, code=gapped[source.name])
        elif cell_is_all(flow, cell) and (source.name in given or not guarded):
            cell = replace(cell, code=gaps.filled(source.text))
        cells.append(cell)
    return Plan(tuple(with_generators(cells, flow, run)), places, absent)


def cell_of(source: Source, flow: Flow, acts: list[int], absent: Collection[int]) -> Cell:
    def blocked(number: int) -> bool:
        reach = flow.reached.get(number)
        return bool(reach and reach.certain and absent)

    runs = [number for number in acts if not blocked(number)]
    whole = runs == flow.numbers[source.name] and (bool(runs) or not has_gap(source.text))
    rehearsed = source if whole else replace(source, text=_excerpt(source, flow, runs))
    code = re.sub(r"\A\n+|(?<=\n\n)\n+", "", gaps.filled(_excerpt(source, flow, acts))).rstrip()
    return Cell(source.name, tuple(acts), code, rehearsed, whole)


def cell_is_all(flow: Flow, cell: Cell) -> bool:
    return list(cell.acts) == flow.numbers[cell.step]


def with_generators(cells: list[Cell], flow: Flow, run: Run) -> Iterator[Cell]:
    """Where code that is not here drew random numbers, the generator is put where that left it."""
    previous: dict[tuple[int, str], int] = {}
    last: dict[str, int] = {}
    for number, (_, act) in enumerate(flow.acts):
        previous |= {(number, name): last[name] for name in act.draws if name in last}
        # A global generator that nobody has seeded has no state worth having.
        drawn = (name for name in act.draws if name in last or not name.startswith("("))
        last |= dict.fromkeys([*act.binds, *act.changes, *drawn], number)
    last = {}
    for cell in cells:
        restores, met = [], set[str]()
        for number in cell.acts:
            act = flow.acts[number][1]
            for name in sorted(set(act.draws) - met):
                if previous.get((number, name), last.get(name)) != last.get(name):
                    restores += [run.restores[number, name]] if (number, name) in previous else []
            met |= {*act.binds, *act.draws}
            # What a student's own answer reaches may draw more or less than the solution did.
            last |= dict.fromkeys(
                [*act.binds, *act.changes, *act.draws], number if cell.whole else -1
            )
        yield replace(cell, restores=tuple(restores))


def restoring(cell: Cell, inline: bool = False) -> tuple[str, dict[str, bytes]]:
    """The code that goes before a cell, and the files that it reads."""
    lines, files = [], dict[str, bytes]()
    for code, state in cell.restores:
        if inline or len(state) < MOST_INLINE:
            lines.append(code.replace("STATE", state))
        else:
            name = f"generators/{re.sub(r'[^A-Za-z0-9_]', '-', cell.step)}-{len(files) + 1}.json"
            files[name] = state.encode()
            lines += [
                "import json",
                f'with open("{name}") as _file:',
                "    _state = json.load(_file)",
            ]
            lines.append(code.replace("STATE", "_state"))
    return "\n".join(lines), files


def sources_of(cells: Collection[Cell], inline: bool = False) -> tuple[Source, ...]:
    """The cells as steps to run."""
    sources = []
    for cell in cells:
        if cell.restores:
            place = cell.rehearsed.place
            sources.append(Source(f"before {cell.step}", place, restoring(cell, inline)[0]))
        sources.append(cell.rehearsed)
    return tuple(sources)


def _own_needs(flow: Flow, number: int, absent: Collection[int]) -> Iterator[tuple[str, int]]:
    """Given code that calls a solution's function must not bring what only that function uses."""

    def words(act: int) -> set[str]:
        return set(re.findall(r"\w+", flow.text(act)))

    uses = flow.acts[number][1].uses
    called = (n for n in absent if n < number and set(uses).intersection(flow.acts[n][1].binds))
    theirs = {word for act in called for word in words(act)} - words(number)
    return flow.needs(number, absent, [name for name in uses if name not in theirs])


def _places(order: list[str], shown: list[str], given: set[str]) -> dict[str, str]:
    """An unshown step stands before the first shown one that follows it in the script."""
    places = {}
    for name in order:
        later = (step for step in shown if order.index(step) > order.index(name))
        if name in shown and name != SETUP:
            places[name] = name
        elif shown:
            first = shown[0] if name == SETUP else next(later, shown[-1] if name in given else "")
            places |= {name: first} if first else {}
    return places


def _excerpt(source: Source, flow: Flow, numbers: Collection[int]) -> str:
    """Those statements alone, each on its own line, without the comments around them."""
    lines = source.text.split("\n")
    try:
        trees = dict(zip(flow.numbers[source.name], ast.parse(source.text).body, strict=False))
    except SyntaxError:  # It holds a magic, which takes whole lines.
        trees = {}
    kept = [""] * len(lines)
    for number in numbers:
        act = flow.acts[number][1]
        part = lines[act.first - 1 : act.last]
        if tree := trees.get(number):  # The parser counts columns in bytes.
            part[-1] = part[-1].encode()[: tree.end_col_offset].decode()
            part[0] = part[0].encode()[tree.col_offset :].decode()
        for line, text in enumerate(part, act.first - 1):
            kept[line] = f"{kept[line]}; {text}" if kept[line] and tree else text
    return "\n".join(kept)
