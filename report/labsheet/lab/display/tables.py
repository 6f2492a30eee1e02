"""A DataFrame or Series as the rows of text that pandas would show."""

from typing import Any

import pandas as pd
from lxml import html

from ..results import Cell, Table
from ..steady import without_addresses


def table_of(data: pd.DataFrame | pd.Series, title: str = "", whole: bool = False) -> Table:
    frame = data
    if isinstance(data, pd.Series):
        frame = data.to_frame("value" if data.name is None else data.name)
    most_rows = None if whole else pd.get_option("display.max_rows")
    if most_rows and len(frame) > most_rows:
        most_rows = min(pd.get_option("display.min_rows") or most_rows, most_rows)
    most_columns = None if whole else pd.get_option("display.max_columns")
    # pandas' only public way to its formatted cells is its HTML.
    with pd.option_context("display.max_colwidth", None):
        written = frame.to_html(max_rows=most_rows, max_cols=most_columns, sparsify=False)
    return pandas_table(html.fromstring(written), frame, title, frame.index.nlevels)


def polars_table(data: Any) -> Table:
    page = html.fromstring(data._repr_html_())
    head, rows = (_texts(page, f".//{part}/tr") for part in ("thead", "tbody"))
    kinds = [[f"({kind})" for kind in row] for row in head[1:]]
    names = (tuple(Cell(" ".join(texts)) for texts in zip(*head[:1], *kinds, strict=True)),)
    return Table(page.findtext(".//small") or "", names, tuple(map(tuple, rows)), 0)


def pandas_table(page: html.HtmlElement, frame: Any, title: str, stubs: int) -> Table:
    """From the `<table>` that pandas wrote for `frame`, which may be a Styler."""
    head, rows = _texts(page, "thead/tr"), _texts(page, "tbody/tr")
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


def _texts(page: html.HtmlElement, rows: str) -> list[list[str]]:
    return [
        [without_addresses(cell.text_content()).replace("\xa0", " ").strip() for cell in row]
        for row in page.iterfind(rows)
    ]


def _spans(row: list[str], stubs: int) -> tuple[Cell, ...]:
    cells = list(map(Cell, row[: stubs + 1]))
    for text in row[stubs + 1 :]:
        if text == cells[-1].text:
            cells[-1] = Cell(text, cells[-1].columns + 1)
        else:
            cells.append(Cell(text))
    return tuple(cells)
