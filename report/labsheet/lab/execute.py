"""Running a lab's steps. This is all that happens in the lab's own process."""

import ast
import linecache
import os
import sys
import traceback
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import matplotlib
import pandas as pd

from labsheet.course.layout import script_file
from labsheet.course.script import Source, names_changed, names_read
from labsheet.errors import CourseError, error, suggest
from labsheet.system.workers import leave_note

from .capture import Capture
from .freeze import freeze
from .inputs import Inputs
from .results import Results, Step
from .values import Frame, Omitted, Record


def execute(folder: Path, lab: str, sources: list[Source]) -> dict[str, Any]:
    """Run in `folder`, and return the results with everything that they depend on."""
    from labsheet.system.server_ready import LIBRARIES

    file = script_file(lab)
    run = _Run(folder, file)
    steps = []
    for source in sources:
        leave_note((source.name, (source.place.line or 1)))
        try:
            steps.append(run.step(source))
        except BaseException as fault:
            raise _explain(fault, folder, file, source) from None
    kept = Record((name, value) for name, value in run.values.items() if name in run.variables)
    return {
        "results": Results(lab, kept, tuple(steps)).to_json(),
        "libraries": run.inputs.libraries(LIBRARIES),
        "files": run.inputs.states,
    }


class _Run:
    def __init__(self, folder: Path, file: str) -> None:
        os.chdir(folder)
        sys.argv = [file]
        sys.path.insert(0, str((folder / file).parent))
        # Bytecode is matched to its source by size and second, so a quick edit would go unseen.
        sys.dont_write_bytecode = True
        matplotlib.rcdefaults()  # Not the author's own matplotlibrc: CI does not have it.
        pd.set_option("display.width", 84, "display.max_columns", 40)
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = str(folder / file)
        self.variables: dict[str, Any] = vars(main)
        self.values: dict[str, Any] = {}
        self.inputs = Inputs(folder)
        self._folder, self._file = folder, file
        self._set_by: dict[str, str] = {}

    def step(self, source: Source) -> Step:
        tree = ast.parse("\n" * ((source.place.line or 1) - 1) + source.text)
        read = names_read(self._compile(tree, "exec"))
        changed = set(names_changed(tree))
        before = dict(self.variables)
        self.inputs.note_named(tree, ())
        last = None
        if tree.body and isinstance(tree.body[-1], ast.Expr) and not source.text.endswith(";"):
            last = ast.Expression(tree.body[-1].value)
        body = ast.Module(tree.body[:-1] if last else tree.body, [])

        capture = Capture(self._folder)
        with capture.listening():
            exec(self._compile(body, "exec"), self.variables)
            if last:
                capture.show(eval(self._compile(last, "eval"), self.variables))

        needs = tuple((name, self._set_by[name]) for name in sorted(read) if name in self._set_by)
        bound = [n for n, v in self.variables.items() if n not in before or before[n] is not v]
        self.inputs.note_named(ast.Pass(), (self.variables[name] for name in bound))
        defines, rebinds = self._keep(bound, read, changed)
        self._set_by.update(dict.fromkeys(defines, source.name))
        return Step(
            source.name,
            (source.place.line or 1),
            source.text,
            tuple(capture.outputs),
            defines,
            rebinds,
            needs,
            self.inputs.take_recent(),
        )

    def _keep(
        self, bound: list[str], read: set[str], changed: set[str]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Freeze what the step may have touched; return the names it defined and rebound."""
        defines, rebinds = [], []
        for name in dict.fromkeys([*bound, *sorted(read & self.variables.keys())]):
            variable = self.variables[name]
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

    def _compile(self, tree: ast.Module | ast.Expression, mode: str) -> CodeType:
        code: CodeType = compile(tree, str(self._folder / self._file), mode, dont_inherit=True)
        return code


def _differs(old: Any, new: Any) -> bool:
    return bool(old != new and repr(old) != repr(new))  # NaN is not equal to itself.


def _overwrites(old: Any, new: Any) -> bool:
    """Whether a change in place did more than add a column or a key."""
    if isinstance(old, Record) and isinstance(new, Record):
        grew = isinstance(old, Frame) and len(old) != len(new)
        return grew or any(key not in new or _overwrites(old[key], new[key]) for key in old)
    return _differs(old, new)


def _explain(fault: BaseException, folder: Path, file: str, source: Source) -> CourseError:
    """The error at the author's own lines, without the frames of labsheet or of any library."""
    places: list[tuple[str, int]] = []
    for frame in traceback.extract_tb(fault.__traceback__):
        path = Path(frame.filename)
        if path.is_relative_to(folder) and not _is_library(path):
            places.append(
                (path.relative_to(folder).as_posix(), frame.lineno or (source.place.line or 1))
            )
    places = list(dict.fromkeys(places)) or [(file, (source.place.line or 1))]
    message = f"{type(fault).__name__}: {fault}".replace(f"{folder}{os.sep}", "")
    if isinstance(fault, FileNotFoundError) and fault.filename:
        missing = Path(os.fsdecode(fault.filename))
        hint = suggest(missing.name, (p.name for p in (folder / missing.parent).glob("*")))
        message += f". Paths start from the course folder. {hint}"
    lines = [message.rstrip(), f"    {_line(folder, *places[-1])}"]
    for name, number in reversed(places[:-1]):
        lines += [f"  called from {name}:{number}", f"    {_line(folder, name, number)}"]
    return error("\n".join(lines), *places[-1])


def _is_library(path: Path) -> bool:
    return "site-packages" in path.parts or any(
        parent.name in ("labsheet", "labstats") and (parent / "py.typed").is_file()
        for parent in path.parents
    )


def _line(folder: Path, name: str, number: int) -> str:
    return linecache.getline(str(folder / name), number).strip()
