"""Which character separates the cells of a text file."""

import csv
import re

from .cells import clean, number
from .source import Source

_SEPARATORS = "\t;,|"
_QUOTED = re.compile(r'"[^"]*"')
# For a file of one column: a control character that no spreadsheet writes.
NO_SEPARATOR = "\x1f"


def find_separator(lines: list[str], source: Source) -> str:
    """The separator of a file that starts with `lines`."""
    if source.separator:
        return source.separator
    numbered = {
        n: line
        for n, line in enumerate(lines, start=1)
        if line.strip() and n >= (source.header or 0)
    }
    # Quoted text and the titles above a table say nothing of the separator.
    bare = _QUOTED.sub("x", "\n".join(numbered.values())).split("\n")
    data = bare[len(bare) // 2 :]
    found = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in data) >= len(data)]
    if not found:
        return " " if _is_spaced(list(numbered.values()), source) else NO_SEPARATOR
    if all("\t" in line for line in bare[-len(data) - 1 :]):
        return "\t"  # nobody types a tab into every row of a sheet
    if len(found) > 1:
        # A decimal comma comes and goes, but a separator is there equally often in every row.
        for rows in (data, bare[_title_lines(numbered) :]):
            found = [m for m in found if len({line.count(m) for line in rows}) == 1] or found
    if len(found) > 1:
        from clevercsv import Detector

        # Without what it might take for quotes and escapes, which Excel and R do not write.
        sample = re.sub(r"['~\\]", "x", "\n".join(bare[_title_lines(numbered) :]))
        dialect = Detector().detect(sample, delimiters=found)
        if not dialect or dialect.delimiter not in found:
            choices = " or ".join(f"separator={mark!r}" for mark in found)
            raise source.error(f"cells may be separated in more than one way. Pass {choices}.")
        found = [dialect.delimiter]
    return NO_SEPARATOR if found == [","] and _is_one_column(numbered, source) else found[0]


def _title_lines(lines: dict[int, str]) -> int:
    """How many lines at the top are set off by an empty one."""
    return next((count for count, n in enumerate(list(lines)[1:4], 1) if n - 1 not in lines), 0)


def _is_one_column(lines: dict[int, str], source: Source) -> bool:
    """Where the separator is a semicolon, a file of one column has bare commas, as in 1,5."""
    bare = {n: _QUOTED.sub("x", line) for n, line in lines.items()}
    for start in [n for n in bare if n - 1 not in bare and "," not in bare[n]][:2]:
        below = {n: line for n, line in bare.items() if n > start and "," in line}
        if below and all(number(clean(line)) for line in below.values()):
            return True
        if below and all(re.fullmatch(r"[^,\d]+, [^,\d]+", line) for line in below.values()):
            raise source.error(
                f"{lines[min(below)]!r} may be one cell or two. Pass separator=';' for one, or "
                "separator=',' for two.",
                min(below),
            )
    return False


def _is_spaced(lines: list[str], source: Source) -> bool:
    """Whether this is R's write.table or the like: equally many words, and some are numbers."""
    rows = list(csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True))
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or min(widths) < 2 or min(widths) - len(rows[0]) not in (0, 1):
        return False
    if all(line.startswith('"') and '" ' in line for line in lines[1:]):
        return True
    numeric = all(any(map(number, row)) for row in rows[1:])
    return numeric and len(rows[0]) > 1 and not source.as_text
