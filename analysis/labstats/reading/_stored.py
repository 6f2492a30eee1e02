"""The last step for the formats that store a table with its names and types."""

import pandas as pd

from ._assemble import column_names
from ._cells import text_of
from ._source import MISSING, Source


def finish(table: pd.DataFrame, source: Source) -> pd.DataFrame:
    source.check_rows(len(table))
    if table.empty:
        raise source.error("the table has no rows or no columns.")
    table = table.set_axis(column_names(list(table.columns), source), axis=1)
    for name in filter(source.reads_cells_of, table.columns):
        texts = table[name].astype(object).map(text_of, na_action="ignore")
        gaps = texts.isin(source.missing - {"", *MISSING})
        if source.as_text:
            table[name] = texts.fillna("").astype(str)
        elif gaps.any() or name in source.text:
            table[name] = (texts if name in source.text else table[name]).mask(gaps)
    return table
