"""YAML as its author typed it: one round trip gives the values, their lines, and the text again."""

import io
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import RoundTripConstructor, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarbool import ScalarBoolean

from labsheet.errors import error


class _Constructor(RoundTripConstructor):
    """Dates stay text, so that 30 February is refused by its setting, which knows its line."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.construct_scalar)
_Constructor.add_constructor(None, SafeConstructor.construct_undefined)


def _yaml(step: int = 2) -> YAML:
    yaml = YAML()
    yaml.Constructor, yaml.preserve_quotes, yaml.width = _Constructor, True, 10_000
    yaml.indent(mapping=step, sequence=step + 2, offset=step)
    return yaml


def load(source: str, file: str) -> Any:
    """A tree that remembers its comments, quotes and lines."""
    try:
        return _yaml().load(source)
    except (YAMLError, ValueError) as fault:
        mark = getattr(fault, "problem_mark", None)
        cause = getattr(fault, "problem", None) or fault
        raise error(f"This is not valid YAML: {cause}.", file, mark and mark.line + 1) from None


def dump(tree: object, step: int = 2) -> str:
    _yaml(step).dump(tree, text := io.StringIO())
    return text.getvalue()


def plain(tree: Any) -> Any:
    """The values alone, in Python's own types."""
    if isinstance(tree, dict):
        return {plain(key): plain(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return list(map(plain, tree))
    if isinstance(tree, bool | ScalarBoolean):
        return bool(tree)
    return next((kind(tree) for kind in (str, int, float) if isinstance(tree, kind)), tree)


def line_of(tree: Any, keys: Sequence[str | int]) -> int | None:
    """The line of the setting at `keys`, or of the nearest one that holds it."""
    line = None
    for key in keys:
        if not isinstance(tree, dict) or key not in tree:
            break
        if place := (tree.lc.data or {}).get(key):  # type: ignore[attr-defined]
            line = place[0] + 1
        tree = tree[key]
    return line
