"""What an exercise or a part may be given: its name, its room to answer, marks and answers."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from labsheet.errors import Place, Problem, error
from labstats.answers import Answer, Grid, as_answer, tolerance_for

from .model import Check, Part, Piece, Shown, Solution, Worksheet, pieces_in, total_marks


def named(name: object, what: str, place: Place) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", str(name), re.ASCII):
        remedy = 'Name it with letters, digits and -, and give the title as title="…".'
        raise error(f"`{name}` cannot name {what}. {remedy}", *place)
    return str(name)


def letter(index: int) -> str:
    """a to z, then aa to zz."""
    return ascii_lowercase[index % 26] * (index // 26 + 1)


def room(lines: object, place: Place) -> int:
    if not (isinstance(lines, int) and 0 <= lines <= 200):
        raise error("`lines` is a whole number from 0 to 200.", *place)
    return lines


def marks_of(marks: object, parts: list[Part], place: Place) -> float | None:
    total = total_marks(parts)
    if marks is None:
        return total
    if isinstance(marks, bool) or not isinstance(marks, int | float) or not 0 <= marks <= 1000:
        raise error("`marks` is a number from 0 to 1000, as in marks=2 or marks=0.5.", *place)
    if parts and marks != total:
        raise error(
            f"This exercise has marks={marks:g}, and its parts add up to {total or 0:g}. "
            "Give the marks to the parts alone.",
            *place,
        )
    return marks


def worthless_checks(worksheet: Worksheet) -> Iterator[Problem]:
    """In a lab with marks, the first check of each question that was given none."""
    for question in worksheet.questions if worksheet.marks is not None else ():
        if (checks := question.own(Check)) and (question.parts or question.marks is None):
            kind = "part" if isinstance(question, Part) else "exercise"
            remedy = f"Give {kind} `{question.name}` marks=…, or marks=0 if that is meant."
            remedy = "Move it into one of its exercise's parts." if question.parts else remedy
            message = f"This check is worth nothing, in a lab that has marks. {remedy}"
            yield Problem(checks[0].place, message)


def measured(value: object, tolerance: object, place: Place) -> tuple[Answer, float | None]:
    """The answer and the tolerance of a check that has no choices."""
    try:
        answer = as_answer(value)
    except ValueError as fault:
        remedy = "Give a number or a small array or table, or else choices=[…]."
        raise error(f"This cannot be a check's answer: {fault}. {remedy}", *place) from None
    if isinstance(answer, str):
        raise error(f"The answer `{answer}` is not a number, so give choices=[…].", *place)
    if tolerance is None:
        return answer, None if isinstance(answer, Grid) else tolerance_for(answer)
    if not isinstance(tolerance, int | float) or not abs(tolerance) < float("inf"):
        raise error("`tolerance` is a number, as in tolerance=0.01.", *place)
    return answer, abs(tolerance)


def joined(body: tuple[Piece, ...]) -> tuple[Piece, ...]:
    """A gap's solution and the author's own, just below it, are one."""
    pieces: list[Piece] = []
    for piece in body:
        match pieces[-2:], piece:
            case [Shown(gap=True), Solution() as first], Solution():
                pieces[-1] = Solution(
                    first.body + piece.body, first.printed + piece.printed, first.place
                )
            case _:
                pieces.append(piece)
    return tuple(pieces)


def wants_code(body: tuple[Piece, ...]) -> bool:
    solved = (p for s in pieces_in(body) if isinstance(s, Solution) for p in s.body)
    return any(isinstance(piece, Shown) and piece.code for piece in solved)
