"""Making code, outputs and tables fit the width of the paper."""

import copy
from collections.abc import Sequence
from itertools import takewhile

from labsheet.lab.results import Summary, Table
from labsheet.quarto.page import Page
from labsheet.system.dom import Element, find, make, words_of
from labsheet.worksheet.model import Shown

from .outputs import LONG_CELL, table_element
from .sheet import Sheet

LINE_CHARACTERS = 88  # Of code, in the width of the page.
TABLE_CHARACTERS = 104
PROSE_CHARACTERS = 96
_TIGHT = 1.22  # So many times more fit into a table that print.css sets small.

_ROWS = "tr | */tr"


def fit_outputs(sheet: Sheet, page: Page, solutions: bool) -> None:
    """Paper cannot scroll: long lines are set smaller or wrap, and wide tables are cut in parts."""
    for block in find(page.main, "pre"):
        lines = block.text_content().split("\n")
        longest = max(map(len, lines))
        if longest > LINE_CHARACTERS:
            block.set("style", f"font-size: {max(LINE_CHARACTERS / longest, 0.8):.2f}em")
        if len(lines) > 14:
            block.classes.add("ls-long")
    for shown in (piece for piece in sheet.worksheet.pieces(solutions) if isinstance(piece, Shown)):
        block = page.holder(shown)
        if len(find(block, "tr")) + block.text_content().count("\n") > 11:
            block.classes.add("ls-long")  # Kept whole, it could leave a third of a page empty.
        each = (p for o in shown.outputs for p in (o.parts if isinstance(o, Summary) else [o]))
        tables = [output for output in each if isinstance(output, Table)]
        for holder, table in zip(find(block, ".ls-table"), tables, strict=False):
            if len(parts := _column_runs(table)) > 1:
                holder[:] = [table_element(table, columns) for columns in parts]
            if len(table.rows) * len(parts) > 16:
                holder.classes.add("ls-long")
        for table in block.xpath(".//*[contains(@class, 'ls-html')]//table[not(ancestor::table)]"):
            _fit_written(table)


def fit_prose(main: Element) -> None:
    """The same for the author's own tables; and what is long may go on over the page."""
    for table in main.xpath(".//table[not(ancestor::table | ancestor::*[@data-step])]"):
        table.classes.add("ls-prose-table")
        if not any(grid := _grid(table)):
            continue
        texts = [[_longest(cell) if row.count(cell) == 1 else "" for cell in row] for row in grid]
        widths = _widths(texts)
        if sum(widths) > PROSE_CHARACTERS:
            table.classes.add("ls-fitted")
            for given in table.findall("colgroup"):
                given.drop_tree()
            if sum(widths) > _TIGHT * PROSE_CHARACTERS:
                stubs = int(widths[0] < PROSE_CHARACTERS / 3)
                _cut(table, stubs, _runs(widths, stubs, _TIGHT * PROSE_CHARACTERS))
    for block in find(main, "figure, table, .ls-box, .ls-captioned, .ls-hint-group"):
        lines = len(find(block, "tr, p, li, br")) + len(words_of(block)) / TABLE_CHARACTERS
        lines += sum(code.text_content().count("\n") for code in find(block, "pre"))
        if lines > 20 and (block.tag != "figure" or find(block, "table, pre")):
            block.classes.add("ls-long")


def column_widths(table: Element) -> list[float]:
    """In characters: what each column would like, drawn in until the table fits the line."""
    rows = _grid(table)
    least, most = (
        _widths([[words(cell) if row.count(cell) == 1 else "" for cell in row] for row in rows])
        for words in (_longest, words_of)
    )
    share = min(max(PROSE_CHARACTERS - sum(least), 0) / max(sum(most) - sum(least), 1), 1)
    return [low + share * (high - low) for low, high in zip(least, most, strict=True)]


def _longest(cell: Element) -> str:
    """As much of a cell as cannot wrap. A formula is wider than its text."""
    formulas = ("  " + words_of(formula) for formula in find(cell, "[data-formula]"))
    word = max(words_of(cell).split(), key=len, default="")
    if len(word) > LONG_CELL // 2:
        cell.classes.add("ls-wraps")
    return max([word[: LONG_CELL // 2], *formulas], key=len)


def _column_runs(table: Table) -> list[range]:
    rows = [*([cell.text for cell in row] for row in table.head[-1:]), *table.rows]
    return _runs(_widths(rows), table.stubs, TABLE_CHARACTERS)


def _widths(rows: Sequence[Sequence[str]]) -> list[float]:
    return [
        min(max(len(column[0]) * 1.15, *map(len, column)), LONG_CELL) + 3.4
        for column in zip(*rows, strict=True)
    ]


def _runs(widths: list[float], stubs: int, room: float) -> list[range]:
    room -= sum(widths[:stubs])
    runs, start = [], stubs
    for end in range(start + 1, len(widths)):
        if sum(widths[start : end + 1]) > room:
            runs.append(range(start, end))
            start = end
    return [*runs, range(start, len(widths))]


def _fit_written(table: Element) -> None:
    """The same for a table that the lab displayed as HTML, whose cells may span others."""
    grid = _grid(table)
    if not any(grid):
        return
    # Words can wrap in such a table, so a cell needs less room than its length.
    texts = [[_unbroken(cell) if row.count(cell) == 1 else "" for cell in row] for row in grid]
    stubs = min(len(list(takewhile(lambda cell: cell.tag == "th", grid[-1]))), len(grid[-1]) // 2)
    runs = _runs(_widths(texts), stubs, TABLE_CHARACTERS - 10)
    if len(grid) > 16:
        table.classes.add("ls-long")
    _cut(table, stubs, runs)


def _cut(table: Element, stubs: int, runs: list[range]) -> None:
    for run in reversed(runs[1:]):
        table.addnext(part := copy.deepcopy(table))
        part.tail = None
        for caption in part.findall("caption"):
            caption.drop_tree()
        _keep_columns(part, [*range(stubs), *run])
    _keep_columns(table, [*range(stubs), *runs[0]])


def _unbroken(cell: Element) -> str:
    text = words_of(cell)
    longest = max(text.split(), key=len, default="")
    if len(longest) > LONG_CELL:
        cell.classes.add("ls-wraps")
    return max(longest, text[: LONG_CELL // 3], key=len)


def _grid(table: Element) -> list[list[Element]]:
    """The cell at each row and column. Short rows are filled out, as PDF/UA demands."""
    rows = table.xpath(_ROWS)
    at: list[dict[int, Element]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        for cell in row.xpath("td | th"):
            start = next(c for c in range(len(at[number]) + 1) if c not in at[number])
            for below in at[number : number + _span(cell, "rowspan")]:
                below.update(dict.fromkeys(range(start, start + _span(cell, "colspan")), cell))
    width = max((max(cells, default=-1) + 1 for cells in at), default=0)
    for row, cells in zip(rows, at, strict=True):
        for column in sorted(set(range(width)) - cells.keys()):
            row.append(cells.setdefault(column, make("td")))
    return [[cells[column] for column in range(width)] for cells in at]


def _span(cell: Element, name: str) -> int:
    written = cell.get(name, "")
    return min(max(int(written), 1), 1000) if written.isdecimal() else 1


def _keep_columns(table: Element, columns: list[int]) -> None:
    for row in _grid(table):
        kept = [row[column] for column in columns]
        for cell in set(row):
            if cell in kept:
                cell.set("colspan", str(kept.count(cell)))
            elif cell.getparent() is not None:
                cell.getparent().remove(cell)
