"""A line of the page as markdown again, for the few that a notebook takes from there."""

import re
from collections.abc import Callable

from labsheet.system.dom import Element

from .markup import formulas

_AROUND = {"em": "*", "strong": "**", "del": "~~"}
_SYNONYMS = {"bm": r"\boldsymbol", "mathbbm": r"\mathbb", "mathds": r"\mathbb", "ensuremath": ""}


def escaped(text: str) -> str:
    """`text` as markdown that shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", text).replace("$", r"<span>\$</span>")


def for_jupyter(tex: str) -> str:
    """On one line, and without the few commands that we know and Jupyter does not."""
    tex = re.sub(r"\\([a-zA-Z]+)", lambda found: _SYNONYMS.get(found[1], found[0]), tex)
    return " ".join(re.sub(r"(?<!\\)%.*", "", tex).split())


def inline_markdown(
    line: Element, fill: Callable[[str], str] = str, fill_tex: Callable[[str], str] = str
) -> str:
    tex = {span: for_jupyter(fill_tex(source)) for span, source, _ in formulas(line)}

    def written(element: Element) -> str:
        if element in tex:
            return f"${tex[element]}$"
        inner = escaped(fill(element.text or ""))
        inner += "".join(written(child) + escaped(fill(child.tail or "")) for child in element)
        if element.tag in ("code", "sub", "sup"):
            return f"<{element.tag}>{inner}</{element.tag}>"
        return inner.join([_AROUND.get(element.tag, "")] * 2)

    return re.sub(r"[ \t\n]+", " ", written(line)).strip()
