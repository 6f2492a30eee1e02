"""The lecturer's markdown as HTML that needs no script, with its mathematics as MathML."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from labsheet.quarto import pandoc
from labsheet.system.dom import Element, find, make, parse, serialise, swap
from labsheet.worksheet.markdown import has_markup

_BREAK = "ZbreakZ"


class Typeset:
    """Pandoc is run once, on all the texts that the pages will ask for."""

    def __init__(self, passages: Iterable[str], lines: Iterable[str]) -> None:
        # A word in front makes a line one paragraph, whatever it starts with.
        sources = {text: f"Zz {text}" for text in lines if has_markup(text)}
        blocks = [text for text in dict.fromkeys(passages) if text]
        made = _converted([*sources.values(), *blocks])
        self._lines = {
            text: Markup(_within(body[0]).removeprefix("Zz "))
            for text, body in zip(sources, made, strict=False)
        }
        self._passages = {
            text: Markup(_within(body))
            for text, body in zip(blocks, made[len(sources) :], strict=True)
        }

    def line(self, text: str) -> Markup:
        """Any text that was not given beforehand, such as a student's, stays text."""
        return self._lines.get(text) or escape(text)

    def passage(self, text: str) -> Markup:
        return self._passages[text]


def _converted(texts: list[str]) -> list[Element]:
    if not texts:
        return []
    reader = "--from=markdown-yaml_metadata_block-auto_identifiers-implicit_figures-citations"
    html = pandoc.run(f"\n\n{_BREAK}\n\n".join(texts), reader, "--mathml", "--wrap=none")
    pieces = html.split(f"<p>{_BREAK}</p>")
    if len(pieces) != len(texts) and len(texts) > 1:  # One left something open, and ran on.
        return [body for text in texts for body in _converted([text])]
    return [_tidied(piece) for piece in pieces[: len(texts)]]


def _tidied(html: str) -> Element:
    body = parse(f"<body>{html}</body>").body
    for unwanted in find(body, "annotation, script, style"):
        unwanted.drop_tree()
    for picture in find(body, "img"):  # Its file is not beside these pages.
        swap(picture, make("em", "", picture.get("alt", "")))
    for box in find(body, "div[title]"):
        box.insert(0, make("p", "", make("strong", "", box.attrib.pop("title"))))
    return body


def _within(element: Element) -> str:
    inner = (serialise(child) + str(escape(child.tail or "")) for child in element)
    return str(escape(element.text or "")) + "".join(inner)
