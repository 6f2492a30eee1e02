"""Reading and adding to `_quarto.yml` as text, so that its comments and layout stay."""

import io
import textwrap
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from labsheet.course.layout import SETTINGS
from labsheet.errors import error


def block(source: str, *keys: str) -> str:
    """The lines of the setting at `keys`, as they were typed."""
    lines = source.splitlines(keepends=True)
    start, end, _ = _span(lines, YAML().load(source), keys)
    return "".join(lines[start:end]).rstrip("\n")


def as_yaml(tree: object, step: int = 2) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.indent(mapping=step)
    yaml.width = 10_000
    yaml.dump(tree, text)
    return text.getvalue()


def with_lab(source: str, name: str, entry: Mapping[str, object]) -> str:
    """`source` with one more lab, after the others."""
    wanted = _meaning(source)
    ours = wanted["labsheet"] = wanted["labsheet"] or {}
    ours["labs"] = {**(ours.get("labs") or {}), name: dict(entry)}
    for edit in (_inserted, _rewritten):
        try:
            if _meaning(text := edit(source, name, dict(entry))) == wanted:
                return text
        except (YAMLError, KeyError):
            continue
    raise error(
        "A lab cannot be added without changing other settings. Write `labs:` as plain indented "
        "lines, without anchors.",
        SETTINGS,
    )


def _meaning(source: str) -> Any:
    return YAML(typ="safe", pure=True).load(source)


def _inserted(source: str, name: str, entry: dict[str, object]) -> str:
    lines, tree = io.StringIO(source.removesuffix("\n") + "\n").readlines(), YAML().load(source)
    ours = tree["labsheet"] or {}
    step = _column(ours) or 2
    if "labs" in ours:
        start, end, column = _span(lines, tree, ("labsheet", "labs"))
        lines[start] = lines[start].replace(": {}", ":", 1).replace(": []", ":", 1)
        added, margin = as_yaml({name: entry}, step), _column(ours["labs"]) or column + step
    else:
        _, end, _ = _span(lines, tree, ("labsheet",))
        added, margin = as_yaml({"labs": {name: entry}}, step), step
    return "".join([*lines[:end], textwrap.indent(added, " " * margin), *lines[end:]])


def _rewritten(source: str, name: str, entry: dict[str, object]) -> str:
    """For settings in braces, where there is no line to add. This keeps comments, not spacing."""
    yaml = YAML()
    yaml.preserve_quotes = True
    tree = yaml.load(source)
    ours = tree["labsheet"] = tree["labsheet"] or {}
    ours["labs"] = ours.get("labs") or {}
    ours["labs"][name] = entry
    return as_yaml(tree)


def _column(mapping: Any) -> int:
    return int(mapping.lc.key(next(iter(mapping)))[1]) if mapping else 0


def _span(lines: list[str], tree: Any, keys: tuple[str, ...]) -> tuple[int, int, int]:
    """A setting's first line, the line after its last, and its indent."""
    for key in keys[:-1]:
        tree = tree[key]
    start, column = tree.lc.key(keys[-1])
    end = start + 1
    for number, line in enumerate(lines[end:], end):
        if line.strip() and len(line) - len(line.lstrip()) > column:
            end = number + 1
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    return start, end, column
