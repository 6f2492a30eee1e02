"""Running a lab's steps. This is all that happens in the lab's own process."""

import ast
import dis
import os
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib
import pandas as pd

from labsheet.course.layout import script_file
from labsheet.course.script import Source, names_changed, names_read
from labsheet.system.workers import leave_note

from .capture import Capture
from .faults import explain, headline
from .freeze import freeze
from .inputs import Inputs
from .printout import printout
from .results import Results, Step
from .shell import Shell
from .values import Frame, Omitted, Record


def execute(
    folder: Path, lab: str, sources: list[Source], within: str = "", draw: bool = True
) -> dict[str, Any]:
    """Run the lab of the course in `folder`, from its subfolder `within`.

    Returns the results with everything that they depend on.
    """
    from labsheet.system.server_ready import LIBRARIES

    run = _Run(folder, sources[0].place.file if sources else script_file(lab), within)
    ran = []
    try:
        for source in sources:
            leave_note((source.name, source.place))
            capture = Capture(folder, draw)
            ran.append((run.step(source, capture), capture))
    finally:
        printout().release()
    steps = tuple(replace(step, outputs=capture.outputs) for step, capture in ran)
    kept = Record((name, value) for name, value in run.values.items() if name in run.namespace)
    return {
        "results": Results(lab, kept, steps).to_json(),
        "libraries": run.inputs.libraries(LIBRARIES),
        "files": run.inputs.states,
    }


class _Run:
    def __init__(self, folder: Path, file: str, within: str) -> None:
        os.chdir(folder / within)
        sys.argv = [file]
        sys.path.insert(0, str((folder / file).parent))
        # Bytecode is matched to its source by size and second, so a quick edit would go unseen.
        sys.dont_write_bytecode = True
        matplotlib.rcdefaults()  # Not the author's own matplotlibrc: CI does not have it.
        pd.set_option("display.width", 84, "display.max_columns", 40)
        self._shell = Shell(folder / file)
        self.namespace = self._shell.namespace
        self.values: dict[str, Any] = {}
        self.inputs = Inputs(folder)
        self._folder = folder
        self._set_by: dict[str, str] = {}

    def step(self, source: Source, capture: Capture) -> Step:
        """Its outputs are left in `capture`, where a later step may still update them."""
        before = self._shell.variables
        read, changed = self._perform(source, capture)
        needs = tuple((name, self._set_by[name]) for name in sorted(read) if name in self._set_by)
        after = self._shell.variables
        bound = [n for n, v in after.items() if n not in before or before[n] is not v]
        self.inputs.note_named(ast.Pass(), (after[name] for name in bound))
        defines, rebinds = self._keep(bound, read, changed)
        self._set_by.update(dict.fromkeys(defines, source.name))
        reads = self.inputs.take_recent()
        return Step(source.name, source.place, source.text, (), defines, rebinds, needs, reads)

    def _perform(self, source: Source, capture: Capture) -> tuple[set[str], set[str]]:
        """Run the statements; return the names that they read, and those changed in place."""
        read, changed, stored, line = set[str](), set[str](), set[str](), 1
        try:
            with capture.listening():
                try:
                    for statement in self._shell.statements(source):
                        line, code = statement.first, self._shell.compile(statement)
                        read |= names_read(code) - stored
                        stored |= {
                            i.argval for i in dis.get_instructions(code) if i.opname == "STORE_NAME"
                        }
                        changed.update(names_changed(ast.Module([statement.tree], [])))
                        self.inputs.note_named(statement.tree, ())
                        self._shell.run(statement, capture)
                except (Exception, SystemExit) as fault:
                    if not source.may_fail:
                        raise
                    capture.fail(headline(fault))
        except BaseException as fault:
            raise explain(fault, self._folder, source, self._shell.sources, line) from None
        return read, changed

    def _keep(
        self, bound: list[str], read: set[str], changed: set[str]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Freeze what the step may have touched; return the names it defined and rebound."""
        variables = self._shell.variables
        defines, rebinds = [], []
        for name in dict.fromkeys([*bound, *sorted(read & variables.keys())]):
            variable = variables[name]
            if name.startswith("__"):
                continue
            differs = False
            if not (name.startswith("_") or isinstance(variable, ModuleType) or callable(variable)):
                value = freeze(variable)
                old = self.values.get(name, value)
                differs = _differs(old, value)
                self.values[name] = value
                replaced = differs and (name in bound or _overwrites(old, value))
                if replaced and not isinstance(value, Omitted):
                    rebinds.append(name)
            else:
                self.values.pop(name, None)
            if name in bound or differs or (name in changed and name in self.values):
                defines.append(name)
        return tuple(defines), tuple(rebinds)


def _differs(old: Any, new: Any) -> bool:
    return bool(old != new and repr(old) != repr(new))  # NaN is not equal to itself.


def _overwrites(old: Any, new: Any) -> bool:
    """Whether a change in place did more than add a column or a key."""
    if isinstance(old, Record) and isinstance(new, Record):
        grew = isinstance(old, Frame) and len(old) != len(new)
        return grew or any(key not in new or _overwrites(old[key], new[key]) for key in old)
    return _differs(old, new)
