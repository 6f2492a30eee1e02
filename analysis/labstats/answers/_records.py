"""An answer as a saved notebook holds it: in an output's HTML, which every editor keeps."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ._values import Answer, Grid, as_answer

_RECORDS = re.compile(r'data-labsheet-answers="([^"<>]*)"')


@dataclass(frozen=True)
class Given:
    lab: str
    version: str  # Whose notebook it is, in a class set.
    check: str
    value: Answer
    time: float  # Of several answers to a check, the last counts.


def as_html(lines: Iterable[str], records: Iterable[Given]) -> str:
    listed = [
        [
            r.lab,
            r.version,
            r.check,
            r.value.plain() if isinstance(r.value, Grid) else r.value,
            r.time,
        ]
        for r in records
    ]
    words = "<br>".join(map(html.escape, lines))
    # As code, so that no editor takes two dollar signs for mathematics.
    return f'<p data-labsheet-answers="{html.escape(json.dumps(listed))}"><code>{words}</code></p>'


def records_in(markup: str) -> Iterator[Given]:
    """Raises ValueError if one is damaged."""
    for found in _RECORDS.finditer(markup):
        try:
            for lab, version, check, value, time in json.loads(html.unescape(found[1])):
                if not all(
                    isinstance(name, str) and len(name) < 500 for name in (lab, version, check)
                ):
                    raise ValueError("a record has no name")
                yield Given(lab, version, check, as_answer(value), float(time))
        except (TypeError, OverflowError, RecursionError) as fault:
            raise ValueError(str(fault)) from None
