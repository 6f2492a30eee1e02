"""The search index of a page: one entry for each paragraph, table and block of code or output."""

from collections.abc import Iterator

from labsheet.system.dom import Element, find, words_of

# Solutions and hints stay out even when open: a search must not spoil an exercise.
_LEFT_OUT = """.ls-solution, .ls-hint, .ls-check, .ls-spoiler, .ls-withheld, .ls-bar, .ls-byline,
    .ls-references, labsheet-with-labs, svg, labsheet-svg, style, script, noscript, template"""
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {*_HEADINGS, "p", "pre", "table", "li", "dt", "dd", "figcaption", "summary", "div"}


def entries(name: str, main: Element) -> list[dict[str, str]]:
    """Gives each passage an id, for its entry to lead to."""
    left_out = set(find(main, _LEFT_OUT))
    title, section = next(map(words_of, find(main, "h1")), name), ""
    found: list[dict[str, str]] = []
    for block in list(_blocks(main, left_out)):
        text = "".join(_own_text(block, left_out))
        if not (text := text.strip() if block.tag == "pre" else " ".join(text.split())):
            continue
        target = block
        if block.tag in _HEADINGS[1:] and block.getparent().tag == "section":
            target, section = block.getparent(), text
        if not target.get("id"):
            target.set("id", f"ls-passage-{len(found) + 1}")
        kind = "heading" if block.tag in _HEADINGS else "code" if block.tag == "pre" else "text"
        href = f"{name}.html#{target.get('id')}"
        found.append({"href": href, "title": title, "section": section, "text": text, "kind": kind})
    return found


def _blocks(element: Element, left_out: set[Element]) -> Iterator[Element]:
    for child in element:
        if child not in left_out:
            if child.tag in _BLOCKS:
                yield child
            yield from _blocks(child, left_out)


def _own_text(element: Element, left_out: set[Element]) -> Iterator[str]:
    """Without that of the blocks inside it, which are passages of their own."""
    yield element.text or ""
    for child in element:
        if child not in left_out and child.tag not in _BLOCKS:
            yield from _own_text(child, left_out)
        yield " " * (child.tag in ("td", "th", "caption", "br", *_BLOCKS)) + (child.tail or "")
