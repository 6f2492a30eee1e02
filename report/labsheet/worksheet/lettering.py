"""Titles, prompts and choices: what the author typed in quotes is markdown, and values are text."""

import re
from collections.abc import Callable

from jinja2 import nodes

from .model import Prose, Value, Words

_TAG = re.compile(r"<%-?\s*(?:exercise|check|figure|step)\b.*?%>", re.S)
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.S)
_MARKUP = re.compile(r"[$*`^~\\]|(?<!\w)_|\]\(|\]\{|<\w+>")


class Lettered(str):
    """Reads as its plain text, and remembers which of it is markdown."""

    prose: Prose

    @classmethod
    def of(cls, runs: list[Words | Value]) -> "Lettered":
        made = cls("".join(run.text for run in runs))
        typed = "".join(run.text for run in runs if isinstance(run, Words))
        made.prose = Prose(tuple(runs) if _MARKUP.search(typed) else ())
        return made


def with_tex_kept(source: str) -> str:
    r"""Jinja would read the \b of "$\beta$" as a backspace."""

    def doubled(string: re.Match[str]) -> str:
        escapes = r"\\\\|\\(?![\"']|u[0-9a-f]{4})"
        return re.sub(escapes, r"\\\\", string[0]) if "$" in string[0] else string[0]

    return _TAG.sub(lambda tag: _STRING.sub(doubled, tag[0]), source)


def lettered(node: nodes.Expr, call: Callable[[list[nodes.Expr]], nodes.Expr]) -> nodes.Expr:
    """`node`, with each quoted string and each `~` handed to `call`: which parts are typed, and
    then the parts."""
    match node:
        case nodes.List() | nodes.Tuple():
            node.items = [lettered(item, call) for item in node.items]
        case nodes.CondExpr():
            node.expr1 = lettered(node.expr1, call)
            node.expr2 = node.expr2 and lettered(node.expr2, call)
        case nodes.Concat() | nodes.Const(value=str()):
            parts = node.nodes if isinstance(node, nodes.Concat) else [node]
            return call([nodes.Const(tuple(isinstance(p, nodes.Const) for p in parts)), *parts])
    return node
