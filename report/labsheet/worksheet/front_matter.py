"""The YAML that may open a page."""

import re

from labsheet.course.language import Language, check_tag
from labsheet.course.settings import MISPLACED, misplaced_settings, parse_yaml
from labsheet.course.sources import TemplateText
from labsheet.errors import CourseError, Place, Problem, error, stop_on

from .model import Piece, Prose, Value, Words

_FRONT = re.compile(r"(?:\s|<#(?:(?!#>).)*#>)*---[ \t]*\n(?!\s*\n).*?^---", re.M | re.S)
_LANG = re.compile(r"""^(?:lang|format:\s+html:\n(?: .*\n)*? +lang): *["']?([^"'\s#]*)""", re.M)


def page_language(template: TemplateText, course: Language) -> Language:
    """A page's own `lang:`, or else the course's. It is needed before the template is filled."""
    front = _FRONT.match(template.text)
    if not (found := front and _LANG.search(front[0])):
        return course
    try:
        own = Language(check_tag(found[1]))
    except ValueError as fault:
        line = template.text.count("\n", 0, found.end()) + 1
        raise error(str(fault), *template.place(line)) from None
    return Language(own.tag, course.own) if own.code == course.code else own


def split_front(body: tuple[Piece, ...]) -> tuple[Prose, list[str], tuple[Piece, ...]]:
    """The front matter, the settings that it makes, and the rest of the page."""
    runs = body[0].runs if body and isinstance(body[0], Prose) else ()
    rules = [
        number
        for number, run in enumerate(runs)
        if isinstance(run, Words)
        and run.text.rstrip() == "---"
        and (not number or runs[number - 1].text.endswith("\n"))
    ]
    if len(rules) < 2 or rules[0] or not runs[1].text.strip():  # A rule, with a blank line below.
        return Prose(), [], body
    front, rest = runs[1 : rules[1]], runs[rules[1] + 1 :]
    return Prose(front), _settings(front), ((Prose(rest),) if rest else ()) + body[1:]


def _settings(front: tuple[Words | Value, ...]) -> list[str]:
    text = "".join("x" if isinstance(run, Value) else run.text for run in front)
    places = [run.place for run in front if isinstance(run, Words) and run.text.endswith("\n")]
    try:
        tree = parse_yaml(text, "")
    except CourseError as fault:
        [problem] = fault.problems
        place = places[min(problem.place.line or 1, len(places)) - 1]
        raise CourseError(Problem(place, problem.message)) from None

    def place_of(key: str) -> Place:
        found = re.search(rf"\b{re.escape(key)}\W?\s*:", text)
        return places[text.count("\n", 0, found.start() if found else 0)]

    stop_on(
        Problem(place_of(keys[-1]), MISPLACED.format(keys[-1])) for keys in misplaced_settings(tree)
    )
    return list(tree) if isinstance(tree, dict) else []
