"""What of a lab does not repeat, as a second run shows: unseeded draws, timings and the like."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import Any

from labsheet.errors import CourseError, Place, Problem, stop_on
from labsheet.lab.results import GLOBAL_NUMPY, GLOBAL_PYTHON, Results, Step
from labsheet.lab.values import Fit, Frame, Omitted, Record, differs, kind_of
from labsheet.worksheet.edition import first_difference
from labsheet.worksheet.template import Filled, Template

from .reruns import Reruns, shows_otherwise

UNSTEADY = Omitted("different in every run")

_REMEDY = "Give every random choice a seed, as in np.random.default_rng(1)."
# Two readings of a clock can agree by chance.
_CLOCK = re.compile(
    r"(?m)^\s*%%?(time|timeit|prun)\b|\b(time\.time|perf_counter|process_time|timeit|now|today)\("
)
_DRAW = re.compile(r"rand|sampl|shuffl|choice|permut|split|rvs")
_GLOBAL = {GLOBAL_NUMPY, GLOBAL_PYTHON}


class Repeat:
    """The second run is made only when something is asked of it."""

    def __init__(self, reruns: Reruns, draw: bool = False) -> None:
        self.reruns, self._first, self._draw = reruns, reruns.run.results, draw

    @cached_property
    def again(self) -> Results:
        lab = self.reruns.lab
        drawn = self._first.named if self._draw else ()
        return self.reruns.in_course(f"Running {lab.name} again", lab.sources.steps, drawn)

    def settle_by(self, reproduce: Callable[[], Results]) -> None:
        """Spares the second run if another, with every step in any order, gives all the same."""
        if "again" not in vars(self) and not self._draw and _reproduces(self._first, reproduce()):
            self.again = self._first

    @cached_property
    def names(self) -> set[str]:
        return {name for _, name in self._differences(self.again) if name}

    @cached_property
    def steps(self) -> dict[str, Place]:
        """The steps whose output may differ from one run to the next."""
        found = {step for step, name in self._differences(self.again) if not name}
        lucky = set(_GLOBAL)  # Two draws can agree by chance too.
        for step in self._first.steps:
            found |= {step.name} if _CLOCK.search(step.source) else set()
            for act in step.acts:
                used = lucky.intersection(act.uses)
                # Some libraries draw a seed that they never use, as scikit-learn's Lasso does.
                code = step.statement(act)
                idle = not (_DRAW.search(code) or self.names & {*act.binds, *act.changes})
                if used - _GLOBAL or (used and not idle):
                    found.add(step.name)
                    lucky.update(act.binds, act.changes)
                else:
                    lucky.difference_update(act.binds)
        return {step.name: step.place for step in self._first.steps if step.name in found}

    def stop_if_relied_on(self, filled: Filled, template: Template) -> None:
        """A check, a claim or a number in the prose must be the same for everyone."""
        if not self.names:
            return
        try:
            place = first_difference(
                filled.worksheet, template.fill(self._with_first_outputs()).worksheet
            )
        except CourseError as fault:
            place = fault.problems[0].place
        scalars = {
            name for name in self.names if isinstance(self._first.values.get(name), int | float)
        }
        place = place or next((use.place for use in filled.printed if use.name in scalars), None)
        if place:
            step, name = next(pair for pair in self._differences(self.again) if pair[1])
            stop_on(
                [
                    Problem(
                        place,
                        "This comes out differently each time that the lab runs, so no student "
                        f"could get it. The first value to differ is `{name}`, at "
                        f"{self._first.named[step].place}. "
                        f"{_REMEDY} Leave timings to the code's own output.",
                    )
                ]
            )

    def warning(self, shown: Filled) -> Iterator[Problem]:
        steps = [
            name
            for name in self.steps
            if name in shown.flow.first and self._first.named[name].outputs
        ]
        if steps:
            more = f", as it does in {len(steps) - 1} more" if len(steps) > 1 else ""
            yield Problem(
                self.steps[steps[0]],
                f"The output of this step differs from run to run{more}. Students will see "
                f"other numbers than the page has. That is no harm in a timing. {_REMEDY}",
            )

    def steady_values(self) -> Record:
        """The lab's values, with `UNSTEADY` for each part that did not repeat."""
        steady: Record = _steady(self._first.values, self.again.values)
        return steady

    def _with_first_outputs(self) -> Results:
        steps = (
            replace(step, values=self.again.named[step.name].values) for step in self._first.steps
        )
        return Results(self._first.lab, self.again.values, tuple(steps))

    def _differences(self, again: Results) -> Iterator[tuple[str, str]]:
        """Each step with each value that differs there; with no name, if its output does."""
        for step in self._first.steps:
            other = again.named[step.name]
            if shows_otherwise(step, other):
                yield step.name, ""
            for name in dict.fromkeys([*step.values, *other.values]):
                if differs(step.values.get(name), other.values.get(name)):
                    yield step.name, name


def _reproduces(first: Results, other: Results) -> bool:
    """A value is listed at the step where it changes, which depends on the order of the steps."""

    def standing(results: Results) -> dict[str, dict[str, Any]]:
        values = accumulate((dict(step.values) for step in results.steps), or_)
        return dict(zip((step.name for step in results.steps), values, strict=True))

    def agree(step: Step, again: Step) -> bool:
        one, two = ours[step.name], theirs[step.name]
        return not shows_otherwise(step, again) and all(
            name in one and name in two and not differs(one[name], two[name])
            for name in {*step.values, *again.values}
        )

    ours, theirs = standing(first), standing(other)
    return all(agree(step, other.named[step.name]) for step in first.steps)


def _steady(first: Any, again: Any) -> Any:
    if not differs(first, again):
        return first
    if not (isinstance(first, Record) and isinstance(again, Record) and list(first) == list(again)):
        return UNSTEADY
    parts = [(key, _steady(first[key], again[key])) for key in first]
    if isinstance(first, Fit):
        return Fit(kind_of(first), parts)
    # A column of a table is one value, whatever its index.
    is_column = not isinstance(first, Frame) and not all(isinstance(key, str) for key in first)
    return UNSTEADY if is_column else Record(parts)
