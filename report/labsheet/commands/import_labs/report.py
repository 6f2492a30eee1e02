"""What an import took for a solution, and what it leaves to the lab's author."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby

from labsheet.course.answers import names_answer
from labsheet.course.layout import SETTINGS
from labsheet.course.onefile.lab import OneFile
from labsheet.course.onefile.unmarked import unanswered
from labsheet.course.outline.nodes import Box, Code, Heading, Node, Prose, text_of, walk
from labsheet.errors import Place, Problem
from labsheet.worksheet.gaps import hidden_lines

from .arrival import MAY_FAIL, Arrival

_DATA = re.compile(
    r"[\w./ -]+\.(csv|tsv|xlsx?|parquet|json|sav|dta|rds|rda|pkl|npy|db|sqlite|css|py)(\.gz)?"
)
_HABITS = {
    r"\s*[%!]\s*(pip3?|conda|mamba) +install": "This installs a library at every build. Put it in "
    "requirements.txt, and remove the line.",
    r"[^#]*(?<![\w.])input\(|\s*%debug": "This waits for typing, and nobody is there in a build. "
    "Tag the cell `skip-execution`, or give it `#| eval: false`.",
    r"[^#]*\bgoogle\.colab\b": "This works only in Colab. Keep the data beside this file.",
}


def report(arrival: Arrival, lab: OneFile) -> Iterator[str]:
    yield (
        f"Imported `{arrival.name}`, "
        + ("as" if arrival.copies else "where it is:")
        + f" {arrival.file}"
    )
    others = [name for name in arrival.copies if name != arrival.file]
    yield from _listed(
        "Copied with it", [*others[:12], *[f"and {len(others) - 12} more"] * (len(others) > 12)]
    )
    if arrival.twin:
        yield f"  All that it adds to {arrival.twin.name} is now marked as solutions."
    hidden = list(_marked(lab.nodes, "answer"))
    yield from _listed("Taken for solutions", [_said(p, arrival) for p in hidden])
    if not hidden:
        yield "  Nothing in it is marked as a solution, so students get all of it."
    unshown = list(_marked(lab.nodes, "private"))
    yield from _listed("Never shown", [_said(problem, arrival) for problem in unshown])
    yield from _listed("Left to do", [_said(p, arrival) for p in _to_do(arrival, lab)])
    yield ""


def _marked(nodes: list[Node], role: str, exercise: str = "") -> Iterator[Problem]:
    for node in _joined(nodes):
        if isinstance(node, Code) and node.gap and role == "answer":
            lines = node.cell.lines
            hidden = (lines[n - 1].text for n in sorted(hidden_lines(text_of(lines))))
            yield Problem(node.place, f"the marked lines{exercise}{_excerpt(' '.join(hidden))}")
        elif isinstance(node, Box) and node.role == role:
            parts = [inner for inner in walk(node.children) if not isinstance(inner, Box)]
            first, last = (parts[0].place, _end(parts[-1])) if parts else (node.place, node.place)
            end = f"cell {last.cell}" if last.cell else f"line {last.line}"
            extent = (
                f", down to {end}"
                if last.cell != first.cell or (not last.cell and last != first)
                else ""
            )
            yield Problem(
                first, f"{node.marker or 'a `solution`'}{extent}{exercise}{_opening(parts)}"
            )
        elif isinstance(node, Box) and node.role != "private":
            named = f" (exercise `{node.name}`)" if node.role == "exercise" and node.name else ""
            yield from _marked(node.children, role, named or exercise)


def _joined(nodes: list[Node]) -> Iterator[Node]:
    """A marked stretch is taken apart at its paragraphs, but is listed once."""
    for _, group in groupby(nodes, lambda n: (n.place, n.marker) if isinstance(n, Box) else id(n)):
        first, *others = group
        if isinstance(first, Box):
            more = [child for box in others if isinstance(box, Box) for child in box.children]
            first = replace(first, children=[*first.children, *more])
        yield first


def _end(node: Node) -> Place:
    lines = (
        node.lines if isinstance(node, Prose) else node.cell.lines if isinstance(node, Code) else []
    )
    return next((line.place for line in reversed(lines) if line.text.strip()), node.place)


def _opening(parts: list[Prose | Heading | Code]) -> str:
    for part in parts[:1]:
        text = (
            part.text
            if isinstance(part, Heading)
            else text_of(part.lines if isinstance(part, Prose) else part.cell.lines)
        )
        return _excerpt(text)
    return ""


def _excerpt(text: str) -> str:
    return f": {textwrap.shorten(text, 50, placeholder=' …')}" if text.strip() else ""


def _to_do(arrival: Arrival, lab: OneFile) -> Iterator[Problem]:
    file, needs = arrival.file, arrival.needs
    for module in sorted(needs.modules):
        if module != "__main__" and f"{module}.py" not in needs.written and not find_spec(module):
            remedy = "Install it, and add it to requirements.txt."
            yield Problem(Place(file), f"It imports `{module}`, which is not installed. {remedy}")
    for cell in arrival.failing:
        message = f"It is now tagged `{MAY_FAIL}`; if the error is not meant, remove the tag."
        message = message if arrival.copies else f"If that is meant, tag it `{MAY_FAIL}`."
        yield Problem(Place(file, None, cell), f"This cell was saved with an error. {message}")
    if lab.says_solutions and not arrival.twin:
        for place in unanswered(lab.nodes):
            yield Problem(place, "This question has no marked solution. Students get all below it.")
    if names_answer([arrival.name]):
        remedy = f"Rename the lab in {SETTINGS}, if you like."
        yield Problem(Place(file), f"Students' files will be named `{arrival.name}`. {remedy}")
    for path in sorted(path for path in needs.files if path.suffix == ".py" and not path.exists()):
        yield Problem(Place(file), f"A cell loads {path.name}, which is missing. Copy it in.")
    for name, place in needs.mentioned.items():
        remedy = "For students to get it, name it under the lab's `gives:`."
        yield Problem(place, f"The prose names {name}, and no code does. {remedy}")
    found = {path.name for path in (*needs.files, *arrival.made)}
    for text, place in needs.strings.items():
        if re.match(r"(https?|ftp)://\S+$", text):
            if text.rpartition("/")[2] not in found:
                yield Problem(place, f"If this reads {text}, save a copy beside it and read that.")
        elif re.match(r"(~|[A-Za-z]:)?[/\\]\w.*[/\\].*\.\w+$", text):
            yield Problem(
                place, f"{text} is on this computer only. Copy it beside this file, and name it so."
            )
        elif _DATA.fullmatch(text) and text.rpartition("/")[2] not in found:
            yield Problem(
                place, f"There is no file {text} to copy. Add it, unless the lab writes it."
            )
    for step in lab.steps:
        for number, line in enumerate(step.text.split("\n")):
            yield from (
                Problem(step.place.below(number), say)
                for habit, say in _HABITS.items()
                if re.match(habit, line)
            )
    yield from lab.notes


def _said(problem: Problem, arrival: Arrival) -> str:
    place = problem.place
    if place.file not in (arrival.file, arrival.file.rpartition("/")[2]):
        return str(problem)
    parts = [f"cell {place.cell}"] * bool(place.cell) + [f"line {place.line}"] * bool(place.line)
    return f"{', '.join(parts)}: {problem.message}" if parts else problem.message


def _listed(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"  {title}:"
        yield from (f"    {line}" for line in dict.fromkeys(lines))
