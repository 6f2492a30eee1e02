"""The kinds of file that hold a table: how each is known, and what reading it needs.

It lies outside `reading`, so that a lab pack can be listed without importing pandas.
"""

from pathlib import PurePath
from typing import NamedTuple


class Format(NamedTuple):
    module: str
    """In `reading`, with a `read(content, source)`. It is imported only for such a file."""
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


def format_of(name: str, content: bytes) -> Format:
    """By its first bytes where they tell, and else by its suffix: an ".xls" export may be text."""
    suffix = PurePath(name).suffix.lower()
    for kind in FORMATS:
        if content.startswith(kind.signatures) if kind.signatures else suffix in kind.suffixes:
            return kind
    return TEXT
