"""A worksheet, as every format reads it. Each piece knows where its author wrote it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from labsheet.course.language import ENGLISH, Language
from labsheet.errors import Place
from labsheet.lab.results import Figure, Output
from labstats.answers import Answer, Grid

_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Words:
    """The author's own markdown, from within one line."""

    text: str
    place: Place


@dataclass(frozen=True)
class Value:
    """Something printed into the prose. It is text, and never markup."""

    text: str
    place: Place


@dataclass(frozen=True)
class Prose:
    runs: tuple[Words | Value, ...] = ()

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def place(self) -> Place:
        return self.runs[0].place if self.runs else Place()


@dataclass(frozen=True)
class Picture:
    figure: Figure
    name: str  # Of its file, and different for each picture of a worksheet.
    alt: str


@dataclass(frozen=True)
class Shown:
    """As much of a step as is shown: its code, its outputs, or both."""

    step: str
    code: str
    outputs: tuple[Output | Picture, ...]
    place: Place
    gap: bool = False  # The code has lines to fill in, and the next piece is its solution.
    behind: tuple[str, ...] = ()  # The exercises whose solutions its outputs would give away.
    revealed: bool = False  # Its author shows them all the same.
    withheld: bool = False  # It has lost them.


@dataclass(frozen=True)
class Placed:
    """One of a step's figures, numbered and with a caption."""

    step: str
    name: str  # The prose refers to it as @fig-name.
    picture: Picture | None  # None while it would give a solution away.
    caption: Prose
    place: Place
    behind: tuple[str, ...] = ()
    revealed: bool = False


@dataclass(frozen=True)
class Check:
    prompt: str
    answer: Answer
    tolerance: float | None  # None for a table, each of whose cells has the default.
    choices: tuple[str, ...]
    place: Place
    wording: tuple[Prose, ...] = ()  # The prompt and the choices, if any of them is markdown.
    withheld: bool = False  # It has lost its answer and its tolerance.


@dataclass(frozen=True)
class Hint:
    body: tuple["Piece", ...]
    place: Place


@dataclass(frozen=True)
class Solution:
    body: tuple["Piece", ...]
    printed: tuple[tuple[str, str], ...]  # Each expression of the results, and what it printed.
    place: Place


@dataclass(frozen=True)
class Question:
    """What an exercise and a part of one have in common."""

    name: str
    title: str
    lines: int  # Of room to answer on paper.
    wants_code: bool
    body: tuple["Piece", ...]  # The question, with its hints, checks and solutions among it.
    place: Place
    marks: float | None = field(default=None, kw_only=True)  # Of an exercise: with its parts'.
    heading: Prose = field(default=Prose(), kw_only=True)  # The title, if it is markdown.

    def own(self, kind: type[_Kind]) -> list[_Kind]:
        """Its pieces of that kind, without those of its parts."""
        stem = tuple(piece for piece in self.body if not isinstance(piece, Part))
        return [piece for piece in pieces_in(stem) if isinstance(piece, kind)]

    @property
    def key(self) -> str:
        """Names it in a notebook that comes back, wherever it has moved to since."""
        return self.name

    @property
    def asked(self) -> dict[str, Check]:
        """Its own checks, by their keys."""
        return {check_key(self.key, index): check for index, check in enumerate(self.own(Check))}

    @property
    def parts(self) -> list["Part"]:
        return [piece for piece in self.body if isinstance(piece, Part)]

    @property
    def hints(self) -> list[Hint]:
        return [piece for piece in pieces_in(self.body) if isinstance(piece, Hint)]

    @property
    def checks(self) -> list[Check]:
        return [piece for piece in pieces_in(self.body) if isinstance(piece, Check)]

    @property
    def solutions(self) -> list[Solution]:
        """The author's, and one for each step with a gap."""
        return [piece for piece in pieces_in(self.body) if isinstance(piece, Solution)]

    @property
    def answers(self) -> list[tuple[str, float | str]]:
        """For an answer key: its own checks, or else the values that its own solution prints."""
        checked: list[tuple[str, float | str]] = [
            (c.prompt, str(c.answer) if isinstance(c.answer, Grid) else c.answer)
            for c in self.own(Check)
        ]
        return checked or [pair for solution in self.own(Solution) for pair in solution.printed]


@dataclass(frozen=True)
class Part(Question):
    exercise: str
    letter: str

    @property
    def key(self) -> str:
        return f"{self.exercise}/{self.name}"


@dataclass(frozen=True)
class Exercise(Question):
    label: str = ""  # Its author's own "Question 2b", in place of our number.
    withheld: bool = False

    @property
    def questions(self) -> list["Exercise | Part"]:
        """Itself, and then its parts."""
        return [self, *self.parts]


Holder = Hint | Solution | Part | Exercise  # Of other pieces.
Piece = Prose | Shown | Placed | Check | Holder


@dataclass(frozen=True)
class Worksheet:
    name: str
    file: str
    heading: tuple[tuple[str, str], ...]  # The title and subtitle, unless `front` has them.
    front: Prose  # The YAML that the author gives Quarto.
    body: tuple[Piece, ...]
    language: Language = ENGLISH

    def __hash__(self) -> int:
        return hash((self.name, len(self.body)))  # Not every figure's bytes.

    def pieces(self, solutions: bool = True) -> Iterator[Piece]:
        return pieces_in(self.body, solutions)

    @property
    def exercises(self) -> list[Exercise]:
        return [piece for piece in self.pieces() if isinstance(piece, Exercise)]

    @property
    def questions(self) -> list[Exercise | Part]:
        return [question for exercise in self.exercises for question in exercise.questions]

    @property
    def marks(self) -> float | None:
        return total_marks(self.exercises)

    @property
    def pictures(self) -> list[Picture]:
        return [picture for piece in self.pieces() for picture in pictures_of(piece)]


def pieces_in(body: tuple[Piece, ...], solutions: bool = True) -> Iterator[Piece]:
    """Every piece at any depth, in the order of reading."""
    for piece in body:
        if solutions or not isinstance(piece, Solution):
            yield piece
            if isinstance(piece, Holder):
                yield from pieces_in(piece.body, solutions)


def check_key(question: str, index: int) -> str:
    return f"{question}#{index + 1}" if index else question


def total_marks(questions: Iterable[Question]) -> float | None:
    """None if none of them has marks."""
    given = [question.marks for question in questions if question.marks is not None]
    return round(sum(given), 6) if given else None


def pictures_of(piece: Piece) -> list[Picture]:
    if isinstance(piece, Shown):
        return [output for output in piece.outputs if isinstance(output, Picture)]
    return [piece.picture] if isinstance(piece, Placed) and piece.picture else []
