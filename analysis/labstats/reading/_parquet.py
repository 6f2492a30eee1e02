"""Parquet files. Not by pyarrow, whose mere presence slows pandas' start and changes its text."""

import io
import json
from typing import Any

import pandas as pd
from arro3.core import DataType, dictionary_dictionary
from arro3.io import read_parquet

from ..errors import DataError
from ._assemble import with_row_names
from ._source import Source
from ._stored import finish


def read(content: bytes, source: Source) -> pd.DataFrame:
    if not content.endswith(b"PAR1"):
        raise source.error("this Parquet file is damaged: it is cut short. Copy it again.")
    try:
        stored = read_parquet(io.BytesIO(content)).read_all()
        # A batch that spans row groups forgets the order of a category's levels. One row cannot.
        first = next(iter(read_parquet(io.BytesIO(content), batch_size=1)), None)
        source.check_rows(stored.num_rows)
        table = pd.DataFrame({n: _column(stored[n]) for n in stored.column_names})
    except (DataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # The library reports some damage as a panic of Rust's.
        raise source.error(f"this Parquet file cannot be read ({error}). Save it as CSV.") from None
    about = json.loads(stored.schema.metadata_str.get("pandas", "{}"))
    ordered = {c["name"] for c in about.get("columns", []) if (c["metadata"] or {}).get("ordered")}
    for name in table.columns:
        if first is not None and DataType.is_dictionary(stored[name].type):
            known = dictionary_dictionary(first[name]).to_pylist()
            levels = list(dict.fromkeys([*known, *table[name].dropna().unique()]))
            table[name] = pd.Categorical(table[name], levels, ordered=name in ordered)
    if (names := "__index_level_0__") in table:
        table = with_row_names(table.drop(columns=names), table[names])
    return finish(table, source)


def _column(stored: Any) -> pd.Series:
    """Whole columns of plain numbers are taken as they lie; the rest pass through Python."""
    is_float, is_whole = DataType.is_floating(stored.type), DataType.is_signed_integer(stored.type)
    if (is_float or is_whole) and len(stored) and not stored.null_count:
        return pd.Series(stored.to_numpy(), dtype="float64" if is_float else "int64")
    types = {"date": "datetime64[us]", "decimal": float, "empty": float, "boolean": "boolean"}
    column = pd.Series(stored.to_pylist())
    kind = pd.api.types.infer_dtype(column) if column.dtype == object else ""
    return column.astype(types[kind]) if kind in types else column
