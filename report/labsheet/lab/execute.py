"""Running a lab's steps. This is all that happens in the lab's own process."""

import json
import math
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import pandas as pd

from labsheet.course.script import Source
from labsheet.system.worker import leave_note

from .capture import Capture
from .display.descriptions import describe_in
from .faults import explain, headline
from .generators import seed_globals
from .keeping import Keeper
from .pausing import Pauser
from .printout import printout
from .results import Act, Results, Step
from .shell import Shell
from .task import Outcome, Pause, Task
from .tracing import Tracer
from .values import Record
from .view import View
from .watch import Watch


def execute(task: Task, view: View) -> Outcome:
    from labsheet.system.server_ready import LIBRARIES

    script, loaded = view.folder / task.script, set(sys.modules)
    _prepare(view, task, script)
    shell, watch, keeper = Shell(script), Watch(view), Keeper()
    tracer = Tracer(shell, watch, script)
    pauser = Pauser(view, watch) if task.pause_at or task.pause_after < math.inf else None

    def reached(steps: int, seconds: float, gained: float) -> Pause:
        modules = _own_modules(view.folder, loaded)
        return Pause(steps, seconds, gained, frozenset(watch.depends), modules, str(LIBRARIES))

    ran: list[tuple[Capture, tuple[Act, ...]]] = []
    try:
        while len(ran) < len(task.steps):
            source = task.steps[len(ran)]
            leave_note((source.name, source.place))
            capture, first = Capture(view.folder, source.name in task.drawn), len(tracer.acts)
            _Run(task, view.folder, shell, tracer).step(source, capture)
            ran.append((capture, keeper.step(tracer.acts[first:], shell.variables)))
            if pauser and (resumed := pauser.after(len(ran), task, reached)):
                task = resumed
                shell.moved(task.steps[: len(ran)])
    finally:
        printout().release()
    watch.finish()
    steps = (  # Only now, since a later step may update an earlier one's display.
        Step(s.name, s.place, s.text, capture.outputs, acts, Record(started.items()))
        for s, (capture, acts), started in zip(task.steps, ran, keeper.started, strict=True)
    )
    stored = Results(task.name, keeper.last(shell.variables), tuple(steps)).to_json()
    for path, short in ((view.folder, "."), (view.scratch, "…")):  # A value may hold one.
        stored = stored.replace(json.dumps(str(path), ensure_ascii=False)[1:-1], short)
    return Outcome(
        stored.encode(),
        frozenset(watch.depends),
        frozenset(name for name in watch.written if not Path(name).is_absolute()),
        tracer.restores,
        _own_modules(view.folder, loaded),
        str(LIBRARIES),
    )


def _prepare(view: View, task: Task, script: Path) -> None:
    os.chdir(view.folder / task.folder)
    os.environ.update(PWD=str(Path.cwd()), TMPDIR=str(view.temporary))
    # joblib would use /dev/shm, and a run ends before it has cleaned up there.
    tempfile.tempdir = os.environ["JOBLIB_TEMP_FOLDER"] = str(view.temporary)
    sys.argv = [task.script]
    sys.path[:] = [
        str(script.parent),
        *(path for path in sys.path if path not in ("", str(view.root))),
    ]
    sys.dont_write_bytecode = True
    matplotlib.rcdefaults()  # Not the author's own matplotlibrc: CI does not have it.
    pd.set_option("display.width", 84, "display.max_columns", 40)
    seed_globals(task.entropy)
    describe_in(task.language)


@dataclass(frozen=True)
class _Run:
    task: Task
    folder: Path
    shell: Shell
    tracer: Tracer

    def step(self, source: Source, capture: Capture) -> None:
        line, goes_on = 1, source.name in self.task.tolerant
        try:
            with capture.listening():
                try:
                    statements = self.shell.statements(source)
                    for statement in statements:
                        line, is_last = statement.first, statement is statements[-1]
                        try:
                            with self.tracer.statement(statement, is_last) as code:
                                self.shell.run(statement, code, capture)
                        except (Exception, SystemExit) as fault:
                            if source.may_fail or not goes_on:
                                raise
                            capture.fail(headline(fault))
                except (Exception, SystemExit) as fault:
                    if not (source.may_fail or goes_on):
                        raise
                    capture.fail(headline(fault))
        except BaseException as fault:
            raise explain(fault, self.folder, source, self.shell.sources, line) from None


def _own_modules(folder: Path, loaded: set[str]) -> dict[str, str]:
    """`loaded` are those that were there before the lab."""
    inside, found = f"{folder}{os.sep}", {}
    for name in sorted(sys.modules.keys() - loaded):
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        path = os.path.normpath(file) if isinstance(file, str) else ""
        if path.startswith(inside) and name not in ("__main__", "__mp_main__"):
            found[name] = Path(path).relative_to(folder).as_posix()
    return found
