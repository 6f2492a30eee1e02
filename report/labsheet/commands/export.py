"""`labsheet export`: Word files, or the labs as one book, in _instructor/export/."""

import json
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from labsheet.build import audit
from labsheet.build.aside import keep_out_of_git, set_aside
from labsheet.build.draft import Draft
from labsheet.build.pipeline import Builder
from labsheet.build.swap import locked
from labsheet.course.layout import INSTRUCTOR, SETTINGS
from labsheet.course.release import schedule
from labsheet.course.settings import load_course
from labsheet.errors import Problem, error
from labsheet.formats.sheet import Made, Sheet
from labsheet.formats.table import EXPORTS, Format
from labsheet.progress import Progress
from labsheet.quarto import markup
from labsheet.quarto.project import Project
from labsheet.system import workers
from labsheet.system.cache import Files, write_whole
from labsheet.system.fingerprints import bytes_state, path_state

FOLDER = f"{INSTRUCTOR}/export"
_RECORD = f"{FOLDER}/.made.json"


def export(root: Path, named: list[str], to: str, progress: Progress) -> list[str]:
    """Of the labs that are released, or else of those `named`, released or not."""
    format_ = next(each for each in EXPORTS if each.name == to)
    with locked(root, progress), closing(Builder(root, progress)) as builder:
        course = load_course(root)
        releases = schedule(course, None, datetime.now(UTC)).releases
        labs = [lab for lab in course.select(named) if named or releases[lab].out]
        if not labs:
            raise error("No lab is released yet. Name the labs to export them anyway.", SETTINGS)
        sources, runs = builder.runs(course, labs, [format_])
        cares = dict.fromkeys(labs, builder.care([format_]))
        drafts = builder.drafts(course, sources, runs, releases, cares)
        public, whole = [d.public for d in drafts.values()], [d.whole for d in drafts.values()]
        rendered = builder.renderer.render(Project.of(course), public, whole)

        def make(job: tuple[list[str], bool]) -> tuple[str, Made]:
            together, solutions = job
            sheets = [
                d.sheet(solutions, rendered[d.whole if solutions else d.public], builder.cache)
                for d in map(drafts.__getitem__, together)
            ]
            name = format_.products(solutions)[0].of(together[0])
            with progress.doing(f"{format_.doing} {name}"):
                return name, crew.run(_make, format_, sheets, solutions)

        groups = [labs] if format_.binds else [[lab] for lab in labs]
        jobs = [(group, solutions) for group in groups for solutions in (False, True)]
        with closing(workers.Crew()) as crew:
            made = dict(workers.each(make, jobs))
        files = {name: each.products[0] for name, each in made.items()}
        cited = {lab: markup.references(rendered[d.public].html) for lab, d in drafts.items()}
        _audit({name: files[name] for name in list(files)[::2]}, drafts, cited)
        news = _store(root, {f"{FOLDER}/{name}": data for name, data in files.items()})
    notes: list[Problem] = [note for each in made.values() for note in each.notes]
    early = [lab for lab in labs if not releases[lab].out]
    waiting = [lab for lab, d in drafts.items() if any(e.withheld for e in d.public.exercises)]
    return [
        *news,
        *(f"warning: {note}" for note in dict.fromkeys(notes)),
        *(f"warning: {lab} is {releases[lab]}, so do not hand it out yet." for lab in early),
        *(
            f"{lab}: {releases[lab]}, so left out"
            for lab in course.select(named)
            if lab not in labs
        ),
        *(f"Made {FOLDER}/{name}" for name in files),
        *(
            [f"Keep the solutions to yourself: {', '.join(waiting)} still hides some."]
            * bool(waiting)
        ),
    ]


def _make(format_: Format, sheets: list[Sheet], solutions: bool) -> Made:
    return format_.bind(sheets, solutions) if format_.binds else format_.make(sheets[0], solutions)


def _audit(files: Files, drafts: Mapping[str, Draft], cited: Mapping[str, str]) -> None:
    """The students' files get the same search for hidden solutions as the site."""
    traces = [audit.traces_of(d.whole, d.public, cited[lab]) for lab, d in drafts.items()]
    course = next(iter(drafts.values())).course
    ours = audit.words_in(" ".join([course.source, *course.language.group("").values()]))
    secrets, public = audit.secrets_among(traces, traces), [ours, *(t.public for t in traces)]
    places = {name: place for each in traces for name, place in each.places.items()}
    for name, data in files.items():
        for leak in audit.leaks({name: data}, secrets, public, set(), files, places):
            message = f"{name} would give away this hidden solution, so nothing was exported."
            raise error(f"{message} Remove the picture or include that repeats it.", *leak.place)


def _store(root: Path, files: Files) -> list[str]:
    """A Word file is made to be edited, and an edited one is kept."""
    try:
        record = dict(json.loads((root / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        record = {}
    new = {name: bytes_state(data) for name, data in files.items()}
    news = set_aside(root, {name: path_state(root / name) for name in files}, new, record.items())
    for name, data in files.items():
        write_whole(root / name, data)
    write_whole(root / _RECORD, json.dumps(record | new).encode())
    keep_out_of_git(root / INSTRUCTOR)
    return news
