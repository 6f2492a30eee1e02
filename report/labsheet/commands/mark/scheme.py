"""What is marked, out of how much, and against which answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from labsheet.commands.class_set.ledger import Answer, Entry
from labsheet.worksheet.model import (
    Check,
    Part,
    Piece,
    Prose,
    Shown,
    Solution,
    Worksheet,
    check_key,
)

Key = dict[str, dict[str, Answer]]  # The checks of each question, both by their keys.


@dataclass(frozen=True)
class Item:
    """An exercise or a part."""

    key: str
    exercise: str
    label: str  # As in "Exercise 2 (b)".
    number: str  # As in "2 (b)", whatever its author calls it.
    title: str
    marks: float | None
    has_checks: bool
    question: str  # As markdown, like the solution.
    solution: str

    @property
    def by_hand(self) -> bool:
        return bool(self.marks) and not self.has_checks


def items_of(worksheet: Worksheet) -> list[Item]:
    """In a lab that gives no marks at all, each check is worth one."""
    items = []
    for count, exercise in enumerate(worksheet.exercises, 1):
        label = exercise.label or worksheet.language.say("feedback-exercise", number=count)
        for question in exercise.questions:
            letter = f" ({question.letter})" if isinstance(question, Part) else ""
            checks = question.own(Check)
            marks = None if question.parts else question.marks
            solved = (piece for solution in question.own(Solution) for piece in solution.body)
            items.append(
                Item(
                    question.key,
                    exercise.name,
                    f"{label}{letter}",
                    f"{count}{letter}",
                    question.title or exercise.title,
                    len(checks) or None if worksheet.marks is None else marks,
                    bool(checks),
                    "\n\n".join(_texts(question.body)),
                    "\n\n".join(_texts(solved)),
                )
            )
    return items


def own_key(worksheet: Worksheet) -> Key:
    return {
        question.key: {
            key: Answer(question.name, check.prompt, check.answer, check.tolerance, check.choices)
            for key, check in question.asked.items()
        }
        for question in worksheet.questions
    }


def key_of(entry: Entry) -> Key:
    key: Key = defaultdict(dict)
    for check in entry.checks:
        question = "/".join(filter(None, [check.exercise, check.part]))
        key[question][check_key(question, len(key[question]))] = check
    return dict(key)


def _texts(pieces: Iterable[Piece]) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, Prose):
            yield piece.text.strip()
        elif isinstance(piece, Shown) and piece.code:
            fence = "`" * (3 + piece.code.count("```") * 3)
            yield f"{fence}\n{piece.code}\n{fence}"
