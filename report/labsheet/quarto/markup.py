"""Quarto's HTML, read and put into the shape that the rest of labsheet expects."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from html import escape

from labsheet.system.dom import Element, enclosing, find, inside, make, parse

from .project import NAVIGATION

# Where the assembled site puts its list of labs.
NAVIGATION_MARK = "<labsheet-navigation></labsheet-navigation>"


def read(html: str) -> Element:
    page = parse(html)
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
    _renumber(page)
    _place_footnotes(page)
    return page


def content(page: Element) -> Element:
    return find(page, "main")[0]


def unresolved(page: Element) -> Iterator[str]:
    """Cross-references and citations that point at nothing, as their author typed them."""
    for reference in find(page, ".quarto-unresolved-ref"):
        yield "@" + reference.text_content().lstrip("?@")
    for strong in find(page, "main strong"):
        if (strong.text or "").startswith("?@"):
            yield strong.text[1:]
    for citation in find(page, "span.citation"):
        for key in citation.get("data-cites", "").split():
            if page.get_element_by_id(f"ref-{key}", None) is None:
                yield f"@{key}"


def formulas(root: Element) -> Iterator[tuple[Element, str, bool]]:
    """Each formula's element, its TeX, and whether it is displayed."""
    for span in find(root, "span.math"):
        yield span, span.text_content().strip()[2:-2].strip(), "display" in span.classes


def callouts(root: Element) -> Iterator[tuple[Element, str, list[Element], list[Element]]]:
    """Each callout's element, its kind, and the elements that hold its title and its body."""
    for callout in reversed(find(root, "div.callout")):
        for label in find(callout, ".screen-reader-only"):
            label.drop_tree()
        kind = re.search(r"callout-(note|tip|warning|important|caution)", callout.get("class"))
        titles = find(callout, ".callout-title-container")[:1]
        yield (
            callout,
            kind[1] if kind else "note",
            titles,
            find(callout, ".callout-body-container")[:1],
        )


def unfold_tabs(root: Element) -> None:
    """Set the panels of each tabset one below another, under their labels."""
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


def dress(page: Element, logo: str) -> None:
    """Prepare the frame around the content, and mend what in it fails WCAG."""
    for item in find(page, "li.sidebar-item"):
        if NAVIGATION in item.text_content():
            item.getparent().replace(item, make("labsheet-navigation"))
    for crumb in find(page, ".quarto-secondary-nav-title, .quarto-page-breadcrumbs"):
        crumb.drop_tree()
    for bar in find(page, ".quarto-secondary-nav a.flex-grow-1"):
        bar.drop_tree()
    for button in find(page, ".quarto-secondary-nav button"):
        button.attrib.pop("role", None)
        button.set("aria-label", "All labs")
        button.append(make("span", "ls-menu-label", "All labs"))
    for heading in find(page, "main .d-none.d-lg-block"):
        heading.classes -= {"d-none", "d-lg-block"}
    for toggle in find(page, ".quarto-color-scheme-toggle"):
        toggle.attrib.update({"role": "button", "aria-label": "Switch between light and dark"})
    for header in find(page, ".callout-header[data-bs-toggle]"):
        header.attrib.update({"role": "button", "tabindex": "0"})
    for sidebar in find(page, "#quarto-sidebar"):
        sidebar.set("aria-label", "Labs")
    for brand in find(page, "a.navbar-brand")[: 1 if logo else 0]:
        brand.insert(0, make("img", "ls-logo", src=logo, alt=""))


def contents(page: Element) -> list[Element]:
    """Plain copies of the table of contents' links; with the subsections, if sections are few."""
    top = find(page, "#TOC > ul > li > a")
    both = find(page, "#TOC > ul > li > a, #TOC > ul > li > ul > li > a")
    return [
        make("a", "" if link in top else "ls-below", *inside(deepcopy(link)), href=link.get("href"))
        for link in (both if len(top) < 6 and len(both) < 25 else top)
    ]


def navigation(links: list[tuple[str, str]], current: str) -> str:
    here = ' active" aria-current="page'
    return "".join(
        '<li class="sidebar-item"><div class="sidebar-item-container">'
        f'<a href="{href}" class="sidebar-item-text sidebar-link{here if href == current else ""}">'
        f'<span class="menu-text">{escape(title)}</span></a></div></li>'
        for href, title in links
    )


def search_entry(href: str, title: str, section: str, text: str) -> dict[str, str]:
    # Quarto's search shows these as HTML.
    fields = {"title": title, "section": section, "text": text}
    return {"objectID": href, "href": href} | {k: escape(v, quote=False) for k, v in fields.items()}


def _renumber(page: Element) -> None:
    """Give what is numbered in a solution a series of its own, so editions agree on the rest."""
    exercises = find(page, ".ls-exercise")
    counts: Counter[tuple[str, str]] = Counter()
    numbers = {}
    for item in find(page, "main .quarto-float[id], main .theorem[id], main span[id^='eq-']"):
        if (
            find(item, "figcaption")[:1]
            and "quarto-subfloat-caption" in find(item, "figcaption")[-1].classes
        ):
            continue
        series = ""
        if enclosing(item, "ls-solution") is not None:
            series = f"S{exercises.index(enclosing(item, 'ls-exercise')) + 1}."
        if item.tag == "span":
            label, pattern = find(item, ".math")[0], r"(?<=\\tag\{)\d+(?=\}\s*\\\]$)"
        elif "theorem" in item.classes:
            label, pattern = (find(item, ".theorem-title strong") or [item])[0], r"(?<=\s)\d+"
        else:
            label, pattern = (item.xpath("figure/figcaption") or [item])[0], r"(?<=\xa0)\d+"
        if re.search(pattern, label.text or ""):
            kind = item.get("id").partition("-")[0]
            counts[kind, series] += 1
            number = numbers[f"#{item.get('id')}"] = f"{series}{counts[kind, series]}"
            label.text = re.sub(pattern, number, label.text, count=1)
            if label.tag == "figcaption":
                _set_off_label(label, number)
    for link in find(page, "a.quarto-xref"):
        if link.get("href") in numbers:
            for part in link.iter():
                part.text = part.text and re.sub(r"\d+$", numbers[link.get("href")], part.text)


def _set_off_label(caption: Element, number: str) -> None:
    before, _, after = caption.text.partition(number)
    label = make("span", "ls-label", f"{before.strip()}\xa0{number}")
    label.tail = " " + after.removeprefix(":").lstrip()
    caption.text = ""
    caption.insert(0, label)


def _place_footnotes(page: Element) -> None:
    """A solution's notes move into it, where they are hidden and dropped along with it."""
    counts: Counter[Element] = Counter()
    for link in find(page, "a.footnote-ref"):
        solution = enclosing(link, "ls-solution")
        counts[solution] += 1
        note = page.get_element_by_id(link.get("href")[1:], None)
        if solution is None or note is None:
            link[0].text = str(counts[solution])
            continue
        link[0].text = "†" * counts[solution]
        link.drop_tag()
        for back in find(note, ".footnote-back"):
            back.drop_tree()
        note.tag = "div"
        note.attrib.clear()
        note.set("class", "ls-note")
        note[0].text = f"{'†' * counts[solution]} {note[0].text or ''}"
        solution.insert(len(solution) - 1, note)
    for section in find(page, "#footnotes"):
        if not find(section, "li"):
            section.drop_tree()
