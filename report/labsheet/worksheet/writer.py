"""The piece that each construct makes, and the record of one pass through a template."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from jinja2.runtime import Context
from markupsafe import Markup

from labsheet.course.answers import has_gap
from labsheet.course.language import Language
from labsheet.errors import Place, Problem, error, suggest
from labsheet.lab.results import Figure, Output, Results, Step

from . import gaps, questions
from .flow import Use
from .lettering import Lettered
from .model import (
    Check,
    Exercise,
    Hint,
    Part,
    Picture,
    Placed,
    Prose,
    Shown,
    Solution,
    Value,
    Words,
)
from .scope import Scope, Variable
from .selection import selected
from .tape import Tape
from .wording import Phrase, Wording

Body = Callable[[], str]


@dataclass
class _Question:
    """The exercise being written."""

    name: str
    steps: tuple[str | None, ...]  # That it shows, as far as can be told before it is written.
    lines: int | None  # For each part that does not say.
    parts: list[str] = field(default_factory=list)
    within: str = ""  # The part or hint that is being written.
    in_solution: bool = False
    printed: dict[str, str] = field(default_factory=dict)


class Writer:
    def __init__(
        self,
        results: Results,
        tape: Tape,
        language: Language,
        bare: Mapping[str, Scope] | None = None,
    ) -> None:
        """`bare` gives the names that are printed as a run without the solutions has them."""
        self.scope, self._bare = Scope(results), bare or {}
        self._language, self._wording = language, Wording(language)
        self.shown: list[Use] = []
        self.printed: list[Use] = []
        self.problems: list[Problem] = []
        self.notes: list[Problem] = []
        self.builders: set[str] = set()  # The given steps that may build on solutions.
        self._unplaced: dict[tuple[str, int], Place] = {}
        self._results, self._tape = results, tape
        self._exercises: set[str] = set()
        self._pictures: set[str] = set()
        self._placed: set[tuple[str, int]] = set()
        self._question: _Question | None = None

    def look_up(self, name: str, purpose: str) -> Any:
        """A result as the last step shown leaves it; in a check, as its exercise does."""
        after = [*self._above]
        if purpose == "checked" and self._question:
            after += self._question.steps
        if purpose == "printed" and name in self._bare and not self._solution:
            return self._bare[name].value(name, after)
        return self.scope.value(name, after)

    def value(self, place: Place, results: tuple[str, ...], source: str, value: Any) -> Markup:
        self.label(place, results, source, value)
        if isinstance(value, Markup):
            return Markup(self._tape.placed(str(value), place))
        parts = value.parts if isinstance(value, Phrase) else [(self._wording.plain(value), False)]
        if self._question and self._question.in_solution and results:
            self._question.printed.setdefault(source, "".join(text for text, _ in parts))
        marks = (
            (self._tape.mark(Value(text, place)) if text else "", code) for text, code in parts
        )
        written = "".join(f"`{mark}`" if code else str(mark) for mark, code in marks)
        return Markup(self._tape.placed(written, place))

    def label(self, place: Place, results: tuple[str, ...], source: str, value: Any) -> Any:
        for name in results:
            if name in self.scope.names:
                until = self.scope.last_step(name, self._above)
                self.printed.append(Use(name, place, self._solution, until))
        return value

    def lettering(self, place: Place, typed: tuple[bool, ...], *parts: Any) -> Lettered:
        runs: list[Words | Value] = []
        for is_typed, part in zip(typed, parts, strict=True):
            if isinstance(part, Markup):
                prose = (p for p in self._tape.pieces(part, place) if isinstance(p, Prose))
                runs += [run for piece in prose for run in piece.runs]
            else:
                runs.append((Words if is_typed else Value)(self._wording.plain(part), place))
        return Lettered.of(runs)

    def step(
        self,
        place: Place,
        name: str,
        code: bool = True,
        output: bool | int | str = True,
        figures: bool = False,
        alt: Any = (),
        builds_on: bool = False,
        warnings: bool = True,
        asis: bool = False,
        reveal: bool = False,
    ) -> Markup:
        step = self._step(place, name)

        self._may_reveal(reveal, place)

        def outputs() -> tuple[Output | Picture, ...]:
            chosen = selected(step, output, warnings, asis, place)
            return tuple(self._outputs(name, chosen, place, figures, alt))

        def whole() -> Markup:
            self.shown.append(Use(name, place, self._solution))
            above = reveal and self._solution  # Its outputs stand below the gap already.
            source = gaps.filled(step.source) * bool(code)
            revealed = bool(reveal and not above)
            return self._tape.mark(
                Shown(name, source, () if above else outputs(), place, revealed=revealed)
            )

        def with_gap() -> Markup:
            source = gaps.with_gaps(step.source, place, self._language) * bool(code)
            shown = outputs() if reveal else ()
            given = Shown(name, source, shown, place, gap=True, revealed=bool(reveal))
            opening = self._tape.mark(given) if code or reveal else Markup()
            return opening + self._solve(place, whole)

        if not self._solution and (builds_on or reveal or has_gap(step.source)):
            self.builders.add(name)
        if self._solution or not has_gap(step.source):
            return whole()
        return with_gap() if self._question else self.exercise(place, _slug(name), caller=with_gap)

    def figure(
        self,
        place: Place,
        name: str,
        *,
        caller: Body,
        alt: str = "",
        number: int = 1,
        reveal: bool = False,
    ) -> Markup:
        step = self._step(place, name)
        self._may_reveal(reveal, place)
        drawn, gapped = step.figures, has_gap(step.source) and not self._solution
        if not (gapped and any(use.name == name for use in self.shown)):
            self.shown.append(Use(name, place, self._solution))
        if reveal or gapped:
            self.builders.add(name)
        if not drawn:
            remedy = "If it adds to an earlier step's figure, end it with that figure's name."
            raise error(f"Step `{name}` draws no figure. {remedy}", *place)
        if not 1 <= number <= len(drawn):
            message = f"Step `{name}` draws {len(drawn)} figures, so it has no number {number}."
            raise error(message, *place)
        alt = self._plain(alt) or self._described(drawn[number - 1], place)
        match self._tape.indented_pieces(re.sub(r"\n\s*\n", "\n", caller()), place):
            case [Prose() as caption]:
                pass
            case _:
                message = f"Figure `{name}` has no caption. Write one before `endfigure`."
                raise error(message, *place)
        label = name if number == 1 else f"{name}-{number}"
        if label in self._pictures:
            raise error(f"Figure `{label}` is already placed. Refer to it as @fig-{label}.", *place)
        self._pictures.add(label)
        self._placed.add((name, number - 1))
        self._unplaced.pop((name, number - 1), None)
        return self._tape.mark(
            Placed(
                name,
                label,
                Picture(drawn[number - 1], label, alt),
                caption,
                place,
                revealed=bool(reveal),
            )
        )

    def exercise(
        self,
        place: Place,
        name: str,
        title: str = "",
        lines: int | None = None,
        *,
        caller: Body,
        label: str = "",
        marks: float | None = None,
        steps: tuple[str | None, ...] = (),
    ) -> Markup:
        if self._question:
            raise error(f"Exercise `{self._question.name}` needs its `endexercise` first.", *place)
        name = questions.named(name, "an exercise", place)
        if name in self._exercises:
            raise error(f"Another exercise is called `{name}`. Rename one of them.", *place)
        self._exercises.add(name)
        self._question = _Question(name, steps, lines)
        body = questions.joined(self._tape.indented_pieces(caller(), place))
        self._question = None
        parts = [piece for piece in body if isinstance(piece, Part)]
        room = 0 if parts else questions.room(8 if lines is None else lines, place)
        facts = name, self._plain(title), room, questions.wants_code(body), body, place
        worth = questions.marks_of(marks, parts, place)
        return self._tape.mark(
            Exercise(*facts, self._plain(label), marks=worth, heading=self._markdown(place, title))
        )

    def part(
        self,
        place: Place,
        name: str = "",
        title: str = "",
        lines: int | None = None,
        *,
        caller: Body,
        marks: float | None = None,
        steps: tuple[str | None, ...] = (),
    ) -> Markup:
        question = self._asking(place, "part")
        if question.within:
            opened = question.within
            raise error(f"The {opened} above needs its `end{opened}` before this part.", *place)
        letter = questions.letter(len(question.parts))
        name = questions.named(name or letter, "a part", place)
        if name in question.parts:
            raise error(f"Another part of `{question.name}` is called `{name}`.", *place)
        question.parts.append(name)
        outer, question.steps, question.within = question.steps, steps or question.steps, "part"
        body = questions.joined(self._tape.indented_pieces(caller(), place))
        question.steps, question.within = outer, ""
        room = questions.room(next(n for n in (lines, question.lines, 4) if n is not None), place)
        facts = name, self._plain(title), room, questions.wants_code(body), body, place
        worth = questions.marks_of(marks, [], place)
        return self._tape.mark(
            Part(*facts, question.name, letter, marks=worth, heading=self._markdown(place, title))
        )

    def solution(self, place: Place, *, caller: Body) -> Markup:
        return self._solve(place, caller)

    def hint(self, place: Place, *, caller: Body) -> Markup:
        question = self._asking(place, "hint")
        outer, question.within = question.within, "hint"
        body = self._tape.indented_pieces(caller(), place)
        question.within = outer
        return self._tape.mark(Hint(body, place))

    def check(
        self,
        place: Place,
        answer: Any,
        prompt: str | None = None,
        tolerance: float | None = None,
        choices: Iterable[Any] = (),
    ) -> Markup:
        self._asking(place, "check")
        prompt = self._language.say("your-answer") if prompt is None else prompt
        choices = list(choices)
        options = tuple(map(self._written, choices))
        if options and options.count(answer := self._written(answer)) != 1:
            raise error(f"The answer `{answer}` must be exactly one of {list(options)}.", *place)
        answer, tolerance = (answer, 0) if options else questions.measured(answer, tolerance, place)
        marked = [self._markdown(place, each) for each in (prompt, *choices)]
        wording = tuple(
            prose if prose.runs else Prose((Value(plain, place),))
            for prose, plain in zip(marked, (self._plain(prompt), *options), strict=True)
            if any(prose.runs for prose in marked)
        )
        return self._tape.mark(
            Check(self._plain(prompt), answer, tolerance, options, place, wording)
        )

    def unplaced_figures(self) -> Iterator[Problem]:
        for (step, index), place in self._unplaced.items():
            number = f", number={index + 1}" if index else ""
            yield Problem(
                place,
                f"Step `{step}` draws a figure that the worksheet does not place. Add "
                f'<% figure "{step}"{number}, alt="…" %> caption <% endfigure %>.',
            )

    def claim(
        self, place: Place, holds: Any, paths: tuple[str, ...], context: Context, *, caller: Body
    ) -> Markup:
        sentence = Markup(caller())
        if not holds:
            quoted = textwrap.shorten(self._plain(sentence), 400)
            values = "".join(f"\n    {path} = {self._quote(path, context)}" for path in paths)
            self.problems.append(Problem(place, f"This is no longer true:\n  “{quoted}”{values}"))
        return sentence

    @property
    def _above(self) -> list[str | None]:
        return [use.name for use in self.shown[-1:]]

    @property
    def _solution(self) -> str | None:
        return self._question.name if self._question and self._question.in_solution else None

    def _may_reveal(self, reveal: bool, place: Place) -> None:
        if reveal and self._solution:
            raise error("Nothing in a solution can be revealed. Move this out of it.", *place)

    def _asking(self, place: Place, tag: str) -> _Question:
        if not self._question or self._question.in_solution:
            rule = f"A `{tag}` goes inside an `exercise`, and outside its solution."
            raise error(f"{rule} In a notebook, put it in the question's cell.", *place)
        return self._question

    def _solve(self, place: Place, caller: Body) -> Markup:
        question = self._asking(place, "solution")
        question.in_solution, question.printed = True, {}
        body = self._tape.indented_pieces(caller(), place)
        question.in_solution = False
        return self._tape.mark(Solution(body, tuple(question.printed.items()), place))

    def _step(self, place: Place, name: str) -> Step:
        if name not in (steps := self._results.named):
            hint = suggest(str(name), steps) or f"Start it in the script with `# %% {name}`."
            raise error(f"There is no step `{name}`. {hint}", *place)
        return steps[name]

    def _outputs(
        self, step: str, chosen: Iterable[tuple[int, Output]], place: Place, figures: bool, alt: Any
    ) -> Iterator[Output | Picture]:
        """With `figures`, those stand where they were drawn; without, they wait to be placed."""
        texts = [self._plain(text) for text in ([alt] if isinstance(alt, str) else alt)]
        for index, output in chosen:
            if not isinstance(output, Figure):
                yield output
            elif figures:
                text = "".join(texts[index : index + 1] or texts[-1:])
                text = text or self._described(output, place)
                self._pictures.add(name := f"{_slug(step)}.{index + 1}")
                yield Picture(output, name, text)
            elif (step, index) not in self._placed:
                self._unplaced.setdefault((step, index), place)

    def _described(self, figure: Figure, place: Place) -> str:
        note = f"A figure has no alt text, so it is described as “{figure.description}”"
        self.notes.append(Problem(place, note))
        return figure.description

    def _quote(self, path: str, context: Context) -> str:
        known = context.get_all().items()
        try:
            named = {
                n: self.look_up(n, "tested") if isinstance(v, Variable) else v
                for n, v in known
                if n in re.findall(r"\w+", path)
            }
            value = context.environment.compile_expression(path)(**named)
        except Exception:  # The condition may have stopped before this part of it.
            return "(undefined)"
        text = re.sub(r"\d\.\d{8,}", lambda digits: f"{float(digits[0]):.7g}", repr(value))
        return textwrap.shorten(text, 300)

    def _markdown(self, place: Place, text: Any) -> Prose:
        """Empty if `text` is plain."""
        text = self.lettering(place, (False,), text) if isinstance(text, Markup) else text
        return text.prose if isinstance(text, Lettered) else Prose()

    def _written(self, text: Any) -> str:
        return self._tape.text(text) if isinstance(text, Markup) else self._wording.plain(text)

    def _plain(self, text: Any) -> str:
        return " ".join(self._written(text).split())


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name, flags=re.ASCII)
