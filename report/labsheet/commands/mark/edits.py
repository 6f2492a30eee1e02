"""Whether an answer's cell still says what was recorded. Its code is parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from labsheet.formats.answer_cells import NAME
from labstats.answers import Answer, Given, Grid, stamp_of, understood

MOST_PARSED = 100_000  # Characters of all a notebook's answer cells.

_GIVES = re.compile(rf"""(?m)^[ \t]*{NAME}\.give\(\s*["']([\w/#-]+)["']\s*,\s*(\.\.\.\s*\))?""")


class AnswerCell(NamedTuple):
    source: str
    gives: dict[str, bool]
    records: list[Given]  # In its own output.
    stamps: set[str]  # Of its code as it was when it made them.


def gives_in(source: str) -> dict[str, bool]:
    """Each check that this code answers, and whether a value stands in place of the dots."""
    return {found[1]: not found[2] for found in islice(_GIVES.finditer(source), 1000)}


def changed(cells: Iterable[AnswerCell], counted: Mapping[str, Answer]) -> Iterator[str]:
    """The checks with a recorded answer whose cell has since been edited, or has failed."""
    left = MOST_PARSED
    for cell in cells:
        own = {record.check: record.value for record in cell.records}
        literals = _literals(cell.source) if (left := left - len(cell.source)) >= 0 else {}
        edited = bool(cell.stamps) and stamp_of(cell.source) not in cell.stamps
        for check in cell.gives.keys() & counted.keys():
            if not cell.gives[check]:
                differs = check in own
            elif check in literals:
                differs = not _means(literals[check], own.get(check, counted[check]))
            else:
                differs = edited or check not in own
            if differs:
                yield check


def _literals(source: str) -> dict[str, object]:
    """The answers that are written out, and so need no running."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    found = {}
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(attr="give"), [ast.Constant(str(check)), value])):
                with suppress(ValueError, TypeError, RecursionError, OverflowError):
                    found[check] = ast.literal_eval(value)
    return found


def _means(typed: object, recorded: Answer) -> bool:
    kind = "table" if isinstance(recorded, Grid) else "number"
    return understood(typed, [recorded] if isinstance(recorded, str) else kind) == recorded
