"""A manuscript's blocks of prose, and what Pandoc alone makes of them."""

import re

from labsheet.system.dom import Element, find, make, parse, swap
from labsheet.worksheet import markdown

from . import pandoc

_ITEM = re.compile(r"([-+*]|\(?(\d+|[a-zA-Z#]|[ivx]+)[.)])\s")
_NOT_PLAIN = re.compile(r"[\[\]{}`]|<[^\s\d=]|\\[a-zA-Z]|^\W*\(@|:::", re.M)
_NOTE = re.compile(r"\[\^([\w-]+)\](?!:)")
_LABEL = re.compile(r" ?\{#(eq-[\w-]+)\}")
_LINK = re.compile(r"(?<![!^])\[[^][]*\]\([^()\s]*\)|\[[^][]*@[^][]*\](?![({])")
_MACRO = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator)\b")
_TAGS = {"p", "ul", "ol", "li", "blockquote", "em", "strong", "code", "a", "span", "br"}
_TAGS |= {"sub", "sup", "del"}


def split(text: str) -> list[str]:
    """The stretches between blank lines and fences, with each list in one piece."""
    blocks: list[str] = []
    text = re.sub(r"(?m)(\n\n:::+.*$|^:::+ *$)", r"\n\n\1\n\n", text)
    for block in re.split(r"\n(?:[ \t]*\n)+", text.strip("\n")):
        goes_on = re.match(r"\s|[:~]\s|Table:", block)
        if blocks and (goes_on or (_ITEM.match(block) and _ITEM.match(blocks[-1]))):
            blocks[-1] += f"\n\n{block}"
        else:
            blocks.append(block)
    return blocks


def is_plain(block: str) -> bool:
    """Whether all that Quarto would add to it is numbers and citations."""
    words = markdown.without(block, "code", "maths")
    for allowed in (_NOTE, _LABEL, _LINK):
        words = allowed.sub("", words)
    return not (_NOT_PLAIN.search(words) or _MACRO.search(block) or re.search(r"\{\{<|```", block))


def converted(texts: list[list[str]], among: list[str], page: Element) -> list[list[Element]]:
    """Each text's elements, from one call; or nothing, if one is more than plain prose.

    The macros are those defined `among` the page's blocks, and the equations' numbers the `page`'s.
    """
    macros = [block for block in among if _MACRO.search(block)]
    source = "\n\n<hr>\n\n".join("\n\n".join(map(_noted, text)) for text in (macros, *texts))
    html = pandoc.run(source, "--from=markdown", "--to=html", "--mathjax", "--wrap=none")
    html = html.replace("<blockquote>", '<blockquote class="blockquote">')
    bodies = [parse(f"<body>{part}</body>").body for part in html.split("<hr>")[1:]]
    for body in bodies:
        for formula in find(body, "span.math.display"):
            _number(formula, page)
        labelled = any("{#" in text for text in body.xpath(".//text()[not(parent::code)]"))
        if labelled or any(element.tag not in _TAGS for element in body.iterdescendants()):
            return []
    return list(map(list, bodies))


def labels(blocks: list[str]) -> list[str]:
    return _LABEL.findall("".join(blocks))


def _noted(block: str) -> str:
    """With each footnote's mark as a citation, since its note is elsewhere."""
    for note in reversed(list(_NOTE.finditer(markdown.without(block, "code", "maths")))):
        block = (
            f'{block[: note.start()]}<span class="citation">{note[1]}</span>{block[note.end() :]}'
        )
    return block


def _number(formula: Element, page: Element) -> None:
    label = _LABEL.match(formula.tail or "")
    old = page.get_element_by_id(label[1], None) if label else None
    if label and old is not None and (tag := re.search(r"\\tag\{\d+\}\\\]$", old.text_content())):
        tex = formula.text.removesuffix(r"\]")
        formula.text = tex + " " * (not tex.endswith("\n")) + tag[0]
        formula.tail = formula.tail[label.end() :]
        swap(formula, holder := make("span", id=label[1]))
        holder.append(formula)
