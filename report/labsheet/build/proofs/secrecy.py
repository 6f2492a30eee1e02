"""Keeping what a solution computes out of the rest of the page.

Where a solution may have changed what given code shows or the prose prints, the lab runs once more
without the solutions. Whatever that run does not reproduce depends on them.
"""

from collections.abc import Iterator

from labsheet.build.kit.cells import cell_of, sources_of, with_generators
from labsheet.errors import CourseError, Problem, stop_on
from labsheet.lab.results import Failure, Results
from labsheet.worksheet.edition import first_difference, marked
from labsheet.worksheet.flow import GIVEN_REMEDY, Flow, given_away
from labsheet.worksheet.model import Worksheet
from labsheet.worksheet.template import Filled, Template

from .repeating import Repeat
from .reruns import Reruns, shows_otherwise


def guarded(filled: Filled, template: Template, reruns: Reruns, repeat: Repeat) -> Worksheet:
    """The worksheet, with each output that waits for a solution marked so."""
    flow, results = filled.flow, reruns.run.results
    given = [name for name, use in flow.first.items() if not use.solution]
    behind = {name for name in given if (reach := flow.reach(name)) and reach.certain}
    doubtful = [
        name
        for name in given
        if name not in behind
        and (flow.reach(name) or (flow.builds_on(name) and flow.exercises_before(name)))
    ]
    printed = [use for use in filled.printed if not use.solution and flow.reach_of_value(use)]
    if doubtful or printed:
        bare = _without_solutions(flow, reruns, doubtful)
        changed = [
            name for name in doubtful if shows_otherwise(results.named[name], bare.named[name])
        ]
        behind |= {name for name in changed if flow.builds_on(name)}
        stop_on(
            _needs_solution(flow, bare, name)
            for name in changed
            if name not in behind and name not in repeat.steps
        )
        stop_on(_misprinted(filled, template, results, bare, repeat) if printed else ())
    return marked(filled.worksheet, {name: flow.exercises_before(name) for name in behind})


def _without_solutions(flow: Flow, reruns: Reruns, drawn: list[str]) -> Results:
    steps = reruns.lab.sources.steps
    cells = [
        cell_of(s, flow, [n for n in flow.numbers[s.name] if n not in flow.solved], flow.solved)
        for s in steps
    ]
    sources = sources_of(list(with_generators(cells, flow, reruns.run)), inline=True)
    why = f"Running {reruns.lab.name} without its solutions"
    return reruns.in_course(
        why, sources, drawn, (source.name for source in sources), same_luck=True
    )


def _needs_solution(flow: Flow, bare: Results, name: str) -> Problem:
    reach = flow.reach(name)
    assert reach
    failures = [output.text for output in bare.named[name].outputs if isinstance(output, Failure)]
    does = f"would stop with {failures[0]}" if failures else "would show something else"
    return Problem(
        flow.first[name].place,
        f"Step `{name}` {does} for a student who has not solved exercise `{reach.exercise}`, whose "
        f"step `{reach.step}` changes `{reach.name.strip('()')}`. {GIVEN_REMEDY}",
    )


def _misprinted(
    filled: Filled, template: Template, results: Results, bare: Results, repeat: Repeat
) -> Iterator[Problem]:
    flow = filled.flow
    doubted = {
        use: reach
        for use in filled.printed
        if not use.solution and (reach := flow.reach_of_value(use))
    }
    try:
        again = template.fill(results, bare, {use.name for use in doubted}).worksheet
        place = first_difference(filled.worksheet, again)
    except CourseError as fault:
        place = fault.problems[0].place
    if place:
        use = next((use for use in doubted if use.place == place), next(iter(doubted)))
        if use.name not in repeat.names:
            yield given_away(use, doubted[use])
