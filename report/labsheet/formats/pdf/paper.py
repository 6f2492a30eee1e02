"""A sheet as the lean HTML that is printed."""

from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from labsheet.formats.blocks import table_element
from labsheet.formats.maths import Formula, typeset
from labsheet.formats.page import Sheet
from labsheet.formats.web import logo_address
from labsheet.lab.results import Table
from labsheet.quarto import markup
from labsheet.system.cache import Cache
from labsheet.system.dom import (
    Element,
    find,
    inside,
    items_skipped,
    make,
    serialise,
    swap,
    words_of,
)

MATHS_SCALE = 1.04  # TeX's letters are a little smaller than the text's.
LINE_CHARACTERS = 88  # Of code, in the width of the page.
TABLE_CHARACTERS = 104

_NUMERALS = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


@dataclass(frozen=True)
class Paper:
    html: str
    formulas: dict[str, Formula]  # By the address that the HTML gives each.


def paper(sheet: Sheet, cache: Cache, solutions: bool, student: str = "") -> Paper:
    page = sheet.page()
    main = markup.content(page)
    for head in find(main, ".ls-exercise-head"):
        head.set("data-label", words_of(head))  # Its bookmark.
    if not solutions:
        _for_students(sheet, main)
    for solution in find(main, ".ls-solution"):
        solution.insert(0, make("p", "ls-solution-head", "Solution"))
    for unprinted in find(main, ".ls-check, script, style, .quarto-title-meta:not(:has(p))"):
        unprinted.drop_tree()
    title = next(map(words_of, find(main, "h1")), sheet.edition.page)
    _add_front(sheet, page, solutions, student)
    _simplify_callouts(main)
    markup.unfold_tabs(main)
    _centre_short_captions(main)
    _number_lists(main)
    _fit_outputs(sheet, main)
    _make_footnotes(main)
    _mend_links(sheet, main)
    formulas = _place_formulas(typeset(sheet, main, cache))
    _tie_displays(main)
    for listing in find(main, "dl, dt, dd"):  # WeasyPrint tags these in a way that PDF/UA forbids.
        listing.classes.add(f"ls-{listing.tag}")
        listing.tag = "div"
    head = make("head", "", make("title", "", f"{title}: solutions" if solutions else title))
    if sheet.settings.lecturer:
        head.append(make("meta", name="author", content=sheet.settings.lecturer))
    main.tail = None
    document = make("html", "", head, make("body", "", main), lang=page.get("lang", "en"))
    return Paper(f"<!DOCTYPE html>{serialise(document)}", formulas)


def without_solutions(main: Element) -> None:
    for solution in find(main, ".ls-solution"):
        solution.drop_tree()
    markup.drop_uncited(main)


def _for_students(sheet: Sheet, main: Element) -> None:
    """Room to answer in place of each solution, and the hints where they are not seen by chance."""
    without_solutions(main)
    lines = {f"exr-{exercise.name}": exercise.lines for exercise in sheet.edition.exercises}
    back = make("section", "ls-hints", make("h2", "", "Hints"), id="ls-hints")
    for exercise in find(main, ".ls-exercise"):
        if hints := find(exercise, ".ls-hint"):
            name = f"{exercise.get('id')}-hints"
            label = make("p", "ls-hints-for", words_of(exercise[0][0]), id=name)
            back.append(make("div", "ls-hint-group", label, *hints))
            # With a page number, WeasyPrint would lay out each such page three times.
            text = "Hints at the end" if len(hints) > 1 else "Hint at the end"
            exercise[0].append(make("a", "ls-to-hints", text, href=f"#{name}"))
        rules = [make("div") for _ in range(lines[exercise.get("id")])]
        exercise.append(make("div", "ls-room", *rules))
    if len(back) > 1:
        main.append(back)


def _add_front(sheet: Sheet, page: Element, solutions: bool, student: str) -> None:
    settings, main = sheet.settings, markup.content(page)
    if not find(main, "#title-block-header"):
        main.insert(0, make("header", id="title-block-header"))
    header = find(main, "#title-block-header")[0]
    byline = " · ".join(filter(None, [settings.title, settings.code, settings.lecturer]))
    header.insert(0, make("p", "ls-byline", byline))
    if settings.logo:
        header.insert(0, make("img", "ls-logo", src=logo_address(settings.logo), alt="Course logo"))
    edition = " · ".join(filter(None, ["Solutions" if solutions else "", student]))
    if edition:
        header.append(make("p", "ls-edition", edition))
    if len(entries := markup.contents(page)) > 2:
        lines = [make("p", "", link) for link in entries]
        half = (len(lines) + 1) // 2  # By hand: WeasyPrint lays out CSS columns many times over.
        halves = make("div", "", *lines[:half]), make("div", "", *lines[half:])
        header.addnext(make("nav", "ls-contents", *halves))


def _simplify_callouts(main: Element) -> None:
    for callout, kind, titles, bodies in markup.callouts(main):
        parts = [make("p", "ls-box-title", *inside(title)) for title in titles]
        parts += [make("div", "", *inside(body)) for body in bodies]
        box = make("div", f"ls-box ls-{kind}", *parts)
        if callout.get("id"):
            box.set("id", callout.get("id"))
        swap(callout, box)


def _centre_short_captions(main: Element) -> None:
    for caption in find(main, "figcaption"):
        if len(words_of(caption)) < TABLE_CHARACTERS:  # One line.
            caption.classes.add("ls-short")


def _number_lists(main: Element) -> None:
    """WeasyPrint reads neither a list's `type` nor its `start`."""
    for listing in find(main, "ol"):
        kind, before = _NUMERALS.get(listing.get("type"), "decimal"), items_skipped(listing)
        listing.set("style", f"list-style-type: {kind}; counter-reset: list-item {before}")


def _fit_outputs(sheet: Sheet, main: Element) -> None:
    """Paper cannot scroll: long lines are set smaller or wrap, and wide tables are cut in parts."""
    for block in find(main, "pre"):
        lines = block.text_content().split("\n")
        longest = max(map(len, lines))
        if longest > LINE_CHARACTERS:
            block.set("style", f"font-size: {max(LINE_CHARACTERS / longest, 0.8):.2f}em")
        if len(lines) > 14:
            block.classes.add("ls-long")
    steps = {step.name: step for step in sheet.results.steps}
    for block in find(main, ".ls-step"):
        if len(find(block, "tr")) + block.text_content().count("\n") > 11:
            block.classes.add("ls-long")  # Kept whole, it could leave a third of a page empty.
        tables = [o for o in steps[block.get("data-step")].outputs if isinstance(o, Table)]
        for holder, table in zip(find(block, ".ls-table"), tables, strict=False):
            if len(parts := _column_runs(table)) > 1:
                holder[:] = [table_element(table, columns) for columns in parts]
            if len(table.rows) * len(parts) > 16:
                holder.classes.add("ls-long")


def _column_runs(table: Table) -> list[range]:
    rows = [[cell.text for cell in table.head[-1]], *table.rows] if table.head else []
    widths = [
        min(max(len(column[0]) * 1.15, *map(len, column)), 45) + 3.4
        for column in zip(*rows, strict=True)
    ]
    room = TABLE_CHARACTERS - sum(widths[: table.stubs])
    runs, start = [], table.stubs
    for end in range(start + 1, len(widths)):
        if sum(widths[start : end + 1]) > room:
            runs.append(range(start, end))
            start = end
    return [*runs, range(start, len(widths))]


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
