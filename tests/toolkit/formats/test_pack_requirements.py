"""A pack asks students to install only the readers that its own files need."""

import pytest

from labsheet.formats.pack import requirements

READERS = {"arro3-core", "arro3-io", "openpyxl", "pyreadstat", "python-calamine", "rdata"}


@pytest.mark.parametrize(
    ("steps", "files", "expected"),
    [
        ([], {"data/a.csv": b"x,y", "data/export.xls": b"x\ty"}, set()),
        ([], {"data/a.xlsx": b"PK\3\4"}, {"openpyxl", "python-calamine"}),
        ([], {"data/a.DTA": b"", "data/b.rds": b""}, {"pyreadstat", "rdata"}),
        ([], {"data/a.parquet": b"PAR1"}, {"arro3-core", "arro3-io"}),
        (["import openpyxl"], {"helper.py": b"import rdata"}, {"openpyxl", "rdata"}),
    ],
)
def test_readers(steps, files, expected):
    names = {line.split(">=")[0] for line in requirements(steps, files)}
    assert names & READERS == expected
    assert {"chardet", "pandas"} <= names
