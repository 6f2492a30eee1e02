"""Quarto's markup, under names of our own."""

import re
from collections.abc import Iterator

from labsheet.system.dom import Element, find, make, parse, swap, words_of

# All that the formats and their style sheets need to know of Quarto's names.
_NAMES = {
    "#title-block-header": "ls-title",
    ".subtitle": "ls-subtitle",
    ".quarto-title-meta:not(:has(p))": "ls-unprinted",
    "section.level2[id]": "ls-section",
    ".header-section-number": "ls-number",
    "span.math": "ls-tex",
    "div.sourceCode": "ls-listing",
    "code.sourceCode": "ls-coloured",
    "table.table": "ls-prose-table",
    "figure.quarto-float-tbl": "ls-numbered-table",
    "figcaption.quarto-float-tbl": "ls-table-caption",
    ".quarto-figure-center": "ls-centred",
    ".quarto-layout-row": "ls-row",
    ".quarto-layout-cell": "ls-cell",
    ".callout-title-container": "ls-callout-title",
    ".callout-header[data-bs-toggle]": "ls-fold",
    ".column-margin": "ls-margin",
    ".quarto-title-meta-contents": "ls-title-fact",
    ".quarto-title-meta-heading, .block-title": "ls-title-label",
    ".theorem:not(.ls-exercise), .proof": "ls-statement",
    ".abstract": "ls-abstract",
    ".smallcaps": "ls-small-capitals",
    ".quarto-figure-left": "ls-flush-left",
    ".quarto-figure-right": "ls-flush-right",
    "main div[style^='page-break-after']": "ls-page-break",
    "div[id^='ojs-cell']": "ls-scripted",
    "main pre.mermaid, main svg:not(svg *)": "ls-drawing",
    "#refs": "ls-references",
    ".csl-entry": "ls-reference",
}


def tidy(page: Element) -> None:
    # Quarto's loader for MathJax, and a polyfill from the network. Our formulas are pictures.
    for script in find(page, "head > script"):
        source = script.get("src", "")
        if source == "unused" or "polyfill" in source or "typesetMath" in (script.text or ""):
            script.drop_tree()
    for link in find(page, "a[href]"):
        link.set("href", re.sub(r"^(?:\./|/(?!/))?([\w-]+)\.qmd\b", r"\1.html", link.get("href")))
    for label in find(page, "main .screen-reader-only"):
        label.text = f"{label.text or ''} "
    for exercise in find(page, ".ls-exercise"):
        exercise[0].set("class", "ls-exercise-head")
        for label in find(exercise[0], ".theorem-title"):
            label.set("class", "ls-exercise-number")
            label.text = label.text_content()
            label[:] = []
    for document in find(page, "main embed[src$='.pdf'][alt], main figure embed[src$='.pdf']"):
        document.tag = "img"  # The formats make a picture of its first page.
        for swallowed in reversed(list(document)):  # lxml does not know that an embed is empty.
            document.addnext(swallowed)
        document.tail, document.text = (document.text or "") + (document.tail or ""), None
    for number, drawing in enumerate(find(page, ".cell pre.mermaid, .cell svg:not(svg *)")):
        drawing.set("data-drawing", str(number))
        if drawing.tag == "svg":
            _size_graph(drawing)
    for code in find(page, "main pre:not(.sourceCode) > code"):  # In no language that it knows.
        swap(block := code.getparent(), listing := make("div", "ls-listing"))
        listing.append(block)
    for theirs, ours in _NAMES.items():
        for element in find(page, theirs):
            element.classes.add(ours)


def references(html: str) -> str:
    """The words of a page's bibliography."""
    entries = find(parse(html), ".csl-entry") if "csl-entry" in html else []
    return " ".join(entry.text_content() for entry in entries)


def _size_graph(svg: Element) -> None:
    """Quarto gives every graph of Graphviz's the size of a plot, and no name."""
    *_, width, height = map(float, svg.get("viewbox", "0 0 500 360").split())
    if (svg.get("width"), svg.get("height")) == ("672", "480"):
        svg.attrib.update({"width": f"{width * 4 / 3:.0f}", "height": f"{height * 4 / 3:.0f}"})
    labels = ", ".join(map(words_of, svg.iter("text")))
    svg.attrib.update(
        {"style": "max-width: 100%; height: auto", "role": "img", "aria-label": labels}
    )


def formulas(root: Element) -> Iterator[tuple[Element, str, bool]]:
    """Each formula's element, its TeX, and whether it is displayed."""
    for span in find(root, "span.math"):
        yield span, span.text_content().strip()[2:-2].strip(), "display" in span.classes


def formula(tex: str, display: bool) -> Element:
    """As Quarto would have written it."""
    kind, text = ("display", rf"\[{tex}\]") if display else ("inline", rf"\({tex}\)")
    return make("span", f"math {kind} ls-tex", text)


def drop_uncited(root: Element) -> None:
    """Remove the references that only removed text cited."""
    cited = {key for span in find(root, ".citation") for key in span.get("data-cites", "").split()}
    for entry in find(root, ".csl-entry"):
        if entry.get("id", "").removeprefix("ref-") not in cited:
            entry.drop_tree()
    for section in find(root, "#quarto-bibliography"):
        if not find(section, ".csl-entry"):
            section.drop_tree()
