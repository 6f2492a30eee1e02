"""Jupyter's rules for lists, quotations and tables, put in a form that Pandoc reads alike.

Pandoc wants a blank line above each block, and finds lists, tables and settings where Jupyter
finds none. So a CommonMark parser says what the blocks are, and they are written out plainly.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from labsheet.course.outline.nodes import Line, text_of

# At the start of a line: Pandoc's further lists, definitions, captions and line blocks.
_PANDOC_ONLY = re.compile(
    r"^(\(?(?:[A-Za-z]|[ivxlc]+|[IVXLC]+|\d+|#|@\w*)(?=[.)](?:\s|$))|Table(?=:)|(?=[:~|+-]+(?:\s|$)))"
)
_RULERS = {"": "---", "left": ":--", "center": ":-:", "right": "--:"}


def with_pandoc_blocks(lines: list[Line]) -> list[Line]:
    return _blocks(SyntaxTreeNode(_parser().parse(text_of(lines))), lines)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().enable("table").disable(["reference", "inline"])


def _blocks(parent: SyntaxTreeNode, lines: list[Line]) -> list[Line]:
    written: list[Line] = []
    for node in parent.children:
        first = (node.map or (0, 0))[0]
        tight = node.type.endswith("_list") and parent.type == "list_item"
        if written and not (tight and parent.children[0].hidden):
            written.append(Line("", lines[first].place))
        if node.type.endswith("_list"):
            written += _list(node, lines)
        elif node.type == "blockquote":
            written += [Line(f"> {text}", place) for text, place in _blocks(node, lines)]
        else:
            texts = enumerate(_leaf(node), first)
            written += [Line(text, lines[min(n, len(lines) - 1)].place) for n, text in texts]
    return written


def _list(node: SyntaxTreeNode, lines: list[Line]) -> list[Line]:
    written: list[Line] = []
    loose = any(b.type == "paragraph" and not b.hidden for i in node.children for b in i.children)
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        place = lines[(item.map or (0, 0))[0]].place
        marker = f"{number}. " if node.type == "ordered_list" else "- "
        first, *rest = _blocks(item, lines) or [Line("", place)]
        first = first._replace(text=re.sub(r"^\[([ xX])\] ", _tick_box, first.text))
        written += [Line("", place)] * (loose and bool(written))
        written.append(Line(marker + first.text, first.place))
        written += [Line(" " * len(marker) + text, at) for text, at in rest]
    return written


def _tick_box(found: re.Match[str]) -> str:
    """As an entity, of which Pandoc makes no form control."""
    return "&#9744;&nbsp;" if found[1] == " " else "&#9745;&nbsp;"


def _leaf(node: SyntaxTreeNode) -> list[str]:
    match node.type:
        case "paragraph":
            texts = node.children[0].content.split("\n")
            return [_PANDOC_ONLY.sub(r"\1\\", text.lstrip(), count=1) for text in texts]
        case "heading":  # Within a list or a quotation, it starts no section.
            return [f"**{text.strip('* ')}**" for text in node.children[0].content.split("\n")]
        case "fence" | "code_block":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.content))])
            language = re.sub(r"[^\w+-]", "", (node.info.split() or [""])[0])
            return [fence + language, *node.content.splitlines(), fence]
        case "table":
            rows = [row.children for part in node.children for row in part.children]
            cells = [[c.children[0].content.replace("|", r"\|") for c in row] for row in rows]
            sides = (str(c.attrs.get("style", "")).partition(":")[2] for c in rows[0])
            cells.insert(1, [_RULERS[side] for side in sides])
            return [f"| {' | '.join(row)} |" for row in cells]
        case "html_block":  # Pandoc reads markdown in it, and would take an indent for code.
            texts = node.content.splitlines()
            return texts if "<pre" in node.content.lower() else [text.strip() for text in texts]
    return ["* * *"]
