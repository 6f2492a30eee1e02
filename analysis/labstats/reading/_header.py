"""Finding the line of column names among titles, notes and data."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from ._cells import is_blank, number
from ._source import Source

# How many lines are looked at, beyond any that the caller names.
SAMPLE = 100


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def find_header(sample: list[Row], source: Source) -> int:
    """The header's position among the first rows of a file; -1 if the caller says it has none."""
    places = [place for place, row in enumerate(sample) if row.filled]
    if not places:
        raise source.error("it holds no table, only empty lines.")
    if source.header == 0:
        return -1
    if source.header:
        for place in places:
            if sample[place].line == source.header:
                return place
        raise source.error("there are no column names here. Correct header=.", source.header)

    rows = [sample[place] for place in places]
    # Titles and notes, which may outnumber the rows, fill one cell each.
    data = wide if len(wide := [row for row in rows if row.filled > 1]) > 2 else rows
    data = data[len(data) // 2 :]
    usual = median_high(row.filled for row in data)
    widest = max(len(row.cells) for row in data)
    numeric = [j for j in range(widest) if _is_numeric(data, j)]
    if numeric == [0] and any(not row.cells[0] and row.filled == usual - 1 for row in rows[:3]):
        numeric = []  # only row numbers, which have no name above them
    # An empty line sets a title off from the table, unless every other line is empty.
    set_off = [after > place + 1 for place, after in pairwise(places)] + [False]
    if sum(set_off) * 2 > len(set_off):
        set_off = [False] * len(rows)
    if numeric:
        found = _above_numbers(rows, set_off, usual, widest, numeric)
    else:
        found = _above_words(rows, set_off, usual)
    row = rows[found] if found is not None else next(r for r in rows if r.filled * 2 > usual)
    doubt = (
        f"{', '.join(row.cells)[:60]!r} may not be the column names. If it is, pass "
        f"header={row.line}; otherwise pass their line's number, or header=False for none."
    )
    if found is None:
        raise source.error(doubt, row.line)
    alike = sum(_is_like(cell, j, rows[found + 1 :]) for j, cell in enumerate(row.cells))
    # Words over numbers are names. So are numbers in order, such as years or doses.
    values = [float(min(n.readings.values())) for j in numeric if (n := number(row.cell(j)))]
    in_order = sorted({*values}) in (values, values[::-1]) and (values[2:] or values > [1800])
    if numeric and (in_order or 2 * len(values) <= len(numeric)):
        alike = 0
    if 2 * alike >= row.filled:
        raise source.error(doubt, row.line)
    if alike:
        source.warn(doubt, row.line)
    return places[found]


def _is_like(cell: str, place: int, below: list[Row]) -> bool:
    """Whether a cell recurs in its column, or has the form of the dates or codes that fill it."""
    column = [row.cell(place) for row in below if row.cell(place)]
    own, *forms = (re.sub(r"\d+", "0", re.sub(r"\S+@\S+", "0", text)) for text in [cell, *column])
    return cell in column or ("0" in own and 2 * forms.count(own) > len(forms))


def _is_numeric(rows: list[Row], place: int) -> bool:
    cells = [cell for row in rows if not is_blank(cell := row.cell(place))]
    return 2 * sum(number(cell) is not None for cell in cells) > len(cells)


def _above_numbers(
    rows: list[Row], set_off: list[bool], usual: int, widest: int, numeric: list[int]
) -> int | None:
    """The fullest row above the data that has words over columns of numbers."""
    ranks: dict[int, tuple[int, bool, bool, int]] = {}
    for place, row in enumerate(rows):
        cells = [row.cell(j) for j in numeric]
        words = sum(not is_blank(cell) and number(cell) is None for cell in cells)
        under_names = any(rows[above].filled >= usual - 1 > 1 for above in ranks)
        if under_names and 0 < words < sum(bool(number(cell)) for cell in cells):
            break  # data, with a stray word
        if words or (not ranks.keys() - {0} and _is_sequence(cells)):
            ranks[place] = (
                min(row.filled, widest),
                not set_off[place],
                row.filled <= widest,
                words,
            )
        elif row.filled >= usual and not set_off[place]:
            break
    best = max(ranks, key=ranks.__getitem__, default=None)
    if best is None or (2 * rows[best].filled <= usual and rows[best].cells[0]):
        return None
    return best


def _is_sequence(cells: list[str]) -> bool:
    """Whether numbers look like names: rising years, or 0, 1, 2, ... as pandas writes them."""
    if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    values = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(values)}
    if min(values) >= 1800 and max(values) <= 2100:
        return min(steps) > 0
    return len(values) > 2 and values[0] <= 1 and steps == {1}


def _above_words(rows: list[Row], set_off: list[bool], usual: int) -> int | None:
    """With no numbers to go by: the first row that is as full as the data."""
    for place, row in enumerate(rows):
        if row.cells[0].endswith(":") and row.filled < usual:
            continue
        if set_off[place] and (row.filled < usual or row.filled == 1):
            continue
        if row.filled >= usual - (not row.cells[0]):
            return place
        if row.filled > 1 and row.filled == usual - 1:
            return None  # a header with a name left out, or a note above the header
    return None
