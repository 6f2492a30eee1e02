"""Mathematics as Jupyter finds it, written as Pandoc finds it. A price is no formula."""

import re

from labsheet.course.outline.comments import CODE
from labsheet.course.outline.nodes import Line, rewritten
from labsheet.errors import Place

_SAME_PARAGRAPH = r"(?:\\.|[^$\\\n`]|\n(?![ \t]*\n))"
_MATHS = re.compile(
    rf"{CODE}|<<.*?>>|<%.*?%>|https?://[^\s$]+"
    r"|\$\$(?P<display>(?s:.+?))\$\$|\\\\\[(?P<brackets>(?s:.+?))\\\\\]"
    r"|\\\\\((?P<round>.+?)\\\\\)"
    r"|(?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\}(?s:.*?)\\end\{(?P=name)\})"
    r"|(?P<reference>\\(?:eq)?ref\{[^{}]*\})|(?P<escaped>\\{1,2}\$)"
    rf"|\$(?:(?P<inline>(?:`\{{python\}}[^`]*`|{_SAME_PARAGRAPH})+)\$)?",
    re.M,
)
_TEXT_ONLY = ("itemize", "enumerate", "tabular", "table", "figure", "center", "document", "quote")


def with_pandoc_maths(lines: list[Line]) -> list[Line]:
    """Each formula comes to stand on one line, where no part of it can be taken for a list."""
    return rewritten(lines, _MATHS, _formula)


def _formula(found: re.Match[str], _: Place) -> str | None:
    row = found.string[found.string.rfind("\n", 0, found.start()) + 1 :]
    if found["escaped"]:
        return r"\$"
    if tex := found["display"] or found["brackets"] or found["environment"]:
        return found[0] if found["name"] in _TEXT_ONLY else f"$${_one_line(tex, row)}$$"
    if tex := found["round"] or found["reference"]:
        return f"${_one_line(tex, row)}$"
    if not found[0].startswith("$"):
        return found[0]
    if not (found["inline"] or "").strip() or _is_price(found):
        return None
    # Pandoc takes a dollar before a digit for a price.
    digit = found.string[found.end() : found.end() + 1].isdigit()
    return f"${_one_line(found['inline'], row)}$" + "\u2060" * digit


def _is_price(found: re.Match[str]) -> bool:
    """Whether the first of two dollar signs is money, by what lies between and beside them."""
    tex = found["inline"]
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    if re.match(r" ?\.?\d", tex) and after.isdigit():
        return True
    worded = re.search(r"(?<![\\{\w])[^\W\d_]{2,}\b", tex)
    loose = tex != tex.strip() or before.isdigit() or tex[0] in ")]/,"
    sentence = re.search(r"(?<![\\{\w])[^\W\d_]{2,} [^\W\d_]{2,}|\|\s.*\n", tex)
    if (
        tex[0].isdigit()
        and tex[-1].isspace()
        and (after.strip(" .,;:)") or re.fullmatch(r"[\d\s.,;:!?)]+", tex))
    ):
        return True  # The second sign opens a formula.
    return bool((loose and worded) or (tex[0].isdigit() and sentence)) and not re.search(
        r"[\\^_=]", tex
    )


def _one_line(tex: str, row: str) -> str:
    if "\n" in tex:
        tex = re.sub(r"(?m)(?<!\\)%.*$", "", tex)
        tex = re.sub(r"\n\s*>", "\n", tex) if row.lstrip().startswith(">") else tex
    if row.lstrip().startswith("|"):  # In a table, a bar would end the cell.
        tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    # Jupyter loads MathJax's extensions on request. Ours are loaded already.
    tex = " ".join(re.sub(r"\\require\{\w+\}", "{}", tex).split())
    return f"{tex} {{}}" if re.search(r"(?<!\\)\\$", tex) else tex
