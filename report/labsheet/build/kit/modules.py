"""As much of the course's own modules as a notebook's code needs."""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import resolve_name

ALL = "*"


@dataclass(frozen=True)
class Module:
    file: str
    text: str


class Needs:
    """Follows imports from some code, and notes which statements of each module they lead to."""

    def __init__(self, modules: Mapping[str, Module], code: str) -> None:
        self.statements: dict[str, set[int]] = {}  # For each module reached.
        self.untold: set[str] = set()  # Modules that are used in a way that may need anything.
        self.unused: set[tuple[str, str]] = set()  # A module, and a name only imported from it.
        self._modules = modules
        self._trees = {name: ast.parse(module.text).body for name, module in modules.items()}
        self._asked: defaultdict[str, set[str]] = defaultdict(set)
        tree = ast.parse(code)
        self._follow(tree.body, "")
        words = _names(tree.body) | set(re.findall(r"\w+", " ".join(_strings(tree))))
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and (module := node.module or "") in modules:
                self.unused |= {
                    (module, a.name)
                    for a in node.names
                    if (a.asname or a.name) not in words | {ALL}
                }

    def excerpt(self, module: str) -> str:
        lines, parts = self._modules[module].text.split("\n"), []
        for number in sorted(self.statements[module]):
            node = self._needed(module, number)
            if isinstance(node, ast.Import | ast.ImportFrom):
                parts.append(ast.unparse(node))
                continue
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            own = lines[first - 1 : node.end_lineno]
            own[-1] = own[-1].encode()[: node.end_col_offset].decode()
            own[0] = own[0].encode()[node.col_offset :].decode()
            parts.append("\n".join(own) + "\n" * (len(own) > 1))
        return "".join(f"{part}\n" for part in parts)

    def _needed(self, module: str, number: int) -> ast.stmt:
        """The statement; of an import, only the names that are asked for."""
        node = self._trees[module][number]
        if isinstance(node, ast.Import | ast.ImportFrom) and not _is_setting(node, []):
            node = copy.copy(node)
            node.names = [a for a in node.names if {*_sets(a)} & {*self._asked[module], ALL}]
        return node

    def _follow(self, body: list[ast.stmt], package: str) -> None:
        for node in (inner for statement in body for inner in ast.walk(statement)):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self._ask(alias.name, "")
                    self._through(body, alias.asname or top, alias.name if alias.asname else top)
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                module = resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    if f"{module}.{alias.name}" in self._modules:
                        self._ask(f"{module}.{alias.name}", "")
                        self._through(body, alias.asname or alias.name, f"{module}.{alias.name}")
                    for name in ["", *_names(body)] if alias.name == ALL else [alias.name]:
                        self._ask(module, name)

    def _through(self, body: list[ast.stmt], alias: str, module: str) -> None:
        """Ask for each `alias.name`. Any other use of the module could reach all of it."""
        if module not in self._modules:
            return
        nodes = [node for statement in body for node in ast.walk(statement)]
        owners = {id(node.value): node for node in nodes if isinstance(node, ast.Attribute)}
        reloaded = [
            n.args
            for n in nodes
            if isinstance(n, ast.Call) and ast.unparse(n.func).endswith("reload")
        ]
        for node in nodes:
            if isinstance(node, ast.Name) and node.id == alias and [node] not in reloaded:
                target, part = module, owners.get(id(node))
                while part and f"{target}.{part.attr}" in self._modules:
                    target, part = f"{target}.{part.attr}", owners.get(id(part))
                    self._ask(target, "")
                if part and part.attr != "__dict__":
                    self._ask(target, part.attr)
                else:
                    self.untold.add(target)

    def _ask(self, module: str, name: str) -> None:
        if "." in module:
            self._ask(module.rpartition(".")[0], "")
        if module not in self._modules or name in self._asked[module]:
            return
        self._asked[module].add(name)
        body, kept = self._trees[module], self.statements.setdefault(module, set())
        new = {
            n
            for n, node in enumerate(body)
            if (name in set(_sets(node)) if name else _is_setting(node, body))
        }
        new |= {n for n, node in enumerate(body) if name and ALL in set(_sets(node))}
        if new - kept:
            kept |= new
            for used in _names([body[number] for number in new]):
                self._ask(module, used)
        if name and (new or any(ALL in set(_sets(body[n])) for n in kept)):
            is_package = self._modules[module].file.endswith("__init__.py")
            wanted = [
                ast.Expr(ast.Name(n))
                for n in self._asked[module]
                if n and any(ALL in set(_sets(body[k])) for k in kept)
            ]
            self._follow(
                [*(self._needed(module, n) for n in sorted(kept)), *wanted],
                module if is_package else module.rpartition(".")[0],
            )


def _sets(node: ast.AST) -> Iterator[str]:
    """The module's variables that a statement binds, or changes in place."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
            return
        case ast.alias(name, asname):
            yield asname or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case (
            ast.Subscript(target, _, ast.Store())
            | ast.Attribute(target, _, ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(target)))
        ):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            yield getattr(target, "id", "")
    for child in ast.iter_child_nodes(node):
        yield from _sets(child)


def _is_setting(node: ast.stmt, body: list[ast.stmt]) -> bool:
    """What importing the module does to its libraries, as `plt.style.use("ggplot")` does."""
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    imported = {
        name
        for other in body
        if isinstance(other, ast.Import | ast.ImportFrom)
        for name in _sets(other)
    }
    names = _names([node])
    return isinstance(node, ast.Expr | ast.Assign) and bool(names) and names <= imported


def _names(body: list[ast.stmt]) -> set[str]:
    return {
        node.id for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)
    }


def _strings(tree: ast.AST) -> Iterator[str]:
    return (
        n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str)
    )
