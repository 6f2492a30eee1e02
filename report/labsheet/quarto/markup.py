"""Quarto's markup, under names of our own, and in the plainer forms that paper needs."""

import re
from collections.abc import Iterator

from labsheet.system.dom import Element, find, inside, make, parse, swap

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
    "div.quarto-float-tbl": "ls-numbered-table",
    "figcaption.quarto-float-tbl": "ls-table-caption",
    ".quarto-figure-center": "ls-centred",
    ".quarto-layout-row": "ls-row",
    ".quarto-layout-cell": "ls-cell",
    ".callout-title-container": "ls-callout-title",
    ".callout-header[data-bs-toggle]": "ls-fold",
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
    for theirs, ours in _NAMES.items():
        for element in find(page, theirs):
            element.classes.add(ours)


def references(html: str) -> str:
    """The words of a page's bibliography."""
    entries = find(parse(html), ".csl-entry") if "csl-entry" in html else []
    return " ".join(entry.text_content() for entry in entries)


def formulas(root: Element) -> Iterator[tuple[Element, str, bool]]:
    """Each formula's element, its TeX, and whether it is displayed."""
    for span in find(root, "span.math"):
        yield span, span.text_content().strip()[2:-2].strip(), "display" in span.classes


def formula(tex: str, display: bool) -> Element:
    """As Quarto would have written it."""
    kind, text = ("display", rf"\[{tex}\]") if display else ("inline", rf"\({tex}\)")
    return make("span", f"math {kind} ls-tex", text)


def flatten(main: Element) -> None:
    """Boxes for callouts, tabs one below another, and each footnote where it is called."""
    _simplify_callouts(main)
    _unfold_tabs(main)
    _make_footnotes(main)


def _simplify_callouts(main: Element) -> None:
    for callout in reversed(find(main, "div.callout")):
        for label in find(callout, ".screen-reader-only"):
            label.drop_tree()
        kind = re.search(r"callout-(note|tip|warning|important|caution)", callout.get("class"))
        titles, bodies = (
            find(callout, ".ls-callout-title"),
            find(callout, ".callout-body-container"),
        )
        parts = [make("p", "ls-box-title", *inside(title)) for title in titles[:1]]
        parts += [make("div", "", *inside(body)) for body in bodies[:1]]
        box = make("div", f"ls-box ls-{kind[1] if kind else 'note'}", *parts)
        if callout.get("id"):
            box.set("id", callout.get("id"))
        swap(callout, box)


def _make_footnotes(main: Element) -> None:
    for link in find(main, "a.footnote-ref"):
        note = main.get_element_by_id(link.get("href")[1:])
        for back in find(note, ".footnote-back"):
            back.drop_tree()
        for paragraph in find(note, "p"):
            paragraph.tail = " "
            paragraph.drop_tag()
        swap(link, make("span", "ls-footnote", *inside(note)))
    for section in find(main, "#footnotes"):
        section.drop_tree()


def _unfold_tabs(root: Element) -> None:
    for tabs in find(root, ".panel-tabset > .nav-tabs"):
        for label in find(tabs, "a"):
            panel = root.get_element_by_id(label.get("aria-controls"))
            panel.insert(0, make("p", "ls-lead", make("strong", "", *inside(label))))
        tabs.drop_tree()


def drop_uncited(root: Element) -> None:
    """Remove the references that only removed text cited."""
    cited = {key for span in find(root, ".citation") for key in span.get("data-cites", "").split()}
    for entry in find(root, ".csl-entry"):
        if entry.get("id", "").removeprefix("ref-") not in cited:
            entry.drop_tree()
    for section in find(root, "#quarto-bibliography"):
        if not find(section, ".csl-entry"):
            section.drop_tree()
