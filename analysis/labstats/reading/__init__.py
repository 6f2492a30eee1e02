"""Reading the tables that lecturers have: CSV in any locale, xlsx, and R's own files."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import DataError, suggestion, whole_number
from .source import MISSING, Source

_R_SUFFIXES = (".rds", ".rda", ".rdata")
# What a file's first bytes say that it is.
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a compressed file",
    b"PAR1": "a Parquet file",
    b"$FL2": "an SPSS file",
    b"<stata": "a Stata file",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
    b'{"': "JSON",
    b"[{": "JSON",
    b"version https://git-lfs": "a Git LFS pointer, not the data",
}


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
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, .rds or .rda file of up to 1 GB and 10 million rows.

    The layout and the spelling of numbers are worked out from the file. Where it is ambiguous,
    a DataError or DataWarning names the line, the value, and the option that settles it:

    as_text: keep every cell as the text shown, with "" for an empty one. For rosters.
    text: columns to keep as text.
    missing: the spellings of a missing value, besides an empty cell; by default "NA" and "#N/A".
    header: the number, from 1, of the line with the column names, or False if there is none.
    skip: the numbers of lines below the header to leave out.
    separator, decimal: the character between cells, and the decimal mark ("." or ",").
    dayfirst: whether 01/02/2024 is the first of February.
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
        header=None
        if header is None
        else 0
        if header is False
        else whole_number(+header, "header", 1),
        skip=frozenset(whole_number(line, "skip", 1) for line in _several(skip)),
        separator=None if separator is None else str(separator),
        decimal=decimal,
        dayfirst=dayfirst,
        encoding=encoding,
        sheet=sheet,
    )
    content = _content(source)
    if source.path.suffix.lower() in _R_SUFFIXES:
        from .r_files import read_r

        return read_r(content, source)
    if content.startswith(b"PK\x03\x04"):
        from .workbook import read_workbook

        return read_workbook(content, source)
    start = b"".join(content[:200].lower().split())
    for signature, kind in _UNREADABLE.items():
        if start.startswith(signature.lower().replace(b" ", b"")):
            raise source.error(f"this is {kind}. Save the table as CSV or as a plain .xlsx.")
    from .delimited import read_delimited

    return read_delimited(content, source)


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
        raise source.error(f"there is no such file. {_nearest(path)}".strip()) from None
    except OSError as error:
        raise source.error(f"the file cannot be opened: {error.strerror}.") from None
    if not content:
        raise source.error("the file is empty.")
    return content


def _nearest(path: Path) -> str:
    """A suggestion for the first part of the path that does not exist."""
    while not path.parent.is_dir() and path != path.parent:
        path = path.parent
    names = sorted(item.name for item in path.parent.glob("[!.]*"))
    return suggestion(path.name, names)
