"""What only an .xlsx file's own markup tells: how cells are shown, and their formulas."""

import io
import re
import warnings
from typing import Any

import openpyxl

from ._cells import text_of
from ._source import Source

# Formats that only pad or group whole numbers, such as 000000, 000-0000 and "S"0000.
_PADDED = re.compile(r'(?:0|"[^"]*"|\\.|[- ])+')
_DECIMALS = re.compile(r"(?P<group>#,##)?0(?:\.(?P<places>0+))?(?P<percent>%)?")


def as_shown(content: bytes, name: str) -> list[list[Any]]:
    rows = [[_shown(cell) or None for cell in row] for row in _cells(content, name, False)]
    width = max(map(len, rows), default=0)
    return [row + [None] * (width - len(row)) for row in rows]


def refuse_uncalculated(content: bytes, name: str, values: list[list[Any]], source: Source) -> None:
    """A workbook that a program wrote holds formulas, but not yet their values."""
    for line, (row, cells) in enumerate(zip(values, _cells(content, name, True), strict=False), 1):
        for value, cell in zip(row, cells, strict=False):
            # A formula that mentions "" may really have given an empty cell.
            if value is None and cell.data_type == "f" and '""' not in str(cell.value):
                raise source.error(
                    f"the formula {cell.value} has no saved value. Open the file in Excel and "
                    "save it.",
                    line,
                )


def _cells(content: bytes, name: str, formulas: bool) -> list[Any]:
    # openpyxl warns of styles and extensions that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(io.BytesIO(content), True, data_only=not formulas)[name]
        sheet.reset_dimensions()  # some programs record a size that is too small
        return list(sheet.iter_rows())


def _shown(cell: Any) -> str:
    """A cell as Excel displays it, for the formats that identifiers and marks are given."""
    if type(value := cell.value) not in (int, float):
        return text_of(value)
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
    return text_of(value)
