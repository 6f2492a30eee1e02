"""The files of SPSS and Stata, whose categories are codes with labels."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyreadstat

from ._assemble import whole_if_possible
from ._source import Source
from ._stored import finish


def read(content: bytes, source: Source) -> pd.DataFrame:
    suffix = source.path.suffix.lower()[-3:]
    options = {"encoding": source.encoding} if source.encoding and suffix != "por" else {}
    try:
        reader = getattr(pyreadstat, f"read_{suffix}")
        table, about = reader(io.BytesIO(content), dates_as_pandas_datetime=True, **options)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise source.error(
            f"this is not {'a Stata' if suffix == 'dta' else 'an SPSS'} file, or it is damaged "
            f"({error}). If its text is the trouble, pass encoding='cp1252' or another."
        ) from None
    labels = about.variable_value_labels
    return finish(table.apply(lambda c: _column(c, labels.get(c.name, {}))), source)


def _column(column: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """A category if every value has a label. Labels for a few, such as 99 "refused", are notes."""
    column = column.mask(column == "").infer_objects()
    if labels and column.count() and column.dropna().isin(labels).all():
        codes = sorted(
            code for code in labels if isinstance(code, str) != (column.dtype.kind in "if")
        )
        levels = pd.CategoricalDtype(list(dict.fromkeys(labels[code] for code in codes)))
        return column.map(labels).astype(levels)
    return whole_if_possible(column) if column.dtype.kind == "f" else column
