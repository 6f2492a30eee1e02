"""Checking the options, opening the file, and handing it to the reader of its format."""

import os
import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import DataError, suggestion, whole_number
from ..file_formats import format_of
from ._source import MISSING, Source


def read_table(
    path: str | os.PathLike[str],
    *,
    as_text: bool = False,
    text: str | Iterable[str] = (),
    missing: str | Iterable[str] | None = None,
    header: int | None = None,
    skip: int | Iterable[int] = (),
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    last_year: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read text, a workbook, or an R, SPSS, Stata or Parquet file, up to 1 GB and 10 million rows.

    The layout and the spelling of numbers are worked out from the file. Where it is ambiguous,
    a DataError or DataWarning names the line, the value, and the option that settles it:

    as_text: keep every cell as the text shown, with "" for an empty one. For rosters.
    text: columns to keep as text.
    missing: the spellings of a missing value, besides an empty cell; by default "NA" and "#N/A".
    header: the number, from 1, of the line with the column names; False or 0 if there is none.
    skip: the numbers of lines below the header to leave out.
    separator, decimal: the character between cells, and the decimal mark ("." or ",").
    dayfirst: whether 01/02/2024 is the first of February.
    last_year: the latest year that two digits may stand for; by default this one.
    encoding: the text encoding, such as "cp1252".
    sheet: the sheet of a workbook, or the data frame of an .rda file.
    """
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"read_table needs the path of a file, not a {type(path).__name__}.")
    if decimal not in (None, ".", ","):
        raise DataError(f"decimal must be '.' or ','; it is {decimal!r}.")
    if separator is not None and not re.fullmatch(r"[\t !#-~]", str(separator)):
        raise DataError(f"separator must be one character, such as ';'; it is {separator!r}.")
    source = Source(
        path=Path(path),
        as_text=as_text,
        text=frozenset(_several(text)),
        missing=frozenset(["", *map(str, _several(MISSING if missing is None else missing))]),
        header=None if header is None else whole_number(+header, "header", 0),
        skip=frozenset(whole_number(line, "skip", 1) for line in _several(skip)),
        separator=None if separator is None else str(separator),
        decimal=decimal,
        dayfirst=dayfirst,
        last_year=None if last_year is None else whole_number(last_year, "last_year", 1800),
        encoding=encoding,
        sheet=sheet,
    )
    content = _content(source)
    kind = format_of(source.path.name, content)
    try:
        return import_module(f".{kind.module}", __package__).read(content, source)
    except ModuleNotFoundError as error:  # A lab pack installs only what its own data need.
        library = next((n for n in kind.libraries if n.startswith(str(error.name))), error.name)
        raise source.error(f"reading it needs a library: python -m pip install {library}") from None


def _several(values: Any) -> list[Any]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _content(source: Source) -> bytes:
    path = source.path.expanduser()
    try:
        if path.is_dir():
            raise source.error("this is a folder. Name a file in it.")
        source.check_size(path.stat().st_size)
        content = path.read_bytes()
    except FileNotFoundError:
        while not path.parent.is_dir() and path != path.parent:
            path = path.parent
        hint = suggestion(path.name, sorted(item.name for item in path.parent.glob("[!.]*")))
        raise source.error(f"there is no such file. {hint}".strip()) from None
    except OSError as error:
        raise source.error(f"the file cannot be opened: {error.strerror}.") from None
    if not content:
        raise source.error("the file is empty.")
    if content.startswith(b"version https://git-lfs"):
        raise source.error("this is a Git LFS pointer, not the data. Run: git lfs pull")
    return content
