"""How values flow between steps: what counts as a solution's, and what a notebook needs."""

from collections.abc import Iterator

from labsheet.errors import Problem
from labsheet.lab.results import Results, Step

from .writer import Use, Writer


def steps_behind(results: Results, name: str, shown: set[str]) -> list[Step]:
    """The unshown steps that step `name` needs, directly or through one another, in order."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        for _, other in results.named[waiting.pop()].needs:
            if other not in shown and other not in found:
                found.add(other)
                waiting.append(other)
    return [step for step in results.steps if step.name in found]


def flow_problems(results: Results, writer: Writer) -> Iterator[Problem]:
    first: dict[str, Use] = {}
    for use in writer.shown:
        if bool(first.setdefault(use.name, use).solution) != bool(use.solution):
            yield Problem(use.place, f"Step `{use.name}` is shown both in a solution and outside.")
    yield from _out_of_order(results, first, writer.builders)
    yield from _unplaced(writer)
    yield from _misprinted(results, first, writer.printed)


def _out_of_order(results: Results, first: dict[str, Use], builders: set[str]) -> Iterator[Problem]:
    order = list(first)
    for name, use in first.items():
        for step in (results.named[name], *steps_behind(results, name, set(first))):
            for variable, source in step.needs:
                if source not in first:
                    continue
                needs = f"Step `{name}` needs `{variable}` from step `{source}`"
                if first[source].solution and not use.solution and name not in builders:
                    yield Problem(
                        use.place,
                        f"{needs}, the solution of exercise `{first[source].solution}`, so it "
                        f"would fail for a student who has not solved that. Compute `{variable}` "
                        "in given code, or move this step into a solution.",
                    )
                elif order.index(source) > order.index(name):
                    yield Problem(use.place, f"{needs}, which is shown later. Show that one first.")


def _unplaced(writer: Writer) -> Iterator[Problem]:
    for (step, index), place in writer.unplaced.items():
        number = f", number={index + 1}" if index else ""
        yield Problem(
            place,
            f"Step `{step}` draws a figure that the worksheet does not place. Add "
            f'<% figure "{step}"{number}, alt="…" %> caption <% endfigure %>.',
        )


def _misprinted(results: Results, first: dict[str, Use], printed: list[Use]) -> Iterator[Problem]:
    solves: dict[str, str] = {}  # Step to how it comes to belong to a solution.
    set_by: dict[str, list[Step]] = {}
    for step in results.steps:
        if step.name not in first:
            for variable, other in step.needs:
                if other in solves:
                    how = f"uses `{variable}` from step `{other}`, which {solves[other]}"
                    solves.setdefault(step.name, how)
        elif exercise := first[step.name].solution:
            solves[step.name] = f"is the solution of exercise `{exercise}`"
        for variable in step.defines:
            set_by.setdefault(variable, []).append(step)

    for use in printed:
        steps = set_by.get(use.name, [])
        if again := [step for step in steps if use.name in step.rebinds]:
            yield Problem(
                use.place,
                f"`{use.name}` has one value after step `{steps[0].name}` and another after step "
                f"`{again[-1].name}`. Give each its own name in the script.",
            )
        elif steps and steps[-1].name in solves and not use.solution:
            yield Problem(
                use.place,
                f"`{use.name}` comes from step `{steps[-1].name}`, which "
                f"{solves[steps[-1].name]}. Print it inside a solution, "
                f"compute it in a step that needs no solution, or write `{use.name} | reveal`.",
            )
