"""Jinja can only join strings, so places, values and pieces travel through it as numbered marks."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from markupsafe import Markup

from labsheet.errors import Place

from .model import Piece, Prose, Value, Words

_MARK = re.compile("([\x01\x02])(\\d+)\x03")
_PLACE = re.compile("\x01\\d+\x03")


class Tape:
    def __init__(self) -> None:
        self._places: list[Place] = []
        self._things: list[Value | Piece] = []

    def placed(self, line: str, place: Place) -> str:
        """`line`, marked after its indent, so that indents can still be read and changed."""
        if not (words := line.lstrip()) or words.startswith("\x01"):
            return line
        self._places.append(place)
        return f"{line.removesuffix(words)}\x01{len(self._places) - 1}\x03{words}"

    def mark(self, thing: Value | Piece) -> Markup:
        self._things.append(thing)
        mark = f"\x02{len(self._things) - 1}\x03"
        return Markup(mark if isinstance(thing, Value) else f"\n\n{mark}\n\n")

    def pieces(self, text: str, place: Place) -> tuple[Piece, ...]:
        """What Jinja made of a body that starts at `place`."""
        pieces: list[Piece] = []
        for is_prose, group in groupby(
            self._read(text, place), lambda t: type(t) in (Words, Value)
        ):
            things: list[Any] = list(group)
            if not is_prose:
                pieces += things
            elif runs := _trimmed(things):
                pieces.append(Prose(runs))
        return tuple(pieces)

    def indented_pieces(self, text: str, place: Place) -> tuple[Piece, ...]:
        """Authors indent a body to show its nesting; markdown would take that for a code block."""
        lines = str(text).split("\n")
        first = next((line for line in lines if self.text(line).strip()), "")
        margin = " " * (len(first) - len(first.lstrip(" ")))
        return self.pieces("\n".join(line.removeprefix(margin) for line in lines), place)

    def text(self, text: str) -> str:
        """The words and values alone."""
        return "".join(t.text for t in self._read(text, Place()) if isinstance(t, Words | Value))

    def _read(self, text: str, place: Place) -> Iterator[Words | Value | Piece]:
        parts = _MARK.split(str(text))
        for words, kind, number in zip(
            parts[::3], [*parts[1::3], ""], [*parts[2::3], 0], strict=True
        ):
            yield from (Words(line, place) for line in re.findall(r"[^\n]*\n|[^\n]+", words))
            if kind == "\x01":
                place = self._places[int(number)]
            elif kind:
                yield self._things[int(number)]


def unmarked(value: Any) -> Any:
    """For a filter, which would count a place's mark among the letters of a macro's text."""
    return Markup(_PLACE.sub("", str(value))) if isinstance(value, Markup) else value


def _trimmed(runs: list[Words | Value]) -> tuple[Words | Value, ...]:
    """Without the blank lines at either end."""
    written = [n for n, run in enumerate(runs) if isinstance(run, Value) or run.text.strip()]
    if not written:
        return ()
    start = written[0]
    while start and not runs[start - 1].text.endswith("\n"):
        start -= 1
    return tuple(runs[start : written[-1] + 1])
