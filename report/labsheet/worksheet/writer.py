"""What each construct writes, and the record of one pass through a template."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from jinja2.runtime import Context
from markupsafe import Markup

from labsheet.course.release import Release
from labsheet.errors import Place, Problem, error, suggest
from labsheet.lab.results import Step

from .edition import (
    BLOCK,
    TEXT,
    Block,
    Check,
    Edge,
    Edition,
    Exercise,
    Placed,
    Shown,
    block_placeholder,
    text_placeholder,
)
from .wording import Phrase, plain

Body = Callable[[], str]


@dataclass(frozen=True)
class Use:
    """A step shown, or a result printed: where, and in which exercise's solution if in any."""

    name: str
    place: Place
    solution: str | None


@dataclass
class _Draft:
    """The exercise being written."""

    name: str
    has_solution: bool = False
    in_solution: bool = False
    wants_code: bool = False
    checks: list[tuple[str, float | str]] = field(default_factory=list)
    printed: dict[str, str] = field(default_factory=dict)


class Writer:
    def __init__(self, steps: Iterable[Step], release: Release, whole: Edition | None) -> None:
        """`whole` is the edition with every solution, or None when this is that edition."""
        self.shown: list[Use] = []
        self.printed: list[Use] = []
        self.problems: list[Problem] = []
        self._steps = {step.name: step for step in steps}
        self._release = release
        self._outline = {exercise.name: exercise for exercise in whole.exercises} if whole else {}
        self._texts: list[str] = []
        self._blocks: list[Block] = []
        self._exercises: list[Exercise] = []
        self._draft: _Draft | None = None

    def edition(self, page: str, markdown: str) -> Edition:
        exercises = tuple(self._exercises)
        withheld = tuple(e.name for e in exercises if not self._release.shows(e.name))
        return Edition(page, markdown, tuple(self._texts), tuple(self._blocks), exercises, withheld)

    def text(self, text: str) -> str:
        if not text:
            return ""
        self._texts.append(text)
        return text_placeholder(len(self._texts) - 1)

    def value(self, place: Place, results: tuple[str, ...], source: str, value: Any) -> Markup:
        self.label(place, results, source, value)
        if isinstance(value, Markup):
            return value
        parts = value.parts if isinstance(value, Phrase) else [(plain(value), False)]
        if self._draft and self._draft.in_solution and results:
            self._draft.printed.setdefault(source, "".join(text for text, _ in parts))
        return Markup("".join(f"`{self.text(t)}`" if code else self.text(t) for t, code in parts))

    def label(self, place: Place, results: tuple[str, ...], source: str, value: Any) -> Any:
        self.printed += [Use(name, place, self._solution) for name in results]
        return value

    def step(self, place: Place, name: str, code: bool = True, output: bool = True) -> Markup:
        self._use(place, name)
        if self._draft and self._draft.in_solution and code:
            self._draft.wants_code = True
        return self._block(Shown(name, bool(code), bool(output)))

    def figure(
        self, place: Place, name: str, *, caller: Body, alt: str = "", number: int = 1
    ) -> Markup:
        drawn = len(self._use(place, name).figures)
        if not drawn:
            remedy = "If it adds to an earlier step's figure, end it with that figure's name."
            raise error(f"Step `{name}` draws no matplotlib figure. {remedy}", *place)
        if not 1 <= number <= drawn:
            raise error(
                f"Step `{name}` draws {drawn} figures, so it has no number {number}.", *place
            )
        if not (alt := self._plain(alt)):
            remedy = 'Add alt="…", saying what it shows to a student who cannot see it.'
            raise error(f"Figure `{name}` has no alt text. {remedy}", *place)
        if not (caption := _dedented(caller())):
            raise error(f"Figure `{name}` has no caption. Write one before `endfigure`.", *place)
        label = name if number == 1 else f"{name}-{number}"
        if any(isinstance(block, Placed) and block.name == label for block in self._blocks):
            raise error(f"Figure `{label}` is already placed. Refer to it as @fig-{label}.", *place)
        picture = self._block(Placed(name, number - 1, label, alt))
        return _division(f"#fig-{label}", picture, re.sub(r"\n\s*\n", "\n", caption))

    def exercise(
        self, place: Place, name: str, title: str = "", lines: int = 8, *, caller: Body
    ) -> Markup:
        if self._draft:
            raise error(f"Exercise `{self._draft.name}` needs its `endexercise` first.", *place)
        if not re.fullmatch(r"[A-Za-z0-9][\w-]*", str(name), re.ASCII):
            remedy = 'Name it with letters, digits and -, and give the title as title="…".'
            raise error(f"`{name}` cannot name an exercise. {remedy}", *place)
        if any(exercise.name == name for exercise in self._exercises):
            raise error(f"Another exercise is called `{name}`. Rename one of them.", *place)
        if not (isinstance(lines, int) and 0 <= lines <= 200):
            raise error("`lines` is a whole number from 0 to 200.", *place)
        title = self._plain(title)
        heading = self.text(title or " ")
        draft = self._draft = _Draft(name)
        body = _dedented(caller())
        self._draft = None
        wants_code = self._outline[name].wants_code if name in self._outline else draft.wants_code
        answers = tuple(draft.checks or draft.printed.items())
        self._exercises.append(
            Exercise(name, title, lines, wants_code, draft.has_solution, answers)
        )
        return _division(f"#exr-{name} .ls-exercise", heading, body)

    def solution(self, place: Place, *, caller: Body) -> Markup:
        draft = self._question(place, "solution")
        if draft.has_solution:
            raise error(f"Exercise `{draft.name}` already has a solution. Join the two.", *place)
        draft.has_solution = True
        if not self._release.shows(draft.name):
            return Markup()
        draft.in_solution = True
        edge = Edge(draft.name, place[1])
        parts = self._block(edge), _dedented(caller()), self._block(edge)
        draft.in_solution = False
        return _division(".ls-solution", *parts)

    def hint(self, place: Place, *, caller: Body) -> Markup:
        self._question(place, "hint")
        return _division(".ls-hint", _dedented(caller()))

    def check(
        self,
        place: Place,
        answer: Any,
        prompt: str = "Your answer",
        tolerance: float | None = None,
        choices: Iterable[Any] = (),
    ) -> Markup:
        draft = self._question(place, "check")
        options, text = tuple(map(plain, choices)), plain(answer)
        if options and options.count(text) != 1:
            raise error(f"The answer `{text}` must be exactly one of {list(options)}.", *place)
        if not options and (isinstance(answer, bool) or not isinstance(answer, int | float)):
            raise error(f"The answer `{text}` is not a number, so give choices=[…].", *place)
        if tolerance is None and not options:
            exact = isinstance(answer, int) or not answer
            tolerance = 0 if exact else 0.5 * 10 ** (math.floor(math.log10(abs(answer))) - 2)
        if not self._release.shows(draft.name):
            return Markup()  # A check holds its answer.
        check = Check(
            self._plain(prompt), text if options else answer, abs(tolerance or 0), options
        )
        draft.checks.append((check.prompt, check.answer))
        return self._block(check)

    def claim(
        self, place: Place, holds: Any, paths: tuple[str, ...], context: Context, *, caller: Body
    ) -> Markup:
        sentence = Markup(caller())
        if not holds:
            quoted = textwrap.shorten(self._plain(sentence), 400)
            values = "".join(f"\n    {path} = {_look_up(path, context)}" for path in paths)
            self.problems.append(Problem(place, f"This is no longer true:\n  “{quoted}”{values}"))
        return sentence

    @property
    def _solution(self) -> str | None:
        return self._draft.name if self._draft and self._draft.in_solution else None

    def _question(self, place: Place, tag: str) -> _Draft:
        if not self._draft or self._draft.in_solution:
            raise error(f"A `{tag}` goes inside an `exercise`, and outside its solution.", *place)
        return self._draft

    def _use(self, place: Place, name: str) -> Step:
        if name not in self._steps:
            hint = suggest(str(name), self._steps) or f"Start it in the script with `# %% {name}`."
            raise error(f"There is no step `{name}`. {hint}", *place)
        self.shown.append(Use(name, place, self._solution))
        return self._steps[name]

    def _block(self, block: Block) -> Markup:
        self._blocks.append(block)
        return Markup(f"\n\n{block_placeholder(len(self._blocks) - 1)}\n\n")

    def _plain(self, text: Any) -> str:
        if isinstance(text, Markup):
            text = TEXT.sub(lambda found: self._texts[int(found[1])], BLOCK.sub("", str(text)))
        return " ".join(plain(text).split())


def _division(attributes: str, *parts: str) -> Markup:
    return Markup("\n\n".join(["", f"::: {{{attributes}}}", *parts, ":::", ""]))


def _dedented(body: str) -> str:
    """Authors indent a body to show its nesting; markdown would take that for a code block."""
    lines = str(body).split("\n")
    written = [line for line in lines if line.strip() and not BLOCK.fullmatch(line)]
    margin = re.match(" *", written[0])[0] if written else ""  # type: ignore[index]
    return "\n".join(line.removeprefix(margin) for line in lines).strip("\n")


def _look_up(path: str, context: Context) -> str:
    try:
        value = context.environment.compile_expression(path)(**context.get_all())
    except Exception:  # The condition may have stopped before this part of it.
        return "(undefined)"
    text = re.sub(r"\d\.\d{8,}", lambda digits: f"{float(digits[0]):.7g}", repr(value))
    return textwrap.shorten(text, 300)
