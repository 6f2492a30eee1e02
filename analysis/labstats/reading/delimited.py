"""CSV and its relatives. pandas parses the plain numbers; other cells go on as text."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import pandas as pd

from .assemble import assemble
from .cells import clean, is_padded, number, proven_marks
from .column_types import EXACT
from .decoding import decode
from .dialect import find_separator
from .header import SAMPLE, Row, find_header
from .source import Source

# Before version 3.1 the default parser can be wrong in the last digit.
_PANDAS = tuple(map(int, re.findall(r"\d+", pd.__version__)[:2]))
_EXACT_FLOATS = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


def read_delimited(content: bytes, source: Source) -> pd.DataFrame:
    source.check_rows(content.count(b"\n") - 1)
    return _Text(decode(content, source).encode(), source).table()


class _Text:
    def __init__(self, content: bytes, source: Source) -> None:
        self.source = source
        stated = re.match(rb'"?sep=([^\n"])"?[^\w\n]*\n', content, re.IGNORECASE)
        self.content = content[stated.end() - 1 :] if stated else content
        wanted = SAMPLE + (source.header or 0)
        if stated and not source.separator:
            self.separator = stated[1].decode()
        else:
            lines = [
                line.decode().rstrip("\n") for line in islice(io.BytesIO(self.content), wanted)
            ]
            self.separator = find_separator(lines, source)
        sample = [Row(n, [*map(clean, cells)]) for n, cells in islice(self._records(1), wanted)]
        place = 0 if self._is_from_write_table(sample) else find_header(sample, source)
        self.header = sample[place].cells if place >= 0 else []
        self.rows = sample[place + 1 :]
        self.first_line = self.rows[0].line if self.rows else len(content) + 2

    def table(self) -> pd.DataFrame:
        header = self._full_header()
        mark, as_text = self._plan(header)
        body = self._parse(len(header), mark, as_text)
        again = {j for j in body.columns if not _is_exact(body[j])}
        if body[0].hasnans and b"NA" in self.content and body.isna().all(axis=1).any():
            again.add(0)  # to tell a row of NA, which is data, from an empty line
        if again - as_text:
            body = self._parse(len(header), mark, as_text | again)
        self._check_short_rows(body)
        shown = any(cells.dtype.kind == "f" and (cells % 1 > 0).any() for _, cells in body.items())
        return assemble(
            header, body, self.source, lambda row: self._lines[row], [mark] if shown else []
        )

    def _is_from_write_table(self, sample: list[Row]) -> bool:
        """R quotes its names, and has one fewer of them than cells; they are not a title."""
        if self.source.header is not None or not re.match(rb'".*"\n"', self.content):
            return False
        widths = {len(row.cells) for row in sample[1:]}
        return widths == {len(sample[0].cells) + 1} and any(map(number, sample[1].cells))

    def _records(self, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row from that line on, with the number of the line that it starts on."""
        lines = map(bytes.decode, islice(io.BytesIO(self.content), first_line - 1, None))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error:
            raise self.source.error("a quotation mark is never closed.", line) from None

    @cached_property
    def _lines(self) -> Sequence[int]:
        """The line that each row starts on. Only a quoted cell can span lines."""
        if b'"' in self.content:
            return [line for line, _ in self._records(self.first_line)]
        return range(self.first_line, self.first_line + len(self.content))

    def _full_header(self) -> list[str]:
        """A name, perhaps empty, for every cell that a row may have."""
        rows = [row for row in self.rows if row.filled]
        width = max((len(row.cells) for row in self.rows), default=0)
        header = self.header or [""] * width
        if rows and all(len(row.cells) == len(header) + 1 for row in rows):
            # R's write.table has no name over its row names; but 1,5 also makes a row too long.
            quoted = b'\n"' + rows[0].cells[0].encode() + b'"' in self.content
            distinct = len({row.cells[0] for row in rows}) == len(rows)
            if (quoted or self.separator != ",") and distinct and any(r.cells[-1] for r in rows):
                header = ["", *header]
        self.width = len(header)
        return header + [""] * (width - len(header))

    def _plan(self, header: list[str]) -> tuple[str, set[int]]:
        """The decimal mark, and the columns whose first cells are not plain numbers."""
        source, every = self.source, set(range(len(header)))
        columns = [[row.cell(j) for row in self.rows] for j in every]
        marks = proven_marks(
            [number(cell) for cells in columns for cell in set(cells) if not cell.isdigit()]
        )
        if source.decimal or (not marks and self.separator == ","):
            marks = {source.decimal or "."}
        mark = marks.pop() if len(marks) == 1 else ""
        # With no mark to go by, no cell may be read with one: a column with 1.234 becomes text.
        mark = "\x1e" if mark in ("", self.separator) else mark
        if source.as_text or source.has_own_missing:
            return mark, every
        plain = re.compile(rf"[-+0-9eE{mark}]*|NA")
        return mark, {
            j
            for j, cells in enumerate(columns)
            if header[j] in source.text
            or not all(plain.fullmatch(cell) and not is_padded(cell) for cell in cells)
        }

    def _parse(self, width: int, mark: str, as_text: set[int]) -> pd.DataFrame:
        stream = io.BytesIO(self.content)
        for _ in islice(stream, self.first_line - 1):
            pass
        if not self.rows:
            return pd.DataFrame(columns=range(width))
        gaps = sorted(self.source.missing)
        options: dict[str, Any] = {
            "sep": self.separator,
            "decimal": mark,
            "names": range(width),
            "index_col": False,
            "dtype": dict.fromkeys(as_text, object),
            "na_values": {j: [""] if j in as_text else gaps for j in range(width)},
            "keep_default_na": False,
            "skipinitialspace": True,
            "skip_blank_lines": False,
        }
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                body = pd.read_csv(stream, **options, **_EXACT_FLOATS)
            if body.iloc[:, self.width :].isna().all(axis=None):
                return body
        except pd.errors.ParserError:
            pass
        return self._parse_slowly(width)

    def _parse_slowly(self, width: int) -> pd.DataFrame:
        """Find the line that pandas refused, which it cannot name; it may be harmless."""
        rows, line = [], self.first_line
        for line, cells in self._records(self.first_line):
            if any(map(clean, cells[self.width :])) and line not in self.source.skip:
                raise self.source.error(
                    f"{self.separator.join(cells)[:60]!r} has {len(cells)} cells under "
                    f"{self.width} column names. Put quotes around a cell that holds "
                    f"{self.separator!r}, or pass skip={line} to leave out the line.",
                    line,
                )
            rows.append((cells + [""] * width)[:width])
        if self.content.count(b'"') % 2 and any("\n" in cell for cell in cells):
            raise self.source.error("a quotation mark is never closed.", line)
        return pd.DataFrame(rows, dtype=object)

    def _check_short_rows(self, body: pd.DataFrame) -> None:
        """In silence, pandas pads a short row and lets two stray quotes swallow lines."""
        named = max((j + 1 for j, name in enumerate(self.header) if name), default=self.width)
        lines = self.content.count(b"\n") + (not self.content.endswith(b"\n"))
        one_line_each = self.first_line - 1 + len(body) >= lines
        if one_line_each and not body[self.width - 1].hasnans:
            return
        unquoted = b"".join(self.content.split(b'"')[::2])
        if one_line_each and unquoted.count(self.separator.encode()) == (self.width - 1) * lines:
            return
        for line, cells in self._records(self.first_line):
            if line in self.source.skip:
                continue
            if len(cells) < named and any(map(clean, cells)) and not _is_note(cells):
                self.source.warn(
                    f"{self.separator.join(cells)[:60]!r} has {len(cells)} cells under {named} "
                    "column names. The last columns of such lines are read as missing.",
                    line,
                )
                return
            if not one_line_each and self._swallows_rows(cells):
                self.source.warn(
                    "a quoted cell runs over lines that look like rows. Check for a stray "
                    "quotation mark.",
                    line,
                )
                return

    def _swallows_rows(self, cells: list[str]) -> bool:
        parts = self.separator.join(cells).split("\n")
        return len(parts) > 1 < self.width and all(
            part.count(self.separator) == self.width - 1 for part in parts
        )


def _is_note(cells: list[str]) -> bool:
    return len(cells) == 1 and not number(cells[0])


def _is_exact(column: pd.Series) -> bool:
    """Whether pandas made plain numbers of the column, with no digit lost."""
    return bool(
        column.dtype.kind == "i" or (column.dtype.kind == "f" and not column.abs().max() >= EXACT)
    )
