"""What did not come out on paper, so that the author is told and with its line."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unicodedata import name

from labsheet.errors import Place, Problem
from labsheet.system.dom import Element, find

from .paper import Paper

MISSING = "□"


def without_letters(papers: Sequence[Paper], letters: list[str]) -> Iterator[Problem]:
    """Puts a box for each of `letters`, since PDF/UA forbids a font's own sign for them."""
    boxes = dict.fromkeys(map(ord, letters), MISSING)
    for paper in papers if letters else ():
        found: dict[Place, list[str]] = {}
        for letter in letters:
            for text in paper.main.xpath(".//text()[contains(., $letter)]", letter=letter)[:1]:
                place = paper.flat.page.place_of_text(text.getparent(), letter)
                found.setdefault(place, []).append(
                    f"U+{ord(letter):04X} {name(letter, '')}".strip()
                )
        for place, named in found.items():
            listed = ", ".join(named[:5]) + (" and others" if len(named) > 5 else "")
            yield Problem(place, f"No font has the character {listed}, so the PDF has a box.")
        for element in paper.main.iter():
            element.text = element.text and element.text.translate(boxes)
            element.tail = element.tail and element.tail.translate(boxes)


@contextmanager
def undrawn(papers: Sequence[Paper], notes: list[Problem]) -> Iterator[None]:
    """WeasyPrint only logs what it gives up on."""

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            said = record.getMessage()
            for paper in papers:
                for typed, address in paper.flat.moved.items():
                    if address in said:
                        message = f"The picture {typed[:80]} cannot be printed. Save it as PNG."
                        notes.append(Problem(paper.flat.page.place_of_link(typed[:80]), message))

    logger, listener = logging.getLogger("weasyprint"), Listener(logging.ERROR)
    logger.addHandler(listener)
    try:
        yield
    finally:
        logger.removeHandler(listener)


def past_the_edge(papers: Sequence[Paper], pdf: bytes) -> Iterator[Problem]:
    """Tables and code are made to fit, but an author's own HTML can still be too wide."""
    if not any(_has_own_layout(paper.main) for paper in papers):
        return
    import pypdfium2

    for number, leaf in enumerate(pypdfium2.PdfDocument(pdf), 1):
        (width, height), text = leaf.get_size(), leaf.get_textpage()
        if text.get_text_bounded(width, 0, 9 * width, height).strip():
            boxes = map(text.get_rect, range(text.count_rects()))
            words = text.get_text_bounded(*next(box for box in boxes if box[2] > width)).split()
            page = next(
                (p for p in papers if words[0] in p.main.text_content()), papers[0]
            ).flat.page
            message = (
                f"“{' '.join(words[:6])}” runs off page {number} of the PDF. Make it narrower."
            )
            yield Problem(page.manuscript.place_of(" ".join(words[:6])), message)


def _has_own_layout(main: Element) -> bool:
    return bool(find(main, "div[style], p[style], nobr, .ls-fitted, .ls-html"))
