"""What each statement of a lab used, set and changed: its `Act`."""

import ast
import dis
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import matplotlib
import numpy as np
import pandas as pd

from . import generators
from .results import GLOBAL_NUMPY, GLOBAL_PYTHON, SETTINGS, STYLE, Act
from .shell import Shell
from .statements import Statement
from .watch import Watch

_SEEDING = {"seed", "set_state", "setstate"}
_SHOWN = ("precision", "float_format", "max_rows", "max_columns", "max_colwidth", "width")


class Tracer:
    def __init__(self, shell: Shell, watch: Watch, script: Path) -> None:
        self.acts: list[Act] = []
        # For an act's number and a generator that it drew from: how to put that back as it was.
        self.restores: dict[tuple[int, str], tuple[str, str]] = {}
        self._shell, self._watch, self._script = shell, watch, script
        self._later: dict[str, set[str]] = {}  # The variables that a function reads when called.

    @contextmanager
    def statement(self, statement: Statement, ends_step: bool) -> Iterator[CodeType]:
        """Gives the code to run."""
        tree, code, before = statement.tree, self._shell.compile(statement), self._shell.variables
        nodes, (read, stored) = list(ast.walk(tree)), _names(code)
        called = _called(nodes)
        read |= _in_magics(nodes, called)
        uses = self._with_called(read, before) & before.keys()
        sets_options = isinstance(tree, ast.Expr | ast.Assign) and not stored
        sets_options &= not any(name in self._later for name in uses)
        current = partial(_options, nodes, called)
        options = current() if sets_options else {}
        states = generators.states(before, uses)
        self._watch.mention(node.value for node in nodes if isinstance(node, ast.Constant))
        try:
            with self._watch.statement(ends_step) as doings:
                for module in _imported(nodes):  # One of that name may be put here later.
                    self._script.with_name(f"{module}.py").exists()
                yield code
        finally:
            after = self._shell.variables
            binds = {n for n, v in after.items() if n not in before or before[n] is not v}
            binds |= stored & after.keys() if not hasattr(tree, "orelse") else set()
            self._watch.mention(after[name] for name in binds)
            changes = {n for n, now in current().items() if now != options[n]} if options else set()
            changes |= {n for n in _receivers(tree) if _is_object(after.get(n))}
            moved = {
                n
                for n, now in generators.states(after, states.keys() - binds).items()
                if now != states[n]
            }
            seeded = moved if called & _SEEDING else set()
            changes -= moved
            for name in moved - seeded:
                self.restores[len(self.acts), name] = generators.restoring(
                    after, name, states[name]
                )
            if any(isinstance(constant, CodeType) for constant in code.co_consts):
                self._later |= dict.fromkeys(binds, read)
            inside = {name for name in doings.reads if not Path(name).is_absolute()}
            named = tuple(self._watch.named)
            self.acts.append(
                Act(
                    statement.first,
                    statement.last,
                    uses=tuple(sorted(uses | (moved - seeded))),
                    binds=tuple(sorted(binds | (seeded & {GLOBAL_NUMPY, GLOBAL_PYTHON}))),
                    changes=tuple(sorted(changes | (seeded - {GLOBAL_NUMPY, GLOBAL_PYTHON}))),
                    draws=tuple(sorted(moved - seeded)),
                    reads=tuple(sorted(inside)),
                    writes=tuple(sorted(n for n in doings.writes if not Path(n).is_absolute())),
                    far=tuple(sorted(Path(n).name for n in doings.reads if n.startswith(named))),
                    looks=doings.looks,
                )
            )

    def _with_called(self, names: set[str], variables: dict[str, Any]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                value = variables.get(name)
                waiting += self._later.get(name, ()) if callable(value) else ()
                waiting += [type(value).__name__] if type(value).__module__ == "__main__" else []
        return found


def _names(code: CodeType) -> tuple[set[str], set[str]]:
    """The variables that code reads before setting them itself, and those that it sets."""
    read: set[str] = set()
    assigned: set[str] = set()
    stored: set[str] = set()  # Not through a `global` statement.
    for instruction in dis.get_instructions(code):
        if instruction.opname == "STORE_NAME":
            stored.add(instruction.argval)
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            assigned.add(instruction.argval)
        elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME"):
            read |= {instruction.argval} - assigned
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            read |= _names(inner)[0] - assigned
    return read, stored


def _in_magics(nodes: Sequence[ast.AST], called: set[str]) -> set[str]:
    """The code of `%time f(x)` is a string by now, as are formulas and pandas' queries."""
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    if called & {"get_ipython", "eval", "exec"}:
        return {word for text in texts for word in re.findall(r"(?<![\w.])\w+", text)}
    in_formulas = (re.findall(r"(\w+)[\w.]*\(", text) for text in texts if "~" in text)
    queried = (re.findall(r"@(\w+)", text) for text in texts if "query" in called)
    return {word for words in (*in_formulas, *queried) for word in words}


def _called(nodes: Sequence[ast.AST]) -> set[str]:
    functions = (node.func for node in nodes if isinstance(node, ast.Call))
    return {getattr(f, "attr", getattr(f, "id", "")) for f in functions}


def _imported(nodes: Sequence[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _receivers(tree: ast.AST) -> Iterator[str]:
    """Variables that it may change in place: `x[...] =`, `x.y =` and `x.method()` on its own."""
    match tree:
        case ast.FunctionDef() | ast.ClassDef():
            return
        case (
            ast.Subscript(target, _, ast.Store() | ast.Del())
            | ast.Attribute(target, _, ast.Store() | ast.Del())
            | ast.Expr(ast.Call(ast.Attribute(target)))
        ):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id
    for node in ast.iter_child_nodes(tree):
        yield from _receivers(node)


def _is_object(value: object) -> bool:
    return value is not None and not isinstance(value, ModuleType)


def _options(nodes: Sequence[ast.AST], called: set[str]) -> dict[str, object]:
    """The state that libraries keep for themselves, and that later statements depend on."""
    style = dict.copy(matplotlib.rcParams) | {"backend": None, "interactive": None}
    shown = [pd.get_option(f"display.{name}") for name in _SHOWN]
    # Libraries add filters as they are first used, so only the lab's own count.
    filters = list(warnings.filters) if called & {"filterwarnings", "simplefilter"} else []
    words = (part for node in nodes for part in vars(node).values() if isinstance(part, str))
    variables = dict(os.environ) if any("environ" in word for word in words) else {}
    settings = [shown, np.get_printoptions(), list(sys.path), Path.cwd(), variables]
    return {STYLE: [style, filters], SETTINGS: settings}
