"""Reading the user's table, and speaking of what is in it."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import labstats
from labsheet.errors import error
from labsheet.system.portable import as_typed

_OPTION = re.compile(
    r"\b(missing|text|skip|header|separator|decimal|dayfirst|last_year|encoding|sheet)="
    r"""(\[(?:'[^']*'|"[^"]*"|[^\]])*\]|'[^']*'|"[^"]*"|\w*)"""
)


def read(path: Path, options: Mapping[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what `read_table` warned of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", labstats.DataWarning)
        try:
            table = labstats.read_table(path, **options)
        except labstats.DataError as fault:
            raise error(_OPTION.sub(_as_flags, str(fault))) from None
    ours = [str(found.message) for found in caught if found.category is labstats.DataWarning]
    return table, [_OPTION.sub(_as_flags, message) for message in ours]


def _as_flags(found: re.Match[str]) -> str:
    """A remedy that `read_table` words for Python, as it is typed after `labsheet add`."""
    name, value = found.groups()
    if name == "dayfirst":
        return "--monthfirst" if value == "False" else "--dayfirst"
    name = name.replace("_", "-")
    values = re.findall(r"""'[^']*'|"[^"]*"|\w+""", value.replace("False", "0"))
    typed = [as_typed(v[1:-1]) if v[0] in "'\"" else v for v in values]
    return " ".join(f"--{name} {item}" for item in typed) or f"--{name}"


def quoted(values: Iterable[object], most: int = 8) -> str:
    names = [f"`{value}`" for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))


def as_seen(name: str) -> str:
    """Line breaks in a heading, and the way its accents are stored, cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def as_numbers(column: pd.Series) -> pd.Series:
    """With an infinite value as a missing one."""
    if column.dtype.kind not in "iuf":
        values = column.dropna().astype(object)
        if len(words := values[pd.to_numeric(values, errors="coerce").isna()].unique()):
            raise error(
                f"`{column.name}` cannot be a --number: it holds {quoted(words, 3)}. Correct the "
                "file, or name with --missing each spelling of a missing value."
            )
    numbers = column.astype(float)
    return numbers.mask(np.isinf(numbers))
