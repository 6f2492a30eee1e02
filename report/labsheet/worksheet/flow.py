"""How values flow between a lab's statements: what each needs, and what a solution reaches."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labsheet.course.answers import has_gap
from labsheet.errors import Place, Problem
from labsheet.lab.results import SETTINGS, STYLE, Act, Results, Step

from . import gaps


@dataclass(frozen=True)
class Use:
    """A step shown, or a result printed: where, and in which exercise's solution if in any."""

    name: str
    place: Place
    solution: str | None
    until: str = ""  # For a result: the last step after which it has the value that was printed.


class Reach(NamedTuple):
    """A solution's hold on a value. If it is not `certain`, only a run without it can tell."""

    certain: bool
    by_gap: bool
    name: str
    step: str
    exercise: str


class Flow:
    """Acts are known here by their number in the whole lab."""

    def __init__(self, results: Results, shown: Sequence[Use], builders: Container[str]) -> None:
        self.acts: list[tuple[Step, Act]] = [(s, act) for s in results.steps for act in s.acts]
        self.numbers: defaultdict[str, list[int]] = defaultdict(list)  # Of each step's acts.
        self.first: dict[str, Use] = {}  # Where each step is first shown.
        self.solved: dict[int, str] = {}  # The acts that are a solution's, and whose.
        self.reached: dict[int, Reach] = {}
        # Files that the lab writes before it reads them. A copy on disk is only a leftover.
        self.products: set[str] = set()
        self._shown, self._builders, self._order = shown, builders, list(results.named)
        self._setters: defaultdict[str, list[int]] = defaultdict(list)
        for use in shown:
            self.first.setdefault(use.name, use)
        hidden = {s.name: gaps.hidden_lines(s.source) for s in results.steps}
        read: set[str] = set()
        for number, (step, act) in enumerate(self.acts):
            self.numbers[step.name].append(number)
            read.update(act.reads)
            self.products.update(name for name in act.writes if name not in read)
            for name in dict.fromkeys([*act.binds, *act.changes, *map(_file, act.writes)]):
                self._setters[name].append(number)
            exercise = self.first[step.name].solution if step.name in self.first else None
            if hidden[step.name] and step.name in builders:  # Only its gaps are the solution.
                exercise = (
                    exercise if hidden[step.name] & {*range(act.first, act.last + 1)} else None
                )
            elif hidden[step.name] & {*range(act.first, act.last + 1)}:
                exercise = exercise or step.name
            if exercise:
                self.solved[number] = exercise
            else:
                holds = (
                    self._hold(name, number)
                    for name in (*act.uses, SETTINGS, *map(_file, act.reads))
                )
                if found := max(filter(None, holds), default=None, key=_weight):
                    self.reached[number] = found

    def needs(
        self, number: int, absent: Container[int], names: Iterable[str] | None = None
    ) -> Iterator[tuple[str, int]]:
        """The earlier acts that gave this one its variables, in a lab that lacks those `absent`."""
        for name in (*(self.acts[number][1].uses if names is None else names), STYLE, SETTINGS):
            for other in reversed(self._setters[name]):
                if other < number and other not in absent:
                    yield name, other
                    if name in self.acts[other][1].binds:
                        break

    def text(self, number: int) -> str:
        step, act = self.acts[number]
        return step.statement(act)

    def reach(self, step: str) -> Reach | None:
        found = (self.reached[n] for n in self.numbers[step] if n in self.reached)
        return max(found, default=None, key=_weight)

    def reach_of_value(self, use: Use) -> Reach | None:
        steps = self._order[: self._order.index(use.until) + 1] if use.until else []
        return self._hold(use.name, sum(len(self.numbers[step]) for step in steps))

    def builds_on(self, step: str) -> bool:
        """Whether this given step may need a solution, and wait for it to show its output."""
        return step in self._builders or bool((reach := self.reach(step)) and reach.by_gap)

    def exercises_before(self, step: str) -> tuple[str, ...]:
        end = max(self.numbers[step], default=0)
        return tuple(dict.fromkeys(name for number, name in self.solved.items() if number < end))

    def written_behind(self) -> dict[str, set[str]]:
        """Each file that may hold an answer, with the exercises that it would give away."""
        behind: dict[str, set[str]] = {}
        for step, numbers in self.numbers.items():
            exercises: set[str] = set()  # A figure is saved by no name, so all of a step counts.
            for number in numbers:
                if number in self.solved:
                    exercises.add(self.solved[number])
                elif (reach := self.reached.get(number)) and reach.name != SETTINGS:
                    exercises.update(self.exercises_before(step))
                for name in self.acts[number][1].writes if exercises else ():
                    behind.setdefault(name, set()).update(exercises)
        return behind

    def problems(self, printed: Iterable[Use]) -> Iterator[Problem]:
        for use in self._shown:
            if bool(self.first[use.name].solution) != bool(use.solution):
                message = f"Step `{use.name}` is shown both in a solution and outside."
                yield Problem(use.place, message)
        for name, use in self.first.items():
            reach = self.reach(name)
            if reach and reach.certain and not use.solution and not self.builds_on(name):
                yield Problem(
                    use.place,
                    f"Step `{name}` needs `{reach.name}` from step `{reach.step}`, the solution of "
                    f"exercise `{reach.exercise}`, so it would fail for a student who has not "
                    f"solved that. {GIVEN_REMEDY}",
                )
            else:
                yield from self._out_of_order(name, use)
        for use in printed:
            if not use.solution and (reach := self.reach_of_value(use)) and reach.certain:
                yield given_away(use, reach)

    def _hold(self, name: str, before: int) -> Reach | None:
        """Of a solution on a variable, just before an act."""
        setters = [number for number in self._setters.get(name, ()) if number < before]
        found: list[Reach] = []
        solved: list[Reach] = []
        for number in reversed(setters):
            step, act = self.acts[number]
            replaces = name in act.binds or name.startswith("(file ")
            if number in self.solved:
                gap = step.name in self._builders and has_gap(step.source)
                solved.append(Reach(False, gap, name, step.name, self.solved[number]))
                continue
            if reach := self.reached.get(number):
                found.append(reach if replaces else reach._replace(certain=False))
            if replaces:
                break
        else:  # Without the solutions there would be no such variable.
            certain = not name.startswith("(") or name in map(_file, self.products)
            solved = [reach._replace(certain=certain) for reach in solved]
        return max([*solved, *found], default=None, key=_weight)

    def _out_of_order(self, name: str, use: Use) -> Iterator[Problem]:
        order = list(self.first)
        later = set(order[order.index(name) + 1 :]) - {"setup"}  # A notebook opens with that.
        waiting, seen = list(self.numbers[name]), set[int]()
        while waiting:
            for variable, other in self.needs(waiting.pop(), () if use.solution else self.solved):
                step, act = self.acts[other]
                if step.name not in self.first:
                    waiting += {other} - seen
                    seen.add(other)
                elif variable in act.binds and step.name in later:
                    message = f"Step `{name}` needs `{variable}` from step `{step.name}`, which is "
                    yield Problem(use.place, f"{message}shown later. Show that one first.")


GIVEN_REMEDY = (
    "Compute what it needs in given code, or move it into a solution. If it is meant to follow on "
    "from the student's answer, show it with builds_on=true."
)


def given_away(use: Use, reach: Reach) -> Problem:
    how = "comes from" if reach.name == use.name else f"depends on `{reach.name}` from"
    return Problem(
        use.place,
        f"`{use.name}` {how} step `{reach.step}`, which is the solution of exercise "
        f"`{reach.exercise}`. Print it inside a solution, compute it without that step, or write "
        f"`{use.name} | reveal`.",
    )


def _file(name: str) -> str:
    return f"(file {name})"


def _weight(reach: Reach) -> tuple[bool, bool]:
    return reach.certain, reach.by_gap
