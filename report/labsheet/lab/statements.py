"""A step's text as top-level statements, with IPython's syntax turned into Python."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager

# Before the first line of code. IPython would drop the blank lines, and miss a cell magic.
_OPENING = re.compile(r"(?:[ \t]*(?:#.*)?\n)*")


@dataclass(frozen=True)
class Statement:
    """Its lines, and those of its tree, count from 1 at the top of the step's own text."""

    tree: ast.stmt
    first: int
    last: int
    file: str  # What its code objects have as `co_filename`.
    shown: bool  # Whether it is the closing expression, whose value is displayed.


class Transformer(TransformerManager):
    """Keeps the lines in place when a magic that is continued with `\\` becomes one line."""

    def do_one_token_transform(self, lines: list[str]) -> tuple[bool, list[str]]:
        changed, after = super().do_one_token_transform(lines)
        if lost := len(lines) - len(after):
            at = next(n for n, line in enumerate(after) if line != lines[n]) + 1
            after[at:at] = ["\n"] * lost
        return changed, after


def split(text: str, file: str, transform: Callable[[str], str]) -> list[Statement]:
    text = f"{text.rstrip()}\n"
    opening = _OPENING.match(text)
    assert opening
    if not (code := text[opening.end() :]):
        return []
    python = "\n" * opening[0].count("\n") + transform(code)
    body = ast.parse(python, file).body
    quiet = ";" in python and DisplayHook.semicolon_at_end_of_expression(python)
    lines, statements = text.split("\n"), []
    for tree in body:
        first = min(node.lineno for node in [tree, *getattr(tree, "decorator_list", [])])
        last = len(lines) - 1 if code.lstrip().startswith("%%") else tree.end_lineno or first
        while last < len(lines) - 1 and lines[last - 1].endswith("\\"):
            last += 1
        shown = tree is body[-1] and isinstance(tree, ast.Expr) and not quiet
        statements.append(Statement(tree, first, last, file, shown))
    return statements
