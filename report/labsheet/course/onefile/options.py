"""How a code cell is shown, by Quarto's options and Jupyter's tags."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labsheet.course.outline.nodes import Cell, text_of
from labsheet.course.script import Source
from labsheet.errors import error

_DEFAULTS = {
    "eval": True,
    "echo": True,
    "output": True,
    "warning": True,
    "include": True,
    "error": False,
}
_WORDS = {"echo": ("fenced",), "output": ("asis", "all")}
_TAGS = {
    "remove-input": ("echo", False),
    "hide-input": ("echo", False),
    "remove-output": ("output", False),
    "hide-output": ("output", False),
    "remove-stderr": ("warning", False),
    "raises-exception": ("error", True),
    "skip-execution": ("eval", False),
}


@dataclass(frozen=True)
class Options:
    cell: Cell
    values: Mapping[str, Any]

    @classmethod
    def of(cls, cell: Cell, execute: Mapping[str, Any]) -> "Options":
        """`execute` is the course's and the file's own setting of that name."""
        values = {**_DEFAULTS, **{key: execute[key] for key in _DEFAULTS if key in execute}}
        folded = cell.options.get("jupyter")
        if isinstance(folded, Mapping) and folded.get("source_hidden"):
            values["echo"] = False
        values |= dict(_TAGS[tag] for tag in cell.tags if tag in _TAGS) | {**cell.options}
        for key in _DEFAULTS:
            value = values[key]
            values[key] = {"true": True, "yes": True, "false": False, "no": False}.get(
                str(value).lower(), value
            )
            if not isinstance(values[key], bool) and value not in _WORDS.get(key, ()):
                raise error(f"The option `{key}` is `true` or `false`, not `{value}`.", *cell.place)
        return cls(cell, values)

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key)

    @property
    def name(self) -> str:
        """What its author called it, if that can name a step."""
        if "parameters" in self.cell.tags:
            return "parameters"
        name = str(self["label"] or self["title"] or "")
        return name if re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII) else ""

    def texts(self, key: str) -> list[str]:
        listed = self[key] if isinstance(self[key], list) else [self[key]]
        return [" ".join(str(text).split()) for text in listed if text]

    def source(self, name: str) -> Source:
        return Source(name, self.cell.place, text_of(self.cell.lines).rstrip(), bool(self["error"]))

    def tag(self, name: str, **instead: object) -> str:
        """The construct that shows it."""
        options: dict[str, object] = {"figures": True, "builds_on": True}
        options |= {} if self["echo"] else {"code": False}
        options |= {} if self["output"] else {"output": False}
        options |= {} if self["warning"] else {"warnings": False}
        options |= {"asis": True} if self["output"] == "asis" else {}
        if alt := self.texts("fig-alt") or self.texts("fig-cap"):
            options["alt"] = [re.sub(r"`\{python\}[^`]*`|<<.*?>>", "…", text) for text in alt]
        return tag("step", name, **options | instead)


def tag(construct: str, name: str, **options: object) -> str:
    pairs = (f", {key}={_literal(value)}" for key, value in options.items())
    return f"<% {construct} {_literal(name)}{''.join(pairs)} %>"


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("%>", "\\u0025>")
