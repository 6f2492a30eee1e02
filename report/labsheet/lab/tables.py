"""A DataFrame or Series as the rows of text that pandas would show."""

from typing import Any

import pandas as pd
from lxml import html

from .results import Cell, Table

MOST_ROWS = 60
MOST_COLUMNS = 40


def table_of(data: Any, title: str = "", whole: bool = False) -> Table:
    """`data` may also be a Styler, whose formats are kept and whose colours are not."""
    frame = data
    if isinstance(data, pd.Series):
        frame = data.to_frame("value" if data.name is None else data.name)
    # pandas' only public way to its formatted cells is its HTML.
    if isinstance(frame, pd.DataFrame):
        with pd.option_context("display.max_colwidth", None):
            page = html.fromstring(
                frame.to_html(
                    max_rows=None if whole or len(frame) <= MOST_ROWS else 10,
                    max_cols=None if whole else MOST_COLUMNS,
                    sparsify=False,
                )
            )
        stubs = frame.index.nlevels
    else:
        limits = {"max_rows": MOST_ROWS, "max_columns": MOST_COLUMNS}
        written = data.to_html(sparse_index=False, sparse_columns=False, **limits)
        page = html.fromstring(written).xpath("//table")[0]
        stubs, title = len(page.xpath("tbody/tr[1]/th")), page.findtext("caption") or title
    head = [[_text(cell) for cell in row] for row in page.iterfind("thead/tr")]
    rows = [[_text(cell) for cell in row] for row in page.iterfind("tbody/tr")]
    named = any(name is not None for name in frame.index.names)
    if named and stubs and len(head) > frame.columns.nlevels:
        # pandas gives the index's names a row of their own; a printed table has no need of it.
        names = head.pop()[:stubs]
        over = head[-1][stubs - 1]
        head[-1][:stubs] = names
        if over and len(head) == 1:
            head.insert(0, [""] * stubs + [over] * (len(head[0]) - stubs))
    if all(not any(row[:stubs]) for row in (*head, *rows)):
        head, rows, stubs = [row[stubs:] for row in head], [row[stubs:] for row in rows], 0
    spanned = [_spans(row, stubs) for row in head[:-1]] + [tuple(map(Cell, r)) for r in head[-1:]]
    return Table(title, tuple(spanned), tuple(map(tuple, rows)), stubs)


def _text(cell: html.HtmlElement) -> str:
    return str(cell.text_content()).replace("\xa0", " ").strip()


def _spans(row: list[str], stubs: int) -> tuple[Cell, ...]:
    cells = list(map(Cell, row[: stubs + 1]))
    for text in row[stubs + 1 :]:
        if text == cells[-1].text:
            cells[-1] = Cell(text, cells[-1].columns + 1)
        else:
            cells.append(Cell(text))
    return tuple(cells)
