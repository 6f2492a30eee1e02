"""Running the steps that come before the first use of a seed only once for a whole class.

The `parameters` step is moved to just before that use, and a checkpoint is left there. The steps
before it then run with no seed defined, and so cannot depend on one.
"""

import ast
import re
from contextlib import suppress
from dataclasses import replace

from labsheet.course.script import PARAMETERS, Source, syntax_tree
from labsheet.errors import CourseError
from labsheet.lab.checkpoints import Checkpoints
from labsheet.lab.results import Results
from labsheet.lab.runner import Lab, Run
from labsheet.lab.values import Record
from labsheet.system.server import FORKS


class LateSeeds:
    def __init__(self, lab: Lab, base: Run, checkpoints: Checkpoints) -> None:
        """The step is moved only if the lab as written then gives the very same results."""
        self._checkpoints, self._names = checkpoints, [step.name for step in lab.sources.steps]
        self._to = _latest_place(lab.sources.steps, base.results) if FORKS else 0
        if self._to and not self._gives(lab, base):
            self._to = 0

    def _gives(self, lab: Lab, base: Run) -> bool:
        try:
            got = self.run(lab)
        except CourseError:
            return False
        return (got.stored, got.restores, got.made) == (base.stored, base.restores, base.made)

    def run(self, lab: Lab) -> Run:
        """What `lab.run()` gives, for the same lab with other parameters."""
        if not self._to:
            return lab.run()
        steps = list(lab.sources.steps)
        steps.insert(self._to, steps.pop(self._names.index(PARAMETERS)))
        sources = replace(lab.sources, steps=tuple(steps))
        moved = replace(lab, sources=sources, checkpoints=self._checkpoints)
        return self._in_order(moved.run(pause_at=[self._to]))

    def _in_order(self, run: Run) -> Run:
        ran = run.results
        steps = tuple(ran.named[name] for name in self._names)
        names = dict.fromkeys(name for step in steps for name in step.values if name in ran.values)
        results = Results(ran.lab, Record((name, ran.values[name]) for name in names), steps)
        was, now = (
            [(s.name, n) for s in r.steps for n in range(len(s.acts))] for r in (ran, results)
        )
        restores = {(now.index(was[act]), name): code for (act, name), code in run.restores.items()}
        return replace(run, stored=results.to_json().encode(), restores=restores)


def _latest_place(steps: tuple[Source, ...], results: Results) -> int:
    """How many steps can run before the parameters; 0 if no more than do."""
    at = next((n for n, step in enumerate(steps) if step.name == PARAMETERS), None)
    if at is None or not all(map(_sets_literal, syntax_tree(steps[at]).body)):
        return 0
    names = {name for act in results.steps[at].acts for name in act.binds}
    for place, step in enumerate(results.steps[at + 1 :], at):
        quoted = re.findall(r"""["'](\w+)["']""", step.source)  # As in globals().get("seed", 1).
        traced = [name for act in step.acts for name in (*act.uses, *act.binds)]
        if names.intersection(quoted + traced):
            return place if place > at else 0
    return 0


def _sets_literal(statement: ast.stmt) -> bool:
    """Anything else, such as seeding a generator, may bear on steps that name no parameter."""
    match statement:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            with suppress(ValueError, TypeError):
                ast.literal_eval(value)
                return True
    return False
