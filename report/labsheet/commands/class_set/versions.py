"""Drawing a student's own version of a lab, from their id and the course's secret alone."""

import hmac
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import labstats
from labsheet.build.draft import Care, Draft, lab_of, template_of, write_draft
from labsheet.course.layout import script_file
from labsheet.course.release import HIDDEN
from labsheet.course.script import parameters_of, with_parameters
from labsheet.errors import CourseError, Place, Problem, error, stop_on, suggest
from labsheet.lab.checkpoints import Checkpoints
from labsheet.system.cache import Files
from labsheet.system.fingerprints import digest
from labsheet.worksheet.model import Check, Part, Prose, Question
from labsheet.worksheet.typed.watch import remembered, stale_numbers

from .late_seeds import LateSeeds
from .ledger import Answer, Entry, Row
from .roster import Student

MOST_DRAWS = 25


@dataclass(frozen=True)
class Version:
    entry: Entry
    draft: Draft

    @property
    def student(self) -> Student:
        return self.entry.student


class Versions:
    def __init__(self, base: Draft, secret: str, checkpoints: Checkpoints) -> None:
        course, name = base.course, base.page
        settings = course.settings.labs[name].class_set
        self._base, self._checkpoints = base, checkpoints
        self.secret, self.exercises = secret, base.whole.exercises
        prose = (piece.text for piece in base.whole.pieces() if isinstance(piece, Prose))
        code = (step.source for step in base.run.results.steps)
        asked = repr([_answers(base), _marks(base)])
        self.wording = digest(*prose, *code, asked, settings.model_dump_json())[:12]
        self._lab = lab_of(course, name)
        self._template = template_of(course, self._lab.sources)
        known = parameters_of(list(self._lab.sources.steps))
        optional = settings.sample and "seeds" not in settings.model_fields_set
        self._seeds = [seed for seed in settings.seeds if seed in known or not optional]
        stop_on(
            Problem(
                Place(script_file(name)),
                f"A class set varies the parameter `{seed}`, which this lab lacks. Write "
                f"`{seed} = 1` in a step `# %% parameters`, and use it for the random choices.",
            )
            for seed in self._seeds
            if seed not in known
        )
        stop_on(
            course.problem(
                ["labs", name, "class-set", "sample", file],
                f"The lab does not read `{file}`. {suggest(file, base.run.inputs)}",
            )
            for file in settings.sample
            if base.run.inputs.get(file, "absent") == "absent"
        )
        self._samples = {f: (*_rows(course.root, f), share) for f, share in settings.sample.items()}

    @cached_property
    def _late(self) -> LateSeeds:
        lab = replace(self._lab, over=self._base.run.supplied)
        return LateSeeds(lab, self._base.run, self._checkpoints)

    def seeds(self, student: Student, issue: int, attempt: int) -> dict[str, int]:
        key = self._key(student, issue, attempt)
        return {name: 1 + _number(key, name) % 999_999_999 for name in self._seeds}

    def _key(self, student: Student, issue: int, attempt: int) -> bytes:
        facts = [self._lab.name, student.id, attempt, *([issue] if issue > 1 else [])]
        return hmac.digest(self.secret.encode(), "\0".join(map(str, facts)).encode(), "sha256")

    def again(self, entry: Entry, afresh: bool = False) -> Version | None:
        """That very version, if the lab still gives it."""
        with suppress(CourseError):
            version = entry.attempt and self.attempt(
                entry.student, entry.issue, entry.attempt, afresh
            )
            if version and version.entry.gives(entry):
                return version
        return None

    def draw(self, student: Student, issue: int) -> Version:
        for attempt in range(1, MOST_DRAWS + 1):
            try:
                return self.attempt(student, issue, attempt)
            except CourseError as fault:
                last = fault  # The lab as written works, so the fault lies with this draw.
        message = (
            f"None of {MOST_DRAWS} versions for {student.label} worked. Let the sentence follow "
            "the results, or mend the code. The last one stopped with:"
        )
        raise CourseError(Problem(Place(), message), *last.problems)

    def verify(self, version: Version) -> None:
        """Stop unless the seeds decide a version and make a difference, and its prose is true."""
        script = script_file(self._lab.name)
        if not self.again(version.entry, afresh=True):
            raise error(
                "Two runs with the same seed gave different answers, so no student could match the "
                "key. Give the seed to every random choice, as in np.random.default_rng(seed).",
                script,
            )
        watched = remembered(self._base.course.root, self._lab.name)
        stop_on(
            Problem(
                problem.place,
                "A number typed here differs from one student's version to the next. Print it "
                "from the results, as in << name >>.",
            )
            for problem in stale_numbers(version.draft.whole, version.draft.run.results, watched)
        )
        others = (self.draw(Student(f"trial {n}", ""), 1) for n in range(8))
        usual = self._outcome(self._base)
        if all(self._outcome(drawn.draft) == usual for drawn in chain([version], others)):
            raise error(
                f"Every student would get the same results, whatever {' and '.join(self._seeds)} "
                "is. Use it for the random choices, or set `class-set: sample:` for this lab.",
                script,
            )

    def _outcome(self, draft: Draft) -> object:
        results = draft.run.results
        values = [(name, v) for name, v in results.values.items() if name not in self._seeds]
        return repr(values), [step.outputs for step in results.steps]

    def attempt(self, student: Student, issue: int, attempt: int, afresh: bool = False) -> Version:
        key, seeds = self._key(student, issue, attempt), self.seeds(student, issue, attempt)
        sources = with_parameters(list(self._lab.sources.steps), seeds, script_file(self._lab.name))
        over = self._base.run.supplied | self._sampled(key)
        lab = replace(
            self._lab, sources=replace(self._lab.sources, steps=tuple(sources)), over=over
        )
        run = lab.run() if afresh or self._samples else self._late.run(lab)
        # The lab as written was rehearsed, and a version differs only in its seeds and rows.
        draft = write_draft(
            self._base.course, lab, run, HIDDEN, Care(varied=True, pack=True), self._template
        )
        entry = Entry(student, issue, attempt, seeds, *_answers(draft), self.wording, _marks(draft))
        return Version(entry, draft)

    def _sampled(self, key: bytes) -> Files:
        """Each sampled file with a share of its rows, in their order."""
        files = {}
        for name, (head, rows, share) in self._samples.items():
            stream = labstats.RRandom(_number(key, name) % 2**31)
            chosen = sorted(stream.sample(len(rows), max(round(share * len(rows)), 1)))
            files[name] = b"\n".join([*head, *(rows[i - 1] for i in chosen), b""])
        return files


def _answers(draft: Draft) -> tuple[tuple[Answer, ...], Row]:
    """The checks; and for the key, those or else the values that each solution prints."""
    checks: list[Answer] = []
    row: Row = {}
    for number, exercise in enumerate(draft.whole.exercises, 1):
        for question in exercise.questions:
            part = question.name if isinstance(question, Part) else ""
            for check in question.own(Check):
                facts = (check.prompt, check.answer, check.tolerance, check.choices)
                checks.append(Answer(exercise.name, *facts, part))
            for label, answer in question.answers:
                heading = f"{_heading(number, question)}: {label}"
                while heading in row:
                    heading += " (next)"
                row[heading] = answer
    return tuple(checks), row


def _marks(draft: Draft) -> dict[str, float]:
    return {
        _heading(number, question): question.marks
        for number, exercise in enumerate(draft.whole.exercises, 1)
        for question in exercise.questions
        if question.marks is not None and not question.parts
    }


def _heading(number: int, question: Question) -> str:
    return f"Exercise {number}" + (f" ({question.letter})" if isinstance(question, Part) else "")


def _number(key: bytes, purpose: str) -> int:
    return int.from_bytes(hmac.digest(key, purpose.encode(), "sha256")[:8])


def _rows(root: Path, name: str) -> tuple[list[bytes], list[bytes]]:
    """The lines down to the header, and the rest. Whole lines are sampled, to keep the format."""
    lines = [line for line in (root / name).read_bytes().splitlines() if line.strip(b" \t,;")]
    if any(b"\0" in line or line.count(b'"') % 2 for line in lines):
        raise error("Only a CSV file with one row to a line can be sampled. Save it as one.", name)
    try:
        count = len(labstats.read_table(root / name))
    except ValueError as fault:
        raise error(str(fault)) from None
    return lines[:-count], lines[-count:]
