"""What Quarto puts around the content: the bars, their buttons and the table of contents."""

from copy import deepcopy

from labsheet.course.language import Language
from labsheet.system.dom import Element, find, inside, make, words_of

from .project import CONTENTS


def dress(page: Element, logo: str, language: Language) -> None:
    """Prepare the frame around the content, and mend what in it fails WCAG."""
    for header in find(page, "#quarto-header"):
        # Quarto's script makes room for a fixed header, but only above sections. Ours is sticky.
        header.classes -= {"fixed-top", "headroom"}
    page.body.classes.discard("nav-fixed")
    for sheet in find(page, "link.quarto-color-alternate"):
        sheet.set("media", "screen")  # Paper is white.
    _say_title_once(page)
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
        toggle.tag = "button"
        toggle.attrib.pop("href", None)
        toggle.attrib.update({"type": "button", "aria-label": language.say("light-or-dark")})
    for header in find(page, ".callout-header[data-bs-toggle]"):
        header.attrib.update({"role": "button", "tabindex": "0"})
        header.attrib.pop("aria-label", None)  # In English, and in the way of the title.
    for tab in find(page, ".panel-tabset > .nav-tabs a[aria-controls]"):  # To head it in print.
        page.get_element_by_id(tab.get("aria-controls")).set("data-label", words_of(tab))
    for sidebar in find(page, "#quarto-sidebar"):
        sidebar.set("aria-label", language.say("labs"))
    for title in find(page, "#toc-title"):
        title.text = title.text and title.text.replace(CONTENTS, language.say("contents"))
    for brand in find(page, "a.navbar-brand, .sidebar-title > a")[: 1 if logo else 0]:
        brand.insert(0, make("img", "ls-logo", src=logo, alt=""))


def _say_title_once(page: Element) -> None:
    """The home page has the same title as the site."""
    own = [words_of(heading) for heading in find(page, "main h1.title")]
    for title in find(page, "head > title"):
        if own and words_of(title) == f"{own[0]} – {own[0]}":
            title.text = own[0]
    for brand in find(page, ".navbar-title"):
        if words_of(brand) in own:
            brand.classes.add("visually-hidden")


def add_search(page: Element, label: str) -> None:
    """Its button shows once the script that makes it work has run."""
    button = make("button", "ls-search-button", make("i", "bi bi-search"), type="button")
    button.attrib.update({"aria-label": label, "title": label, "hidden": "hidden"})
    holders = find(page, ".navbar-container") or find(page, "#quarto-sidebar") or [page.body]
    holders[0].append(make("div", "", button, id="quarto-search"))


def add_to_phone_bar(page: Element, element: Element) -> None:
    """The slim bar that stays at the top of a narrow screen."""
    if not (bars := find(page, ".quarto-secondary-nav > div")):
        bars = [make("div", "container-fluid d-flex")]
        find(page, "#quarto-content")[0].addprevious(make("nav", "quarto-secondary-nav", *bars))
    bars[0].append(element)


def contents(page: Element) -> list[Element]:
    """Plain copies of the table of contents' links; with the subsections, if sections are few."""
    top = find(page, "#TOC > ul > li > a")
    both = find(page, "#TOC > ul > li > a, #TOC > ul > li > ul > li > a")
    return [
        make("a", "" if link in top else "ls-below", *inside(deepcopy(link)), href=link.get("href"))
        for link in (both if len(top) < 6 and len(both) < 25 else top)
    ]
