"""Displayed HTML made safe to put in our page: it runs nothing, and styles only itself."""

import re
from functools import cache
from html import escape

import css_inline
import nh3
import tinycss2

from labsheet.system.dom import Element, find, parse, serialise

from ..results import DISPLAY_TEX, TEX

_SIDES = ("", "-top", "-right", "-bottom", "-left")
# Nothing that could place an element outside its output, or bring in a font.
_PROPERTIES = {
    *["color", "background", "background-color", "opacity", "display", "float", "vertical-align"],
    *["font-size", "font-style", "font-weight", "font-variant", "text-align", "text-decoration"],
    *["text-indent", "text-transform", "white-space", "width", "height", "max-width"],
    *["border-collapse", "border-radius", "flex", "flex-direction", "flex-wrap", "gap"],
    *["align-items", "justify-content", "list-style-type"],
    *(f"padding{side}" for side in _SIDES),
    *(f"border{side}{part}" for side in _SIDES for part in ("", "-style", "-width", "-color")),
}
_TAGS = (nh3.ALLOWED_TAGS | {"tfoot"}) - {"area", "map", "nav", "header", "footer", "aside"}
_ATTRIBUTES = {
    "*": {"style", "title"},
    "a": {"href"},
    "img": {"src", "alt", "width", "height"},
    "ol": {"start"},
    "details": {"open"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
}
_BLOCKS = "p, div, li, tr, pre, br, caption, dt, dd, summary, h1, h2, h3, h4, h5, h6"


def inlined(html: str) -> Element:
    """The body, with the rules of its style sheets written into the elements that they match."""
    body = parse(css_inline.inline(html, link_tags="remove", resolve_css_variables=True)).body
    for font in find(body, "font"):
        font.tag = "span"
        if colour := font.get("color"):
            font.set("style", f"color: {colour}; {font.get('style', '')}")
    for hidden in find(body, "[style], [hidden]"):
        style = hidden.get("style", "")
        if re.search(r"display: *none", style) or ("hidden" in hidden.attrib and not style):
            if hidden.tag in ("td", "th"):
                hidden.clear()
            elif hidden is not body:
                hidden.drop_tree()
    return body


def inert(body: Element) -> Element:
    cleaned = nh3.clean(
        serialise(body),
        tags=_TAGS,
        clean_content_tags={"script", "style", "noscript", "title", "select", "button"},
        attributes=_ATTRIBUTES,
        attribute_filter=_checked,
        allowed_classes={"span": {TEX, DISPLAY_TEX}},
        url_schemes={"http", "https", "mailto", "data"},
    )
    return parse(f"<body>{cleaned}</body>").body


def text_in(body: Element) -> tuple[str, str]:
    """Its words, a block or a row to a line, and its HTML."""
    html = escape(body.text or "") + "".join(serialise(e) + escape(e.tail or "") for e in body)
    copy = parse(f"<body>{html}</body>").body
    for element in copy.iter():
        if element.tag != "pre":
            element.text = (element.text or "").replace("\n", " ")
        element.tail = (element.tail or "").replace("\n", " ")
    for image in find(copy, "img"):
        image.text = image.get("alt", "")
    for cell in find(copy, "td + *, th + *"):
        cell.text = f" | {cell.text}"
    for block in find(copy, _BLOCKS):
        block.text, block.tail = f"\n{block.text or ''}", f"\n{block.tail}"
    lines = (" ".join(line.split()) for line in copy.text_content().split("\n"))
    return "\n".join(filter(None, lines)), html.strip()


def _checked(tag: str, name: str, value: str) -> str | None:
    if name == "style":
        return _own_style(value) or None
    if name == "href" and not re.match(r"https?:|mailto:", value):
        return None  # A link to a file of the course would publish it.
    return value


@cache
def _own_style(style: str) -> str:
    """Without whatever refers to something outside it."""
    rules = (rule for rule in tinycss2.parse_blocks_contents(style) if rule.type == "declaration")
    values = ((rule.lower_name, tinycss2.serialize(rule.value).strip()) for rule in rules)
    outside = re.compile(r"(url|image-set|var|attr|env)\(", re.IGNORECASE)
    return ";".join(f"{n}:{v}" for n, v in values if n in _PROPERTIES and not outside.search(v))
