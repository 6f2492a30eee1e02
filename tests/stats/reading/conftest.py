import openpyxl
import pytest

from labstats import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.fixture
def read_book(tmp_path):
    def read_book(sheets, formats=None, **options):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell, pattern in (formats or {}).items():
                sheet[cell].number_format = pattern
        book.save(tmp_path / "book.xlsx")
        return read_table(tmp_path / "book.xlsx", **options)

    return read_book
