"""marks.xlsx: a row for each student, how the class did, and any sheets of the lecturer's own."""

import io
import json
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from openpyxl.formula.translate import Translator
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from labsheet.system.dom import printable

from .scheme import Item
from .standing import Standing
from .summary import Outcome
from .typed import (
    COMMENT,
    FLAGS,
    ID,
    LEFT,
    MARKS,
    MEMORY,
    NAME,
    QUESTIONS,
    TOTAL,
    WRITTEN,
    Earlier,
    Formula,
)

_TO_TYPE = PatternFill("solid", fgColor="FFF6D5")
_FLAGGED = PatternFill("solid", fgColor="FCE4E1")
_TYPED = Font(color="17538F", bold=True)
_WRAPPED, _TOP = Alignment(wrap_text=True, vertical="top"), Alignment(vertical="top")


def workbook(
    items: list[Item], rows: list[Standing], outcomes: Sequence[Outcome], earlier: Earlier
) -> bytes:
    book, headings = earlier.book, _headings(items, earlier)
    for name in {MARKS, QUESTIONS, WRITTEN} & set(book.sheetnames):
        del book[name]
    marks, hidden = book.create_sheet(MARKS, 0), book.create_sheet(WRITTEN)
    hidden.sheet_state = "veryHidden"
    hidden.append([json.dumps({heading: column for column, heading in headings.items()})])
    wide = [FLAGS, COMMENT, *(column for column in headings if column.startswith("comment "))]
    _head(marks, {h: 44 if c in wide else 24 if c == NAME else 12 for c, h in headings.items()})
    for down, row in enumerate(rows, 2):
        ours = {c: printable(v) if isinstance(v, str) else v for c, v in row.ours.items()}
        written = {column: value for column, value in ours.items() if column not in row.typed}
        hidden.append([json.dumps(written | {MEMORY: row.history.memory})])
        notes = earlier.notes.get(row.student.id, {})
        for across, column in enumerate(headings, 1):
            cell = _put(marks, down, across, row.typed.get(column, ours.get(column)))
            cell.alignment = _WRAPPED if column in wide else _TOP
            if column in notes:
                cell.comment = copy(notes[column])
            if column in row.typed:
                cell.font = _TYPED
            elif column == FLAGS and row.flags:
                cell.fill = _FLAGGED
            elif column.startswith("mark ") and cell.value is None:
                cell.fill = _TO_TYPE
    marks.freeze_panes, marks.auto_filter.ref = "D2", marks.dimensions
    _add_questions(book.create_sheet(QUESTIONS, 1), outcomes)
    book.active = 0
    for sheet in book:
        sheet.sheet_view.tabSelected = sheet is marks
    book.save(made := io.BytesIO())
    return made.getvalue()


def _headings(items: list[Item], earlier: Earlier) -> dict[str, str]:
    wanted = {name: name for name in (NAME, ID, TOTAL, LEFT, FLAGS)}
    for item in (item for item in items if item.marks):
        wanted[f"mark {item.key}"] = f"{item.label} out of {item.marks:g}"
        if item.by_hand or f"comment {item.key}" in earlier.headings:
            wanted[f"comment {item.key}"] = f"{item.label} comment"
    wanted[COMMENT] = COMMENT
    used = {column for typed in earlier.typed.values() for column in typed}
    for column, heading in earlier.headings.items():
        if column not in wanted and (column in used or column.startswith("own ")):
            gone = not column.startswith("own ") and not heading.endswith(" (removed)")
            wanted[column] = heading + " (removed)" * gone
    headings: dict[str, str] = {}
    for column, heading in wanted.items():
        while heading in headings.values():
            heading += "′"
        headings[column] = heading
    return headings


def _add_questions(sheet: Any, outcomes: Sequence[Outcome]) -> None:
    first = {"Question": 16, "Title": 28, "Out of": 8, "Marked": 9, "Mean": 8, "Full marks": 8}
    rest = {"Check": 36, "Right": 8, "Wrong": 8, "Blank": 8, "Commonest wrong answer": 30}
    _head(sheet, first | rest)
    lines = (line for outcome in outcomes for line in _lines(outcome))
    for down, line in enumerate(lines, 2):
        for across, value in enumerate(line, 1):
            _put(sheet, down, across, value)
    sheet.freeze_panes = "A2"


def _lines(outcome: Outcome) -> Iterator[list[Any]]:
    item = outcome.item
    start = [item.label, item.title, item.marks, outcome.marked, outcome.mean, outcome.full]
    if not outcome.tallies:
        yield [*start, "By hand" if item.by_hand else ""]
    for tally in outcome.tallies:
        usual = f"{tally.commonest} ({tally.times} times)" if tally.times else ""
        yield [*start, tally.prompt, tally.right, tally.wrong, tally.blank, usual]
        start = [None] * len(start)


def _head(sheet: Any, widths: dict[str, int]) -> None:
    for across, (heading, width) in enumerate(widths.items(), 1):
        cell = _put(sheet, 1, across, heading)
        cell.font, cell.alignment = Font(bold=True), _WRAPPED
        sheet.column_dimensions[get_column_letter(across)].width = width


def _put(sheet: Any, down: int, across: int, value: Any) -> Any:
    cell = sheet.cell(down, across)
    if isinstance(value, Formula):  # The lecturer's own, which follows its row.
        cell.value = Translator(value.text, value.origin).translate_formula(cell.coordinate)
    elif not isinstance(value, str):
        cell.value = value
    elif value:  # Or what starts with = would be a formula.
        cell.value, cell.data_type, cell.quotePrefix = printable(value), "s", True
    return cell
