"""R's .rds and .rda files."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import rdata

from ..errors import listing, suggestion
from ._assemble import with_row_names
from ._source import Source
from ._stored import finish

Attributes = Mapping[str, Any]


def read(content: bytes, source: Source) -> pd.DataFrame:
    try:
        # rdata warns of each class that it does not know, such as a tibble's, and reads on.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content)
            found = rdata.conversion.convert(
                parsed,
                _CONSTRUCTORS,
                default_encoding=source.encoding or parsed.extra.encoding or "utf-8",
            )
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise source.error(
            f"this is not an R data file, or it holds an object that cannot be read ({error}). "
            "Save the data frame alone, with saveRDS or write.csv."
        ) from None
    return finish(found if isinstance(found, pd.DataFrame) else _chosen(found, source), source)


def _chosen(found: Any, source: Source) -> pd.DataFrame:
    objects = found if isinstance(found, dict) else {}
    frames = {str(name): item for name, item in objects.items() if isinstance(item, pd.DataFrame)}
    if not frames:
        raise source.error("it holds no data frame. In R, save as.data.frame(...) of the table.")
    if source.sheet is None and len(frames) > 1:
        raise source.error(
            f"it holds the data frames {listing(frames)}. Choose one, as in sheet={min(frames)!r}."
        )
    name = min(frames) if source.sheet is None else source.sheet
    if name not in frames:
        raise source.error(f"it holds no data frame {name!r}. {suggestion(name, frames)}")
    return frames[name]


def _data_frame(columns: Mapping[str, Any], attributes: Attributes) -> pd.DataFrame:
    """With the types that a CSV file gives, in place of rdata's nullable ones."""
    series = {}
    for name, values in (columns or {}).items():
        if getattr(values, "ndim", 1) == 2:  # a matrix, as scale() and poly() leave
            parts = np.asarray(values).T
            for j, part in enumerate(parts, start=1):
                series[f"{name}.{j}" if len(parts) > 1 else str(name)] = _column(part)
        else:
            series[str(name)] = _column(values)
    table, names = pd.DataFrame(series), attributes["row.names"]
    if table.empty or np.ma.is_masked(names):  # R's short form of 1, 2, ..., n
        return table
    return with_row_names(table, _column(names))


def _column(values: Any) -> pd.Series:
    if not isinstance(values, np.ndarray):
        return pd.Series(values)
    if values.dtype.kind in "UO":
        return pd.Series(values.tolist())
    if np.ma.is_masked(values):
        floats = pd.Series(_floats(values))
        return floats.astype("boolean") if values.dtype == bool else floats
    return pd.Series(np.asarray(values, dtype=np.int64 if values.dtype.kind == "i" else None))


def _floats(values: Any) -> Any:
    # R's NA is a NaN that makes arithmetic warn; this replaces it with an ordinary one.
    floats = np.ma.filled(values.astype(float), np.nan)
    return np.where(np.isnan(floats), np.nan, floats)


def _factor(codes: Any, attributes: Attributes) -> pd.Categorical:
    levels = attributes["levels"].tolist()
    known = [level for level in levels if level is not None]
    places = np.array([-1, *pd.Index(known).get_indexer(levels)])
    return pd.Categorical.from_codes(
        places[np.ma.filled(codes, 0)], known, ordered="ordered" in attributes["class"]
    )


def _moments(seconds: Any, attributes: Attributes) -> pd.DatetimeIndex:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_floats(seconds), unit="s", utc=True).tz_convert(zone)


def _long_integers(bits: Any, _: Attributes) -> Any:
    """bit64 keeps whole numbers in the bits of doubles, with the smallest for NA."""
    values = np.asarray(bits, dtype=float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


_CONSTRUCTORS: dict[Any, Any] = {
    "data.frame": _data_frame,
    "factor": _factor,
    "Date": lambda days, _: pd.to_datetime(_floats(days), unit="D"),
    "POSIXct": _moments,
    "integer64": _long_integers,
}
