"""`labsheet mark`: read, compare, merge with what the lecturer typed, and write."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from labsheet.build.aside import keep_out_of_git
from labsheet.build.draft import Care
from labsheet.build.pipeline import Builder
from labsheet.build.swap import locked
from labsheet.commands.class_set.ledger import Ledger
from labsheet.commands.class_set.roster import Student
from labsheet.course.layout import INSTRUCTOR
from labsheet.course.release import OPEN, schedule
from labsheet.course.settings import Course, load_course
from labsheet.errors import error
from labsheet.progress import Progress
from labsheet.system.cache import Files, write_tree, write_whole
from labsheet.system.fingerprints import digest
from labsheet.worksheet.model import Worksheet

from .arrivals import arrivals_in
from .gradebook import Gradebook, read_gradebook
from .marking import Marker
from .pages import Pages
from .reading import Notebook, notebooks_of
from .register import register
from .scheme import items_of, own_key
from .senders import Sender, by_sender
from .standing import Standing, standings
from .summary import Outcome, outcomes
from .typed import read_earlier
from .workbook import workbook

FOLDER = f"{INSTRUCTOR}/marks"
MOST_LISTED = 20


def mark(
    root: Path,
    lab: str,
    submissions: list[Path],
    gradebook_file: Path | None,
    column: str | None,
    progress: Progress,
) -> list[str]:
    course, name = load_course(root), f"{FOLDER}/{lab}"
    course.select([lab])
    title, folder = course.title_of(lab), root / name
    gradebook = read_gradebook(gradebook_file, [title, lab], column) if gradebook_file else None
    with locked(root, progress), ExitStack() as stack:
        files = by_sender(arrivals_in(submissions, stack), lab)
        if not files:
            raise error("There are no notebooks here.", str(submissions[0]))
        worksheet = _worksheet(course, lab, progress)
        items, ledger = items_of(worksheet), Ledger.read(root, lab) or Ledger(lab)
        if not (most := round(sum(item.marks or 0 for item in items), 6)):
            raise error("Nothing here has marks. Add a `check`, or marks=….", worksheet.file)
        earlier = read_earlier(root, f"{name}/marks.xlsx")
        folder.mkdir(parents=True, exist_ok=True)
        keep_out_of_git(root / INSTRUCTOR)
        shutil.rmtree(folder / "pictures", ignore_errors=True)

        def keep(png: bytes) -> str:
            write_tree(folder, {(address := f"pictures/{digest(png)[:20]}.png"): png})
            return address

        sent: dict[Sender, list[Notebook]] = {s: notebooks_of(f, keep) for s, f in files.items()}
        marked = Marker(items, own_key(worksheet), ledger).mark_all(register(sent, ledger))
        rows = standings(lab, items, marked, earlier)
        summary = list(outcomes(items, rows))
        write_whole(folder / "marks.xlsx", workbook(items, rows, summary, earlier))

        pages = Pages(title, items, rows, worksheet.language)
        release = schedule(course, None, datetime.now(UTC)).releases[lab]
        present = [row for row in rows if row.marked and row.marked.submission.sender]
        feedback = {_file_of(row.student): pages.feedback(row, release) for row in present}
        for old in {*(folder / "feedback").glob("*.html")} - {folder / n for n in feedback}:
            old.unlink()
        write_tree(folder, feedback | {"answers.html": pages.answers(rows, summary)})
        write_whole(folder / "feedback.zip", _zipped(present, feedback, gradebook))
        notes = list(_concerns(rows, summary))
        if gone := sorted(earlier.whole.keys() - {row.student.id.strip() for row in rows}):
            notes.append(
                f"warning: {len(gone)} in the workbook are not among these submissions, and have "
                f"lost their rows: {', '.join(gone[:MOST_LISTED])}. Name every folder or zip, "
                "each time."
            )
        if gradebook:
            notes += gradebook.fill(rows, most)
            write_whole(folder / "gradebook.csv", gradebook.as_csv())
        elif (folder / "gradebook.csv").exists():
            notes.append(f"warning: {name}/gradebook.csv is from an earlier run. Add --gradebook.")
    totals = [row.total for row in rows if row.total is not None]
    mean = f", with a mean of {sum(totals) / len(totals):.1f} out of {most:g}" if totals else ""
    return [
        *notes,
        f"Marked {len(totals)} of {len(rows)}{mean}. Flagged: {sum(bool(r.flags) for r in rows)}.",
        f"Marks:     {name}/marks.xlsx",
        f"Answers:   {name}/answers.html",
        f"Feedback:  {name}/feedback/ and feedback.zip",
        *(
            [f"To upload: {name}/gradebook.csv, with `{gradebook.heading}` filled in"]
            if gradebook
            else []
        ),
    ]


def _worksheet(course: Course, lab: str, progress: Progress) -> Worksheet:
    """The lecturer's own code runs, unless its results are at hand."""
    with closing(Builder(course.root, progress)) as builder:
        labs, runs = builder.runs(course, [lab], ())
        care = Care(builder.cache, progress, page_only=True)
        return builder.drafts(course, labs, runs, {lab: OPEN}, {lab: care})[lab].whole


def _file_of(student: Student) -> str:
    named = Student(student.id, "") if student.name == student.id else student
    return f"feedback/{named.file_stem}.html"


def _zipped(rows: list[Standing], feedback: Files, gradebook: Gradebook | None) -> bytes:
    """Under the names by which Moodle or Canvas knows whose each page is."""
    lines = gradebook.lines_of(rows) if gradebook else [[] for _ in rows]
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for row, found in zip(rows, lines, strict=True):
            sender, file = row.marked and row.marked.submission.sender, _file_of(row.student)
            prefix = sender.prefix if sender else ""
            prefix = prefix or (gradebook.prefix_of(found[0]) if gradebook and found else "")
            name = f"{prefix}feedback.html" if prefix else file.removeprefix("feedback/")
            archive.writestr(name.replace(":", " "), feedback[file])
    return made.getvalue()


def _concerns(rows: list[Standing], summary: list[Outcome]) -> Iterator[str]:
    flagged = [row for row in rows if row.flags]
    for row in flagged[:MOST_LISTED]:
        who = row.student.id if row.student.name == row.student.id else row.student.label
        yield f"warning: {who}: {' '.join(row.flags)}"
    if len(flagged) > MOST_LISTED:
        yield f"warning: {len(flagged) - MOST_LISTED} more are flagged in the workbook."
    for outcome in summary:
        for tally in (t for t in outcome.tallies if t.wrong >= 3 and not t.right):
            yield (
                f"warning: nobody got “{tally.prompt}” of {outcome.item.label} right. Has the lab "
                "changed since it was handed out?"
            )
    unfinished = [row for row in rows if row.waiting and row.marked and not row.marked.held]
    if unfinished:
        yield (
            f"warning: marks by hand are still to come for {len(unfinished)}, whose totals lack "
            "them. Type them into the workbook, and run this again."
        )
