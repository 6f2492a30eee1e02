"""CSV and its relatives. pandas parses the plain numbers; other cells go on as text."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from ._assemble import assemble
from ._cells import EXACT, NOTE, clean, is_padded, number, proven_marks
from ._decoding import decode
from ._dialect import GAPS, SPACES, sniff
from ._header import SAMPLE, Row, find_header
from ._source import Source
from ._spaced import with_tabs

# Before version 3.1 the default parser can be wrong in the last digit.
_PANDAS = tuple(map(int, re.findall(r"\d+", pd.__version__)[:2]))
_EXACT_FLOATS = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


def read(content: bytes, source: Source) -> pd.DataFrame:
    source.check_rows(content.count(b"\n") - 1)
    return _Text(decode(content, source), source).table()


class _Text:
    def __init__(self, text: str, source: Source) -> None:
        self.source, separator, wanted = source, source.separator, SAMPLE + (source.header or 0)
        if stated := re.match(r'"?sep=([^\n"])"?[^\w\n]*(?=\n)', text, re.IGNORECASE):
            text, separator = text[stated.end() :], separator or stated[1]
        start = text.split("\n", wanted)[max((source.header or 0) - 1, 0) : wanted]
        separator = separator or sniff("\n".join(start), source)
        self.spaced = separator in (SPACES, GAPS)
        if self.spaced:
            text, separator = with_tabs(text, separator, source), "\t"
        self.content, self.separator = (text.rstrip("\n") + "\n").encode(), separator
        sample = [Row(n, [*map(clean, cells)]) for n, cells in islice(self._records(1), wanted)]
        place = 0 if self._is_from_write_table(sample) else find_header(sample, source)
        self.rows = sample[place + 1 :] or [Row(len(text) + 2, [])]
        self.header = self._named(sample[place].cells if place >= 0 else [])

    def table(self) -> pd.DataFrame:
        first = self.rows[0].line
        rest = b"".join(self.content.split(b"\n", first - 1)[first - 1 :])
        lines, (mark, as_text) = self._row_lines(rest, first), self._plan()
        try:
            body = self._parse(rest, mark, as_text)
        except pd.errors.ParserError:
            raise self.source.error("a quotation mark is never closed.", lines[-1]) from None
        again = {j for j, c in body.items() if c.dtype.kind not in "if" or _too_long(c)}
        if body[0].hasnans and b"NA" in rest and body.isna().all(axis=1).any():
            again.add(0)  # to tell a row of NA, which is data, from an empty line
        if again - as_text:
            body = self._parse(rest, mark, as_text | again)
        shown = any(cells.dtype.kind == "f" and (cells % 1 > 0).any() for _, cells in body.items())
        return assemble(self.header, body, self.source, lines.__getitem__, [mark] if shown else [])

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

    def _named(self, header: list[str]) -> list[str]:
        """A name, perhaps empty, for every cell that a row may have."""
        rows = [row for row in self.rows if row.filled > 1]
        if header and rows and all(len(row.cells) == len(header) + 1 for row in rows):
            # R's write.table has no name over its row names; but 1,5 also makes a row too long.
            quoted = b'\n"' + rows[0].cells[0].encode() + b'"' in self.content
            distinct = len({row.cells[0] for row in rows}) == len(rows)
            if (quoted or self.separator != ",") and distinct and any(r.cells[-1] for r in rows):
                return ["", *header]
        return header or [""] * max(len(row.cells) for row in self.rows)

    def _row_lines(self, rest: bytes, first: int) -> Sequence[int]:
        """The line that each row starts on. Rows are checked here: pandas names no line."""
        source, width, separator = self.source, len(self.header), self.separator.encode()
        bones = rest.translate(None, bytes(set(range(256)) - set(b'"\n' + separator)))
        count = bones.count(b"\n")
        if re.sub(rb'"[^"\n]*"', b"", bones) == (separator * (width - 1) + b"\n") * count:
            return range(first, first + count)
        named = max((j + 1 for j, name in enumerate(self.header) if name), default=width)
        lines, doubts = [], []
        for line, cells in self._records(first):
            lines.append(line)
            whole = self.separator.join(cells)
            counts = [part.count(self.separator) + 1 for part in whole.split("\n")]
            note = NOTE.match(whole)
            if line in source.skip or (note and (note["said"] or len(cells) == 1)):
                continue
            phrase = len(cells) == 1 and not self.spaced and not number(whole)
            short = len(cells) < named and any(map(clean, cells)) and not phrase
            if any(map(clean, cells[width:])) or short:
                shown = " ".join(whole.split())[:60]
                about = f"{shown!r} has {len(cells)} cells under {named} column names."
                fix = "Write NA in empty cells" if short else "Quote cells that hold the separator"
                if self.spaced or not short:
                    raise source.error(f"{about} {fix}, or pass skip={line} to leave it out.", line)
                doubts.append((f"{about} The last columns of such lines are missing.", line))
            elif counts[1:] and set(counts) == {width} != {1}:
                doubts.append(("a stray quotation mark seems to join these rows.", line))
        if doubts:
            source.warn(*doubts[0])
        return lines

    def _plan(self) -> tuple[str, set[int]]:
        """The decimal mark, and the columns whose first cells are not plain numbers."""
        source = self.source
        columns = [{row.cell(j) for row in self.rows} for j in range(len(self.header))]
        marks = proven_marks([number(c) for cells in columns for c in cells if not c.isdigit()])
        if source.decimal or (not marks and (self.separator == "," or self.spaced)):
            marks = {source.decimal or "."}
        # With no mark to go by, no cell may be read with one: a column with 1.234 becomes text.
        mark = marks.pop() if len(marks) == 1 and marks != {self.separator} else "\x1e"
        plain = re.compile(rf"[-+0-9eE{mark}]*|NA")
        return mark, {
            j
            for j, cells in enumerate(columns)
            if source.reads_cells_of(self.header[j])
            or not all(plain.fullmatch(cell) and not is_padded(cell) for cell in cells)
        }

    def _parse(self, rest: bytes, mark: str, as_text: set[int]) -> pd.DataFrame:
        every, gaps = range(len(self.header)), sorted(self.source.missing)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                # Under a full line of names pandas pads short rows, and `usecols` cuts long ones.
                io.BytesIO(self.separator.join(map(str, every)).encode() + b"\n" + rest),
                sep=self.separator,
                decimal=mark,
                header=0,
                names=every,
                usecols=every,
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                na_values={j: [""] if j in as_text else gaps for j in every},
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                **_EXACT_FLOATS,
            )


def _too_long(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "f" and column.abs().max() >= EXACT)
