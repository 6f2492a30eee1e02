"""Which character separates the cells of a text file."""

import csv
import re

from .cells import clean, number
from .source import Source

_SEPARATORS = "\t;,|"
# For a file of one column: a control character that no spreadsheet writes.
NO_SEPARATOR = "\x1f"


def find_separator(lines: list[str], source: Source) -> str:
    """The separator of a file that starts with `lines`."""
    if source.separator:
        return source.separator
    numbered = [(n, line) for n, line in enumerate(lines, start=1) if line.strip()]
    lines = [line for n, line in numbered if n >= (source.header or 0)]
    # Titles above the table and quoted text say nothing of the separator.
    bare = re.sub(r'"[^"]*"', "x", "\n".join(lines)).split("\n")
    data = bare[len(bare) // 2 :]
    found = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in data) >= len(data)]
    if len(found) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(lines), delimiters=found)
        found = [dialect.delimiter] if dialect and dialect.delimiter in found else found
    if len(found) > 1:
        raise source.error(
            f"cells may be separated by {' or '.join(map(repr, found))}. Pass separator=."
        )
    if not found:
        return " " if _is_spaced(lines) else NO_SEPARATOR
    if found == [","] and "," not in bare[0] and len(bare) > 1:
        # Where the separator is a semicolon, a file of one column has bare commas.
        if all(number(clean(line)) or "," not in line for line in bare[1:]):
            return NO_SEPARATOR
        if all(re.fullmatch(r"[^,\d]+(, [^,\d]+)?", line) for line in bare[1:]):
            line, value = next((n, line) for n, line in numbered if "," in line)
            raise source.error(
                f"{value!r} may be one cell or two. Pass separator=';' or separator=','.", line
            )
    return found[0]


def _is_spaced(lines: list[str]) -> bool:
    """Whether this is R's write.table or the like: equally many words, and some are numbers."""
    rows = list(csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True))
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or min(widths) < 2 or min(widths) - len(rows[0]) not in (0, 1):
        return False
    if all(line.startswith('"') and '" ' in line for line in lines[1:]):
        return True
    return len(rows[0]) > 1 and all(any(map(number, row)) for row in rows[1:])
