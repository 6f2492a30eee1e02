"""The prose as Quarto typeset it, with its values filled in and a holder for each other piece."""

import copy
import re
from collections import defaultdict
from collections.abc import Collection

from labsheet.course.layout import sheet_named
from labsheet.errors import Place, stop_on
from labsheet.system.dom import Element, find, parse, printable, swap
from labsheet.worksheet.model import Exercise, Hint, Piece, Shown, Solution

from . import faults, markup, numbering, shortcodes
from .manuscript import BLOCK, Manuscript
from .project import SITE_TITLE
from .tex import fill_tex


class Page:
    """Formats change it as they please, and so each reads one of its own."""

    def __init__(
        self, manuscript: Manuscript, html: str, site_title: str, absent: Collection[str] = ()
    ) -> None:
        """Links to the `absent` sheets become plain words, and leave the site's menus."""
        self.absent = absent
        self.manuscript, self._site_title = manuscript, site_title
        self.root = root = parse(html)
        self.main = find(root, "main")[0]
        self.shortcodes = shortcodes.take_answers(root)
        markup.tidy(root)
        marks: defaultdict[int, list[Element]] = defaultdict(list)
        for paragraph in self.main.iter("p"):
            if found := BLOCK.fullmatch((paragraph.text or "").strip()):
                marks[int(found[1])].append(paragraph)
        stop_on(faults.lost_pieces(manuscript, marks))
        numbering.renumber(root)
        numbering.place_footnotes(root)
        stop_on(faults.in_prose(manuscript, root))
        for exercise in manuscript.pieces:
            if isinstance(exercise, Exercise) and exercise.label:
                numbering.relabel(root, f"exr-{exercise.name}", exercise.label)
        self.as_typeset = copy.deepcopy(self.main)  # Before any value or format has changed it.
        self._typed = {span: tex for span, tex, _ in markup.formulas(root)}
        self._holders: dict[int, Element] = {}
        for number, piece in enumerate(manuscript.pieces):
            self._holders[id(piece)] = marks[number][0]
            if isinstance(piece, Exercise | Hint | Solution):
                self._holders[id(piece)] = marks[number][0].getparent()
                for mark in marks[number]:
                    mark.drop_tree()
        self._fill()
        for link in find(root, "a[href]") if absent else ():
            if sheet_named(link.get("href")) in absent:
                link.drop_tag() if self.main in link.iterancestors() else link.drop_tree()
        stop_on(faults.in_pictures(manuscript, self.main))

    def holder(self, piece: Piece) -> Element:
        """The element of an exercise, hint or solution; for other pieces, one to `put` over."""
        return self._holders[id(piece)]

    def put(self, piece: Piece, element: Element) -> None:
        swap(self.holder(piece), element)
        self._holders[id(piece)] = element

    def place_of_formula(self, span: Element) -> Place:
        above = set(span.iterancestors())
        for piece in self.manuscript.pieces:
            if isinstance(piece, Shown) and self.holder(piece) in above:
                return piece.place
        return self.manuscript.place_of_formula(self._typed.get(span) or span.text_content()[2:-2])

    def place_of_link(self, address: str) -> Place:
        found = self.manuscript.place_of(address)
        return (
            found if found.line else self.manuscript.place_of(re.sub(r"\.html.*", ".qmd", address))
        )

    def _fill(self) -> None:
        for span in self._typed:
            span.text = fill_tex(self.manuscript, span.text or "")
        for element in self.root.iter():
            if element not in self._typed:
                element.text = element.text and self._filled(element.text)
            element.tail = element.tail and self._filled(element.tail)
            for name, value in element.items():
                if "Z" in value:
                    element.set(name, self._filled(value))

    def _filled(self, text: str) -> str:
        if "Z" not in text:
            return text
        return printable(self._site_title.join(map(self.manuscript.fill, text.split(SITE_TITLE))))
