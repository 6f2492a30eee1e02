"""`labsheet check`: compare the course with its snapshots, or record them."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PIL import UnidentifiedImageError

from labsheet.build.aside import keep_out_of_git
from labsheet.build.draft import Care, Draft
from labsheet.build.pipeline import Builder
from labsheet.build.swap import locked
from labsheet.course.layout import INSTRUCTOR, SNAPSHOTS
from labsheet.course.release import OPEN
from labsheet.course.settings import load_course
from labsheet.errors import Place, Problem, error, stop_on, suggest
from labsheet.formats.maths import typeset
from labsheet.formats.sheet import Sheet
from labsheet.lab.results import Results
from labsheet.lab.values import Record
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.system.cache import Files, write_whole
from labsheet.worksheet.edition import without_outputs
from labsheet.worksheet.typed.watch import remember, remembered, to_remember

from .compare import picture_change, text_changes, value_changes
from .record import FITTED, FORMAT, OUTLINE, RESULTS, TEXT, snapshot
from .requirements import unlisted_libraries

MOST_SHOWN = 40
_ACCEPT = (
    "If the course is right as it is now, run `labsheet check --update` and commit snapshots/."
)


def check(
    root: Path, labs: list[str], update: bool, unwatch: list[str], progress: Progress
) -> list[str]:
    if unwatch and not update:
        raise error("--unwatch changes the snapshots, so give --update too.")
    with locked(root, progress):
        _forget(root, labs, unwatch)
        current, drafts = _take(root, labs, progress)
    warnings = [
        f"warning: {problem}"
        for d in drafts
        for problem in [*d.notes, *d.warnings, *unlisted_libraries(d)]
    ]
    recorded = [] if labs else [path.parent.name for path in root.glob(f"{SNAPSHOTS}/*/{RESULTS}")]
    changes = []
    for page in dict.fromkeys([*current, *sorted(recorded)]):
        old, new = _read(root / SNAPSHOTS / page), current.get(page, {})
        for name in dict.fromkeys([*new, *old]):
            file = f"{SNAPSHOTS}/{page}/{name}"
            # A file that differs only by noise stays as it is, so that git shows no change.
            if found := list(_changes(root, file, old.get(name), new.get(name), update)):
                more = [f"… and {len(found) - MOST_SHOWN} more"] if len(found) > MOST_SHOWN else []
                changes.append(Problem(Place(file), "\n  ".join(["", *found[:MOST_SHOWN], *more])))
                if update:
                    write_whole(root / file, new[name]) if name in new else (root / file).unlink()
    pages = ", ".join(current)
    if update:
        for draft in drafts:
            before = remembered(root, draft.page)
            remember(root, draft.page, to_remember(draft.whole, _repeatable(draft), before))
        for page in set(recorded) - current.keys():
            remember(root, page, [])
        return [*warnings, f"Recorded {pages} in {SNAPSHOTS}/ (files changed: {len(changes)})."]
    if not (root / SNAPSHOTS).is_dir():
        raise error(
            "There are no snapshots yet. Run `labsheet check --update` and commit snapshots/."
        )
    stop_on([*changes, *([Problem(Place(), _ACCEPT)] if changes else [])])
    return [*warnings, f"{pages}: as recorded in {SNAPSHOTS}/."]


def _forget(root: Path, labs: list[str], numbers: list[str]) -> None:
    """Stop watching typed numbers, whose agreement with a result was chance."""
    pages = load_course(root).select(labs) if numbers else []
    watched = {page: remembered(root, page) for page in pages}
    known = [each.typed for page in pages for each in watched[page]]
    stop_on(
        Problem(Place(), f"No typed {number} is watched. {suggest(number, known)}".strip())
        for number in numbers
        if number not in known
    )
    for page in pages:
        remember(root, page, [each for each in watched[page] if each.typed not in numbers])


def _take(root: Path, labs: list[str], progress: Progress) -> tuple[dict[str, Files], list[Draft]]:
    course = load_course(root)
    pages = [*course.select(labs), *([] if labs else ["index", *course.settings.pages])]
    with closing(Builder(root, progress, afresh=True)) as builder:
        cares = dict.fromkeys(pages, Care(None, progress, repeat=True))
        found = builder.drafts(
            course, *builder.runs(course, pages, []), dict.fromkeys(pages, OPEN), cares
        )
        drafts = list(found.values())
        rendered = builder.renderer.render(Project.of(course), [draft.whole for draft in drafts])
    sheets = {d.page: _steady(d, d.sheet(True, rendered[d.whole], builder.cache)) for d in drafts}
    for sheet in sheets.values():  # Bad TeX must fail the check, as it does a build.
        page = sheet.page()
        typeset(page, page.root, builder.cache)
    return {name: snapshot(sheets[name]) for name in pages}, drafts


def _repeatable(draft: Draft) -> Results:
    """A typed number must not come to depend on a timing that it happened to equal."""
    results = draft.run.results
    if not results.steps:
        return results
    values, names = draft.repeat.steady_values(), draft.repeat.names
    steps = (
        replace(
            step,
            outputs=() if step.name in draft.repeat.steps else step.outputs,
            values=Record(pair for pair in step.values.items() if pair[0] not in names),
        )
        for step in results.steps
    )
    return replace(results, values=values, steps=tuple(steps))


def _steady(draft: Draft, sheet: Sheet) -> Sheet:
    """Without what differs from run to run, which no snapshot could match."""
    if not sheet.results.steps:
        return sheet
    results = replace(sheet.results, values=draft.repeat.steady_values())
    worksheet = without_outputs(sheet.worksheet, draft.repeat.steps)
    return replace(sheet, results=results, worksheet=worksheet)


def _read(folder: Path) -> Files:
    paths = [folder / RESULTS, folder / TEXT, *sorted(folder.glob("*.png"))]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _changes(
    root: Path, file: str, old: bytes | None, new: bytes | None, update: bool
) -> Iterator[str]:
    if old is None or new is None:
        yield "is not recorded yet" if old is None else "is recorded, but no longer in the course"
        return
    try:
        if file.endswith(RESULTS):
            stored = json.loads(old)
            if stored["format"] > FORMAT:
                raise error("A newer labsheet recorded this. Upgrade labsheet.", file)
            values = json.loads(new)["values"]
            if stored["format"] < FORMAT and update:
                yield "is in an older format"
            elif stored["format"] < FORMAT:
                values = {
                    path: v for path, v in values.items() if not path.endswith((OUTLINE, FITTED))
                }
            yield from value_changes(stored["values"], values)
        elif file.endswith(TEXT):
            yield from text_changes(old.decode(), new.decode())
        elif picture := picture_change(old, new):
            place = f"{INSTRUCTOR}/check/{file.removeprefix(f'{SNAPSHOTS}/')}"
            if not update:
                write_whole(root / place, picture)
                keep_out_of_git(root / INSTRUCTOR)
            yield f"The figure changed. {place} shows it before, after, and their difference."
    except (ValueError, KeyError, TypeError, UnidentifiedImageError):
        yield "cannot be read; perhaps a merge left its marks in it"
