"""What a saved notebook holds: its recorded answers and the student's own cells. Nothing is run."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from labsheet.formats.answer_cells import CLOSING, given_digest
from labsheet.system.dom import printable
from labsheet.system.fingerprints import digest
from labstats.answers import Given, records_in, stamps_in

from .arrivals import Arrival, UnreadableError, notebooks_in
from .edits import AnswerCell, changed, gives_in

MOST_VALUES = 2_000_000  # In a notebook's JSON, since each takes far more memory than its text.
MOST_CELLS = 5_000
MOST_RECORDED = 500_000  # Characters of all its records.
MOST_SHOWN = 5_000  # Characters of one cell, or of its output…
MOST_WORK = 100_000  # …and of all a notebook's cells.
MOST_PICTURES = 40

_COLOUR = re.compile(r"\x1b\[[\d;]*m")

Keep = Callable[[bytes], str]  # Stores a picture, and gives its address.


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    output: str
    pictures: tuple[str, ...]


@dataclass
class Notebook:
    file: str
    fault: str = ""  # Why nothing could be read.
    turn: int = 0  # Of its source, among those that were named.
    digest: str = ""  # Of the file, by which the next run knows it.
    records: list[Given] = field(default_factory=list)  # The earliest first.
    rivals: set[str] = field(default_factory=set)  # Checks that its cells answer differently.
    typed: set[str] = field(default_factory=set)  # Checks whose cell has a value, run or not.
    changed: set[str] = field(default_factory=set)  # Those whose cell no longer gives the record.
    work: dict[str, list[Cell]] = field(default_factory=dict)  # By the key of its question.
    damaged: bool = False  # A record could not be read.
    cut: bool = False  # It has more work than is shown.

    def last_run(self, lab: str) -> float:
        return max((record.time for record in self.records if record.lab == lab), default=0)


def notebooks_of(files: list[Arrival], keep: Keep) -> list[Notebook]:
    """At least one, if only to say what is wrong."""
    found: list[Notebook] = []
    for file in files:
        name, before = file.name, len(found)
        try:
            if file.suffix == "ipynb":
                found.append(_read(name, file, keep))
            elif file.suffix == "zip":
                found += [_read(f"{name}/{a.parts[-1]}", a, keep) for a in notebooks_in(file)]
        except UnreadableError as fault:
            found.append(Notebook(name, str(fault)))
        for book in found[before:]:
            book.turn = file.turn
    return found or [Notebook(files[0].name, "is no notebook, and holds none")]


def _read(name: str, file: Arrival, keep: Keep) -> Notebook:
    try:
        data = file.read()
        if sum(map(data.count, (b",", b"[", b"{"))) > MOST_VALUES:
            raise UnreadableError(f"holds more than {MOST_VALUES:,} values")
        cells = json.loads(data)["cells"]
        if len(cells) > MOST_CELLS:
            raise UnreadableError(f"has more than {MOST_CELLS:,} cells")
        cells = [cell for cell in cells if isinstance(cell, dict)]
    except UnreadableError as fault:
        return Notebook(name, str(fault))
    except (ValueError, KeyError, TypeError, RecursionError):
        return Notebook(name, "is damaged, or is not a notebook" if file.size else "is empty")
    book = Notebook(name, digest=digest(data)[:16])
    _take_records(book, cells)
    _take_work(book, cells, keep)
    return book


def _take_records(book: Notebook, cells: list[dict[str, Any]]) -> None:
    values, left = defaultdict(set), MOST_RECORDED
    giving, outside_summary = [], set()
    for cell in cells:
        source = _text(cell.get("source")) if cell.get("cell_type") == "code" else ""
        gives = gives_in(source)
        book.typed |= {check for check, filled in gives.items() if filled}
        here: list[Given] = []
        ran: set[str] = set()
        for output in _outputs(cell):
            if markup := _recording(output):
                try:
                    if (left := left - len(markup)) < 0:
                        raise ValueError("too many records")
                    here += records_in(markup)
                    ran.update(stamps_in(markup))
                except ValueError:
                    book.damaged = True
        book.records += here
        for record in here if gives else ():
            values[record.check].add(record.value)
        giving += [AnswerCell(source, gives, here, ran)] if gives else []
        outside_summary |= {record.check for record in here if CLOSING not in source}
    book.records.sort(key=lambda record: record.time)
    book.rivals = {check for check, given in values.items() if len(given) > 1}
    counted = {record.check: record.value for record in book.records}
    withdrawn = {check for cell in giving for check in cell.gives} - book.typed - outside_summary
    book.changed = set(changed(giving, counted)) | (withdrawn & counted.keys())


def _take_work(book: Notebook, cells: list[dict[str, Any]], keep: Keep) -> None:
    """A cell of the student's own belongs to the question of the cell above it."""
    question, left, room = "", MOST_WORK, MOST_PICTURES
    for cell in cells:
        source = _text(cell.get("source"))
        if isinstance(own := _at(cell, "metadata", "labsheet", "question"), str):
            question = own[:500]
        given = _at(cell, "metadata", "labsheet", "given")
        if not source.strip() or (given and given == given_digest(source)):
            continue
        if left < 0:
            book.cut = True
            return
        outputs = list(_outputs(cell))
        said = _COLOUR.sub("", "\n".join(filter(None, map(_said, outputs)))[: 2 * MOST_SHOWN])
        pictures = tuple(keep(png) for _, png in zip(range(room), _pictures(outputs), strict=False))
        shown = Cell(cell.get("cell_type") == "code", _short(source), _short(said), pictures)
        left, room = left - len(shown.source) - len(shown.output) - 100, room - len(pictures)
        book.cut |= len(source) > MOST_SHOWN
        book.work.setdefault(question, []).append(shown)


def _recording(output: Any) -> str:
    markup = _text(_at(output, "data", "text/html"))
    return markup if re.search(r'data-labsheet-answers="(?!\[\]")', markup) else ""


def _said(output: Any) -> str:
    if _at(output, "ename"):
        return f"{_text(_at(output, 'ename'))}: {_text(_at(output, 'evalue'))}"
    if _at(output, "data", "image/png") or _recording(output):  # Both are shown otherwise.
        return ""
    return _text(_at(output, "text") or _at(output, "data", "text/plain")).rstrip()


def _pictures(outputs: list[Any]) -> Iterator[bytes]:
    for output in outputs:
        with suppress(ValueError):
            png = base64.b64decode(_text(_at(output, "data", "image/png")))
            if png.startswith(b"\x89PNG\r\n"):
                yield png


def _outputs(cell: dict[str, Any]) -> Iterator[Any]:
    yield from outputs if isinstance(outputs := cell.get("outputs"), list) else ()


def _at(tree: Any, *keys: str) -> Any:
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))


def _short(text: str) -> str:
    return printable(text[:MOST_SHOWN]) + " […]" * (len(text) > MOST_SHOWN)
