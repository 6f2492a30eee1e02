"""Jinja, set up for worksheets: every printed value goes through the writer."""

import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer

from labsheet.course.layout import TEMPLATES, read_source
from labsheet.errors import Place, Problem, error, suggest
from labsheet.lab.values import Omitted, Record
from labsheet.system.fingerprints import PACKAGE

from . import wording
from .expressions import names_printed, paths_in, targets_of
from .tags import ALONE, WITH_BODY, Tags

THEME = PACKAGE / "worksheet/texts"
_JINJA_TAGS = ["if", "elif", "else", "for", "set", "macro", "call", "include", "import", "raw"]


class Environment(jinja2.Environment):
    """Finds a template in the course's `templates/`, or else in the package's theme."""

    def __init__(self, root: Path) -> None:
        super().__init__(
            "<%", "%>", "<<", ">>", "<#", "#>",
            extensions=[Tags],
            autoescape=True,
            keep_trailing_newline=True,
            auto_reload=False,
            optimized=False,  # A template runs twice at most, so optimising it does not pay.
            loader=_Loader(root),
            undefined=type("Unknown", (_Unknown,), {"environment": self}),
        )  # fmt: skip
        self.filters.update({function.__name__: function for function in wording.FILTERS})
        self.functions: dict[str, Any] = {f.__name__: f for f in wording.FUNCTIONS}
        self.filters["round"] = self.functions["round"] = wording.rounded
        self.names: list[str] = []  # Of the results, to suggest for a misspelt one.
        self.sources: dict[str, str] = {}  # Each file used, by its name in the course.
        self.trees: dict[str, nodes.Template] = {}

    @property
    def tags(self) -> Tags:
        extension = self.extensions[Tags.identifier]
        assert isinstance(extension, Tags)
        return extension

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A result's own field comes before a mapping's method of that name, such as `values`.
        if isinstance(obj, Record) and attribute in obj:
            return self.usable(attribute, obj[attribute])
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self.usable(argument, super().getitem(obj, argument))

    def usable(self, name: object, value: Any) -> Any:
        if not isinstance(value, Omitted):
            return value
        return self.undefined(
            f"`{name}` is {value.what}, which is not kept. In the script, assign the part that "
            "you need to a name of its own."
        )


class _Unknown(jinja2.StrictUndefined):
    environment: Environment

    @property
    def _undefined_message(self) -> str:
        name, owner = self._undefined_name, self._undefined_obj
        if self._undefined_hint:
            return self._undefined_hint
        if owner is missing:
            hint = suggest(str(name), self.environment.names) or "Assign it in the lab's script."
            return f"`{name}` is not defined. {hint}"
        if isinstance(owner, Record):
            return f"There is no `{name}` in this result. {suggest(str(name), owner)}".strip()
        return f"There is no `{name}` in `{repr(owner)[:60]}`."


class _Loader(jinja2.BaseLoader):
    def __init__(self, root: Path) -> None:
        self._root = root

    def load(
        self,
        environment: jinja2.Environment,
        name: str,
        globals: MutableMapping[str, Any] | None = None,
    ) -> jinja2.Template:
        assert isinstance(environment, Environment)
        file, packaged = f"{TEMPLATES}/{name}", THEME / name.removeprefix("labsheet/")
        if not (self._root / file).is_file() and packaged.is_file():
            file, source = f"labsheet/{packaged.name}", packaged.read_text(encoding="utf-8")
        elif not (self._root / file).is_file() and not name.endswith(".qmd.jinja"):
            raise jinja2.TemplateNotFound(name, f"There is no file {file} to include.")
        else:
            source = environment.sources[file] = read_source(self._root, file)
        try:
            tree = environment.parse(source, name, file)
            environment.trees[file] = tree
            tree = _Printing(environment, file, tree).visit(tree)
            code = environment.compile(tree.set_environment(environment), name, file)
        except jinja2.TemplateSyntaxError as fault:
            raise error(_reword(fault.message or "", environment), file, fault.lineno) from None
        return environment.template_class.from_code(environment, code, globals or {})


class _Printing(NodeTransformer):
    """Hands each printed value to the writer, with the results it was made from."""

    def __init__(self, environment: Environment, file: str, tree: nodes.Template) -> None:
        self._environment, self._file = environment, file
        self._origins: dict[str, set[str]] = {}
        self._own = {macro.name for macro in tree.find_all(nodes.Macro)}

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        node.nodes = [
            part
            if isinstance(part, nodes.TemplateData) or _is_tag(part)
            else self._to("value", part)
            for part in node.nodes
        ]
        return self.generic_visit(node)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if _is_tag(node):
            for option in node.kwargs:
                if option.key in ("alt", "title", "prompt"):
                    option.value = self._to("label", option.value)
        elif isinstance(node.node, nodes.Name) and node.node.name not in self._own:
            # Results cannot be called, so a lab's variable `summary` or `sum` hides no function.
            name = node.node.name
            if name in self._environment.functions:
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
            (self._file, node.lineno),
            tuple(sorted(self._results_in(node))),
            ", ".join(paths_in(node)),
        )
        arguments = [*map(nodes.Const, facts), node]
        return self._environment.tags.call_method("write", arguments, lineno=node.lineno)


def _is_tag(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and isinstance(node.node, nodes.ExtensionAttribute)


def _reword(message: str, environment: Environment) -> str:
    if found := re.match(r"Encountered unknown tag '(\w+)'\.(.*)", message):
        tags = [*sorted(WITH_BODY), *_JINJA_TAGS]
        known = [*tags, *ALONE, *(f"end{tag}" for tag in tags)]
        if found[1] not in known:
            return f"There is no construct `{found[1]}`. {suggest(found[1], known)}".strip()
        return f"`{found[1]}` is out of place.{found[2]}"
    if found := re.match(r"No filter named '(\w+)'", message):
        return f"There is no filter `{found[1]}`. {suggest(found[1], environment.filters)}".strip()
    if "end of print statement', got ':'" in message:
        return "A format is a filter here, as in << value | number(2) >>."
    message = re.sub(r" at \d+$", "", message.rstrip("."))
    literal = r' For a plain <<, write << "<<" >>, or \ll in mathematics.'
    opened = "unexpected char" in message or "print statement" in message
    return f"The template cannot be read here: {message}.{literal if opened else ''}"


def locate(sources: dict[str, str], text: str, message: str) -> Problem:
    """A problem at the first place where the templates hold `text`, spaced in any way."""
    pattern = r"\s*".join(map(re.escape, text.split()))
    for ending in (r"(?![\w-])", ""):  # @fig-a should not be found at @fig-ab.
        for file, source in sources.items():
            if pattern and (found := re.search(pattern + ending, source)):
                return Problem(Place(file, source.count("\n", 0, found.start()) + 1), message)
    return Problem(Place(next(iter(sources), "")), message)
