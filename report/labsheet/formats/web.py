"""A sheet as a page of the site."""

import copy
import re
from urllib.parse import unquote, urlsplit

from labsheet.course.layout import find_file
from labsheet.errors import Problem
from labsheet.quarto import frame
from labsheet.quarto.page import Page
from labsheet.quarto.project import read_named
from labsheet.system.dom import Element, find, make, serialise, swap, words_of
from labsheet.worksheet.model import Exercise

from .live import enliven
from .maths import Formula, typeset
from .sheet import Made, Outline, Sheet
from .styles import ASSETS, logo_address

# Filled when the site is assembled, since what there is to link to depends on the build.
DOWNLOADS_MARK = "<labsheet-downloads></labsheet-downloads>"


def produce(sheet: Sheet, solutions: bool) -> Made:
    """There is one page, with as many solutions as the edition has."""
    page = sheet.page()
    main = page.main
    search = _search_entries(sheet.worksheet.name, main)
    for exercise in sheet.worksheet.exercises:
        _add_toggles(sheet, page, exercise)
    for wide in find(main, ".ls-prose-table"):
        swap(wide, holder := make("div", "ls-table"))
        holder.append(wide)
    _add_frame(sheet, page)
    live = enliven(sheet, page)
    formulas = typeset(page, page.root, sheet.cache)
    for number, formula in enumerate(formulas):
        swap(formula.element, _formula(formula, number))
    for scrolling in find(
        main, "pre, .ls-table, .ls-html, .ls-chart, .ls-display > span:first-child"
    ):
        scrolling.set("tabindex", "0")
    html = re.sub(
        r"<labsheet-svg>(\d+)</labsheet-svg>",  # As text, since lxml would lower-case `viewBox`.
        lambda found: formulas[int(found[1])].svg,
        serialise(page.root),
    )
    anchors = [element.get("id") for element in find(page.root, "[id]")]
    links, root = _links(sheet, page), sheet.course.root
    named = dict.fromkeys(address.partition("#")[0] for address in links)
    linked, inputs = read_named(root, {n: path for n in named if (path := find_file(root, n))})
    text = f"<!DOCTYPE html>\n{html}\n".encode()
    beside = linked | sheet.figures() | live
    return Made((text,), beside, inputs, outline=Outline(search, anchors, links))


def _formula(formula: Formula, number: int) -> Element:
    size = f"--w:{formula.width:.3f};--h:{formula.height:.3f};--d:{formula.depth:.3f}"
    picture = make("span", "ls-math", make("labsheet-svg", "", str(number)), style=size)
    if formula.speech:
        picture.attrib.update({"role": "img", "aria-label": formula.speech})
    if not formula.display:
        return picture
    tag = [make("span", "ls-tag", f"({formula.tag})")] if formula.tag else []
    return make("span", "ls-display", make("span", "", picture), *tag)


def _add_toggles(sheet: Sheet, page: Page, exercise: Exercise) -> None:
    hints = list(map(page.holder, exercise.hints))
    for number, hint in enumerate(hints, 1):
        name = "hint-of" if len(hints) > 1 else "hint"
        _into_details(hint, sheet.language.say(name, number=number, count=len(hints)))
        if number > 1:  # Nested, so that they open one at a time even without a script.
            hints[number - 2].append(hint)
    for solution in exercise.solutions:
        _into_details(page.holder(solution), sheet.language.say("solution"))
    if exercise.withheld:
        page.holder(exercise).append(make("p", "ls-withheld", sheet.release.notice(sheet.language)))


def _into_details(division: Element, label: str) -> None:
    division.tag = "details"
    division.insert(0, make("summary", "", label))


def _add_frame(sheet: Sheet, page: Page) -> None:
    settings, root, main = sheet.course.settings, page.root, page.main
    exercises = sheet.worksheet.exercises
    frame.dress(root, logo_address(settings.logo), sheet.language)
    root.head.append(make("link", rel="stylesheet", href=f"{ASSETS}/screen.css"))
    root.head.append(make("script", src=f"{ASSETS}/site.js", defer="defer"))
    if not find(root, "link[rel=icon]"):
        root.head.append(make("link", rel="icon", href="data:,"))  # Spares a failing request.
    root.body.insert(0, make("a", "ls-skip", sheet.language.say("skip"), href=f"#{main.get('id')}"))

    bar = make("div", "ls-bar", make("labsheet-downloads"))
    if any(exercise.solutions for exercise in exercises):
        switch = {"type": "button", "role": "switch", "aria_checked": "false", "hidden": "hidden"}
        bar.append(make("button", "ls-show-all", sheet.language.say("show-all"), **switch))
    if any(exercise.checks for exercise in exercises):
        bar.append(make("span", "ls-progress", role="status"))
    title = find(main, ".ls-title")
    if (
        sheet.worksheet.name == "index"
    ):  # Here the bar is the list of labs, and follows the welcome.
        bar.set("class", "ls-labs")
        main.insert(
            next((i for i, part in enumerate(main) if part.tag == "section"), len(main)), bar
        )
    else:
        main.insert(main.index(title[0]) + 1 if title else 0, bar)
    if byline := " · ".join(filter(None, [settings.code, settings.lecturer])):
        (title[0] if title else main).insert(0, make("p", "ls-byline", byline))
    if links := frame.contents(root):  # Quarto's own table of contents is hidden on a phone.
        listing = make("ul", "", *(make("li", "", link) for link in links))
        bar.addnext(
            make(
                "details",
                "ls-contents",
                make("summary", "", sheet.language.say("contents")),
                listing,
            )
        )


def _search_entries(name: str, main: Element) -> list[dict[str, str]]:
    """Solutions and hints stay out even when open: a search must not spoil an exercise."""
    main = copy.deepcopy(main)
    for part in find(
        main, ".ls-solution, .ls-hint, .ls-check, .ls-tex, .ls-table, .ls-references, style, script"
    ):
        part.drop_tree()
    address = f"{name}.html"
    title = next(map(words_of, find(main, "h1")), name)
    entries = []
    for section in find(main, ".ls-section"):
        heading = section[0]
        heading.drop_tree()
        where = f"{address}#{section.get('id')}"
        entries.append(frame.search_entry(where, title, words_of(heading), words_of(section)))
        section.drop_tree()
    return [frame.search_entry(address, title, "", words_of(main)), *entries]


def _links(sheet: Sheet, page: Page) -> dict[str, Problem]:
    links = {}
    for element in find(page.root, "[href], [src]"):
        target = urlsplit(element.get("href") or element.get("src") or "")
        if target.path and not (target.scheme or target.netloc):
            path = unquote(target.path).removeprefix("./")
            address = f"{path}#{unquote(target.fragment)}".removesuffix("#")
            if not path.startswith(("site_libs/", f"{sheet.worksheet.name}_files/")):
                message = f"The link to {address} leads nowhere."
                links[address] = Problem(page.place_of_link(address), message)
    return links
