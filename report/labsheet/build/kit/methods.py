"""A class that students get, without the methods that only a withheld solution calls."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from .modules import Module

_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef


def without_solving_methods(
    modules: Mapping[str, Module], given: str, solving: str
) -> dict[str, Module]:
    """Goes by names alone. One that neither side names stays: a library may call it."""
    trees = {name: ast.parse(module.text) for name, module in modules.items()}
    calls: dict[str, set[str]] = {}
    always = _words(given)
    for node in (node for tree in trees.values() for node in _statements(tree)):
        if isinstance(node, _FUNCTION) and not node.name.endswith("__"):
            calls.setdefault(node.name, set()).update(_words(ast.unparse(node)))
        else:
            always |= _words(ast.unparse(node))
    theirs = _reached(_words(solving), calls) - _reached(always, calls)
    return {
        name: replace(module, text=_without(theirs, trees[name], module.text))
        for name, module in modules.items()
    }


def _statements(holder: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
    for node in holder.body:
        if isinstance(node, ast.ClassDef):
            yield from _statements(node)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _reached(words: set[str], calls: Mapping[str, set[str]]) -> set[str]:
    found: set[str] = set()
    while words := (words & calls.keys()) - found:
        found |= words
        words = set().union(*(calls[name] for name in words))
    return found


def _without(names: set[str], tree: ast.Module, text: str) -> str:
    lines: list[str | None] = [*text.split("\n")]
    for holder in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        methods = [n for n in holder.body if isinstance(n, _FUNCTION) and n.name in names]
        for node in methods:
            first = min(part.lineno for part in (node, *node.decorator_list)) - 1
            while (lines[first - 1] or "").lstrip().startswith("#"):
                first -= 1
            lines[first : node.end_lineno] = [None] * ((node.end_lineno or 0) - first)
            if node is methods[0] and methods == holder.body:
                lines[first] = " " * node.col_offset + "pass"
    return "\n".join(line for line in lines if line is not None)
