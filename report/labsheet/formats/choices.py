"""A check, where it is only to be read."""

from collections.abc import Sequence
from copy import deepcopy

from labsheet.course.language import Language
from labsheet.system.dom import Element, inside, make
from labsheet.worksheet.model import Check
from labstats.answers import Grid


def choice_list(check: Check, wording: Sequence[Element], solved: bool) -> Element:
    """`wording` is the prompt and then the choices. Nothing tells the answer unless `solved`."""
    prompt, *choices = (inside(deepcopy(words)) for words in wording)
    marks = ("●" if solved and choice == check.answer else "○" for choice in check.choices)
    lines = (
        make("p", "ls-choice", f"{mark}\xa0\xa0", *words)
        for mark, words in zip(marks, choices, strict=True)
    )
    block = make("div", "ls-choices", make("p", "ls-lead", *prompt), *lines)
    for line in block:
        line.tail = "\n"
    return block


def prompt_line(check: Check, wording: Sequence[Element], language: Language) -> Element:
    """What is asked, and what kind of answer it takes, as in the notebook's cell."""
    wanted = language.say("give-table" if isinstance(check.answer, Grid) else "give-number")
    line = make("p", "ls-lead", *inside(deepcopy(wording[0])), f" ({wanted})")
    return make("div", "ls-choices", line)
