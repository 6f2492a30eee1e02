"""Slips in a template's own text: other tools' markers and syntax, and results typed by hand."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from labsheet.errors import Place, Problem
from labsheet.lab.values import Record

_CODE = re.compile(r"^(`{3,}|~{3,}).*?^\1|`[^`\n]*`", re.M | re.S)

# Other tools' ways to mark a solution, and near misses of ours. Each would be printed openly.
_STRAY_TAG = re.compile(r"(?:\{%|\{\{<?|<\s+%|<(?![%#])|(?<!<)%|\[%)-?\s*/?([A-Za-z]+)\s*-?[%>}]")
_DIVISION = re.compile(r"^[ \t]*:{3,}(.+)|<(?:div|details)\b([^>]*)>", re.M)
_FOLDED = re.compile(
    r"^[ \t]*:{3,}.*callout.*\s+#+ +(?:.*\n)|^[ \t]*:{3,}.*callout.*title=.*|<summary>.*", re.M
)

# Jinja's usual delimiters and Quarto's running code. Here, each would be printed as typed.
_BRACES = re.compile(r"\{\{ +[A-Za-z_][\w.]*(?: *[|\[][^{}\n]*)? +\}\}|\{%-? +[a-z]+\b.*?%\}")
_RUNNING = re.compile(r"```\{(?:python|r)\b[^}]*\}|`\{(?:python|r)\} [^`]+`")

_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---|<!--.*?-->|\]\([^)]*\)|\w+://\S+|\[[^\]]*@[^\]]*\]|\{[#.][^}]*\}|\{\w+=[^}]*\}"
    r"|\b(?:sections?|chapters?|pages?|version|python|table|figure|equation|BY|R)\s+[\d.]+",
    re.S | re.I,
)
_NUMBER = re.compile(
    r"(?<![\w.,@#/^])(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?(?![\w]|[.,]\d)(\s?\\?%)?"
)
_CONSTANTS = {"1.96", "1.645", "2.576", "97.5", "99.9", "0.975", "0.999", "3.14", "2.718", "0.632"}


@dataclass(frozen=True)
class Passage:
    """A template's text between two tags, whether or not it comes to be printed."""

    text: str
    line: int
    place_of_line: Callable[[int], Place]

    def place(self, found: re.Match[str]) -> Place:
        return self.place_of_line(self.line + found.string.count("\n", 0, found.start()))


def marker_problems(passages: list[Passage]) -> Iterator[Problem]:
    remedy = "Write <% solution %> … <% endsolution %> inside an exercise."
    for passage, text in _prose(passages):
        for found in _STRAY_TAG.finditer(text):
            if _like_solution(found[1].removeprefix("end")):
                yield Problem(passage.place(found), f"`{found[0]}` would hide nothing. {remedy}")
        for found in _DIVISION.finditer(text):
            marks = re.sub(
                r'#[\w-]*|title="[^"]*\s[^"]*"', lambda m: m[0][:5], found[1] or found[2]
            )
            if "#sol-" in marks or any(map(_like_solution, re.findall("[A-Za-z]+", marks))):
                message = f"`{found[0].strip()}` would hide nothing. {remedy}"
                yield Problem(passage.place(found), message)
        for found in _FOLDED.finditer(text):
            if _titles_a_solution(found[0]):
                message = f"A box titled as a solution would hide nothing. {remedy}"
                yield Problem(passage.place(found), message)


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


def _titles_a_solution(box: str) -> bool:
    """A box that folds may be titled "Solution 2" or "Show the solution"."""
    title = re.split(r"title=|\s#+ |<summary>", box)[-1]
    if "collapse" in box or "<summary>" in box:
        return bool(re.match(r"\W*((show|see|view|reveal|click)\b.*)?\bsolutions?\b", title, re.I))
    return bool(re.fullmatch(r"\W*solutions?\W*", title, re.I))


def typed_results(passages: list[Passage], values: Record) -> Iterator[Problem]:
    """Numbers with the precision of a result, and shorter ones that equal a result."""
    known = list(_numbers(values, "", 0))
    for passage, text in _prose(passages):
        for found in _NUMBER.finditer(_NOT_PROSE.sub(_blank, text)):
            whole, decimals = found[1].replace(",", ""), found[2] or ""
            typed = f"{whole}.{decimals}" if decimals else whole
            digits = (whole + decimals).strip("0")
            if typed in _CONSTANTS or _is_round(digits, whole, decimals, bool(found[3])):
                continue
            scale = 100 if found[3] else 1
            equal = (n for n, v in known if f"{abs(v) * scale:.{len(decimals)}f}" == typed)
            name = next(equal, None)
            if name or (decimals and len(digits) >= 3) or len(decimals) >= 3:
                remedy = f"It equals `{name}`: print that" if name else "Print it from the results"
                yield Problem(
                    passage.place(found),
                    f"{found[0].strip()} looks like a result typed into the prose. {remedy}, or "
                    f"write << {typed} >> if it is a constant.",
                )


def _is_round(digits: str, whole: str, decimals: str, percent: bool) -> bool:
    """Levels, years, counts and round figures, which authors type as constants."""
    if len(digits) <= 1 or (len(digits) == 2 and digits.endswith("5")):
        return True
    if decimals or percent:
        return False
    return int(whole) < 100 or 1800 <= int(whole) <= 2100


def _numbers(value: Any, name: str, depth: int) -> Iterator[tuple[str, float]]:
    if isinstance(value, int | float):
        yield name, value
    elif isinstance(value, Record | tuple) and (len(value) <= 30 or not depth):
        for key, item in value.items() if isinstance(value, Record) else enumerate(value):
            path = f"{name}.{key}".lstrip(".") if str(key).isidentifier() else f"{name}[{key!r}]"
            yield from _numbers(item, path, depth + 1)


def _prose(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    return ((passage, _CODE.sub(_blank, passage.text)) for passage in passages)


def _like_solution(word: str) -> bool:
    return bool(get_close_matches(word.lower(), ["solution", "solutions"], cutoff=0.85))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])
