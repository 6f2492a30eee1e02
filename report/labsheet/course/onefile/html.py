"""HTML in a notebook's prose, which Jupyter keeps within its cell."""

import re

from labsheet.course.outline.comments import CODE
from labsheet.course.outline.nodes import Line, rewritten
from labsheet.errors import Place

_EMPTY = {"area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"}
_KNOWN = _EMPTY | set(
    "a abbr address article aside audio b big blockquote button caption center cite code "  # noqa: SIM905
    "colgroup dd del dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header i "
    "iframe ins kbd label li mark ol p pre q s samp section small span strike strong sub summary "
    "sup table tbody td tfoot th thead tr tt u ul var video".split()
)
_TAG = re.compile(
    rf"{CODE}|<<.*?>>|\$\$.*?\$\$|(?<!\\)\$[^$\n]+\$|(?P<svg><svg\b(?s:.*?)</svg>)"
    r"|<(?P<close>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*)(?:\s[^<>]*)?/?>",
    re.M,
)


def with_balanced_tags(lines: list[Line]) -> list[Line]:
    """Close what was left open, drop what closes nothing, and show `<your name>` as typed."""
    opened: list[str] = []

    def balance(found: re.Match[str], _: Place) -> str | None:
        name = (found["name"] or "").lower()
        if name in ("html", "head", "body"):
            return ""
        if not name or name in _EMPTY:
            return found[0].replace("</", "<") if name == "br" else found[0]
        if name not in _KNOWN:
            return None
        if re.fullmatch(r"h\d", name):  # It stands amid other HTML, and starts no section.
            return "</strong></p>" if found["close"] else "<p><strong>"
        if not found["close"]:
            opened.append(name)
            return _styled(found[0])
        closed = ""
        while name in opened and not closed.endswith(f"</{name}>"):
            closed += f"</{opened.pop()}>"
        return closed

    lines = rewritten(lines, _TAG, balance)
    return lines + [Line(f"</{name}>", lines[-1].place) for name in reversed(opened)]


def _styled(tag: str) -> str:
    """Paper knows `color=` and `align=` only as a style."""
    pairs = re.findall(r"""\s(color|align)\s*=\s*["']?([#\w]+)""", tag, re.I)
    if not pairs or "style" in tag or tag.lower().startswith("<table"):
        return tag
    style = "; ".join(f"{key.lower().replace('align', 'text-align')}: {to}" for key, to in pairs)
    return f'{tag[:-1]} style="{style}">'
