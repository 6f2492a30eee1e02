"""A sheet with nothing left for a browser to do, as paper and Word take it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from labsheet.errors import Problem
from labsheet.quarto.flatten import flatten
from labsheet.quarto.page import Page
from labsheet.system.cache import Files
from labsheet.system.dom import Element, enclosing, find, inside, make, swap, words_of
from labsheet.worksheet.model import Hint

from .marks import add_scheme, label_of
from .pictures import gather
from .sheet import Sheet
from .standins import add_standins
from .styles import logo_address


@dataclass(frozen=True)
class Flat:
    page: Page
    files: Files  # Every picture, by its address on the page.
    moved: dict[str, str]  # Those addresses, by the ones that the author typed.
    inputs: dict[str, str]
    notes: tuple[Problem, ...]


def flat(sheet: Sheet, solutions: bool, medium: str) -> Flat:
    page = sheet.page(solutions, medium)
    notes = list(_lost(page))
    if solutions:
        _for_markers(sheet, page)
    else:
        _for_students(sheet, page)
    for unprinted in find(page.main, ".ls-check, script, style:not(svg *), .ls-unprinted"):
        unprinted.drop_tree()
    files, missing = add_standins(sheet, page)
    flatten(page.main)
    pictures = gather(sheet, page)
    _add_front(sheet, page.main, solutions)
    _mend_links(sheet, page.main)
    _level_headings(page.main)
    for cell in find(page.main, ".ls-table td"):  # On the site it may be copied into code.
        cell.text = cell.text and re.sub(r"^-(?=[\d.]+(e[-+]?\d+)?%?$|inf$)", "−", cell.text)
    files |= sheet.figures() | pictures.files
    if logo := sheet.course.settings.logo:
        files[logo_address(logo)] = (sheet.course.root / logo).read_bytes()
    return Flat(page, files, pictures.moved, pictures.inputs, (*notes, *missing, *pictures.notes))


def _lost(page: Page) -> Iterator[Problem]:
    for live in find(page.main, "canvas, script, .ls-scripted"):
        if enclosing(live, "ls-step") is None:
            place = page.manuscript.place_of_raw(f"<{live.tag}" if live.tag != "div" else r"\{ojs")
            if place.line:  # Or else it is Quarto's own.
                yield Problem(place, "This needs a browser, so it is on the site only.")
            live.drop_tree()
    yield from page.notes


def _for_markers(sheet: Sheet, page: Page) -> None:
    add_scheme(sheet.worksheet, page)
    for exercise in sheet.worksheet.exercises:
        for hint in exercise.hints:
            label = make("em", "", f"{sheet.language.say('hint')}.")
            if not (opening := page.holder(hint).xpath("*[1][self::p]")):
                page.holder(hint).insert(0, make("p", "ls-lead", label))
            for paragraph in opening:
                swap(paragraph, make("p", "", label, " ", *inside(paragraph)))
        for solution in exercise.solutions:
            label = make("p", "ls-solution-head", sheet.language.say("solution"))
            page.holder(solution).insert(0, label)


def _for_students(sheet: Sheet, page: Page) -> None:
    """Room to answer in place of each solution, and the hints where they are not seen by chance."""
    say = sheet.language.say
    back = make("section", "ls-hints", make("h2", "", say("hints")), id="ls-hints")
    for question in filter(page.has, sheet.worksheet.questions):
        holder = page.holder(question)
        if hints := list(map(page.holder, filter(page.has, question.own(Hint)))):
            name = f"{holder.get('id')}-hints"
            label = make("p", "ls-hints-for", label_of(question, page), id=name)
            back.append(make("div", "ls-hint-group", label, *hints))
            # With a page number, WeasyPrint would lay out each such page three times.
            text = say("hints-at-end" if len(hints) > 1 else "hint-at-end")
            holder[0].classes.add("ls-hinted")
            holder[0].append(make("a", "ls-to-hints", text, href=f"#{name}"))
        if question.lines:
            holder.append(make("div", "ls-room", *(make("div") for _ in range(question.lines))))
    if len(back) > 1:
        page.main.append(back)


def _add_front(sheet: Sheet, main: Element, solutions: bool) -> None:
    settings, say = sheet.course.settings, sheet.language.say
    if not find(main, ".ls-title"):
        main.insert(0, make("header", "ls-title"))
    header = find(main, ".ls-title")[0]
    byline = " · ".join(filter(None, [settings.title, settings.code, settings.lecturer]))
    header.insert(0, make("p", "ls-byline", byline))
    if settings.logo:
        header.insert(0, make("img", "ls-logo", src=logo_address(settings.logo), alt=say("logo")))
    if edition := " · ".join(filter(None, [say("solutions") if solutions else "", sheet.student])):
        header.append(make("p", "ls-edition", edition))
    if sheet.opening:
        header.append(make("p", "ls-opening", sheet.opening))


def _level_headings(main: Element) -> None:
    """A screen reader's user would take a skipped level for something missing."""
    above: list[str] = []
    for heading in find(main, "h1, h2, h3, h4, h5, h6"):
        above = [*(tag for tag in above if tag < heading.tag), heading.tag]
        heading.tag = f"h{len(above)}"


def _mend_links(sheet: Sheet, main: Element) -> None:
    """A relative link would become a path on this machine."""
    known = {element.get("id") for element in find(main, "[id]")}
    for link in find(main, "a"):
        href = link.get("href", "")
        if href.startswith("#"):
            keep = unquote(href[1:]) in known and bool(words_of(link) or len(link))
        elif not (keep := bool(urlsplit(href).scheme)) and href and sheet.site_url:
            link.set("href", urljoin(sheet.site_url.rstrip("/") + "/", href))
            keep = True
        if not keep:
            name = unquote(href)
            if words_of(link) not in ("", name) and sheet.files.find(name):
                link.append(make("span", "", " (", make("code", "", name), ")"))
            link.drop_tag()
