"""statsmodels' summaries as tables. Their own HTML does not escape a name such as `I(x < 3)`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..results import Cell, Sentence, Summary, Table

_CLOCK = ("Date:", "Time:")


def summary_of(summary: Any) -> Summary:
    text = summary.as_text()
    tables, notes, title = [summary], [], ""
    if hasattr(summary, "settings"):  # From `summary2` or `summary_col`: DataFrames.
        from statsmodels.iolib.summary2 import _simple_tables

        tables = _simple_tables(summary.tables, summary.settings)
        notes, title = summary.extra_txt, summary.title or ""
    elif hasattr(summary, "tables"):
        tables, notes = summary.tables, [summary.extra_txt or ""]
    parts = [part for table in tables for part in _tables(table)]
    if parts and title:
        parts[0] = replace(parts[0], title=title)
    # A note is wrapped by hand; only `[1]` or an empty line starts a new one.
    paragraphs = "\n\n".join(notes).replace("\n[", "\n\n[").split("\n\n")
    sentences = [Sentence(" ".join(words)) for note in paragraphs if (words := note.split())]
    return Summary(text, (*parts, *sentences))


def _tables(table: Any) -> Iterator[Table]:
    title = (table.title or "").strip()
    head: list[tuple[str, ...]] = []
    rows: list[tuple[str, ...]] = []
    for row in table:
        texts = tuple(cell.format(0, "txt").strip() for cell in row)
        kinds = {cell.datatype for cell in row}
        (head if "header" in kinds and not rows else rows).append(texts)
    width = max(map(len, [*head, *rows]), default=0)
    head, rows = ([row + ("",) * (width - len(row)) for row in part] for part in (head, rows))
    if not head and width in (2, 4) and rows[0][0].endswith(":"):
        # Two lists of facts, side by side. Apart, they fit a phone.
        for start in range(0, width, 2):
            facts = [row[start : start + 2] for row in rows if row[start] not in _CLOCK]
            yield Table("" if start else title, (), tuple(filter(any, facts)), 1)
    elif width:
        stubs = int(any(row[0].datatype == "stub" for row in table if row) or not head)
        yield Table(title, tuple(tuple(map(Cell, row)) for row in head), tuple(rows), stubs)
