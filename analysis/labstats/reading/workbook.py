"""Excel workbooks."""

import io
import re
import warnings
import zipfile
import zlib
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
import pandas as pd

from ..errors import DataError, listing, suggestion
from .assemble import assemble
from .cells import clean
from .header import SAMPLE, Row, find_header
from .source import MAX_BYTES, Source

# Formats that only pad or group whole numbers, such as 000000, 000-0000 and "S"0000.
_PADDED = re.compile(r'(?:0|"[^"]*"|\\.|[- ])+')
_DECIMALS = re.compile(r"(?P<group>#,##)?0(?:\.(?P<places>0+))?(?P<percent>%)?")


def read_workbook(content: bytes, source: Source) -> pd.DataFrame:
    rows = _rows(content, source, formulas=False)
    first = next((n for n, row in enumerate(rows) if row), 0)
    sample = [
        Row(line, ["" if cell is None else clean(str(cell)) for cell in row])
        for line, row in enumerate(rows[: first + SAMPLE + (source.header or 0)], start=1)
    ]
    start = find_header(sample, source) + 1
    names = sample[start - 1].cells if start else []
    width = max(map(len, rows[max(start - 1, 0) :]))
    padded = [row + [None] * (width - len(row)) for row in rows[start:]]
    body = pd.DataFrame(padded, columns=range(width), dtype=object)
    if any(name and body[j].isna().all() for j, name in enumerate(names)):
        _refuse_uncalculated(rows, _rows(content, source, formulas=True), source)
    header = names + [""] * (width - len(names))
    return assemble(header, body.infer_objects(), source, lambda row: start + 1 + int(row))


def _rows(content: bytes, source: Source, formulas: bool) -> list[list[Any]]:
    """The sheet's rows without their empty ends. Numbers stay numbers; all else becomes text."""
    try:
        unpacked = sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(content)).infolist())
        source.check_size(unpacked, 2 * MAX_BYTES)
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), True, data_only=not formulas)
            rows = []
            for cells in _sheet(book, source).iter_rows(values_only=not source.as_text):
                row = [_shown(cell) if source.as_text else _value(cell) for cell in cells]
                while row and row[-1] is None:
                    row.pop()
                rows.append(row)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError, ValueError, TypeError):
        raise source.error(
            "this is not an .xlsx workbook, or it is damaged. Save the table as CSV or .xlsx."
        ) from None
    return rows


def _sheet(book: Any, source: Source) -> Any:
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a size that is too small
    if source.sheet is not None:
        if source.sheet not in book.sheetnames:
            hint = suggestion(source.sheet, book.sheetnames)
            raise source.error(f"there is no sheet {source.sheet!r}. {hint}")
        return book[source.sheet]
    kinds = {sheet: _likeness(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    best = max(kinds.values(), default=0)
    filled = [sheet for sheet, kind in kinds.items() if kind == best > 0]
    if len(filled) > 1:
        titles = [sheet.title for sheet in filled]
        raise source.error(
            f"the sheets {listing(titles)} all hold data. Choose one, as in sheet={titles[0]!r}."
        )
    return filled[0] if filled else book.worksheets[0]


def _likeness(sheet: Any) -> int:
    """0 for an empty sheet, 1 for one column (such as notes), and 2 for a table."""
    counts = (len(row) - row.count(None) for row in sheet.iter_rows(values_only=True))
    first = list(islice(filter(None, counts), SAMPLE))
    return bool(first) + (sum(count > 1 for count in first) > 1)


def _value(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value) or None


def _shown(cell: Any) -> str | None:
    """A cell as Excel displays it, for the formats that identifiers and marks are given."""
    value = _value(cell.value)
    if not isinstance(value, int | float):
        return None if value is None else str(value)
    pattern = cell.number_format.split(";")[0]
    if _PADDED.fullmatch(pattern) and value >= 0 and value % 1 == 0:
        parts = re.findall(r'"[^"]*"|\\.|.', pattern)
        if places := parts.count("0"):
            padded = f"{int(value):0{places}d}"
            extra = len(padded) - places
            digits = iter([padded[: extra + 1], *padded[extra + 1 :]])
            return "".join(next(digits) if p == "0" else p.strip('"\\') for p in parts)
    if found := _DECIMALS.fullmatch(pattern):
        group, places = "," if found["group"] else "", len(found["places"] or "")
        return f"{value:{group}.{places}{found['percent'] or 'f'}}"
    return str(int(value)) if value % 1 == 0 else f"{value:.15g}"


def _refuse_uncalculated(rows: list[list[Any]], formulas: list[list[Any]], source: Source) -> None:
    """A workbook that a program wrote holds formulas, but not yet their values."""
    for line, (row, written) in enumerate(zip(rows, formulas, strict=True), start=1):
        for j, cell in enumerate(written):
            # A formula that mentions "" may really have given an empty cell.
            if cell is not None and '""' not in str(cell) and (j >= len(row) or row[j] is None):
                raise source.error(
                    f"the formula {cell} has no saved value. Open the file in Excel and save it.",
                    line,
                )
