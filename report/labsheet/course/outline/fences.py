"""Fenced blocks: code that runs, code that does not, and MyST's directives."""

import re
from collections import deque

from labsheet.errors import Place, error

from .nodes import Cell, Line

DIRECTIVE = re.compile(r"\{((?!dot\b|mermaid\b|ojs\b)[a-z][\w:-]*)\}\s*(.*)")
R_REFUSED = (
    "This is R code, and labsheet runs only Python. Translate it (`labstats` gives R's results), "
    "or take it out."
)

_FENCE = re.compile(r"(\s*(?:`{3,}(?=[^`]*$)|~{3,}))(.*)")
_CHUNK = re.compile(r"\{(python|r|julia|bash|sh|sql|stan)\b[ ,]*(.*)\}", re.I)


def fence_in(text: str) -> re.Match[str] | None:
    """The fence with its indent, and what follows it."""
    return _FENCE.match(text)


def take_fenced(lines: deque[Line], fence: re.Match[str], place: Place) -> list[Line]:
    """The block's lines, and last the one that closes it, which a cell may leave out."""
    taken = []
    marks = fence[1].strip()
    while lines:
        taken.append(line := lines.popleft())
        if line.text.strip().startswith(marks) and not line.text.strip().strip(marks[0]):
            return taken
    return [*taken, Line(fence[1], place)]


def chunk_of(info: str, opening: Line, body: list[Line]) -> Cell | None:
    """The code cell that a fence in a `.qmd` is, with any options that knitr's way gave it."""
    if not (found := _CHUNK.fullmatch(info)):
        return None
    if found[1].lower() == "r":
        raise error(R_REFUSED, *opening.place)
    if found[1].lower() != "python":
        remedy = "To show the code only, leave out the braces."
        raise error(f"labsheet runs only Python, not {found[1]}. {remedy}", *opening.place)
    options: dict[str, object] = {}
    for key, quoted, word in re.findall(
        r"""([\w.-]+)\s*=\s*(?:["'](.*?)["']|([^\s,]+))""", found[2]
    ):
        truth = {"true": True, "t": True, "false": False, "f": False}
        options[key.replace(".", "-")] = quoted or truth.get(word.lower(), word)
    if label := re.match(r"([\w-]+)\s*(,|$)", found[2]):
        options["label"] = label[1]
    margin = opening.text[: len(opening.text) - len(opening.text.lstrip())]
    lines = [Line(text.removeprefix(margin), place) for text, place in body]
    return Cell("code", lines or [Line("", opening.place)], options)


def directive_options(lines: deque[Line]) -> dict[str, str]:
    """Take the `:key: value` lines, or the block of YAML, that open a directive."""
    options = {}
    dashed = bool(lines) and lines[0].text.strip() == "---" and bool(lines.popleft())
    while lines and (found := re.match(rf"\s*{':' * (not dashed)}([\w-]+):(.*)", lines[0].text)):
        options[found[1]] = found[2].strip()
        lines.popleft()
    if dashed and lines and lines[0].text.strip() == "---":
        lines.popleft()
    return options


def as_markdown(
    name: str, argument: str, options: dict[str, str], opening: Line, body: list[Line]
) -> list[Line] | None:
    """The directives that are no box, in plain markdown."""

    def around(first: str, last: str) -> list[Line]:
        return [Line(first, opening.place), *body, Line(last, opening.place)]

    if name == "math":
        return around(f"$${argument}", "$$")
    if name in ("code", "code-block", "code-cell", "sourcecode"):
        return around(f"~~~~~~{argument}", "~~~~~~")
    if name in ("image", "figure"):
        picture, blank = f"![{options.get('alt', '')}]({argument})", Line("", opening.place)
        return [blank, Line(picture, opening.place), *around("", "")]
    return None
