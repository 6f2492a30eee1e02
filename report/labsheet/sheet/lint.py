"""Slips in a template's own text: markers that would not hide, and results typed by hand."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from jinja2 import nodes

from ..errors import Problem
from ..lab.values import Record

_CODE = re.compile(r"^(`{3,}|~{3,}).*?^\1|`[^`\n]*`", re.M | re.S)

# Other tools' ways to mark a solution, and near misses of ours. Each would be printed openly.
_STRAY_TAG = re.compile(r"(?:\{%|\{\{<?|<\s+%|<(?![%#])|(?<!<)%|\[%)-?\s*/?([A-Za-z]+)\s*-?[%>}]")
_DIVISION = re.compile(r"^[ \t]*:{3,}(.+)|<(?:div|details)\b([^>]*)>", re.M)

_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---|<!--.*?-->|\]\([^)]*\)|\w+://\S+|\[[^\]]*@[^\]]*\]|\{[#.][^}]*\}|\{\w+=[^}]*\}"
    r"|\b(?:sections?|chapters?|pages?|version|python|table|figure|equation|BY|R)\s+[\d.]+",
    re.S | re.I,
)
_NUMBER = re.compile(
    r"(?<![\w.,@#/^])(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?(?![\w]|[.,]\d)(\s?\\?%)?"
)
_CONSTANTS = {"1.96", "1.645", "2.576", "97.5", "99.9", "0.975", "0.999", "3.14", "2.718", "0.632"}


def marker_problems(file: str, tree: nodes.Template) -> Iterator[Problem]:
    remedy = "Write <% solution %> … <% endsolution %> inside an exercise."
    for line, text in _prose(tree):
        for found in _STRAY_TAG.finditer(text):
            if _like_solution(found[1].removeprefix("end")):
                yield Problem(file, _at(line, found), f"`{found[0]}` would hide nothing. {remedy}")
        for found in _DIVISION.finditer(text):
            marks = re.sub(
                r'#[\w-]*|title="[^"]*\s[^"]*"', lambda m: m[0][:5], found[1] or found[2]
            )
            if "#sol-" in marks or any(map(_like_solution, re.findall("[A-Za-z]+", marks))):
                message = f"`{found[0].strip()}` would hide nothing. {remedy}"
                yield Problem(file, _at(line, found), message)


def typed_results(file: str, tree: nodes.Template, values: Record) -> Iterator[Problem]:
    """Numbers with the precision of a result, and shorter ones that equal a result."""
    known = list(_numbers(values, "", 0))
    for line, text in _prose(tree):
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
                    file,
                    _at(line, found),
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


def _prose(tree: nodes.Template) -> Iterator[tuple[int, str]]:
    for data in tree.find_all(nodes.TemplateData):
        yield data.lineno, _CODE.sub(_blank, data.data)


def _like_solution(word: str) -> bool:
    return bool(get_close_matches(word.lower(), ["solution", "solutions"], cutoff=0.85))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _at(line: int, found: re.Match[str]) -> int:
    return line + found.string.count("\n", 0, found.start())
