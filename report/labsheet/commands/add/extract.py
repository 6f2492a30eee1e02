"""The part of the user's table that a lab uses, as a plain CSV file that students may have."""

import io
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labsheet.commands.scaffold.literals import Code

# Only an empty cell is missing, where `NA` or `None` is one of the values.
_ONLY_EMPTY = {"keep_default_na": False, "na_values": [""]}


@dataclass(frozen=True)
class Extract:
    """The file, and what the lab's script must say to get the table back from it."""

    content: bytes
    table: pd.DataFrame  # As the script will have it.
    text: list[str]  # Columns of text that pandas could take for something else.
    dates: list[str]
    levels: dict[str, list[Any]]  # Of the columns whose levels have an order of their own.
    only_empty: bool

    @property
    def options(self) -> dict[str, object]:
        return {
            **({"dtype": Code("dict.fromkeys(as_text, str)")} if self.text else {}),
            **({"parse_dates": Code("as_dates")} if self.dates else {}),
            **(_ONLY_EMPTY if self.only_empty else {}),
        }


def extract(table: pd.DataFrame, used: list[str]) -> Extract:
    """Only cells are written: no other column or sheet, row name, title, note or comment."""
    kept = table[[name for name in table.columns if name in used]].reset_index(drop=True)
    levels = {}
    for name, column in kept.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            order = column.cat.remove_unused_categories().cat.categories.tolist()
            if order != sorted(order):
                levels[name] = order
            column = column.astype(object)
        column = column.infer_objects()
        kept[name] = column.dt.tz_localize(None) if column.dtype.kind == "M" else column
    content = kept.to_csv(index=False, lineterminator="\n").encode()

    def read(**options: Any) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(content), **options)

    words = [name for name in kept if _is_text(kept[name])]
    dates = [name for name in kept if kept[name].dtype.kind == "M"]
    cells = read(usecols=words, dtype=str, **_ONLY_EMPTY)
    text = [name for name in words if any(map(_reads_otherwise, cells[name].dropna().unique()))]
    only_empty = bool((read(usecols=words, dtype=str).count() < cells.count()).any())
    again = read(
        dtype=dict.fromkeys(text, str), parse_dates=dates, **(_ONLY_EMPTY if only_empty else {})
    )
    for name, order in levels.items():
        again[name] = pd.Categorical(again[name], order)
    return Extract(content, again, text, dates, levels, only_empty)


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind in "Om" and pd.api.types.infer_dtype(column) != "boolean"


def _reads_otherwise(cell: str) -> bool:
    """One such cell is enough, since a student's sample of the rows may hold no others."""
    try:
        float(cell)
    except ValueError:
        return cell.lower() in ("true", "false")
    return True
