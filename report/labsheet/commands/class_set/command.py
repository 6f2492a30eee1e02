"""`labsheet class-set`: draw, render and print every student's version, a batch at a time."""

import json
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from labsheet.build.draft import Draft, lab_of
from labsheet.build.pipeline import Builder, start_workers
from labsheet.build.store import shared_key
from labsheet.build.swap import keep_out_of_git, locked, set_aside
from labsheet.course.layout import INSTRUCTOR, SETTINGS
from labsheet.course.release import HIDDEN, schedule
from labsheet.course.settings import load_course
from labsheet.formats.sheet import Sheet
from labsheet.formats.table import FORMATS, PDF
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.system import workers
from labsheet.system.cache import Files, write_whole
from labsheet.system.fingerprints import bytes_state, digest, path_state, unchanged

from .answer_key import answer_key, key_row
from .roster import Student
from .versions import FOLDER, SECRET, Version, Versions, course_secret

BATCH = 12 * workers.CORES  # Students to a run of Quarto; an interruption loses no more than these.


def class_set(
    root: Path, lab: str, students: list[Student], with_solutions: bool, progress: Progress
) -> list[str]:
    with (
        locked(root, progress),
        closing(Builder(root, Progress(quiet=True))) as builder,
        tempfile.TemporaryDirectory(prefix="labsheet-") as scratch,
    ):
        course = load_course(root)
        course.select([lab])
        start_workers([lab_of(course, lab)], FORMATS)
        base = builder.drafts(course, builder.runs(course, [lab], FORMATS), {lab: HIDDEN})[lab]
        versions = Versions(base, Path(scratch).resolve())
        secret, is_new = course_secret(root)
        keep_out_of_git(root / INSTRUCTOR)
        work = _Work(builder, base, secret, with_solutions)
        waiting = [student for student in students if not work.is_done(student)]
        with progress.counting(f"Versions of {lab}", len(waiting)) as advance:
            # The first batch is small, so that a lab that cannot be varied fails at once.
            starts = [0, *range(workers.CORES, len(waiting), BATCH)] if waiting else []
            for start, end in zip(starts, [*starts[1:], None], strict=False):
                builder.renderer.warm(workers.CORES if start else 1)
                drawn = workers.each(lambda s: versions.draw(s, secret), waiting[start:end])
                if not start:
                    versions.verify(drawn[0], secret)
                work.finish(drawn, advance)
        records = [work.record(student.id) for student in students]
        key = f"{FOLDER}/{lab}/answer-key.xlsx"
        rows = [record["row"] for record in records]
        if not work.is_current("", mark := digest(json.dumps(rows))):
            work.store("", mark, {key: answer_key(rows)})
    redrawn = sum(record["draws"] > 1 for record in records)
    release = schedule(course, None, datetime.now(UTC)).releases[lab]
    visible = release.out and release.all_open
    return [
        *work.notes,
        *([f"warning: the site shows the solutions of {lab}; see {SETTINGS}."] if visible else []),
        f"Made {len(waiting)}, kept {len(students) - len(waiting)}; "
        f"redrawn to keep the prose true: {redrawn}.",
        f"To hand out: {FOLDER}/{lab}/students/",
        f"Answer key:  {key}",
        *([f"Keep a private copy of {SECRET}: the versions depend on it."] if is_new else []),
    ]


class _Work:
    """Prints versions, and keeps a record of each so that a later run can skip it."""

    def __init__(self, builder: Builder, base: Draft, secret: str, with_solutions: bool) -> None:
        self._builder, self._root, self._lab = builder, builder.root, base.page
        self._with_solutions = with_solutions
        self._project = Project.of(base.course)
        self.notes: list[str] = []
        rendered = builder.renderer.render(self._project, [base.whole])[base.whole]
        sheet = base.sheet(base.whole, rendered, builder.cache)
        pictures = sheet.own_pictures(sheet.page()).values()
        inputs = (
            base.inputs
            | base.run.files
            | rendered.inputs
            | {n: path_state(self._root / n) for n in pictures}
        )
        settings = shared_key(base.course, self._project) + repr(
            base.course.settings.labs[self._lab]
        )
        self._mark = digest(
            settings, json.dumps([inputs, base.run.libraries], sort_keys=True), secret
        )

    def is_done(self, student: Student) -> bool:
        return self.is_current(student.id, digest(self._mark, student.name)) and (
            self.record(student.id)["solutions"] or not self._with_solutions
        )

    def is_current(self, owner: str, mark: str) -> bool:
        record = self.record(owner)
        return record.get("mark") == mark and unchanged(self._root, record["files"])

    def record(self, owner: str) -> dict[str, Any]:
        entry = self._builder.cache.get(digest("class-set", self._lab, owner))
        return dict(json.loads(entry["record"])) if entry else {}

    def store(self, owner: str, mark: str, files: Files, **facts: Any) -> None:
        ours = self.record(owner).get("files", {})
        states = {name: bytes_state(data) for name, data in files.items()}
        for name in {*ours, *files}:
            if path_state(self._root / name) not in ("absent", ours.get(name), states.get(name)):
                self.notes.append(set_aside(self._root, name))
            if name in files:
                write_whole(self._root / name, files[name])
            else:
                (self._root / name).unlink(missing_ok=True)
        record = json.dumps({"mark": mark, "files": states, **facts}).encode()
        self._builder.cache.put(digest("class-set", self._lab, owner), {"record": record})

    def finish(self, drawn: list[Version], advance: Callable[[], None]) -> None:
        private = [version.draft.whole for version in drawn if self._with_solutions]
        rendered = self._builder.renderer.render(
            self._project, [v.draft.public for v in drawn], private
        )

        def finish_one(version: Version) -> None:
            draft, student = version.draft, version.student
            editions = [draft.public, draft.whole] if private else [draft.public]
            sheets = [
                draft.sheet(e, rendered[e], self._builder.cache, student.label) for e in editions
            ]
            files = workers.run(_print, sheets, student, version.folder)
            facts = {"row": key_row(version), "draws": version.draws, "solutions": bool(private)}
            self.store(student.id, digest(self._mark, student.name), files, **facts)
            advance()

        workers.each(finish_one, drawn)


def _print(sheets: list[Sheet], student: Student, folder: Path) -> Files:
    from labsheet.formats import pack

    lab = sheets[0].worksheet.name
    stem = f"{FOLDER}/{lab}/students/{lab}_{student.file_stem}"
    files = {
        f"{stem}.pdf": PDF.make(sheets[0], False).products[0],
        f"{stem}.zip": pack.produce(sheets[0], False, folder).products[1],
    }
    for whole in sheets[1:]:
        name = f"{FOLDER}/{lab}/solutions/{lab}_{student.file_stem}_solutions.pdf"
        files[name] = PDF.make(whole, True).products[0]
    return files
