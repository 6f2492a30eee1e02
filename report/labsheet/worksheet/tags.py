"""The syntax of the worksheet's constructs. What they write is in `writer`."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from labsheet.errors import Place

from .expressions import paths_in
from .lettering import with_tex_kept

WITH_BODY = {"figure", "exercise", "part", "solution", "hint", "claim"}
ALONE = {"step", "check"}

_OWN_LINE = re.compile(r"^[ \t]*(<%(?:(?!%>)(?s:.))*?|<#(?:(?!#>)(?s:.))*?)(-?[%#]>)[ \t]*\n", re.M)


class Tags(Extension):
    tags = WITH_BODY | ALONE
    writer: Any
    place: Callable[[str, int], Place]

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        # A tag alone on its line takes the line break with it. Jinja's own trim_blocks would also
        # join the words around a tag that merely ends a line.
        return _OWN_LINE.sub(r"\1\n\2", with_tex_kept(source))

    def parse(self, parser: Parser) -> nodes.Node:
        token = next(parser.stream)
        tag, line = token.value, token.lineno
        arguments: list[nodes.Expr] = []
        options: list[nodes.Keyword] = []
        while parser.stream.current.type != "block_end":
            if arguments or options:
                parser.stream.expect("comma")
            if parser.stream.look().type == "assign":
                key = parser.stream.expect("name").value
                parser.stream.expect("assign")
                options.append(nodes.Keyword(key, parser.parse_expression(), lineno=line))
            else:
                arguments.append(parser.parse_expression())
        if tag == "claim" and len(arguments) == 1:
            arguments += [nodes.Const(paths_in(arguments[0])), nodes.DerivedContextReference()]
        place = nodes.Const(tuple(self.place(parser.filename or "", line)))
        call = self.call_method(
            "write", [nodes.Const(tag), place, *arguments], options, lineno=line
        )
        if tag in ALONE:
            return nodes.Output([call], lineno=line)
        body = parser.parse_statements((f"name:end{tag}",), drop_needle=True)
        if tag in ("exercise", "part"):
            call.kwargs.append(nodes.Keyword("steps", nodes.Const(tuple(_steps_in(body)))))
        return nodes.CallBlock(call, [], [], body, lineno=line)

    def write(
        self, construct: str, place: tuple[str, int, int | None], *arguments: Any, **options: Any
    ) -> Any:
        return getattr(self.writer, construct)(Place(*place), *arguments, **options)


def construct_of(node: nodes.Node) -> str:
    """The name of the construct that this is a call of, if any."""
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.ExtensionAttribute):
        return str(getattr(node.args[0], "value", ""))
    return ""


def _steps_in(body: list[nodes.Node]) -> Iterator[str | None]:
    """Without those of an exercise's parts."""
    for node in body:
        if isinstance(node, nodes.Call) and construct_of(node) in ("step", "figure"):
            yield from (n.value if isinstance(n, nodes.Const) else None for n in node.args[2:3])
        elif not (isinstance(node, nodes.CallBlock) and construct_of(node.call) == "part"):
            yield from _steps_in(list(node.iter_child_nodes()))
