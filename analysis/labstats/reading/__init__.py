"""Reading the tables that lecturers have: text in any locale, workbooks, and statistics files."""

from ._dates import looks_like_a_date
from ._formats import FORMATS, format_of
from ._read_table import read_table

__all__ = ["FORMATS", "format_of", "looks_like_a_date", "read_table"]
