"""A sheet as a page of the site."""

import copy
import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from labsheet.errors import Problem
from labsheet.quarto import markup
from labsheet.system.cache import Cache
from labsheet.system.dom import Element, find, make, serialise, swap, words_of

from .maths import Formula, typeset
from .page import Sheet

# Filled when the site is assembled, since what there is to link to depends on the build.
DOWNLOADS_MARK = "<labsheet-downloads></labsheet-downloads>"
ASSETS = "site_libs/labsheet"


@dataclass(frozen=True)
class WebPage:
    html: str
    search: list[dict[str, str]]
    anchors: list[str]
    links: dict[str, Problem]  # Each address within the site, with what to say if it is broken.


def web_page(sheet: Sheet, cache: Cache) -> WebPage:
    page = sheet.page()
    main = markup.content(page)
    search = _search_entries(sheet, main)
    for exercise in find(main, ".ls-exercise"):
        _add_toggles(sheet, exercise)
    for wide in find(main, "table.table"):
        swap(wide, holder := make("div", "ls-table"))
        holder.append(wide)
    _add_frame(sheet, page)
    formulas = typeset(sheet, page, cache)
    for number, formula in enumerate(formulas):
        swap(formula.element, _formula(formula, number))
    for scrolling in find(main, "pre, .ls-table, .ls-display > span:first-child"):
        scrolling.set("tabindex", "0")
    html = re.sub(
        r"<labsheet-svg>(\d+)</labsheet-svg>",  # As text, since lxml would lower-case `viewBox`.
        lambda found: formulas[int(found[1])].svg,
        serialise(page),
    )
    anchors = [element.get("id") for element in find(page, "[id]")]
    return WebPage(f"<!DOCTYPE html>\n{html}\n", search, anchors, _links(sheet, page))


def _formula(formula: Formula, number: int) -> Element:
    size = f"--w:{formula.width:.3f};--h:{formula.height:.3f};--d:{formula.depth:.3f}"
    picture = make("span", "ls-math", make("labsheet-svg", "", str(number)), style=size)
    if formula.speech:
        picture.attrib.update({"role": "img", "aria-label": formula.speech})
    if not formula.display:
        return picture
    tag = [make("span", "ls-tag", f"({formula.tag})")] if formula.tag else []
    return make("span", "ls-display", make("span", "", picture), *tag)


def _add_toggles(sheet: Sheet, exercise: Element) -> None:
    hints = find(exercise, ".ls-hint")
    for number, hint in enumerate(hints, 1):
        _into_details(hint, f"Hint {number} of {len(hints)}" if len(hints) > 1 else "Hint")
        if number > 1:  # Nested, so that they open one at a time even without a script.
            hints[number - 2].append(hint)
    for solution in find(exercise, ".ls-solution"):
        _into_details(solution, "Solution")
    if exercise.get("id").removeprefix("exr-") in sheet.edition.withheld:
        exercise.append(make("p", "ls-withheld", sheet.release.notice))


def _into_details(division: Element, label: str) -> None:
    division.tag = "details"
    division.insert(0, make("summary", "", label))


def _add_frame(sheet: Sheet, page: Element) -> None:
    settings, main = sheet.settings, markup.content(page)
    markup.dress(page, logo_address(settings.logo))
    page.head.append(make("link", rel="stylesheet", href=f"{ASSETS}/screen.css"))
    page.head.append(make("script", src=f"{ASSETS}/site.js", defer="defer"))
    if not find(page, "link[rel=icon]"):
        page.head.append(make("link", rel="icon", href="data:,"))  # Spares a failing request.
    page.body.insert(0, make("a", "ls-skip", "Skip to the content", href=f"#{main.get('id')}"))

    bar = make("div", "ls-bar", make("labsheet-downloads"))
    if find(main, ".ls-solution"):
        switch = {"type": "button", "role": "switch", "aria_checked": "false", "hidden": "hidden"}
        bar.append(make("button", "ls-show-all", "Show all solutions", **switch))
    if find(main, ".ls-check"):
        bar.append(make("span", "ls-progress", role="status"))
    title = find(main, "#title-block-header")
    if sheet.edition.page == "index":  # Here the bar is the list of labs, and follows the welcome.
        bar.set("class", "ls-labs")
        main.insert(
            next((i for i, part in enumerate(main) if part.tag == "section"), len(main)), bar
        )
    else:
        main.insert(main.index(title[0]) + 1 if title else 0, bar)
    if byline := " · ".join(filter(None, [settings.code, settings.lecturer])):
        (title[0] if title else main).insert(0, make("p", "ls-byline", byline))
    if links := markup.contents(page):  # Quarto's own table of contents is hidden on a phone.
        listing = make("ul", "", *(make("li", "", link) for link in links))
        bar.addnext(make("details", "ls-contents", make("summary", "", "Contents"), listing))


def logo_address(logo: str) -> str:
    return f"{ASSETS}/logo.{logo.rpartition('.')[2].lower()}" if logo else ""


def _search_entries(sheet: Sheet, main: Element) -> list[dict[str, str]]:
    """Solutions and hints stay out even when open: a search must not spoil an exercise."""
    main = copy.deepcopy(main)
    for part in find(
        main, ".ls-solution, .ls-hint, .ls-check, .math, .ls-table, #refs, style, script"
    ):
        part.drop_tree()
    address = f"{sheet.edition.page}.html"
    title = next(map(words_of, find(main, "h1")), sheet.edition.page)
    entries = []
    for section in find(main, "section.level2[id]"):
        heading = section[0]
        heading.drop_tree()
        where = f"{address}#{section.get('id')}"
        entries.append(markup.search_entry(where, title, words_of(heading), words_of(section)))
        section.drop_tree()
    return [markup.search_entry(address, title, "", words_of(main)), *entries]


def _links(sheet: Sheet, page: Element) -> dict[str, Problem]:
    links = {}
    for element in find(page, "[href], [src]"):
        target = urlsplit(element.get("href") or element.get("src") or "")
        if target.path and not (target.scheme or target.netloc):
            path = unquote(target.path).removeprefix("./")
            address = f"{path}#{unquote(target.fragment)}".removesuffix("#")
            if not path.startswith(("site_libs/", f"{sheet.edition.page}_files/")):
                typed = path if any(path in s for s in sheet.sources.values()) else path[:-4]
                links[address] = sheet.problem(typed, f"The link to {address} leads nowhere.")
    return links
