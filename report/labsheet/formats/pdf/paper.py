"""A sheet as the lean HTML that is printed."""

import re
from dataclasses import dataclass

from labsheet.formats.fitting import TABLE_CHARACTERS, fit_outputs, fit_prose
from labsheet.formats.flat import Flat, flat
from labsheet.formats.maths import SCALE, Formula, typeset
from labsheet.formats.sheet import Sheet
from labsheet.quarto import frame
from labsheet.system.dom import Element, find, items_skipped, make, swap, words_of
from labsheet.system.fingerprints import digest

_NUMERALS = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_LINE = 42  # The em in a line of an exercise.
_MOST_TIED = 12  # Lines of room to answer. More than that may go on over the page.


@dataclass(frozen=True)
class Paper:
    flat: Flat
    title: str
    formulas: dict[str, Formula]  # By the address that the HTML gives each.

    @property
    def main(self) -> Element:
        return self.flat.page.main


def paper(sheet: Sheet, solutions: bool) -> Paper:
    made = flat(sheet, solutions, "pdf")
    page, main = made.page, made.page.main
    _add_contents(page.root, main)
    _number_lists(main)
    _size_pictures(main)
    _tie_rooms(main)
    formulas = _name_formulas(typeset(page, main, sheet.cache))
    for heading in find(main, "h1, h2, h3, h4, h5, h6, .ls-exercise-head"):
        words = "".join(
            heading.xpath(
                ".//text()[not(ancestor::*[@class='ls-to-hints' or @class='ls-footnote'])]"
            )
        )
        heading.set("data-label", " ".join(words.split()))  # For its bookmark and running head.
    for caption in find(main, "figcaption"):
        if len(words_of(caption)) < TABLE_CHARACTERS:  # One line.
            caption.classes.add("ls-short")
    fit_outputs(sheet, page, solutions)
    fit_prose(main)
    _place_formulas(main, formulas, sheet.language.say("blank"))
    _tie_displays(main)
    for listing in find(main, "dl, dt, dd"):  # WeasyPrint tags these in a way that PDF/UA forbids.
        listing.classes.add(f"ls-{listing.tag}")
        listing.tag = "div"
    main.tail = None
    title = next((h1.get("data-label") for h1 in find(main, "h1")), sheet.worksheet.name)
    return Paper(made, title, formulas)


def _add_contents(root: Element, main: Element) -> None:
    if len(entries := frame.contents(root)) > 2:
        lines = [make("p", "", link) for link in entries]
        half = (len(lines) + 1) // 2  # By hand: WeasyPrint lays out CSS columns many times over.
        halves = make("div", "", *lines[:half]), make("div", "", *lines[half:])
        find(main, ".ls-title")[0].addnext(make("nav", "ls-contents", *halves))


def _number_lists(main: Element) -> None:
    """WeasyPrint reads neither a list's `type` nor its `start`."""
    for listing in find(main, "ol"):
        kind, before = _NUMERALS.get(listing.get("type"), "decimal"), items_skipped(listing)
        listing.set("style", f"list-style-type: {kind}; counter-reset: list-item {before}")


def _size_pictures(main: Element) -> None:
    """Nor a picture's `width` and `height`."""
    for image in find(main, "img:not(.ls-figure > img)"):
        for side in [side for side in ("width", "height") if image.get(side)][:1]:
            length = re.sub(r"(?<=\d)$", "px", image.get(side))
            image.set("style", f"{side}: {length}; {image.get('style', '')}")


def _tie_rooms(main: Element) -> None:
    """Most of the room to answer stays with its question. What is left over opens no page."""
    for room in find(main, ".ls-room"):
        fits = len(room) <= _MOST_TIED
        room.classes |= {"ls-one-page"} if fits else set()
        for line in room[: -(-2 * len(room) // 3)] if fits else [*room[:3], *room[-4:]]:
            line.classes.add("ls-tied")


def _tie_displays(main: Element) -> None:
    """Keep a displayed formula on the page of the words that lead to it."""
    for display in find(main, ".ls-display"):
        for holder in display.iterancestors("span", "p"):
            if (holder.text or "").strip() or display not in (holder[0], *holder[0][:1]):
                break
            holder.classes.add("ls-tied")


def _name_formulas(formulas: list[Formula]) -> dict[str, Formula]:
    """Until it is placed, each reads as its text; and it may be copied along with a table."""
    named = {}
    for formula in formulas:
        name = f"formula-{digest(formula.svg, repr((formula.display, formula.tags)))[:16]}"
        named[name], formula.element.text = formula, formula.text
        formula.element.set("data-formula", name)
    return named


def _place_formulas(main: Element, formulas: dict[str, Formula], blank: str) -> None:
    for element in find(main, "[data-formula]"):
        formula = formulas[name := element.get("data-formula")]
        if formula.width < 0.02 or formula.height < 0.02:  # Only defines a macro, or is a space.
            element.drop_tag()
            continue
        room = _LINE - 1.3 * max((len(tag) for tag, _ in formula.tags), default=0)
        scale = min(SCALE, room / formula.width)
        style = f"width:{formula.width * scale:.3f}em"
        if not formula.display:
            style += f";height:{formula.height * scale:.3f}em"
            style += f";vertical-align:{-formula.depth * scale:.3f}em"
        image = make("img", "ls-math", src=name, alt=formula.speech or blank, style=style)
        if formula.display:
            image = make("span", "ls-display", make("span", "", image), *formula.tag_column(scale))
        swap(element, image)
