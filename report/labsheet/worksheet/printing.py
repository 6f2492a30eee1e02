"""Rewriting a template's syntax tree, so that all it prints goes through the writer or the tape."""

from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from labsheet.errors import Place

from .expressions import names_printed, paths_in, targets_of
from .lettering import lettered
from .tags import Tags, construct_of
from .tape import Tape

_KEEP_PLACES = ("safe", "trim", "indent")


class Printing(NodeTransformer):
    """Hands each printed value to the writer, with the results it was made from."""

    def __init__(
        self,
        tree: nodes.Template,
        tags: Tags,
        tape: Tape,
        place: Callable[[int], Place],
        functions: Container[str],
    ) -> None:
        self._tags, self._tape, self._place, self._functions = tags, tape, place, functions
        self._captured, self._purposes = False, dict(_purposes(tree))
        self._origins: dict[str, set[str]] = {}
        self._own = {macro.name for macro in tree.find_all(nodes.Macro)}

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        node.nodes = [
            part
            if isinstance(part, nodes.TemplateData) or construct_of(part)
            else self._to("value", part)
            for part in node.nodes
        ]
        return self.generic_visit(node)

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.ctx != "load":
            return node
        purpose = nodes.Const(self._purposes.get(id(node), "printed"))
        return nodes.Filter(node, "_result", [purpose], [], None, None, lineno=node.lineno)

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Node:
        if not self._captured:
            lines = enumerate(node.data.split("\n"), node.lineno)
            node.data = "\n".join(self._tape.placed(text, self._place(n)) for n, text in lines)
        return node

    def visit_AssignBlock(self, node: nodes.Node) -> nodes.Node:
        """Text that the template goes on to work with takes its place from where it is printed."""
        outer, self._captured = self._captured, True
        node = self.generic_visit(node)
        self._captured = outer
        return node

    visit_FilterBlock = visit_AssignBlock

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        self.generic_visit(node)
        if node.node and node.name not in _KEEP_PLACES:
            node.node = nodes.Filter(node.node, "_unmarked", [], [], None, None, lineno=node.lineno)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if construct_of(node):
            if construct_of(node) == "check" and node.args[3:]:  # Its prompt, given without a name.
                node.args[3] = self._to("label", node.args[3])
            for option in node.kwargs:
                if option.key in ("title", "prompt", "choices"):
                    option.value = lettered(option.value, partial(self._lettering, node.lineno))
                if option.key in ("alt", "title", "prompt"):
                    option.value = self._to("label", option.value)
        elif isinstance(node.node, nodes.Name) and node.node.name not in self._own:
            # Results cannot be called, so a lab's variable `summary` or `sum` hides no function.
            name = node.node.name
            if name in self._functions:
                functions = nodes.EnvironmentAttribute("functions")
                node.node = nodes.Getitem(functions, nodes.Const(name), "load", lineno=node.lineno)
        return self.generic_visit(node)

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        origins = self._results_in(node.node)
        for name in targets_of(node.target):
            # Under an `if` the earlier value may stand, so a name keeps all its origins.
            self._origins[name] = self._origins.get(name, set()) | origins
        return self.generic_visit(node)

    def visit_For(self, node: nodes.For) -> nodes.Node:
        return self._scoped(
            node, dict.fromkeys(targets_of(node.target), self._results_in(node.iter))
        )

    def visit_With(self, node: nodes.With) -> nodes.Node:
        pairs = zip(node.targets, node.values, strict=True)
        return self._scoped(node, {n: self._results_in(v) for t, v in pairs for n in targets_of(t)})

    def visit_Macro(self, node: nodes.Macro) -> nodes.Node:
        return self._scoped(node, {argument.name: set() for argument in node.args})

    def visit_CallBlock(self, node: nodes.CallBlock) -> nodes.Node:
        return self._scoped(node, {argument.name: set() for argument in node.args})

    def _lettering(self, line: int, parts: list[nodes.Expr]) -> nodes.Expr:
        facts = [nodes.Const("lettering"), nodes.Const(tuple(self._place(line)))]
        return self._tags.call_method("write", [*facts, *parts], lineno=line)

    def _scoped(self, node: nodes.Node, origins: dict[str, set[str]]) -> nodes.Node:
        outer, self._origins = self._origins, {**self._origins, **origins}
        node = self.generic_visit(node)
        self._origins = outer
        return node

    def _results_in(self, node: nodes.Node) -> set[str]:
        return {r for name in names_printed(node) for r in self._origins.get(name, {name})}

    def _to(self, method: str, node: nodes.Expr) -> nodes.Expr:
        facts = (
            method,
            tuple(self._place(node.lineno)),
            tuple(sorted(self._results_in(node))),
            ", ".join(paths_in(node)),
        )
        arguments = [*map(nodes.Const, facts), node]
        return self._tags.call_method("write", arguments, lineno=node.lineno)


def _purposes(tree: nodes.Template) -> Iterator[tuple[int, str]]:
    """The names whose values do not come to be printed."""
    for node in tree.find_all((nodes.If, nodes.CondExpr, nodes.Filter, nodes.Call)):
        parts: list[Any] = []
        if isinstance(node, nodes.If | nodes.CondExpr):
            parts = [node.test]
        elif isinstance(node, nodes.Filter):
            parts = [node] if node.name == "reveal" else []
        elif construct_of(node) == "claim":
            parts = [node]
        elif isinstance(node, nodes.Call) and construct_of(node) == "check":  # All but its prompt.
            parts = [
                *node.args[2:3],
                *node.args[4:],
                *(k for k in node.kwargs if k.key != "prompt"),
            ]
        for name in (n for part in parts for n in (part, *part.find_all(nodes.Name))):
            yield id(name), "checked" if construct_of(node) == "check" else "tested"
