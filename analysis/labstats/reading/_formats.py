"""The kinds of file that hold a table: how each is known, and what reading it needs."""

from pathlib import PurePath
from typing import NamedTuple


class Format(NamedTuple):
    module: str
    """Has `read(content, source)`. It alone imports `libraries`, and is imported only for use."""
    libraries: tuple[str, ...]
    suffixes: tuple[str, ...] = ()
    signatures: tuple[bytes, ...] = ()
    """How such a file starts, if it always does so."""


TEXT = Format("_delimited", ("chardet",))
FORMATS = (
    Format("_workbook", ("python_calamine", "openpyxl"), (".xlsx", ".xlsm", ".ods"), (b"PK\3\4",)),
    Format("_workbook", ("python_calamine",), (".xls",), (b"\xd0\xcf\x11\xe0",)),
    Format("_r_files", ("rdata",), (".rds", ".rda", ".rdata")),
    Format("_labelled", ("pyreadstat",), (".sav", ".zsav", ".por", ".dta")),
    Format("_parquet", ("arro3.io", "arro3.core"), (".parquet",), (b"PAR1",)),
    TEXT,
)


def format_of(name: str, content: bytes | None = None) -> Format:
    """By its suffix, unless its content says otherwise: many an ".xls" export is plain text."""
    for kind in FORMATS:
        if content is not None and kind.signatures:
            if content.startswith(kind.signatures):
                return kind
        elif PurePath(name).suffix.lower() in kind.suffixes:
            return kind
    return TEXT
