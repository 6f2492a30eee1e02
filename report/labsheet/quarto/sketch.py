"""Quarto's page for a manuscript whose prose has been edited, foretold without Quarto.

Pandoc alone converts the changed blocks, as they were and as they are. Where its
old blocks stand in Quarto's old page, letter for letter, its new ones take their place. Anything
that Quarto might treat otherwise, or that reaches beyond its block, gives no sketch.
"""

import re
from copy import deepcopy
from difflib import SequenceMatcher

from labsheet.system.dom import Element, find, make, parse, serialise, swap

from .blocks import converted, is_plain, labels, split
from .manuscript import BLOCK, TEXT

Edit = tuple[list[str], list[str]]  # Blocks as they were, and as they are.

_HOLDS_PROSE = """main, main section:not([role]), main div[class*='ls-'], .callout-body, .tab-pane,
    figcaption"""
_CITED = "a.quarto-xref, a.footnote-ref, span.citation"


def sketched(before: str, html: str, after: str) -> str | None:
    """`html` is what Quarto made of the markdown `before`. Gives what it would make of `after`."""
    edits, numbers = _compared(old := split(before), split(after))
    if not edits:
        return html
    if not all(map(_stays_put, edits)):
        return None
    root = parse(html)
    made = converted([side for edit in edits for side in edit], old, root)
    captions = _captions_as_paragraphs(root)
    places = [_stretch(root, was) for was in made[::2]]
    taken = [element for place in places for element in place]
    if len(made) != 2 * len(edits) or not all(places) or len(set(taken)) < len(taken):
        return None
    links, texts = _cross_references(root, before), []
    for place, was, now in zip(places, made[::2], made[1::2], strict=True):
        is_caption = place[0] in captions
        if not _cite(now, was, place, links) or (is_caption and [e.tag for e in now] != ["p"]):
            return None
        text = "\n".join(map(serialise, now))
        texts.append(text.removeprefix("<p>").removesuffix("</p>") if is_caption else text)
        for element in place[1:]:
            element.drop_tree()
        swap(place[0], make("labsheet-edit", "", str(len(texts) - 1)))
    for caption in set(captions) - set(taken):
        caption.drop_tag()
    page = TEXT.sub(lambda found: f"Zt{numbers.get(found[1], found[1])}tZ", serialise(root))
    return re.sub(r"<labsheet-edit>(\d+)</labsheet-edit>", lambda at: texts[int(at[1])], page)


def _compared(old: list[str], new: list[str]) -> tuple[list[Edit], dict[str, str]]:
    """The edits, and the new number of each value outside them."""
    edits, numbers = list[Edit](), dict[str, str]()
    a, b = ([TEXT.sub("Zt", block) for block in blocks] for blocks in (old, new))
    for kind, start, end, first, last in SequenceMatcher(None, a, b, False).get_opcodes():
        if kind == "equal":
            were, are = (TEXT.findall("\n".join(s)) for s in (old[start:end], new[first:last]))
            numbers |= dict(zip(were, are, strict=True))
        elif start < end:
            edits.append((old[start:end], new[first:last]))
        elif is_plain(old[start - 1]) and start > 1 and not old[start - 1].startswith("#"):
            edits.append((old[start - 1 : end], new[first - 1 : last]))  # Found by its neighbour.
        else:
            edits.append((old[start : end + 1], new[first : last + 1]))
    return edits, numbers


def _stays_put(edit: Edit) -> bool:
    """Whether it leaves the rest of the page as it is."""
    was, now = ((BLOCK.findall("".join(side)), labels(side)) for side in edit)
    return bool(edit[0]) and was == now and all(is_plain(b) for side in edit for b in side)


def _captions_as_paragraphs(root: Element) -> list[Element]:
    """Puts the words that follow each figure's number into a paragraph, as they were typed."""
    paragraphs = []
    for caption in find(root, "figcaption.quarto-float-fig"):
        if found := re.match(r"(\s*\S+\xa0[\w.]+: )(.*)", caption.text or "", re.S):
            paragraphs.append(words := make("p", "", found[2], *caption))
            last, end = (words[-1], "tail") if len(words) else (words, "text")
            setattr(last, end, (getattr(last, end) or "").removesuffix("\n"))
            caption.text, words.tail = found[1], "\n"
            caption.append(words)
    return paragraphs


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
    # The works cited decide the bibliography, and the order of the notes their numbers.
    are, were = ([e for e in side if "quarto-xref" not in e.classes] for side in (made, theirs))
    return are == were
