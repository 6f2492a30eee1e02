"""What separates the cells of a text file: the way of cutting that gives the tidiest table."""

import re
from collections import Counter

from ._cells import clean, number
from ._source import Source

# Blanks of any length; or two and more, between cells that may hold a space themselves.
SPACES, GAPS = " ", "  "
# For a file of one column: a control character that no spreadsheet writes.
NO_SEPARATOR = "\x1f"
# So many cells of a row show whether it holds numbers.
_GLANCE = 50

_QUOTED = re.compile(r'"[^"]*"')
_WORDS = {
    SPACES: re.compile(r'(?:"[^"]*"|\S)+'),
    GAPS: re.compile(r'(?:"[^"]*"|\S| (?=\S)(?<=\S ))+'),
}
# What is left in a cell when the line was cut at the wrong places.
_UNCUT = re.compile(r"[\t;|]|,(?! )|  |(^| )[-\d.]+ [-\d.]+( |$)")


def cut(line: str, separator: str) -> list[str]:
    """A line's cells, with their quotation marks. Only blanks may separate inside those."""
    if separator == SPACES and '"' not in line:
        return line.split()
    return _WORDS[separator].findall(line) if separator in _WORDS else line.split(separator)


def sniff(start: str, source: Source) -> str:
    """The separator of a file that starts so."""
    lines = [line for line in _QUOTED.sub('"x"', start).split("\n") if line.strip()]
    scores = {mark: _tidiness(lines, mark, source) for mark in ("\t", *";|,", SPACES, GAPS)}
    best = max(scores, key=scores.__getitem__)
    if not scores[best]:
        return NO_SEPARATOR
    # One name above rows such as 1,5 or 12 High St heads one column, not a table with a title.
    first = next(n for n, line in enumerate(lines) if len(cut(line, best)) > 1)
    rows = [line for line in lines[first:] if len(cut(line, best)) > 1]
    if first and best == "," and all(re.fullmatch(r"[^,\d]+, [^,\d]+", row) for row in rows):
        raise source.error(
            f"{rows[0]!r} may be one cell or two. Pass separator=';' for one, or separator=',' "
            "for two.",
            start.count("\n", 0, max(start.find(rows[0]), 0)) + (source.header or 1),
        )
    if first and best in ", " and all(number(clean(row)) for row in rows):
        return NO_SEPARATOR
    numbers = [bool(number(word)) for word in rows[0].split()]
    mixed = any(numbers) and not all(numbers) and '"' not in rows[0]
    return NO_SEPARATOR if first and best == SPACES and mixed else best


def _tidiness(lines: list[str], separator: str, source: Source) -> float:
    """How many rows are equally wide and wholly cut; more if the first could be their names."""
    rows = [row for line in lines if len(row := [*map(clean, cut(line, separator))]) > 1]
    # Titles and notes may outnumber the rows, but seldom do they hold numbers in equal places.
    numeric = [tuple(j < _GLANCE and bool(number(c)) for j, c in enumerate(row)) for row in rows]
    shapes = Counter(filter(any, numeric))
    shape = max(shapes, key=lambda shape: shapes[shape] * sum(shape) / len(shape), default=())
    repeats = shapes[shape]
    if not rows or (2 * len(rows) < len(lines) and repeats < 3):
        return 0
    width = len(shape) if repeats > 2 else Counter(map(len, rows[::-1])).most_common(1)[0][0]
    table = [row for row in rows if len(row) == width]
    tidy = [all(not _UNCUT.search(cell) or number(cell) for cell in row) for row in table]
    score = sum(1 if whole else 0.25 for whole in tidy)
    named = tidy[0] and not any(map(number, table[0]))
    score *= 1.5 if named else 1
    if separator not in _WORDS:
        return score
    # Any text has spaces. They separate where wide gaps, quotes, numbers or categories show it.
    words = [cell for row in table for cell in row]
    levels = width > 2 and len(table) == len(lines) and 2 * len(set(words)) <= len(words)
    shown = sum(
        separator == GAPS
        or '"x"' in row
        or (not source.as_text and (levels or any(map(number, row))))
        for row in table
    )
    enough = 2 * shown >= len(table) and (named or 4 * len(table) > len(lines))
    return 0.75 * score if enough else 0
