"""What the lecturer has typed into the workbook: all that differs from what was written there.

A hidden sheet keeps what was written, with the meaning of each column. So rows may be sorted,
columns added and exercises renumbered.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook

from labsheet.errors import error

MARKS, QUESTIONS, WRITTEN = "Marks", "Questions", "Written"
ID, NAME, TOTAL, LEFT, FLAGS, COMMENT = (
    "ID",
    "Student",
    "Total",
    "Still to mark",
    "Flags",
    "Comment",
)
ON_FLAGS = "Your notes on flags"
MEMORY = "memory"  # In a row of the hidden sheet.

# A column is known by one of those headings, by `mark KEY` or `comment KEY`, or by `own HEADING`.
Cells = dict[str, Any]


@dataclass
class Earlier:
    book: Any = field(default_factory=Workbook)  # With any sheets of the lecturer's own.
    headings: dict[str, str] = field(default_factory=dict)  # Of each column.
    typed: dict[str, Cells] = field(default_factory=dict)  # By the student's id, like the next two.
    whole: dict[str, Cells] = field(default_factory=dict)
    notes: dict[str, Cells] = field(default_factory=dict)  # Those that are attached to cells.
    memory: dict[str, dict[str, Any]] = field(default_factory=dict)  # Of each one's notebook.
    cleared: set[str] = field(default_factory=set)  # Those whose flags the lecturer has deleted.


@dataclass(frozen=True)
class Formula:
    text: str
    value: Any  # As the spreadsheet last worked it out.
    origin: str  # The cell that it stood in.


def read_earlier(root: Path, name: str) -> Earlier:
    if not (root / name).exists():
        fresh = Earlier()
        fresh.book.remove(fresh.book.active)
        return fresh
    try:
        book, values = load_workbook(root / name), load_workbook(root / name, data_only=True)
        head, *lines = book[MARKS].iter_rows()
        meanings, *before = (json.loads(row[0]) for row in book[WRITTEN].values)
        headings: dict[str, str] = {}
        for cell in head:
            heading = str(cell.value or f"Column {cell.column_letter}")
            column = meanings.get(heading, f"own {heading}")
            headings[f"own {heading} {cell.column}" if column in headings else column] = heading
        across, written = list(headings).index(ID), {cells[ID]: cells for cells in before}
    except Exception:  # Damage surfaces from openpyxl as a dozen different types.
        raise error(
            f"This cannot be read, and may hold marks that you typed. Restore it, with its column "
            f"`{ID}` and its sheets `{MARKS}` and `{WRITTEN}`, or move it away to start afresh.",
            name,
        ) from None
    earlier = Earlier(book, headings)
    for line in lines:
        row = dict(zip(headings, line, strict=True))
        cells = {
            column: Formula(cell.value, values[MARKS][cell.coordinate].value, cell.coordinate)
            if cell.data_type == "f" and isinstance(cell.value, str)
            else cell.value
            for column, cell in row.items()
            if str(cell.value).strip() and cell.value is not None
        }
        if not cells:
            continue
        id_ = str(cells.get(ID, "")).strip()
        if not id_ or id_ in earlier.whole:
            fault = f"repeats the {ID} {id_}" if id_ else f"has no {ID}"
            remedy = "Mend that, or move the row to a sheet of your own."
            raise error(f"Row {line[across].row} of `{MARKS}` {fault}. {remedy}", name)
        ours = written.get(id_, {})
        earlier.whole[id_], earlier.memory[id_] = cells, ours.get(MEMORY, {})
        if ours.get(FLAGS) and FLAGS in row and FLAGS not in cells:
            earlier.cleared.add(id_)
        earlier.typed[id_] = {
            column: value
            for column, value in cells.items()
            if column not in (ID, LEFT) and value != ours.get(column)
        }
        if FLAGS in (typed := earlier.typed[id_]):  # It must not hide the next flag.
            typed[f"own {ON_FLAGS}"] = (
                f"{typed.get(f'own {ON_FLAGS}', '')} {typed.pop(FLAGS)}".strip()
            )
        earlier.notes[id_] = {column: cell.comment for column, cell in row.items() if cell.comment}
    if any(f"own {ON_FLAGS}" in typed for typed in earlier.typed.values()):
        earlier.headings = headings | {f"own {ON_FLAGS}": ON_FLAGS}
    return earlier


def number_in(value: Any) -> float | None:
    """A typed mark, if it is one."""
    if isinstance(value, Formula):
        return number_in(value.value)
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number < 1e6 else None
