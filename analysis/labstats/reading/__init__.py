"""Reading the tables that lecturers have: text in any locale, workbooks, and statistics files."""

from ._dates import looks_like_a_date
from ._read_table import read_table

__all__ = ["looks_like_a_date", "read_table"]
