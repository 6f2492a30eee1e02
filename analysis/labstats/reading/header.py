"""Finding the line of column names among titles, notes and data."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from .cells import is_blank, number
from .source import Source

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
    data = rows[len(rows) // 2 :]
    usual = median_high(row.filled for row in data)
    numeric = [j for j in range(max(len(row.cells) for row in data)) if _is_numeric(data, j)]
    if numeric == [0] and any(not row.cells[0] and row.filled == usual - 1 for row in rows[:3]):
        numeric = []  # only row numbers, which have no name above them
    # An empty line sets a title off from the table, unless every other line is empty.
    set_off = [after > place + 1 for place, after in pairwise(places)] + [False]
    if sum(set_off) * 2 > len(set_off):
        set_off = [False] * len(rows)
    if numeric:
        found = _above_numbers(rows, set_off, usual, numeric)
    else:
        found = _above_words(rows, set_off, usual)
    if found is None:
        first = next(row for row in rows if row.filled * 2 > usual)
        raise source.error(
            f"{', '.join(first.cells)[:60]!r} may not be the column names. If it is, pass "
            f"header={first.line}; otherwise pass their line's number, or header=False for none.",
            first.line,
        )
    return places[found]


def _is_numeric(rows: list[Row], place: int) -> bool:
    cells = [cell for row in rows if not is_blank(cell := row.cell(place))]
    return 2 * sum(number(cell) is not None for cell in cells) > len(cells)


def _above_numbers(
    rows: list[Row], set_off: list[bool], usual: int, numeric: list[int]
) -> int | None:
    """The fullest row above the data that has words over columns of numbers."""
    ranks: dict[int, tuple[int, bool, int]] = {}
    for place, row in enumerate(rows):
        cells = [row.cell(j) for j in numeric]
        words = sum(not is_blank(cell) and number(cell) is None for cell in cells)
        if words or (not ranks.keys() - {0} and _is_sequence(cells)):
            ranks[place] = (row.filled, not set_off[place], words)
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
