"""The letters of parts and the marks of questions, put on the page that every format reads."""

import math

from labsheet.course.language import Language
from labsheet.quarto.page import Page
from labsheet.system.dom import Element, enclosing, find, inside, make, swap, words_of
from labsheet.worksheet.model import Check, Exercise, Part, Prose, Worksheet
from labsheet.worksheet.wording import Wording


def worth(marks: float, language: Language) -> str:
    """As in "2 marks"."""
    count = round(marks, 2)
    name = "marks-one" if language.is_singular(count) else "marks-many"
    return language.say(name, count=Wording(language).plain(count if count % 1 else int(count)))


def add_marks(worksheet: Worksheet, page: Page) -> None:
    language = worksheet.language
    for question in worksheet.questions:
        head = page.holder(question)[0]
        marks = [] if question.marks is None else [" ", _tag(question.marks, language)]
        if isinstance(question, Exercise):
            head.extend([make("span", "", *marks)] if marks else [])
            continue
        head.text = (head.text or "").lstrip()
        words = [make("span", "ls-letter", f"({question.letter})")]
        words += [" ", make("strong", "ls-part-title", *inside(head))] if question.title else []
        words += marks
        opening = head.xpath("following-sibling::*[1][self::p]")
        if opening and not question.title and isinstance(question.body[0], Prose):
            words += [" ", *inside(opening[0])]
            opening[0].drop_tree()
        swap(head, make("p", "ls-part-head", *words))
    if worksheet.marks is not None:
        total = language.say("marks-total", marks=worth(worksheet.marks, language))
        for title in find(page.main, ".ls-title"):
            title.append(make("p", "ls-total", total))


def label_of(question: Exercise | Part, page: Page) -> str:
    """As in "Exercise 2" or "Exercise 2 (b)"."""
    holder = page.holder(question)
    exercise = enclosing(holder, "ls-exercise") if isinstance(question, Part) else holder
    number = words_of(find(exercise, ".ls-exercise-number")[0])
    return f"{number} ({question.letter})" if isinstance(question, Part) else number


def add_scheme(worksheet: Worksheet, page: Page) -> None:
    """At each check that carries marks: its answer, and its share of them."""
    language = worksheet.language
    for question in worksheet.questions:
        for check in (checks := question.own(Check)) if not question.parts else ():
            if not question.marks:
                continue
            share, holder = _tag(question.marks / len(checks), language), page.holder(check)
            if check.choices:  # The right one is ticked already.
                holder[0].append(make("span", "", " ", share))
                continue
            prompt = [*inside(find(holder, "label")[0]), " " if check.prompt[-1:] in "?:" else ": "]
            page.put(check, make("p", "ls-scheme", *prompt, *_answer(check, language), " ", share))


def _answer(check: Check, language: Language) -> list[str | Element]:
    wording, answer, tolerance = Wording(language), check.answer, check.tolerance
    text = str(answer)
    if isinstance(answer, int | float):
        # With a digit more than the tolerance, so that a marker can apply it.
        digits = max(1 - math.floor(math.log10(tolerance)), 0) if tolerance else None
        text = wording.plain(answer) if digits is None else wording.number(answer, digits)
        if digits and 0 < abs(answer) < 1e-4:
            figures = digits + math.floor(math.log10(abs(answer))) + 1
            text = wording.significant(answer, max(figures, 1))
    within = language.say("within", tolerance=wording.plain(tolerance or 0))
    return [make("strong", "", text), f" ({within})" if tolerance else ""]


def _tag(marks: float, language: Language) -> Element:
    return make("span", "ls-marks", f"[{worth(marks, language)}]")
