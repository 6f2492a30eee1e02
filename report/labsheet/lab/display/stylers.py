"""A pandas Styler as a table, with its formats and its colours."""

import copy
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import pandas as pd

from ..results import Html, Table
from .inert import inert, inlined, text_in
from .tables import pandas_table


def styled_table(styler: Any) -> Table | Html:
    limits = {
        "max_rows": pd.get_option("display.max_rows"),
        "max_columns": pd.get_option("display.max_columns"),
    }
    written = _escaping(styler).to_html(sparse_index=False, sparse_columns=False, **limits)
    content = inert(inlined(written))
    page = content.find(".//table")
    if page.xpath(".//td/*"):  # The author's formats make links or pictures.
        return Html(*text_in(content))
    stubs = len(page.xpath("tbody/tr[1]/th"))
    table = pandas_table(page, styler, "".join(page.xpath("caption//text()")), stubs)
    dropped = stubs - table.stubs
    styles = tuple(
        (row, column, style)
        for row, cells in enumerate(page.iterfind("tbody/tr"))
        for column, cell in enumerate(cells[dropped:])
        if (style := "; ".join(filter(None, [cells.get("style"), cell.get("style")])))
    )
    return replace(table, styles=styles)


def _escaping(styler: Any) -> Any:
    """A Styler writes its data into HTML as they are, and only `format` would change that."""
    twin = copy.deepcopy(styler)
    for name in [name for name in vars(twin) if name.startswith("_display_funcs")]:
        formats = getattr(twin, name)
        default = partial(_as_text, formats.default_factory())
        safe = {cell: partial(_as_text, format) for cell, format in formats.items()}
        setattr(twin, name, defaultdict(lambda default=default: default, safe))  # type: ignore[misc]
    return twin


def _as_text(format: Callable[[Any], Any], value: Any) -> str:
    raw, shown = str(value), str(format(value))
    safe = escape(raw, quote=False)
    if safe == raw or safe in shown or ("<" not in shown and raw not in shown):
        return shown
    return shown.replace(raw, safe) if raw in shown else escape(shown)
