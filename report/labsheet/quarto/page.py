"""The prose as Quarto typeset it, with its values filled in and a holder for each other piece."""

import copy
import re
from collections import defaultdict
from collections.abc import Collection

from labsheet.course.layout import sheet_named
from labsheet.errors import Place, stop_on
from labsheet.system.dom import Element, find, make, parse, printable, swap
from labsheet.worksheet.model import Check, Exercise, Holder, Piece, Shown

from . import conditions, faults, markup, numbering, shortcodes
from .equations import resolved
from .manuscript import BLOCK, Manuscript
from .project import SITE_TITLE
from .tex import fill_tex


class Page:
    """Formats change it as they please, and so each reads one of its own."""

    def __init__(
        self,
        manuscript: Manuscript,
        html: str,
        site_title: str,
        absent: Collection[str] = (),
        medium: str = "html",
    ) -> None:
        """Links to the `absent` sheets become plain words, and leave the site's menus."""
        self.absent, self.medium = absent, medium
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
        conditions.settle(root, medium)
        self.equations = numbering.renumber(root)
        numbering.place_footnotes(root)
        stop_on(faults.in_prose(manuscript, root))
        for exercise in manuscript.pieces:
            if isinstance(exercise, Exercise) and exercise.label:
                numbering.relabel(root, f"exr-{exercise.name}", exercise.label)
        self.notes = list(faults.for_other_writers(manuscript, root))
        self._typed = {span: tex for span, tex, _ in markup.formulas(root)}
        self.as_typeset = copy.deepcopy(self.main)  # Before any value or format has changed it.
        self._holders: dict[int, Element] = {}
        for number, piece in enumerate(manuscript.pieces):
            self._holders[id(piece)] = marks[number][0]
            if isinstance(piece, Holder):
                self._holders[id(piece)] = marks[number][0].getparent()
                for mark in marks[number]:
                    mark.drop_tree()
        self._fill()
        links = find(root, "a[href], link[rel=next], link[rel=prev]") if absent else []
        self.unlinked = [link for link in links if sheet_named(link.get("href")) in absent]
        for link in self.unlinked:
            link.drop_tag() if self.main in link.iterancestors() else link.drop_tree()
        self._wordings = {
            id(manuscript.pieces[int(holder.get("id").rpartition("-")[2])]): _taken(holder)
            for holder in find(root, "[id^='ls-wording-']")
        }
        stop_on(faults.in_pictures(manuscript, self.main))

    def holder(self, piece: Piece) -> Element:
        """The element of an exercise, hint or solution; for other pieces, one to `put` over."""
        return self._holders[id(piece)]

    def has(self, piece: Piece) -> bool:
        """Whether it is on the page. Conditional content may not be."""
        return self.main in self.holder(piece).iterancestors()

    def wording(self, check: Check) -> list[Element]:
        """The prompt and the choices."""
        plain = [make("p", "", text) for text in (check.prompt, *check.choices)]
        return self._wordings.get(id(check), plain)

    def put(self, piece: Piece, element: Element) -> None:
        swap(self.holder(piece), element)
        self._holders[id(piece)] = element

    def place_of_formula(self, span: Element) -> Place:
        tex = self._typed.get(span) or span.text_content()[2:-2]
        return self._place_of_step(span) or self.manuscript.place_of_formula(tex)

    def place_of_text(self, element: Element, text: str) -> Place:
        """Where `text` comes from, which is in `element`: a step, the prose or a value in it."""
        values = (f"Zt{n}tZ" for n, value in enumerate(self.manuscript.texts) if text in value)
        pattern = "|".join([re.escape(text), *values])
        return self._place_of_step(element) or self.manuscript.place_of_raw(pattern)

    def place_of_drawing(self, drawing: Element) -> Place:
        if number := drawing.get("data-drawing"):
            return self.manuscript.place_of_raw(r"```\{(mermaid|dot)\b", int(number))
        return self.manuscript.place_of_raw("<svg")

    def place_of_link(self, address: str) -> Place:
        found = self.manuscript.place_of(address)
        return (
            found if found.line else self.manuscript.place_of(re.sub(r"\.html.*", ".qmd", address))
        )

    def filled_tex(self, tex: str) -> str:
        return fill_tex(self.manuscript, resolved(tex, self.equations))

    def _place_of_step(self, element: Element) -> Place | None:
        above = {element, *element.iterancestors()}
        steps = (piece for piece in self.manuscript.pieces if isinstance(piece, Shown))
        return next((step.place for step in steps if self.holder(step) in above), None)

    def _fill(self) -> None:
        for span in self._typed:
            span.text = self.filled_tex(span.text or "")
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


def _taken(holder: Element) -> list[Element]:
    holder.drop_tree()
    for line in holder:
        line.text = (line.text or "").lstrip()
    return list(holder)
