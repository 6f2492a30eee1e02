"""A filled template: markdown for Quarto, and the things that must not pass through it.

Values, code and figures stand in the markdown as placeholders, which are filled once Quarto has
made HTML. So no value is ever read as markup, and new numbers need no new render.
"""

import re
from dataclasses import dataclass

# Letters and digits only, so that they pass through markdown, YAML and TeX untouched.
TEXT = re.compile(r"Zt(\d+)tZ")
BLOCK = re.compile(r"Zb(\d+)bZ")


def text_placeholder(number: int) -> str:
    return f"Zt{number}tZ"


def block_placeholder(number: int) -> str:
    return f"Zb{number}bZ"


@dataclass(frozen=True)
class Shown:
    """A step's code, its output, or both."""

    step: str
    code: bool
    output: bool


@dataclass(frozen=True)
class Placed:
    """One of a step's figures."""

    step: str
    index: int
    name: str
    alt: str


@dataclass(frozen=True)
class Check:
    prompt: str
    answer: float | str
    tolerance: float
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Edge:
    """The first or last thing in a solution; proves that markdown kept the solution whole."""

    exercise: str
    line: int


Block = Shown | Placed | Check | Edge


@dataclass(frozen=True)
class Exercise:
    name: str
    title: str
    lines: int
    wants_code: bool
    has_solution: bool
    answers: tuple[tuple[str, float | str], ...]  # For an answer key; empty while withheld.


@dataclass(frozen=True)
class Edition:
    page: str
    markdown: str
    texts: tuple[str, ...]
    blocks: tuple[Block, ...]
    exercises: tuple[Exercise, ...]
    withheld: tuple[str, ...]  # The exercises whose solutions are left out.

    def fill(self, text: str) -> str:
        return TEXT.sub(lambda found: self.texts[int(found[1])], text)

    def solution_spans(self) -> dict[str, tuple[int, int]]:
        """Where each solution that is present starts and ends in the markdown."""
        spans: dict[str, tuple[int, int]] = {}
        for found in BLOCK.finditer(self.markdown):
            if isinstance(block := self.blocks[int(found[1])], Edge):
                start = spans[block.exercise][0] if block.exercise in spans else found.start()
                spans[block.exercise] = (start, found.end())
        return spans
