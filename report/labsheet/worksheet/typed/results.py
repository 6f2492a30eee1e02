"""The numbers that a lab computed or printed, each under a name that outlasts its value."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from labsheet.lab.results import Figure, Results, Step, text_of
from labsheet.lab.values import Record

MOST_ITEMS = 30  # Nobody quotes an item of a longer value without showing it.
MOST_DEPTH = 4
MOST_IN_OUTPUT = 2_000

_PRINTED = re.compile(
    r"(?:(?<![\w)])[-−])?(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:[eE][-+]?\d+)?%?"
)


class Found(NamedTuple):
    """`name` is a variable's path, or a printed line without its numbers, then `@` and a column."""

    name: str
    value: float
    step: str = ""  # That printed it, or set it.
    row: int | None = None  # If it was printed: below how many lines of the same name.
    simple: bool = True  # Not a part of a larger value, or of a figure.


def numbers_in(results: Results) -> list[Found]:
    """A name that is set again counts once for each step that sets it."""
    named = [(step.name, *pair) for step in results.steps for pair in step.values.items()]
    known = {name for _, name, _ in named}
    named += [("", name, value) for name, value in results.values.items() if name not in known]
    found = [
        number._replace(step=step)
        for step, name, value in named
        for number in _in_value(name, value, 0)
    ]
    found += [number for step in results.steps for number in _in_step(step)]
    return [number for number in found if math.isfinite(number.value)]


def _in_value(path: str, value: Any, depth: int) -> Iterator[Found]:
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        yield Found(path, value, simple=not depth)
    elif isinstance(value, Record | tuple) and depth < MOST_DEPTH:
        # A fit has many attributes, and each has a name by which it can be quoted.
        named = isinstance(value, Record) and type(value) is not Record
        if named or len(value) <= MOST_ITEMS:
            for key, item in value.items() if isinstance(value, Record) else enumerate(value):
                inner = f"{path}.{key}" if str(key).isidentifier() else f"{path}[{key!r}]"
                yield from _in_value(inner, item, depth + 1)


def _in_step(step: Step) -> Iterator[Found]:
    rows: Counter[str] = Counter()
    for output in step.outputs:
        lines = ((line, _PRINTED.finditer(line)) for line in text_of(output).split("\n"))
        shaped = ((_shape(line), printed) for line, printed in lines)
        cells = ((shape, n, cell[0]) for shape, cells in shaped for n, cell in enumerate(cells, 1))
        for shape, column, text in islice(cells, MOST_IN_OUTPUT):
            value = float(text.rstrip("%").replace(",", "").replace("−", "-"))
            value /= 100 if text.endswith("%") else 1
            name = f"{shape} @{column}"
            yield Found(name, value, step.name, rows[name], not isinstance(output, Figure))
            rows[name] += 1


def _shape(line: str) -> str:
    """Spaces are left out around numbers, since they come and go with a sign or a digit."""
    return re.sub(r" ?# ?", "#", " ".join(_PRINTED.sub("#", line).split()))[:120]
