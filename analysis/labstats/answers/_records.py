"""An answer as a saved notebook holds it: in an output's HTML, which every editor keeps."""

import hashlib
import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ._values import Answer, Grid, as_answer

_RECORDS = re.compile(r'data-labsheet-answers="([^"<>]*)"')
_STAMP = re.compile(r'data-labsheet-code="(\w+)"')


@dataclass(frozen=True)
class Given:
    lab: str
    version: str  # Whose notebook it is, in a class set.
    check: str
    value: Answer
    time: float  # Of several answers to a check, the last counts.


def as_html(lines: Iterable[str], records: Iterable[Given], code: str = "") -> str:
    """`code` is that of the cell which gave the answer."""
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
    kept = f'data-labsheet-answers="{html.escape(json.dumps(listed))}"'
    stamp = f' data-labsheet-code="{stamp_of(code)}"' if code else ""
    # As code, so that no editor takes two dollar signs for mathematics.
    return f"<p {kept}{stamp}><code>{words}</code></p>"


def stamp_of(code: str) -> str:
    """By which a cell is known to have been edited since it ran, in more than its layout."""
    lines = (line for line in code.splitlines() if not line.lstrip().startswith("#"))
    bare = "".join("".join(lines).split())
    return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:8]


def stamps_in(markup: str) -> list[str]:
    return _STAMP.findall(markup)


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
