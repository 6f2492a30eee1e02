"""Names and values as Python source that fits a printed line."""

from collections.abc import Iterator
from dataclasses import dataclass

WIDTH = 84
_INDENT = "    "
# Leaves room for two indents, a comma and a bracket.
_LONGEST_STRING = WIDTH - 2 * len(_INDENT) - 2


@dataclass(frozen=True, repr=False)
class Code:
    """An expression, written as it stands."""

    source: str

    def __repr__(self) -> str:
        return self.source


def assignment(name: str, value: object) -> str:
    """`name = value`, for text, numbers, lists of them, and dictionaries of either."""
    if isinstance(value, dict) and value:
        entries = [_entry(key, items) for key, items in value.items()]
        return "\n".join([f"{name} = {{", *entries, "}"])
    if isinstance(value, list):
        return _bracketed(f"{name} = [", [_pieces(item) for item in value], "]")
    pieces = _pieces(value)
    if len(pieces) == 1 and len(line := f"{name} = {pieces[0]}") <= WIDTH:
        return line
    return "\n".join([f"{name} = (", *(_INDENT + piece for piece in pieces), ")"])


def call(start: str, first: object, options: dict[str, object]) -> str:
    """`start(first, option=value, ...)`."""
    arguments = [_pieces(first), *([f"{key}={_literal(v)}"] for key, v in options.items())]
    return _bracketed(f"{start}(", arguments, ")")


def _entry(key: object, items: object) -> str:
    *above, last = (_INDENT + piece for piece in _pieces(key))
    if not isinstance(items, list):
        pieces = _pieces(items)
        if len(pieces) == 1 and len(line := f"{last}: {pieces[0]},") <= WIDTH:
            return "\n".join([*above, line])
        return "\n".join([*above, f"{last}:", *(2 * _INDENT + piece for piece in pieces)]) + ","
    listed = _bracketed(f"{last}: [", [_pieces(item) for item in items], "],", _INDENT)
    return "\n".join([*above, listed])


def _bracketed(opening: str, items: list[list[str]], closing: str, margin: str = "") -> str:
    line = opening + ", ".join(" ".join(pieces) for pieces in items) + closing
    if len(line) <= WIDTH:
        return line
    lines: list[str] = []
    for *above, last in items:
        if above or not lines or len(lines[-1]) + len(last) + 2 > WIDTH:
            lines += [margin + _INDENT + piece for piece in (*above, f"{last},")]
        else:
            lines[-1] += f" {last},"
    return "\n".join([opening, *lines, margin + closing])


def _pieces(value: object) -> list[str]:
    """A literal; for a long text, several that Python joins."""
    return list(map(_literal, _parts(value))) if isinstance(value, str) else [_literal(value)]


def _parts(text: str) -> Iterator[str]:
    while len(_literal(text)) > _LONGEST_STRING:
        end = min(len(text), _LONGEST_STRING)
        while len(_literal(text[:end])) > _LONGEST_STRING:
            end -= 1
        end = text.rfind(" ", 0, end) + 1 or end
        yield text[:end]
        text = text[end:]
    yield text


def _literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float) and value >= 1e6 and float(short := f"{value:.0e}") == value:
        return short.replace("+0", "").replace("+", "")
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text
