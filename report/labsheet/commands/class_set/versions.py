"""Drawing a student's own version of a lab, from their id and the course's secret alone."""

import hmac
import secrets
import shutil
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from threading import Lock

import labstats
from labsheet.build.draft import Draft, lab_of, template_of
from labsheet.course.layout import INSTRUCTOR, script_file
from labsheet.course.release import HIDDEN
from labsheet.course.script import parameters_of, with_parameters
from labsheet.errors import CourseError, Place, Problem, error, stop_on, suggest
from labsheet.system.cache import write_tree, write_whole
from labsheet.system.fingerprints import digest
from labsheet.worksheet.edition import released

from .roster import Student

FOLDER = f"{INSTRUCTOR}/class-sets"
SECRET = f"{FOLDER}/secret.txt"
MOST_DRAWS = 25


@dataclass(frozen=True)
class Version:
    student: Student
    draft: Draft
    folder: Path  # Where the lab ran.
    seeds: dict[str, int]
    draws: int


def course_secret(root: Path) -> tuple[str, bool]:
    """The secret, and whether it was made just now."""
    if (root / SECRET).is_file() and (secret := (root / SECRET).read_text("utf-8-sig").strip()):
        return secret, False
    if any((root / FOLDER).glob("*/students/*")):
        raise error(
            "This file is missing, and a new secret would change every student's version. Restore "
            f"it, or move {FOLDER} away to start afresh.",
            SECRET,
        )
    write_whole(root / SECRET, f"{(secret := secrets.token_hex(16))}\n".encode())
    (root / SECRET).chmod(0o600)
    return secret, True


class Versions:
    def __init__(self, base: Draft, scratch: Path) -> None:
        course, name = base.course, base.page
        settings = course.settings.labs[name].class_set
        self._base, self._scratch = base, scratch
        self._lab = lab_of(course, name)
        self._template, self._filling = template_of(course, self._lab.sources), Lock()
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
                f"The lab does not read `{file}`. {suggest(file, base.run.files)}",
            )
            for file in settings.sample
            if base.run.files.get(file, "absent") == "absent"
        )
        self._samples = {f: (*_rows(course.root, f), share) for f, share in settings.sample.items()}

    def draw(self, student: Student, secret: str) -> Version:
        for attempt in range(1, MOST_DRAWS + 1):
            key = hmac.digest(
                secret.encode(), f"{self._lab.name}\0{student.id}\0{attempt}".encode(), "sha256"
            )
            try:
                return self._try(student, key, attempt)
            except CourseError as fault:
                last = fault  # The lab as written works, so the fault lies with this draw.
        message = (
            f"None of {MOST_DRAWS} versions for {student.label} worked. Let the sentence follow "
            "the results, or mend the code. The last one stopped with:"
        )
        raise CourseError(Problem(Place(), message), *last.problems)

    def verify(self, version: Version, secret: str) -> None:
        """Stop unless the seeds decide a version, and make a difference to it."""
        script = script_file(self._lab.name)
        both = (self.draw(version.student, secret), version)
        first, second = ([e.answers for e in v.draft.whole.exercises] for v in both)
        if first != second:
            raise error(
                "Two runs with the same seed gave different answers, so no student could match the "
                "key. Give the seed to every random choice, as in np.random.default_rng(seed).",
                script,
            )
        others = (self.draw(Student(f"trial {n}", ""), secret) for n in range(8))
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

    def _try(self, student: Student, key: bytes, attempt: int) -> Version:
        seeds = {name: 1 + _number(key, name) % 999_999_999 for name in self._seeds}
        sources = with_parameters(list(self._lab.sources.steps), seeds, script_file(self._lab.name))
        folder = self._sampled(student, key) if self._samples else self._lab.root
        run = replace(
            self._lab, root=folder, sources=replace(self._lab.sources, steps=tuple(sources))
        ).run()
        with self._filling:
            whole = self._template.fill(run.results).worksheet
        public = released(whole, HIDDEN)
        draft = replace(self._base, run=run, release=HIDDEN, whole=whole, public=public)
        return Version(student, draft, folder, seeds, attempt)

    def _sampled(self, student: Student, key: bytes) -> Path:
        """A copy of what the lab reads, with a share of the rows, in their order."""
        root, folder = self._lab.root, self._scratch / digest(student.id)
        for name in self._base.run.files:
            if not Path(name).is_absolute() and (root / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / name, folder / name)
        for name, (head, rows, share) in self._samples.items():
            stream = labstats.RRandom(_number(key, name) % 2**31)
            chosen = sorted(stream.sample(len(rows), max(round(share * len(rows)), 1)))
            write_tree(folder, {name: b"\n".join([*head, *(rows[i - 1] for i in chosen), b""])})
        return folder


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
