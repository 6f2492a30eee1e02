"""MathJax's MathML as Word's own, editable mathematics, which is called OMML.

Pandoc would go by way of TeX, which loses tags and spaces, and prints the source of what it cannot
read back.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from xml.sax.saxutils import quoteattr

from lxml import html

from labsheet.formats.maths import Formula
from labsheet.system.dom import Element, find, make

from .symbols import ACCENTS, BIG, NOTHING, run_of, text_run

_SCRIPTS = {
    "msub": ("sSub", "sub"),
    "msup": ("sSup", "sup"),
    "msubsup": ("sSubSup", "sub", "sup"),
    "munder": ("limLow", "sub"),
    "mover": ("limUpp", "sup"),
    "munderover": ("", "sub", "sup"),
}


def omml_of(formula: Formula) -> str:
    if not formula.text:  # Only defines a macro.
        return ""
    math = html.fragment_fromstring(formula.mathml)
    for row, (tag, _) in zip(find(math, "mtr.tagged"), formula.tags, strict=True):
        row.append(make("mtd", "", make("mtext", "", f"\u2003\u2003{tag}")))
    written = _tag("oMath", _row(math))
    return _tag("oMathPara", written) if formula.display else written


def _tag(name: str, *inside: str, **settings: str) -> str:
    chosen = "".join(f"<m:{key} m:val={quoteattr(value)}/>" for key, value in settings.items())
    return f"<m:{name}>{chosen and _tag(f'{name}Pr', chosen)}{''.join(inside)}</m:{name}>"


def _part(name: str, *nodes: Element) -> str:
    return _tag(name, _row(nodes) or text_run(NOTHING))


def _row(nodes: Sequence[Element]) -> str:
    return "".join(_each(iter(nodes)))


def _each(nodes: Iterator[Element]) -> Iterator[str]:
    for node in nodes:
        scripts = _SCRIPTS.get(node.tag, ("",))[1:]
        sign = (node[0] if scripts else node).text_content()
        if sign in BIG and (following := next(nodes, None)) is not None:
            limits = dict(zip(scripts, node[1:], strict=True)) if scripts else {}
            hidden = {f"{side}Hide": "1" for side in ("sub", "sup") if side not in limits}
            parts = (_tag(s, _row([limits[s]] if s in limits else [])) for s in ("sub", "sup"))
            operand = _tag("e", next(_each(chain([following], nodes))) or text_run(NOTHING))
            where = "undOvr" if node.tag in ("munder", "munderover") else "subSup"
            yield _tag("nary", *parts, operand, chr=sign, limLoc=where, **hidden)
        else:
            yield _node(node)


def _node(node: Element) -> str:
    match node.tag:
        case "mi" | "mn" | "mo" | "ms" | "mtext" | "mspace":
            return run_of(node)
        case "mphantom":
            return ""
        case "mfrac":
            kind = {"type": "noBar"} if node.get("linethickness", "").startswith("0") else {}
            return _tag("f", _part("num", node[0]), _part("den", node[1]), **kind)
        case "msqrt":
            return _tag("rad", _tag("deg"), _part("e", *node), degHide="1")
        case "mroot":
            return _tag("rad", _part("deg", node[1]), _part("e", node[0]))
        case "msub" | "msup" | "msubsup":
            name, *scripts = _SCRIPTS[node.tag]
            return _tag(name, *map(_part, ["e", *scripts], node))
        case "munder" | "mover":
            return _stacked(_part("e", node[0]), node[1], node.tag == "mover")
        case "munderover":
            return _stacked(_tag("e", _stacked(_part("e", node[0]), node[1], False)), node[2], True)
        case "mtable":
            return _table(node)
        case "menclose" if "box" in node.get("notation", ""):
            return _tag("borderBox", _part("e", *node))
        case "menclose" if "strike" in node.get("notation", ""):
            sides = dict.fromkeys(["hideTop", "hideBot", "hideLeft", "hideRight", "strikeH"], "1")
            return _tag("borderBox", _part("e", *node), **sides)
    return _fenced(node) or _row(node)


def _stacked(base: str, mark: Element, above: bool) -> str:
    sign, side = mark.text_content(), "top" if above else "bot"
    if sign in ("―", "_"):
        return _tag("bar", base, pos=side)
    if sign in ("⏞", "⏟"):
        return _tag("groupChr", base, chr=sign, pos=side, vertJc="bot" if above else "top")
    if above and sign in ACCENTS:
        return _tag("acc", base, chr=ACCENTS[sign])
    return _tag("limUpp" if above else "limLow", base, _part("lim", mark))


def _fenced(row: Element) -> str:
    r"""Between \left and \right, or the brackets of a matrix."""
    ends = [end.get("data-mjx-texclass") for end in (*row[:1], *row[-1:])]
    if ends != ["OPEN", "CLOSE"] or len(row) < 3:
        return ""
    opening, closing = row[0].text_content(), row[-1].text_content()
    return _tag("d", _part("e", *row[1:-1]), begChr=opening, endChr=closing)


def _table(table: Element) -> str:
    if len(table) == 1 and "tagged" in table[0].classes:  # It is a table only to hold its tag.
        return _row(table[0])
    width, sides = max(map(len, table), default=0), table.get("columnalign", "center").split()
    columns = (_tag("mc", count="1", mcJc=sides[min(n, len(sides) - 1)]) for n in range(width))
    rows = (
        _tag("mr", *(_part("e", *cell) for cell in [*row, *[()] * (width - len(row))]))
        for row in table
    )
    return _tag("m", _tag("mPr", _tag("mcs", *columns)), *rows) if width else ""
