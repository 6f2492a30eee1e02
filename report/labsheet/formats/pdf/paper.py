"""A sheet as the lean HTML that is printed."""

from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from labsheet.errors import Problem
from labsheet.formats.maths import Formula, typeset
from labsheet.formats.sheet import Sheet
from labsheet.formats.styles import logo_address
from labsheet.quarto import frame, markup
from labsheet.quarto.page import Page
from labsheet.system.cache import Files
from labsheet.system.dom import Element, find, items_skipped, make, serialise, swap, words_of

from .fitting import TABLE_CHARACTERS, fit_outputs
from .standins import add_standins

MATHS_SCALE = 1.04  # TeX's letters are a little smaller than the text's.

_NUMERALS = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


@dataclass(frozen=True)
class Paper:
    html: str
    formulas: dict[str, Formula]  # By the address that the HTML gives each.
    pictures: Files  # Of the charts.
    notes: tuple[Problem, ...]


def paper(sheet: Sheet, page: Page, solutions: bool) -> Paper:
    main, settings = page.main, sheet.course.settings
    for exercise in sheet.worksheet.exercises:
        head = page.holder(exercise)[0]
        head.set("data-label", words_of(head))  # Its bookmark.
        for hint in exercise.hints:
            for opening in page.holder(hint).xpath("*[1][self::p]"):
                opening.set("data-label", sheet.language.say("hint"))
        for solution in exercise.solutions if solutions else ():
            page.holder(solution).insert(
                0, make("p", "ls-solution-head", sheet.language.say("solution"))
            )
    if not solutions:
        _for_students(sheet, page)
    for unprinted in find(main, ".ls-check, script, style, .ls-unprinted"):
        unprinted.drop_tree()
    title = next(map(words_of, find(main, "h1")), sheet.worksheet.name)
    _add_front(sheet, page, solutions)
    markup.flatten(main)
    _centre_short_captions(main)
    _number_lists(main)
    pictures, notes = add_standins(sheet, page)
    fit_outputs(sheet, page, solutions)
    _mend_links(sheet, main)
    formulas = _place_formulas(typeset(page, main, sheet.cache))
    _tie_displays(main)
    for listing in find(main, "dl, dt, dd"):  # WeasyPrint tags these in a way that PDF/UA forbids.
        listing.classes.add(f"ls-{listing.tag}")
        listing.tag = "div"
    head = make(
        "head",
        "",
        make(
            "title", "", sheet.language.say("title-solutions", title=title) if solutions else title
        ),
    )
    if settings.lecturer:
        head.append(make("meta", name="author", content=settings.lecturer))
    main.tail = None
    document = make("html", "", head, make("body", "", main), lang=page.root.get("lang", "en"))
    return Paper(f"<!DOCTYPE html>{serialise(document)}", formulas, pictures, notes)


def _for_students(sheet: Sheet, page: Page) -> None:
    """Room to answer in place of each solution, and the hints where they are not seen by chance."""
    back = make("section", "ls-hints", make("h2", "", sheet.language.say("hints")), id="ls-hints")
    for exercise in sheet.worksheet.exercises:
        holder = page.holder(exercise)
        if hints := list(map(page.holder, exercise.hints)):
            name = f"exr-{exercise.name}-hints"
            label = make("p", "ls-hints-for", words_of(holder[0][0]), id=name)
            back.append(make("div", "ls-hint-group", label, *hints))
            # With a page number, WeasyPrint would lay out each such page three times.
            text = sheet.language.say("hints-at-end" if len(hints) > 1 else "hint-at-end")
            holder[0].append(make("a", "ls-to-hints", text, href=f"#{name}"))
        rules = [make("div") for _ in range(exercise.lines)]
        holder.append(make("div", "ls-room", *rules))
    if len(back) > 1:
        page.main.append(back)


def _add_front(sheet: Sheet, page: Page, solutions: bool) -> None:
    settings, main = sheet.course.settings, page.main
    if not find(main, ".ls-title"):
        main.insert(0, make("header", "ls-title"))
    header = find(main, ".ls-title")[0]
    byline = " · ".join(filter(None, [settings.title, settings.code, settings.lecturer]))
    header.insert(0, make("p", "ls-byline", byline))
    if settings.logo:
        header.insert(
            0,
            make("img", "ls-logo", src=logo_address(settings.logo), alt=sheet.language.say("logo")),
        )
    edition = " · ".join(
        filter(None, [sheet.language.say("solutions") if solutions else "", sheet.student])
    )
    if edition:
        header.append(make("p", "ls-edition", edition))
    if sheet.opening:
        header.append(make("p", "ls-opening", sheet.opening))
    if len(entries := frame.contents(page.root)) > 2:
        lines = [make("p", "", link) for link in entries]
        half = (len(lines) + 1) // 2  # By hand: WeasyPrint lays out CSS columns many times over.
        halves = make("div", "", *lines[:half]), make("div", "", *lines[half:])
        header.addnext(make("nav", "ls-contents", *halves))


def _centre_short_captions(main: Element) -> None:
    for caption in find(main, "figcaption"):
        if len(words_of(caption)) < TABLE_CHARACTERS:  # One line.
            caption.classes.add("ls-short")


def _number_lists(main: Element) -> None:
    """WeasyPrint reads neither a list's `type` nor its `start`."""
    for listing in find(main, "ol"):
        kind, before = _NUMERALS.get(listing.get("type"), "decimal"), items_skipped(listing)
        listing.set("style", f"list-style-type: {kind}; counter-reset: list-item {before}")


def _mend_links(sheet: Sheet, main: Element) -> None:
    """WeasyPrint would write a relative link as a path on this machine."""
    known = {element.get("id") for element in find(main, "[id]")}
    for link in find(main, "a"):
        href = link.get("href", "")
        if href.startswith("#"):
            keep = href[1:] in known and link.get("aria-hidden") != "true"
        elif not (keep := bool(urlsplit(href).scheme)) and href and sheet.site_url:
            link.set("href", urljoin(sheet.site_url.rstrip("/") + "/", href))
            keep = True
        if not keep:
            link.drop_tag()


def _tie_displays(main: Element) -> None:
    """Keep a displayed formula on the page of the words that lead to it."""
    for display in find(main, ".ls-display"):
        for holder in display.iterancestors("span", "p"):
            if (holder.text or "").strip() or display not in (holder[0], *holder[0][:1]):
                break
            holder.classes.add("ls-tied")


def _place_formulas(formulas: list[Formula]) -> dict[str, Formula]:
    addresses: dict[str, str] = {}
    for formula in formulas:
        address = addresses.setdefault(formula.svg, f"formula-{len(addresses)}.svg")
        width, height = formula.width * MATHS_SCALE, formula.height * MATHS_SCALE
        if not (width and height):  # Only defines a macro.
            formula.element.drop_tree()
            continue
        style = f"width:{width:.3f}em"
        if not formula.display:
            style += f";height:{height:.3f}em;vertical-align:{-formula.depth * MATHS_SCALE:.3f}em"
        image = make("img", "ls-math", src=address, alt=formula.speech or "blank", style=style)
        tag = [make("span", "ls-tag", f"({formula.tag})")] if formula.tag else []
        swap(formula.element, make("span", "ls-display", *tag, image) if formula.display else image)
    return {addresses[formula.svg]: formula for formula in formulas}
