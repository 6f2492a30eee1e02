"""What a template's expressions refer to, read off its syntax tree."""

from collections.abc import Iterator

from jinja2 import nodes


def path_of(node: nodes.Node) -> str | None:
    """The source of a plain look-up such as `fit.p["Lag2"]`."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Getattr) and (base := path_of(node.node)):
        return f"{base}.{node.attr}"
    if isinstance(node, nodes.Getitem) and (base := path_of(node.node)):
        key = repr(node.arg.value) if isinstance(node.arg, nodes.Const) else path_of(node.arg)
        return f"{base}[{key}]" if key else None
    return None


def paths_in(node: nodes.Node) -> tuple[str, ...]:
    if path := path_of(node):
        return (path,)
    children = list(node.iter_child_nodes())
    if isinstance(node, nodes.Call):  # A function is not a value, but a method's owner is.
        children[:1] = list(node.node.iter_child_nodes())
    return tuple(dict.fromkeys(path for child in children for path in paths_in(child)))


def names_printed(node: nodes.Node) -> Iterator[str]:
    """The variables whose values an expression can put on the page."""
    if isinstance(node, nodes.Name):
        yield node.name
    elif not (isinstance(node, nodes.Filter) and node.name == "reveal"):
        skipped = ("test",) if isinstance(node, nodes.CondExpr) else ()
        for child in node.iter_child_nodes(exclude=skipped):
            yield from names_printed(child)


def targets_of(node: nodes.Node) -> list[str]:
    """The variables on the left of a `set` or `for`."""
    if isinstance(node, nodes.Name | nodes.NSRef):
        return [node.name]
    return [name.name for name in node.find_all(nodes.Name)]
