"""The three kinds of file, read as cells. Saved outputs are never looked at."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import dirname, join, normpath
from typing import Any

from labsheet.course import answers
from labsheet.course.outline.fences import R_REFUSED
from labsheet.course.outline.nodes import Cell, Line, lines_of, text_of
from labsheet.course.settings import parse_yaml
from labsheet.errors import CourseError, Place, Problem, error

Read = Callable[[str], str]  # The text of a file, by the name that messages give it.

_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")


@dataclass(frozen=True)
class Document:
    file: str
    cells: list[Cell]
    front: dict[str, Any] = field(default_factory=dict)  # Quarto's front matter.
    jupyter: bool = True  # Its markdown is Jupyter's, and not Quarto's.
    included: tuple[str, ...] = ()

    @property
    def is_qmd(self) -> bool:
        return self.file.lower().endswith(".qmd")


def read_document(file: str, read: Read) -> Document:
    suffix = PurePosixPath(file).suffix.lower()
    if suffix in (".r", ".rmd", ".rnw"):
        raise error(R_REFUSED, file)
    if suffix not in (".ipynb", ".qmd", ".py"):
        kinds = "a notebook (.ipynb), a Quarto document (.qmd) or a script with `# %%` cells (.py)"
        raise error(f"A lab in one file is {kinds}. Save it as one of those.", file)
    if suffix == ".qmd":
        front, lines = _front_matter(lines_of(read(file), Place(file, 1)))
        lines = list(with_includes(lines, read, (file,)))
        included = tuple(dict.fromkeys(p.file for _, p in lines if p.file != file))
        return Document(
            file, [Cell("markdown", lines)] if lines else [], front or {}, False, included
        )
    every = (_notebook_cells if suffix == ".ipynb" else _script_cells)(read(file), file)
    cells = [cell for cell in every if text_of(cell.lines).strip()]
    for cell in cells:
        if cell.options.get("language") == "R" or re.match(r"\s*%%R\b", cell.lines[0].text):
            raise error(R_REFUSED, *cell.place)
    loaded = {n: name for n, cell in enumerate(cells) if (name := _loads_answer(cell, file))}
    for number, name in loaded.items():
        with suppress(CourseError):  # Without the file, the cell stays as it is.
            lines = lines_of(read(name).rstrip(), Place(name, 1))
            cells[number] = Cell("code", lines, {**cells[number].options, "%load": "solution"})
    included = tuple(loaded.values())
    if cells and cells[0].kind != "code":
        # Front matter shows that its author renders it with Quarto, and so writes for that.
        front, rest = _front_matter(cells[0].lines, certain=cells[0].kind == "raw")
        if front is not None:
            first = [Cell("markdown", rest, cells[0].options)] if rest else []
            return Document(file, first + cells[1:], front, [*front] == ["lang"], included)
    return Document(file, cells, included=included)


def _loads_answer(cell: Cell, file: str) -> str:
    """The script that a cell of nothing but `# %load solutions/1.py` stands for."""
    found = re.fullmatch(r"""[\s#]*%load\s+["']?([^\n"':]+\.py)["']?\s*""", text_of(cell.lines))
    if not found or cell.kind != "code":
        return ""
    is_answer = "#" in found[0] or answers.names_answer([found[1]])  # Else students are to run it.
    return normpath(join(dirname(file), found[1])) if is_answer else ""


def parse_notebook(text: str, file: str) -> Any:
    import nbformat

    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        for cell in notebook.cells:
            cell.source, cell.metadata = "" + cell.source, {**cell.get("metadata", {})}
            cell.cell_type += ""
    except Exception as fault:  # A damaged file can fail in any way.
        merged = re.search(r"^<{7} ", text, re.M)
        cause = "it holds git's conflict markers" if merged else str(fault).partition(": '")[0]
        remedy = "Open it in Jupyter and save it again, or go back to an earlier copy."
        raise error(f"This cannot be read as a notebook: {cause[:120]}. {remedy}", file) from None
    return notebook


def _notebook_cells(text: str, file: str) -> Iterator[Cell]:
    notebook = parse_notebook(text, file)
    _require_python(notebook.get("metadata", {}), file)
    for number, cell in enumerate(notebook.cells, 1):
        options = {**cell.metadata, "attachments": cell.get("attachments") or {}}
        source = cell.source.replace("\r\n", "\n")
        kind: Any = cell.cell_type if cell.cell_type in ("code", "raw") else "markdown"
        yield Cell(kind, lines_of(source, Place(file, 1, number)), options)


def parse_script(text: str, file: str) -> tuple[Any, dict[str, Any]]:
    """As a notebook, with the form in which jupytext read it."""
    import jupytext

    # Only in a script that jupytext wrote is `# %time` or `# rm x` code, and no comment.
    magics = bool(re.search(r"(?m)^#\s+jupytext:", text))
    form = {"extension": ".py", "format_name": "percent", "comment_magics": magics}
    try:
        return jupytext.reads(text, form), form
    except Exception as fault:  # Its header is YAML, and each marker may hold JSON.
        raise error(f"This cannot be read as a script with `# %%` cells: {fault}", file) from None


def _script_cells(text: str, file: str) -> Iterator[Cell]:
    notebook = parse_script(text, file)[0]
    _require_python(notebook.metadata, file)
    # jupytext keeps no line numbers. The cells' lines stand in the file in order, commented or not.
    typed, row = text.split("\n"), 0
    for cell in notebook.cells:
        lines = []
        for line in cell.source.split("\n"):
            words = line.strip()
            row = next((n for n in range(row, len(typed)) if _holds(typed[n], words)), row)
            lines.append(Line(line, Place(file, row + 1)))
            row += bool(words)
        yield Cell(cell.cell_type, lines, cell.metadata)


def _holds(typed: str, words: str) -> bool:
    return not words or words in (
        typed.strip(),
        re.sub(r"""^\s*(# ?|r?["']{3})|["']{3}$""", "", typed).strip(),
    )


def _require_python(metadata: Mapping[str, Any], file: str) -> None:
    named = (metadata.get("kernelspec") or {}).get("language")
    language = str(named or (metadata.get("language_info") or {}).get("name") or "python")
    if language.lower() == "r" or (metadata.get("kernelspec") or {}).get("name") == "ir":
        raise error(R_REFUSED, file)
    if "python" not in language.lower():
        raise error(f"This notebook is in {language}, and labsheet runs only Python.", file)


def _front_matter(
    lines: list[Line], certain: bool = True
) -> tuple[dict[str, Any] | None, list[Line]]:
    """In a markdown cell, what looks like front matter may be two rules with prose between."""
    found = re.match(
        r"\s*---[ \t]*\n(?!\s*\n)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", text_of(lines), re.S
    )
    if not found or not (certain or re.search(r"(?m)^(title|format|execute|lang):", found[1])):
        return None, lines
    try:
        front = parse_yaml(found[1], "")
    except CourseError as fault:
        problem, above = fault.problems[0], found.string.count("\n", 0, found.start(1))
        place = lines[min(above + (problem.place.line or 1), len(lines)) - 1].place
        raise CourseError(Problem(place, problem.message)) from None
    if not isinstance(front, dict):
        return None, lines
    return front, lines[found[0].rstrip("\n").count("\n") + 1 :]


def with_includes(lines: list[Line], read: Read, within: tuple[str, ...]) -> Iterator[Line]:
    """An included file may hold code and answers too. Quarto names all from the first file."""
    for line in lines:
        if not (found := _INCLUDE.fullmatch(line.text)):
            yield line
            continue
        name = normpath(found[1][1:] if found[1][0] == "/" else join(dirname(within[0]), found[1]))
        if name in within:
            raise error(f"{found[1]} includes itself. Remove this line.", *line.place)
        inner = _front_matter(lines_of(read(name), Place(name, 1)))[1]
        yield from with_includes(inner, read, (*within, name))
