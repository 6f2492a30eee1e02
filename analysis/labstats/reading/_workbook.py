"""Workbooks of Excel and LibreOffice."""

import io
import zipfile
import zlib
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import python_calamine as calamine

from ..errors import listing, suggestion
from ._assemble import assemble, whole_if_possible
from ._cells import clean, text_of
from ._header import SAMPLE, Row, find_header
from ._source import MAX_BYTES, Source


def read(content: bytes, source: Source) -> pd.DataFrame:
    try:
        is_xlsx = False
        if content.startswith(b"PK"):
            content, is_xlsx = _repacked(zipfile.ZipFile(io.BytesIO(content)), source)
        sheet = _sheet(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)), source)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise source.error(
            f"this is not a workbook, or it is damaged or has a password ({error}). Save the table "
            "as CSV or as a plain .xlsx."
        ) from None
    if is_xlsx and source.as_text:
        rows = import_module("._xlsx", __package__).as_shown(content, sheet.name)
    else:
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    wanted = (sheet.start or [0])[0] + SAMPLE + (source.header or 0)
    sample = [Row(n, [clean(text_of(c)) for c in row]) for n, row in enumerate(rows[:wanted], 1)]
    start = find_header(sample, source) + 1
    body = pd.DataFrame(rows[start:], columns=range(len(rows[0])), dtype=object)
    header = [sample[start - 1].cell(j) if start else "" for j in body.columns]
    if is_xlsx and any(name and body[j].isna().all() for j, name in enumerate(header)):
        import_module("._xlsx", __package__).refuse_uncalculated(content, sheet.name, rows, source)
    body = pd.DataFrame({j: _column(cells) for j, cells in body.items()})
    return assemble(header, body, source, lambda row: start + 1 + int(row))


def _repacked(archive: zipfile.ZipFile, source: Source) -> tuple[bytes, bool]:
    """A tidy archive, since calamine refuses those of some exporters; and whether it is .xlsx."""
    source.check_size(sum(part.file_size for part in archive.infolist()), 2 * MAX_BYTES)
    names = archive.namelist()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as tidy:
        if "content.xml" in names and "mimetype" not in names:
            tidy.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        for name in dict.fromkeys(names):
            tidy.writestr(name, archive.read(name))
    return packed.getvalue(), "xl/workbook.xml" in names


def _sheet(book: calamine.CalamineWorkbook, source: Source) -> calamine.CalamineSheet:
    if source.sheet is not None and source.sheet not in book.sheet_names:
        hint = suggestion(source.sheet, book.sheet_names)
        raise source.error(f"there is no sheet {source.sheet!r}. {hint}")
    seen = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
    names = [source.sheet] if source.sheet else seen or book.sheet_names
    kinds = {book.get_sheet_by_name(name, load_merged_cells=False): 0 for name in names}
    for sheet in kinds:  # 0 for an empty sheet, 1 for one column (such as notes), 2 for a table
        counts = [len(row) - row.count("") for row in sheet.to_python(nrows=SAMPLE)]
        kinds[sheet] = any(counts) + (sum(count > 1 for count in counts) > 1)
    best = [sheet for sheet, kind in kinds.items() if kind == max(kinds.values())]
    if best[1:] and kinds[best[0]]:
        titles = [sheet.name for sheet in best]
        raise source.error(
            f"the sheets {listing(titles)} all hold data. Choose one, as in sheet={titles[0]!r}."
        )
    return best[0]


def _column(cells: pd.Series) -> pd.Series:
    """Numbers stay numbers; all else becomes text, to be read as a text file's cells are."""
    if set(map(type, cells.to_numpy())) <= {int, float, type(None)}:
        return whole_if_possible(cells.astype(np.float64))
    return pd.Series([_cell(cell) for cell in cells], dtype=object)


def _cell(cell: Any) -> Any:
    if type(cell) in (int, float):
        return int(cell) if cell % 1 == 0 else cell
    return text_of(cell) or None
