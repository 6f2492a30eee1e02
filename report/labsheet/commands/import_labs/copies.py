"""A lab's file of any kind as cells that can be changed, and written back."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from labsheet.course.layout import read_source
from labsheet.course.onefile.document import parse_notebook, parse_script

# Quarto's front matter, or a cell of Python with the lines that open and close it.
_PIECE = re.compile(
    r"\A\s*---\n.*?\n---\n"
    r"|^(?P<opening>(?P<fence>`{3,}) ?\{python.*?\n)(?P<code>.*?)\n?^(?P=fence)",
    re.M | re.S,
)


@dataclass(frozen=True)
class Copy:
    path: Path
    cells: list[Any]  # Each has a `cell_type`, a `source` and `metadata`, as in a notebook.
    text: Callable[[], str]


def copy_of(path: Path) -> Copy:
    text, suffix = read_source(path.parent, path.name), path.suffix.lower()
    if suffix == ".qmd":
        return _of_quarto(path, text)
    if suffix == ".py":
        import jupytext

        script, form = parse_script(text, path.name)
        script.metadata.get("jupytext", {}).pop("cell_metadata_filter", None)  # It may drop tags.
        return Copy(path, script.cells, lambda: jupytext.writes(script, form))
    from nbformat.v4 import writes

    notebook = parse_notebook(text, path.name)
    notebook.get("metadata", {}).pop("widgets", None)
    return Copy(path, notebook.cells, lambda: f"{writes(notebook)}\n")


def _of_quarto(path: Path, text: str) -> Copy:
    cells: list[Any] = []

    def add(kind: str, source: str, before: str = "", after: str = "") -> None:
        ends = {"before": before, "after": after}
        cells.append(SimpleNamespace(cell_type=kind, source=source, metadata={}, **ends))

    def add_prose(prose: str) -> None:
        words = prose.strip("\n")
        start = len(prose) - len(prose.lstrip("\n"))
        add("markdown", words, prose[:start], prose[start + len(words) :])

    start = 0
    for found in _PIECE.finditer(text):
        add_prose(text[start : found.start()])
        if found["opening"]:
            add("code", found["code"], found["opening"], text[found.end("code") : found.end()])
        else:
            add("markdown", "", found[0])
        start = found.end()
    add_prose(text[start:])
    return Copy(path, cells, lambda: "".join(map(_written, cells)))


def _written(cell: Any) -> str:
    tags = f"#| tags: [{', '.join(cell.metadata['tags'])}]\n" if cell.metadata else ""
    return f"{cell.before}{tags}{cell.source}{cell.after}"
