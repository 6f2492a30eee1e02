"""Lines of a step that students fill in."""

import ast
import re
from contextlib import suppress

from labsheet.course.answers import GAP_EDGE, GAP_LINE
from labsheet.course.language import Language
from labsheet.errors import Place, error


def hidden_lines(source: str) -> set[int]:
    """The lines that students fill in, counted from 1."""
    hidden, inside = set(), False
    for number, line in enumerate(source.split("\n"), 1):
        if edge := GAP_EDGE.match(line):
            inside = edge[2].upper() == "BEGIN"
        elif inside or GAP_LINE.search(line):
            hidden.add(number)
    return hidden


def filled(source: str) -> str:
    """The whole step, without its markers."""
    lines = []
    for line in source.split("\n"):
        if not (edge := GAP_EDGE.match(line)):
            lines.append(GAP_LINE.sub("", line))
        elif edge[4]:
            lines.append(edge[1] + edge[4])
    return "\n".join(lines)


def with_gaps(source: str, place: Place, language: Language) -> str:
    """The step as students get it."""
    gap = "...  # " + language.say("write-code")
    lines: list[str | None] = [*source.split("\n")]
    begun = None
    for number, line in enumerate(source.split("\n")):
        if (edge := GAP_EDGE.match(line)) and edge[4]:  # It also ends the gap before it.
            begun, lines[number] = number, f"{edge[1]}{edge[4]}\n{edge[1]}{gap}"
        elif edge:
            if (edge[2].upper() == "BEGIN") != (begun is None):
                other = "BEGIN" if begun is None else "END"
                raise error(f"There is no `### {other} SOLUTION` above this.", *place.below(number))
            begun = number if begun is None else None
            lines[number] = None if begun is None or edge[3] else edge[1] + gap
        elif begun is not None:
            lines[number] = None
        elif marker := GAP_LINE.search(line):
            first, last = _statement_at(source, number)
            start = source.split("\n")[first]
            kept = re.match(r"\s*(return |[\w.,\[\]\"' ]+?\s*[-+*/]?=(?!=)\s*)?", start)
            prompt = None if marker[1] or not kept else f"{kept[0]}..."
            lines[first : last + 1] = [prompt, *[None] * (last - first)]
    if begun is not None:
        raise error("There is no `### END SOLUTION` below this.", *place.below(begun))
    return "\n".join(line for line in lines if line is not None).strip("\n") or gap


def _statement_at(source: str, number: int) -> tuple[int, int]:
    """The first and last line of the innermost statement on a line, counted from 0."""
    spans = [(number, number)]
    with suppress(SyntaxError):
        spans += [
            (node.lineno - 1, (node.end_lineno or 0) - 1)
            for node in ast.walk(ast.parse(re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", source)))
            if isinstance(node, ast.stmt) and node.lineno <= number + 1 <= (node.end_lineno or 0)
        ]
    return spans[-1]
