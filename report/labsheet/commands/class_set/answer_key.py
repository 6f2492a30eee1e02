"""The lecturer's spreadsheet: a row for each student, and a column for each answer."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from labsheet.errors import error
from labsheet.system.dom import printable

from .ledger import Entry, Ledger, Row


def answer_key(ledger: Ledger) -> bytes:
    """The versions in force come first. Those that they replaced have a sheet of their own."""
    book = Workbook()
    book.active.title = "Answers"
    _fill(book.active, [_row(entry) for entry in ledger.current.values()])
    if replaced := ledger.replaced:
        _fill(book.create_sheet("Earlier versions"), [_row(e, Issue=e.issue) for e in replaced])
    if marks := next((entry.marks for entry in reversed(ledger.entries)), None):
        rows = [*marks.items(), ("Total", round(sum(marks.values()), 6))]
        _fill(book.create_sheet("Marks"), [{"Question": q, "Marks": worth} for q, worth in rows])
    book.save(made := io.BytesIO())
    return made.getvalue()


def read_key(root: Path, name: str) -> list[Row]:
    """The rows of a key, with any columns that the lecturer has added."""
    try:
        book = load_workbook(root / name, data_only=True)
        head, *lines = book["Answers"].values
        head.index("ID")
    except (OSError, KeyError, ValueError, zipfile.BadZipFile):
        raise error(
            "This key to the versions made so far cannot be read. Restore it, with its sheet "
            "`Answers` and its column `ID`, or move it away.",
            name,
        ) from None
    rows: list[Row] = [
        {
            str(heading): cell if isinstance(cell, int | float) else str(cell)
            for heading, cell in zip(head, line, strict=True)
            if heading and cell is not None
        }
        for line in lines
    ]
    return [row for row in rows if "ID" in row]


def _row(entry: Entry, **more: int) -> Row:
    return {
        "ID": entry.student.id,
        "Name": entry.student.name,
        **more,
        **entry.seeds,
        **entry.answers,
    }


def _fill(sheet: Any, rows: list[Row]) -> None:
    headings = sorted(dict.fromkeys(heading for row in rows for heading in row), key=_exercise)
    lines: list[Mapping[str, float | str]] = [{heading: heading for heading in headings}, *rows]
    for down, row in enumerate(lines, 1):
        for across, heading in enumerate(headings, 1):
            value = row.get(heading)
            cell = sheet.cell(down, across, printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):  # Or a name that starts with = would be a formula.
                cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", True
    for across, cell in enumerate(sheet[1], 1):
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[get_column_letter(across)].width = 28 if across == 2 else 20
    sheet.freeze_panes = "C2"


def _exercise(heading: str) -> int:
    number = heading.partition(":")[0].removeprefix("Exercise ").partition(" (")[0]
    return int(number) if number.isdigit() else 0
