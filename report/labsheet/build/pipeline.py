"""A build: data → lab → results → worksheet → Quarto → site, PDF, notebook → audit → swap."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR, SETTINGS
from labsheet.course.release import Release, schedule, unzoned
from labsheet.course.settings import Course, load_course
from labsheet.formats.styles import own_files
from labsheet.formats.table import FORMATS, WEB, Format
from labsheet.lab.runner import Lab, Run
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.quarto.renderer import Renderer
from labsheet.system import programs, workers
from labsheet.system.cache import write_whole
from labsheet.system.fingerprints import bytes_state, path_state

from .assembly import Output, assemble, resource_patterns
from .draft import Draft, lab_of, run_without_lab, write_draft
from .handout import Handout, Order, make_handouts
from .request import Request
from .stamp import circumstances, stamp_text
from .store import Store
from .swap import cache_of, locked, swap_in


class Builder:
    """Makes a course's output in memory. It keeps Quarto warm, so close it after use."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self.root, self.progress = root, progress
        self.cache = cache_of(root)
        self.renderer = Renderer(self.cache, progress)

    def close(self) -> None:
        self.renderer.close()

    def make(self, course: Course, request: Request, on_demand: bool = False) -> Output:
        plan = schedule(course, request.solutions, datetime.now(UTC))
        project, releases = Project.of(course), plan.releases
        labs = course.select(request.labs)
        formats = [f for f in FORMATS if f is WEB or request.to in (None, f.name)]
        runs = self.runs(
            course, [p for p in releases if p in labs or p not in course.settings.labs], formats
        )
        runs |= {
            n: run
            for n in course.settings.labs
            if n not in runs and (run := lab_of(course, n).cached(self.cache))
        }

        def make(orders: list[Order]) -> dict[Order, Handout]:
            pages = dict.fromkeys(page for page, _ in orders)
            self.renderer.warm(len(pages) - 1 or 1)
            drafts = self.drafts(course, {page: runs[page] for page in pages}, releases)
            private = [drafts[page].whole for page, format_ in orders if format_.with_solutions]
            rendered = self.renderer.render(project, [d.public for d in drafts.values()], private)
            return make_handouts(orders, drafts, rendered, self.cache, self.progress)

        possible = [(p, f) for p in releases if p in runs for f in formats_of(course, runs[p])]
        wanted = [
            (p, f)
            for p, f in possible
            if f in formats and (p in labs or p not in course.settings.labs)
        ]
        handouts = Store(self.cache, course, project, runs, releases).handouts(
            wanted, possible, make
        )
        read = {p: [n for s in run.results.steps for n in s.reads] for p, run in runs.items()}
        output = assemble(course, handouts, plan, possible, read, on_demand)
        output.inputs.update(project.inputs)
        for run in runs.values():
            output.inputs.update(run.files)
        return output

    def runs(
        self, course: Course, pages: Sequence[str], formats: Iterable[Format]
    ) -> dict[str, Run]:
        """The results of each page: from the cache, or else from running its lab."""
        names = [page for page in pages if page in course.settings.labs]
        labs = dict(zip(names, workers.each(lambda name: lab_of(course, name), names), strict=True))
        runs = {
            p: labs[p].cached(self.cache) if p in labs else run_without_lab(course, p)
            for p in pages
        }
        # The longest first, as the best guess at the longest run.
        waiting = sorted((labs[p] for p in pages if not runs[p]), key=lambda lab: -len(repr(lab)))
        start_workers(waiting, formats)
        self.renderer.warm(len(waiting))
        programs.assets()

        def run(lab: Lab) -> Run:
            with self.progress.doing(f"Running {lab.name}"):
                return lab.run(self.cache)

        ran = dict(zip((lab.name for lab in waiting), workers.each(run, waiting), strict=True))
        return {page: runs[page] or ran[page] for page in pages}

    def drafts(
        self, course: Course, runs: Mapping[str, Run], releases: Mapping[str, Release]
    ) -> dict[str, Draft]:
        drafts = workers.each(lambda p: write_draft(course, p, runs[p], releases[p]), list(runs))
        return {draft.page: draft for draft in drafts}


def build(root: Path, request: Request, progress: Progress) -> tuple[Output, list[str]]:
    """Build, and swap the result in. Returns the output, and the lines to report."""
    with locked(root, progress), closing(Builder(root, progress)) as builder:
        seen, files = circumstances(request), {SETTINGS: path_state(root / SETTINGS)}
        course = load_course(root)
        styles = own_files(course.settings, "screen.css", "print.css")
        files |= {name: path_state(root / name) for name in styles}
        output = builder.make(course, request)
        moved = swap_in(root, output.site, output.instructor)
        lines = [f"warning: {note}" for note in [*output.notes, *unzoned(course)]]
        lines += _summary(course, output)
        files |= {f"{INSTRUCTOR}/{n}": bytes_state(data) for n, data in output.instructor.items()}
        patterns, until = resource_patterns(course), output.schedule.next_change
        write_whole(*stamp_text(root, seen, output.inputs | files, patterns, lines, until))
        builder.cache.prune()
    return output, [*moved, *lines]


def formats_of(course: Course, run: Run) -> list[Format]:
    if run.results.lab not in course.settings.labs:
        return [WEB]
    return [format_ for format_ in FORMATS if run.results.steps or not format_.needs_code]


def start_workers(labs: Iterable[Lab], formats: Iterable[Format]) -> None:
    needed = ["labsheet.build.handout", *(format_.module for format_ in formats)]
    workers.start_server(
        dict.fromkeys([*(name for lab in labs for name in lab.imports()), *needed])
    )


def _summary(course: Course, output: Output) -> list[str]:
    releases = output.schedule.releases
    lines = [f"{p}: {releases[p]}" for p in course.settings.pages if p in output.withholding]
    for lab in course.settings.labs:
        absent = [format_.called for page, format_ in output.unmade if page == lab]
        if releases[lab].out and WEB.for_students[0].of(lab) not in output.site:
            lines.append(f"{lab}: left out of the site until it is built")
        else:
            lines.append(
                f"{lab}: {releases[lab]}" + (f" (without {' or '.join(absent)})" if absent else "")
            )
    return lines
