"""Tags that open or close a box, anywhere in a line: our own, and HTML's."""

import re
from collections import deque

from labsheet.course import answers
from labsheet.errors import Place

from . import boxes
from .comments import CODE
from .nodes import Box, Line, Role, text_of
from .tree import Tree

_TAG = re.compile(
    rf"{CODE}|<%-?\s*(?P<end>end)?(?P<own>exercise|solution)\b.*?%>"
    r"|<(?P<close>/)?(?P<html>[a-z]+)(?P<attributes>(?:\s[^<>]*)?)>"
    r"|<!--(?P<side>BEGIN|END) (?P<stretch>\w+)-->",
    re.I,
)
_SUMMARY = re.compile(r"\s*<summary\b[^>]*>(.*?)</summary>", re.S | re.I)
_HOLD_NOTHING = ("a", "br", "hr", "img", "input")


def first_tag(tree: Tree, text: str) -> re.Match[str] | None:
    for found in _TAG.finditer(text):
        if found["own"] or found["side"] or (found["html"] and _bounds_a_box(tree, found)):
            return found
    return None


def follow(tree: Tree, found: re.Match[str], place: Place, lines: deque[Line]) -> None:
    """Act on a tag, and put the rest of its line back at the front of `lines`."""
    lines.appendleft(Line(found.string[found.end() :], place))
    name = (found["html"] or "").lower()
    closer = f"<{name}" if name else f"own {found['own']}"
    if found["side"]:
        edge = answers.Edge(found["side"] == "BEGIN", found["stretch"])
        words = f"{found['side']} {found['stretch'].replace('answer', 'solution').upper()}"
        tree.edge(edge, Line(f"<!-- {words} -->", place))
    elif found["end"] or found["close"]:
        tree.end(closer)
    elif name:
        summary = _take_summary(lines) if name == "details" else ""
        tree.begin(closer, boxes.element(name, found["attributes"], summary, place))
    else:
        role: Role = "exercise" if found["own"] == "exercise" else "answer"
        tree.begin(closer, Box(role, place, attributes=found[0], own=True))
    if not lines[0].text.strip():
        lines.popleft()


def _bounds_a_box(tree: Tree, found: re.Match[str]) -> bool:
    """Other elements, and plain divisions amid other things as in a table, are left to Pandoc."""
    name, before = found["html"].lower(), found.string[: found.start()]
    if found["close"]:
        if f"<{name}" not in tree.closers:
            return name == "details"
        text = (tree.prose_above() + before).lower()
        return len(re.findall(rf"<{name}\b", text)) <= text.count(f"</{name}>")
    marked = boxes.element(name, found["attributes"], "", Place()).role in ("answer", "private")
    if name != "div" or marked:
        return name == "details" or (marked and name not in _HOLD_NOTHING)
    text = (tree.prose_above() + before).lower()
    inline = before.strip() and "</div" in found.string[found.end() :]
    return not (inline or text.count("<table") > text.count("</table"))


def _take_summary(lines: deque[Line]) -> str:
    found = _SUMMARY.match(text := text_of([*lines]))
    if not found:
        return ""
    for _ in range(found[0].count("\n")):
        lines.popleft()
    lines[0] = Line(text[found.end() :].partition("\n")[0], lines[0].place)
    return found[1]
