"""A multiple-choice question, where it is only to be read."""

from collections.abc import Sequence
from copy import deepcopy

from labsheet.system.dom import Element, inside, make
from labsheet.worksheet.model import Check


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
