"""`labsheet class-set`: draw, render and print each version that is missing, a batch at a time."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from labsheet.build.draft import Draft
from labsheet.build.pipeline import Builder
from labsheet.build.swap import locked
from labsheet.course.layout import SETTINGS
from labsheet.course.release import HIDDEN, schedule
from labsheet.course.settings import load_course
from labsheet.formats.sheet import Sheet
from labsheet.formats.table import FORMATS, PACK, PDF
from labsheet.lab.checkpoints import Checkpoints
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.system import workers
from labsheet.system.cache import Files

from .enrolment import as_entered
from .ledger import FOLDER, Entry, Ledger, files_of
from .receipts import RECEIPTS, course_secret
from .recovery import from_files, from_receipts
from .roster import Student
from .shelf import Shelf
from .versions import Version, Versions

BATCH = 12 * workers.CORES  # Students to a run of Quarto; an interruption loses no more than these.


def class_set(
    root: Path,
    lab: str,
    roster: list[Student],
    with_solutions: bool,
    renew: bool,
    progress: Progress,
) -> list[str]:
    with (
        locked(root, progress),
        closing(Builder(root, Progress(quiet=True))) as builder,
        closing(Checkpoints()) as checkpoints,
    ):
        course = load_course(root)
        course.select([lab])
        secret, is_new = course_secret(root)
        labs, runs = builder.runs(course, [lab], FORMATS)
        base = builder.drafts(course, labs, runs, {lab: HIDDEN}, {lab: builder.care(FORMATS)})[lab]
        versions = Versions(base, secret, checkpoints)
        found = Ledger.read(root, lab)
        ledger, notes = (found, []) if found else from_files(root, lab, versions)
        shelf = Shelf(root, ledger, secret, notes)
        students = as_entered(ledger, roster)
        if renew:
            shelf.start_renewal(students)
        else:
            shelf.enter(from_receipts(root, ledger, students, versions))
        work = _Work(builder, base, versions, shelf, with_solutions, renew)
        waiting = [student for student in students if work.lacks(student)]
        try:
            with progress.counting(f"Versions of {lab}", len(waiting)) as advance:
                # The first batch is small, so that a lab that cannot be varied fails at once.
                starts = [0, *range(workers.CORES, len(waiting), BATCH)] if waiting else []
                for start, end in zip(starts, [*starts[1:], None], strict=False):
                    builder.renderer.warm(workers.CORES if start else 1)
                    work.make(waiting[start:end], advance)
        finally:
            shelf.write_key()
    entries = [ledger.current[student.key] for student in students]
    release = schedule(course, None, datetime.now(UTC)).releases[lab]
    visible = release.out and release.all_open
    return [
        *notes,
        *([f"warning: the site shows the solutions of {lab}; see {SETTINGS}."] if visible else []),
        *_outdated(entries, versions.wording),
        f"Made {work.made}, kept {len(students) - work.made}; "
        f"redrawn to keep the prose true: {sum(entry.attempt > 1 for entry in entries)}.",
        f"To hand out: {FOLDER}/{lab}/students/",
        f"Answer key:  {ledger.key_file}, of {len(ledger.current)} students",
        *([f"Commit {RECEIPTS}, and keep a private copy of {FOLDER}/."] if work.made else []),
        *([_NEW_IN_A_CLONE] if is_new and _is_clone(root) else []),
    ]


_NEW_IN_A_CLONE = (
    "warning: this clone had no secret, and has made one. If another computer has made versions, "
    f"hand out none of these, and copy its {FOLDER}/ and {RECEIPTS} over those here."
)


def _is_clone(root: Path) -> bool:
    logs = (folder / ".git/logs/HEAD" for folder in (root, *root.parents))
    return any(b"\tclone: " in log.read_bytes() for log in logs if log.is_file())


def _outdated(entries: list[Entry], wording: str) -> Iterator[str]:
    if older := sum(entry.wording not in ("", wording) for entry in entries):
        yield (
            f"warning: the lab has changed since {older} of these versions were made. They stay as "
            "they are, and so do their answers. To replace them, add --new-versions."
        )


class _Work:
    """Makes the versions that the ledger lacks, and prints again those whose files are missing."""

    def __init__(
        self,
        builder: Builder,
        base: Draft,
        versions: Versions,
        shelf: Shelf,
        with_solutions: bool,
        renew: bool,
    ) -> None:
        self._builder, self._versions, self._shelf = builder, versions, shelf
        self._project, self._with_solutions = Project.of(base.course), with_solutions
        self._entered = shelf.ledger.current
        self._renewing = set(shelf.ledger.renewing if renew else ())
        self._verified, self.made = False, 0

    def lacks(self, student: Student) -> bool:
        names = files_of(self._shelf.ledger.lab, student)[: 3 if self._with_solutions else 2]
        return self._is_new(student) or not all((self._builder.root / n).exists() for n in names)

    def _is_new(self, student: Student) -> bool:
        return student.key not in self._entered or student.key in self._renewing

    def _draw(self, student: Student) -> Version | None:
        entry = self._entered.get(student.key)
        if not entry or self._is_new(student):
            return self._versions.draw(student, entry.issue + 1 if entry else 1)
        if not (version := self._versions.again(entry)):
            self._shelf.notes.append(
                f"warning: nothing was printed for {student.label}, since the lab no longer gives "
                "the answers of that version. It stays in the key."
            )
        return version

    def make(self, students: list[Student], advance: Callable[[], None]) -> None:
        drawn = [version for version in workers.each(self._draw, students) if version]
        new = [version for version in drawn if self._is_new(version.student)]
        if new and not self._verified:
            self._versions.verify(new[0])
            self._verified = True
        private = [version.draft.whole for version in drawn if self._with_solutions]
        rendered = self._builder.renderer.render(
            self._project, [v.draft.public for v in drawn], private
        )

        def print_one(version: Version) -> Files:
            draft, student = version.draft, version.student
            editions = {False: draft.public} | ({True: draft.whole} if private else {})
            sheets = [
                replace(
                    draft.sheet(solved, rendered[edition], self._builder.cache, student.label),
                    version=version.entry.version,
                )
                for solved, edition in editions.items()
            ]
            return crew.run(_print, sheets, student)

        with closing(workers.Crew()) as crew:
            printed = workers.each(print_one, drawn)
        # The ledger first: no file may exist whose answers are not kept.
        self._shelf.enter([version.entry for version in new])
        for version, files in zip(drawn, printed, strict=True):
            self._shelf.put(files, replace=self._is_new(version.student))
        self.made += len(drawn)
        for _ in students:
            advance()


def _print(sheets: list[Sheet], student: Student) -> Files:
    sheet_file, pack_file, solutions_file = files_of(sheets[0].worksheet.name, student)
    files = {
        sheet_file: PDF.make(sheets[0], False).products[0],
        pack_file: PACK.make(sheets[0], False).products[1],
    }
    for whole in sheets[1:]:
        files[solutions_file] = PDF.make(whole, True).products[0]
    return files
