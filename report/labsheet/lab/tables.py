"""A DataFrame or Series as the rows of text that pandas would show."""

import pandas as pd
from lxml import html

from .results import Cell, Table

MOST_ROWS = 60
MOST_COLUMNS = 40


def table_of(data: pd.DataFrame | pd.Series, title: str = "", whole: bool = False) -> Table:
    frame = data
    if isinstance(data, pd.Series):
        frame = data.to_frame("value" if data.name is None else data.name)
    # pandas' only public way to its formatted cells is its HTML.
    with pd.option_context("display.max_colwidth", None):
        page = html.fromstring(
            frame.to_html(
                max_rows=None if whole or len(frame) <= MOST_ROWS else 10,
                max_cols=None if whole else MOST_COLUMNS,
                sparsify=False,
            )
        )
    head = [[_text(cell) for cell in row] for row in page.iterfind("thead/tr")]
    rows = [[_text(cell) for cell in row] for row in page.iterfind("tbody/tr")]
    stubs = frame.index.nlevels
    if any(name is not None for name in frame.index.names):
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
