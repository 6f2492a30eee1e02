"""What Quarto puts around the content: the bars, the list of labs, the contents and the search."""

from copy import deepcopy
from html import escape

from labsheet.course.language import Language
from labsheet.system.dom import Element, find, inside, make

from .project import CONTENTS, NAVIGATION

# Where the assembled site puts its list of labs.
NAVIGATION_MARK = "<labsheet-navigation></labsheet-navigation>"


def dress(page: Element, logo: str, language: Language) -> None:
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
        button.set("aria-label", language.say("all-labs"))
        button.append(make("span", "ls-menu-label", language.say("all-labs")))
    for heading in find(page, "main .d-none.d-lg-block"):
        heading.classes -= {"d-none", "d-lg-block"}
    for toggle in find(page, ".quarto-color-scheme-toggle"):
        toggle.attrib.update({"role": "button", "aria-label": language.say("light-or-dark")})
    for header in find(page, ".callout-header[data-bs-toggle]"):
        header.attrib.update({"role": "button", "tabindex": "0"})
    for sidebar in find(page, "#quarto-sidebar"):
        sidebar.set("aria-label", language.say("labs"))
    for title in find(page, "#toc-title"):
        title.text = title.text.replace(CONTENTS, language.say("contents"))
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
