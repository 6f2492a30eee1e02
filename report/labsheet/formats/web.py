"""A sheet as a page of the site."""

import json
import re
from urllib.parse import unquote, urlsplit

from labsheet.errors import Problem
from labsheet.quarto import frame, menus
from labsheet.quarto.page import Page
from labsheet.quarto.project import read_named
from labsheet.system.dom import Element, find, make, serialise, swap
from labsheet.worksheet.markdown import has_markup
from labsheet.worksheet.model import Exercise, Hint, Shown

from . import search
from .live import enliven
from .maths import Formula, typeset
from .pictures import gather
from .sheet import Made, Outline, Sheet
from .styles import ASSETS, logo_address

# Filled when the site is assembled, since what there is to link to depends on the build.
DOWNLOADS_MARK = "<labsheet-downloads></labsheet-downloads>"
_WORDS = ".//text()[not(parent::labsheet-svg)]"


def produce(sheet: Sheet, solutions: bool) -> Made:
    """There is one page, with as many solutions as the edition has."""
    page = sheet.page()
    main, pictures = page.main, gather(sheet, page)
    for exercise in sheet.worksheet.exercises:
        _add_toggles(sheet, page, exercise)
    for wide in find(main, ".ls-prose-table"):
        swap(wide, holder := make("div", "ls-table"))
        holder.append(wide)
    for piece in sheet.worksheet.pieces():
        if isinstance(piece, Shown) and piece.behind:
            for output in find(page.holder(piece), ".ls-output"):
                output.classes.add("ls-spoiler")
    _add_frame(sheet, page)
    _add_bar(sheet, main)
    live = enliven(sheet, page)
    _link_to_pictures(sheet, main)
    formulas = typeset(page, page.root, sheet.cache)
    for number, formula in enumerate(formulas):
        swap(formula.element, _formula(formula, number))
    for scrolling in find(
        main, "pre, .ls-table, .ls-html, .ls-chart, .ls-display > span:first-child"
    ):
        scrolling.classes.add("ls-scrolls")
        scrolling.set("tabindex", "0")
    passages = search.entries(sheet.worksheet.name, main)
    marked = has_markup(dict(sheet.worksheet.heading).get("title", ""))
    title = "".join(find(main, "h1")[0].xpath(_WORDS)).strip() if marked else ""
    for tab in find(page.root, "head > title") if title and sheet.worksheet.name != "index" else ():
        tab.text = f"{title} – {sheet.course.settings.title}"
    html = re.sub(
        r"<labsheet-svg>(\d+)</labsheet-svg>",  # As text, since lxml would lower-case `viewBox`.
        lambda found: formulas[int(found[1])].svg,
        serialise(page.root),
    )
    anchors = [element.get("id") for element in find(page.root, "[id]")]
    links, root = _links(sheet, page, find(page.root, "[href], [src]")), sheet.course.root
    named = dict.fromkeys(address.partition("#")[0] for address in links)
    linked, inputs = read_named(root, {n: path for n in named if (path := sheet.files.find(n))})
    links |= _links(sheet, page, page.unlinked)  # They must work on the day.
    text = f"<!DOCTYPE html>\n{html}\n".encode()
    beside = linked | sheet.figures() | live | pictures.files
    outline, notes = Outline(passages, anchors, links, title), tuple(pictures.notes)
    return Made((text,), beside, inputs | pictures.inputs, outline=outline, notes=notes)


def _formula(formula: Formula, number: int) -> Element:
    size = f"--w:{formula.width:.3f};--h:{formula.height:.3f};--d:{formula.depth:.3f}"
    text = make("span", "ls-math-text", formula.text)  # Unseen, to be copied and found.
    picture = make("span", "ls-math", make("labsheet-svg", "", str(number)), text, style=size)
    if formula.speech:
        picture.attrib.update({"role": "img", "aria-label": formula.speech})
    if not formula.display:
        return picture
    return make("span", "ls-display", make("span", "", picture), *formula.tag_column())


def _add_toggles(sheet: Sheet, page: Page, exercise: Exercise) -> None:
    for question in exercise.questions:
        hints = list(map(page.holder, question.own(Hint)))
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
    root, language = page.root, sheet.language
    frame.dress(root, logo_address(sheet.course.settings.logo), language)
    menus.mark_links(root, sheet.worksheet.name)
    if (sheet.course.quarto.get("website") or {}).get("search") is not False:
        frame.add_search(root, language.say("search"))
    words = json.dumps(language.group("page-", "check-", "search-")).replace("<", r"\u003c")
    signs = dict(zip(("data_decimal", "data_group"), language.signs, strict=True))
    root.head.append(make("link", rel="stylesheet", href=f"{ASSETS}/screen.css"))
    root.head.append(make("script", "", words, type="application/json", id="ls-words", **signs))
    root.head.append(make("script", src=f"{ASSETS}/site.js", defer="defer"))
    if not find(root, "link[rel=icon]"):
        root.head.append(make("link", rel="icon", href="data:,"))  # Spares a failing request.
    root.body.insert(0, make("a", "ls-skip", language.say("skip"), href=f"#{page.main.get('id')}"))
    if links := frame.contents(root):  # Quarto's own table of contents is hidden on a phone.
        label = make("summary", "", language.say("contents"))
        listing = make("ul", "", *(make("li", "", link) for link in links))
        frame.add_to_phone_bar(root, make("details", "ls-contents", label, listing))


def _add_bar(sheet: Sheet, main: Element) -> None:
    """Below the title: the downloads, and how things stand with the solutions."""
    settings, say, exercises = sheet.course.settings, sheet.language.say, sheet.worksheet.exercises
    bar = make("div", "ls-bar", make("labsheet-downloads"))
    waiting = sum(exercise.withheld for exercise in exercises)
    if solved := sum(bool(exercise.solutions) for exercise in exercises):
        label = say("show-open" if waiting else "show-all", open=solved, count=solved + waiting)
        switch = {"type": "button", "role": "switch", "aria_checked": "false", "hidden": "hidden"}
        bar.append(make("button", "ls-show-all", label, **switch))
    if find(main, "form.ls-check"):
        bar.append(make("span", "ls-progress", role="status"))
    if waiting:
        bar.append(make("p", "ls-withheld", sheet.release.notice(sheet.language)))
    title = find(main, ".ls-title")
    if sheet.worksheet.name == "index":  # Here it is the list of labs, and follows the welcome.
        bar.set("class", "ls-labs")
        if not (sheet.course.root / sheet.worksheet.file).is_file():  # Ours speaks of the labs.
            for welcome in main.findall("p"):
                menus.only_with_labs(welcome)
        sections = (place for place, part in enumerate(main) if part.tag == "section")
        main.insert(next(sections, len(main)), bar)
    else:
        main.insert(main.index(title[0]) + 1 if title else 0, bar)
    if byline := " · ".join(filter(None, [settings.code, settings.lecturer])):
        (title[0] if title else main).insert(0, make("p", "ls-byline", byline))


def _link_to_pictures(sheet: Sheet, main: Element) -> None:
    """Each picture that stands alone enlarges, unless its author made it a link."""
    for image in main.xpath(".//img[@src][not(ancestor::a)][not(../text()[normalize-space()])]"):
        if not image.get("src").startswith("data:"):
            link = make(
                "a", "ls-enlarge", href=image.get("src"), title=sheet.language.say("enlarge")
            )
            swap(image, link)
            link.append(image)


def _links(sheet: Sheet, page: Page, elements: list[Element]) -> dict[str, Problem]:
    links = {}
    for element in elements:
        target = urlsplit(element.get("href") or element.get("src") or "")
        if target.path and not (target.scheme or target.netloc):
            path = unquote(target.path).removeprefix("./")
            address = f"{path}#{unquote(target.fragment)}".removesuffix("#")
            if not path.startswith(("site_libs/", f"{sheet.worksheet.name}_files/")):
                message = f"The link to {address} leads nowhere."
                links[address] = Problem(page.place_of_link(address), message)
    return links
