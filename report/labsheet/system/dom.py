"""Short ways to read and write HTML with lxml."""

import re
from functools import cache
from typing import Any

from lxml import html
from lxml.cssselect import CSSSelector

Element = Any  # lxml ships no types.

_PARSER = html.HTMLParser(remove_comments=True, huge_tree=True)
_FORBIDDEN = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(text: str) -> Element:
    return html.document_fromstring(text, parser=_PARSER)


def serialise(element: Element) -> str:
    return str(html.tostring(element, encoding="unicode", with_tail=False))


@cache
def _selector(css: str) -> Any:
    return CSSSelector(css, translator="html")


def find(root: Element, css: str) -> list[Element]:
    return list(_selector(css)(root))


def enclosing(element: Element, css_class: str) -> Element | None:
    return next((above for above in element.iterancestors() if css_class in above.classes), None)


def printable(text: str) -> str:
    """`text` without the control characters that HTML cannot hold."""
    return _FORBIDDEN.sub("\ufffd", text)


def make(tag: str, css_class: str = "", *parts: str | Element, **attributes: str) -> Element:
    """An element of `parts`, where a string is always text. `data_x` sets `data-x`."""
    element = _PARSER.makeelement(tag, {"class": css_class} if css_class else {})
    for name, value in attributes.items():
        element.set(name.rstrip("_").replace("_", "-"), printable(value))
    for part in parts:
        if not isinstance(part, str):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + printable(part)
        else:
            element.text = (element.text or "") + printable(part)
    return element


def swap(old: Element, new: Element) -> None:
    """Put `new` in the place of `old`, keeping the text that follows."""
    new.tail, old.tail = old.tail, None
    old.getparent().replace(old, new)


def inside(element: Element) -> list[str | Element]:
    """An element's content, as parts for `make`."""
    return [element.text or "", *element]


def items_skipped(listing: Element) -> int:
    """How many numbers or letters a list passes over before its first item."""
    start = listing.get("start", "")
    return int(start) - 1 if start.isdigit() else 0


def words_of(element: Element) -> str:
    return " ".join(element.text_content().split())
