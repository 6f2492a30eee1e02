"""A table set out with blanks, whose titles and notes have blanks too."""

import re
from collections import Counter

from ._cells import NOTE, is_blank, number
from ._dialect import cut
from ._header import SAMPLE
from ._source import Source

_RULE = re.compile(r"[-=_+*\s]*")
_UNITS = re.compile(r"(\s*[(\[].*?[)\]])+\s*")
_PROSE = re.compile(r"^\s*#|[,:](\s|$)|\w\.\s*$|^\s*[A-Z][a-z]+( [a-z]+)+\s*$")


def with_tabs(text: str, separator: str, source: Source) -> str:
    """The same lines: the table's with tabs between cells, titles empty, notes behind a #."""
    lines = ["" if len(s) > 9 and _RULE.fullmatch(s) else s for s in text.split("\n")]
    rows = [cut(line, separator) for line in lines]
    top = max((source.header or 0) - 1, 0)
    shapes = [(len(row), _values(row)) for row in rows[top : top + SAMPLE]]
    counts = Counter(shape for shape in shapes[::-1] if shape[0] > 1)
    # The table's rows are many and rich in numbers.
    width, values = max(counts, key=lambda s: counts[s] * (0.1 + s[1] / s[0]), default=(0, 0))
    if not width:
        return text

    def is_data(n: int) -> bool:
        """Also a row with a cell too many or too few, which must be reported and not lost."""
        found = _values(rows[n])
        if len(rows[n]) == width:
            return 2 * found >= values and not NOTE.match(lines[n])
        alike = found == len(rows[n]) or (found >= values and rows[n - 1])
        return bool(found and alike and not _PROSE.search(lines[n]))

    first, last, named = top + shapes.index((width, values)), len(rows) - 1, False
    for n in (n for n in reversed(range(top, first)) if rows[n]):
        if not is_data(n) or named:
            spare, is_prose = width - len(rows[n]), _PROSE.search(lines[n])
            if spare < 0 and not (named or is_prose) and rows[n + 1] and source.header != 0:
                raise source.error(
                    f"there are {len(rows[n])} names over rows of {width} cells. Quote names that "
                    "hold a space, or pass header=False if this is a title.",
                    n + 1,
                )
            if spare < 0 or (named and spare) or (is_prose and (named or spare or not rows[n + 1])):
                break
            named = not _UNITS.fullmatch(lines[n])
        first = n
    while last > first and not is_data(last):
        if len(rows[last]) == width and is_data(last - 1) and not NOTE.match(lines[last]):
            break
        last -= 1
    first = top if source.header else first
    body = ["\t".join(row) if row[:1] != ["#"] else "" for row in rows[first + 1 : last + 1]]
    notes = [" ".join(["#", *row]).replace('"', "'") if row else "" for row in rows[last + 1 :]]
    return "\n".join([*[""] * first, "\t".join(rows[first]), *body, *notes])


def _values(row: list[str]) -> int:
    return sum(is_blank(cell) or number(cell) is not None for cell in row)
