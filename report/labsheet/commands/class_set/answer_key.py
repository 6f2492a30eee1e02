"""The lecturer's spreadsheet: a row for each student, and a column for each answer."""

import io
from collections.abc import Mapping

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from labsheet.system.dom import printable

from .versions import Version

Row = dict[str, float | str]


def key_row(version: Version) -> Row:
    """An exercise's answers are its checks, or else the values that its solution prints."""
    row: Row = {"ID": version.student.id, "Name": version.student.name, **version.seeds}
    for number, exercise in enumerate(version.draft.whole.exercises, 1):
        for label, answer in exercise.answers:
            heading = f"Exercise {number}: {label}"
            while heading in row:
                heading += " (next)"
            row[heading] = answer
    return row


def answer_key(rows: list[Row]) -> bytes:
    headings = sorted(dict.fromkeys(heading for row in rows for heading in row), key=_exercise)
    book = Workbook()
    sheet = book.active
    sheet.title = "Answers"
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
    book.save(made := io.BytesIO())
    return made.getvalue()


def _exercise(heading: str) -> int:
    number = heading.partition(":")[0].removeprefix("Exercise ")
    return int(number) if number.isdigit() else 0
