"""Slips in a template's own text: other tools' markers and syntax."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from labsheet.course import answers
from labsheet.course.outline.nodes import Box, Cell, Line
from labsheet.course.outline.scanner import Scanner
from labsheet.course.outline.titles import with_titled_answers
from labsheet.errors import Place, Problem

_CODE = re.compile(r"^(`{3,}|~{3,}).*?^\1|`[^`\n]*`", re.M | re.S)

# Other tools' ways to mark a solution, and near misses of ours. Each would be printed openly.
_STRAY_TAG = re.compile(r"(?:\{%|\{\{<?|<\s+%|<(?![%#])|(?<!<)%|\[%)-?\s*/?([A-Za-z]+)\s*-?[%>}]")
_REMEDY = "Write <% solution %> … <% endsolution %> inside an exercise."

# Jinja's usual delimiters and Quarto's running code. Here, each would be printed as typed.
_BRACES = re.compile(r"\{\{ +[A-Za-z_][\w.]*(?: *[|\[][^{}\n]*)? +\}\}|\{%-? +[a-z]+\b.*?%\}")
_RUNNING = re.compile(r"```\{(?:python|r)\b[^}]*\}|`\{(?:python|r)\} [^`]+`")


@dataclass(frozen=True)
class Passage:
    """A template's text between two tags, whether or not it comes to be printed."""

    text: str
    line: int
    place_of_line: Callable[[int], Place]

    def place(self, found: re.Match[str]) -> Place:
        return self.place_of_line(self.line + found.string.count("\n", 0, found.start()))


def stray_tags(passages: list[Passage]) -> Iterator[Problem]:
    for passage, text in _prose(passages):
        for found in _STRAY_TAG.finditer(text):
            if answers.is_answer_word(found[1].removeprefix("end")):
                yield Problem(passage.place(found), f"`{found[0]}` would hide nothing. {_REMEDY}")


def open_answers(lines: list[Line], titled: bool) -> Iterator[Problem]:
    """What is marked as an answer and is in no solution: by a box, or by no more than a title."""
    waiting = with_titled_answers(Scanner().scan([Cell("markdown", lines)]))
    while waiting:
        if not isinstance(box := waiting.pop(0), Box):
            continue
        marked = box.role == "answer" or (box.role == "private" and box.by_line)
        if not marked:
            waiting[:0] = box.children
        elif not box.own and box.titled == titled:
            marker = box.marker[:1].upper() + box.marker[1:]
            otherwise = " If this is no answer, word it otherwise." * titled
            yield Problem(box.place, f"{marker} would hide nothing. {_REMEDY}{otherwise}")


def foreign_syntax(passages: list[Passage]) -> Iterator[Problem]:
    for passage, text in _prose(passages):
        for found in _BRACES.finditer(text):
            if not _STRAY_TAG.match(found[0]) or "solution" not in found[0].lower():
                remedy = "Here, << value >> prints and <% tag %> is a construct."
                message = f"`{found[0]}` would be printed as it stands. {remedy}"
                yield Problem(passage.place(found), message)
    for passage in passages:
        for code in _CODE.finditer(passage.text):
            if running := _RUNNING.match(code[0]):
                yield Problem(
                    passage.place(code),
                    f"{running[0]} would not run. Put the code in the lab's script, and use "
                    '<% step "name" %> or << value >>. To show code only, leave out the braces.',
                )


def _prose(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    return ((passage, _CODE.sub(_blank, passage.text)) for passage in passages)


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])
