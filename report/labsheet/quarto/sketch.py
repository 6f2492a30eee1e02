"""Quarto's page for a manuscript whose prose has been edited, foretold without Quarto.

Pandoc alone converts the changed paragraphs and lists, as they were and as they are. Where its
old blocks stand in Quarto's old page, letter for letter, its new ones take their place. Anything
that Quarto might treat otherwise, or that reaches beyond its block, gives no sketch.
"""

import re
from copy import deepcopy
from difflib import SequenceMatcher

from labsheet.system.dom import Element, find, parse, serialise, swap
from labsheet.worksheet import markdown

from . import pandoc
from .manuscript import BLOCK, TEXT

_ITEM = re.compile(r"([-+*]|\(?(\d+|[a-zA-Z#]|[ivx]+)[.)])\s")
_NOT_PLAIN = re.compile(r"[\[\]{}<`]|\\[a-zA-Z]|\(@|:::")
_LINK = re.compile(r"(?<![!^])\[[^][]*\]\([^()\s]*\)|\[[^][]*@[^][]*\](?![({])")
_MACRO = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator)\b")
_TAGS = {"p", "ul", "ol", "li", "blockquote", "em", "strong", "code", "a", "span", "br"}
_TAGS |= {"sub", "sup", "del"}
_HOLDS_PROSE = "main, main section:not([role]), main div[class*='ls-'], .callout-body, .tab-pane"
_CITED = "a.quarto-xref, span.citation"


def sketched(before: str, html: str, after: str) -> str | None:
    """`html` is what Quarto made of the markdown `before`. Gives what it would make of `after`."""
    old, new = _blocks(before), _blocks(after)
    edits, numbers = [], dict[str, str]()
    a, b = ([TEXT.sub("Zt", block) for block in blocks] for blocks in (old, new))
    for kind, start, end, first, last in SequenceMatcher(None, a, b, False).get_opcodes():
        if kind == "equal":
            were, are = (TEXT.findall("\n".join(s)) for s in (old[start:end], new[first:last]))
            numbers |= dict(zip(were, are, strict=True))
        elif start < end:
            edits.append((old[start:end], new[first:last]))
        elif _is_plain(old[start - 1]):  # What is new is found by its neighbour.
            edits.append((old[start - 1 : end], new[first - 1 : last]))
        else:
            edits.append((old[start : end + 1], new[first : last + 1]))
    texts = [side for edit in edits for side in edit]
    if not all(was for was, _ in edits) or not all(_is_plain(b) for side in texts for b in side):
        return None
    if any(BLOCK.findall("".join(was)) != BLOCK.findall("".join(now)) for was, now in edits):
        return None
    converted = _converted(texts, [block for block in old if _MACRO.search(block)])
    root = parse(html)
    places = [_stretch(root, was) for was in converted[::2]]
    taken = [element for place in places for element in place]
    if len(converted) != len(texts) or not all(places) or len(set(taken)) < len(taken):
        return None
    links = _cross_references(root, before)
    for place, was, now in zip(places, converted[::2], converted[1::2], strict=True):
        if not _cite(now, was, place, links):
            return None
    for number, place in enumerate(places):
        for element in place[1:]:
            element.drop_tree()
        swap(place[0], place[0].makeelement(f"labsheet-edit-{number}"))
    text = TEXT.sub(lambda found: f"Zt{numbers.get(found[1], found[1])}tZ", serialise(root))
    return re.sub(
        r"<labsheet-edit-(\d+)></[^>]*>",
        lambda found: "\n".join(map(serialise, converted[2 * int(found[1]) + 1])),
        text,
    )


def _blocks(text: str) -> list[str]:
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


def _is_plain(block: str) -> bool:
    words = _LINK.sub("", markdown.without(block, "code", "maths"))
    return not (_NOT_PLAIN.search(words) or _MACRO.search(block) or re.search(r"\{\{<|```", block))


def _converted(texts: list[list[str]], macros: list[str]) -> list[list[Element]]:
    """Each text's elements, from one call. Nothing, if one is more than plain prose."""
    source = "\n\n<hr>\n\n".join("\n\n".join(blocks) for blocks in (macros, *texts))
    html = pandoc.run(source, "--from=markdown", "--to=html", "--mathjax", "--wrap=none")
    html = html.replace("<blockquote>", '<blockquote class="blockquote">')
    parts = [list(parse(f"<body>{part}</body>").body) for part in html.split("<hr>")[1:]]
    plain = all(e.tag in _TAGS for part in parts for block in part for e in block.iter())
    return parts if plain else []


def _stretch(root: Element, blocks: list[Element]) -> list[Element]:
    """The one run of Quarto's elements that reads as `blocks` do."""
    wanted, found = list(map(_reading, blocks)), []
    start = (blocks[0].text or "").strip() if blocks else ""
    for holder in find(root, _HOLDS_PROSE) if blocks else ():
        children = list(holder)
        for at, child in enumerate(children):
            if child.tag == blocks[0].tag and (child.text or "").strip() == start:
                run = children[at : at + len(blocks)]
                found += [run] if list(map(_reading, run)) == wanted else []
    return found[0] if len(found) == 1 else []


def _reading(block: Element) -> str:
    block = deepcopy(block)
    for citation in find(block, _CITED):
        swap(citation, citation.makeelement("cite"))
    return " ".join(serialise(block).split())


def _cross_references(root: Element, text: str) -> dict[str, Element]:
    """Quarto's link for each label that the author has only ever referred to plainly."""
    styled = " ".join(re.findall(r"\[[^][]*@[^][]*\]|-@\S+|@[A-Z]\S+", text)).lower()
    links = {f"@{link.get('href')[1:]}": link for link in find(root, "main a.quarto-xref")}
    return {typed: link for typed, link in links.items() if typed.lower() not in styled}


def _cite(
    now: list[Element], was: list[Element], place: list[Element], links: dict[str, Element]
) -> bool:
    """Gives the citations in `now` the form that Quarto gave them, if it has met them all."""
    old, theirs, new = ([c for b in side for c in find(b, _CITED)] for side in (was, place, now))
    known = links | {c.text_content(): made for c, made in zip(old, theirs, strict=True)}
    if any(citation.text_content() not in known for citation in new):
        return False
    made = [known[citation.text_content()] for citation in new]
    for citation, element in zip(new, made, strict=True):
        swap(citation, deepcopy(element))
    # The works cited, and their order, decide the bibliography.
    return [e for e in made if e.tag == "span"] == [e for e in theirs if e.tag == "span"]
