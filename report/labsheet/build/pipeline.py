"""A build: data → lab → results → worksheet → Quarto → site, PDF, notebook → audit → swap."""

import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SITE, TEMPLATES
from labsheet.course.release import Release, schedule, unzoned
from labsheet.course.settings import Course, load_course, untranslated
from labsheet.course.unlisted import unlisted_templates
from labsheet.errors import CourseError, stop_on
from labsheet.formats.styles import own_files
from labsheet.formats.table import FORMATS, WEB, Format
from labsheet.lab.checkpoints import Checkpoints
from labsheet.lab.runner import Lab, Run
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.quarto.renderer import MOST_PROCESSES, Renderer
from labsheet.system import pango, programs, workers
from labsheet.system.cache import write_whole
from labsheet.system.dependence import saved_since
from labsheet.system.fingerprints import bytes_state, path_state
from labsheet.system.server import start_server
from labsheet.worksheet.template import Template

from . import report, unreleased
from .assembly import Output, assemble, resource_patterns
from .chain import run_labs
from .draft import MADE, Care, Draft, lab_of, proved, run_without_lab, template_of, write_draft
from .handout import Handout, Order, make_handouts
from .request import Request
from .stamp import circumstances, stamp_text
from .store import Store
from .swap import cache_of, locked, swap_in


class Builder:
    """Makes a course's output in memory. It keeps Quarto warm, so close it after use."""

    def __init__(
        self,
        root: Path,
        progress: Progress,
        afresh: bool = False,
        checkpoints: Checkpoints | None = None,
    ) -> None:
        """If `afresh`, no lab's results are taken from the cache."""
        self.root, self.progress, self._afresh = root, progress, afresh
        self.cache = cache_of(root)
        self.renderer, self._quartos = Renderer(self.cache, progress), MOST_PROCESSES
        self.checkpoints = checkpoints
        self._templates: dict[str, Template] = {}

    def close(self) -> None:
        self.renderer.close()
        if self.checkpoints:
            self.checkpoints.close()

    def make(
        self, course: Course, request: Request, on_demand: bool = False, every_sheet: bool = False
    ) -> Output:
        started, project = time.time_ns(), Project.of(course)
        stop_on(unlisted_templates(course))
        plan = schedule(course, request.solutions, datetime.now(UTC))
        wanted = _orders(course, request, plan.releases, keep_site=not on_demand)
        labs, runs = self.runs(course, {page for page, _ in wanted}, {f for _, f in wanted})

        def make(orders: list[Order]) -> dict[Order, Handout]:
            cares = {page: self.care([f for p, f in orders if p == page]) for page, _ in orders}
            self.renderer.warm(min(len(cares) - 1 or 1, self._quartos))
            unpacked = {p: replace(care, pack=False, rehearse=False) for p, care in cares.items()}
            drafts = self.drafts(course, labs, runs, plan.releases, unpacked)
            private = [drafts[page].whole for page, format_ in orders if format_.with_solutions]
            # Quarto must not see an unreleased sheet beside the others, whose menus could name it.
            private += [draft.public for draft in drafts.values() if not draft.release.out]
            public = [draft.public for draft in drafts.values() if draft.release.out]
            pages = sorted((p for p in cares if cares[p].pack), key=lambda p: -runs[p].seconds)
            spare = len(pages) < workers.CORES
            with workers.meanwhile(lambda p: proved(drafts[p], cares[p], spare), pages) as packed:
                rendered = self.renderer.render(project, public, private, self._quartos)
                return make_handouts(orders, drafts, packed, rendered, self.cache, self.progress)

        possible = [(page, f) for page in runs for f in _formats_of(course, labs[page])]
        store = Store(self.cache, course, project, runs, plan.releases, started)
        handouts = store.handouts([o for o in possible if o in wanted], possible, make)
        return assemble(course, project, handouts, plan, possible, runs, on_demand, every_sheet)

    def runs(
        self, course: Course, needed: Collection[str], formats: Collection[Format]
    ) -> tuple[dict[str, Lab], dict[str, Run]]:
        """The sheets, and the runs of those `needed` or at hand, in the site's order."""

        def read(name: str) -> Lab | None:
            try:
                return replace(lab_of(course, name), checkpoints=self.checkpoints)
            except CourseError:
                if name in needed:
                    raise
                return None

        sheets = {lab.name: lab for lab in workers.each(read, list(course.sheets)) if lab}
        labs = {name: lab for name, lab in sheets.items() if lab.sources.steps}
        seen: dict[str, str] = {}
        usable = (name for name in labs if not (self._afresh and name in needed))
        kept = {name: found for name in usable if (found := labs[name].cached(self.cache, seen))}
        due = [lab for name, lab in labs.items() if name in needed and name not in kept]
        start_workers(due or labs.values(), formats)
        programs.assets()
        self._compile(course, due)
        # Each Quarto is slow to start, and rehearsals keep the other cores busy.
        rehearses = len(due) >= workers.CORES and any(format_.needs_code for format_ in formats)
        self._quartos = max(MOST_PROCESSES // 2, 1) if rehearses else MOST_PROCESSES
        editions = 2 if any(format_.with_solutions for format_ in formats) else 1
        quartos, waiting = min(len(due) * editions, self._quartos), {lab.name for lab in due}

        def warm() -> None:
            """All but one start only when a core is about to fall idle."""
            self.renderer.warm(quartos if len(waiting) <= workers.CORES else 1)

        def run(lab: Lab) -> Run:
            with self.progress.doing(f"Running {lab.name}"):
                done = lab.run(self.cache)
            waiting.discard(lab.name)
            warm()
            _ = done.results  # Read now, while the other labs run.
            return done

        warm()
        runs = {name: run_without_lab(course, name) for name in sheets.keys() - labs.keys()}
        runs |= run_labs(labs, kept, needed, run)
        return sheets, {name: runs[name] for name in sheets if name in runs}

    def _compile(self, course: Course, due: Iterable[Lab]) -> None:
        """While the workers' server imports."""
        self._templates = {}
        for lab in due:
            with suppress(CourseError):  # Its draft will report it.
                self._templates[lab.name] = template_of(course, lab.sources)

    def care(self, formats: Collection[Format]) -> Care:
        packs = any(format_.needs_code for format_ in formats)
        page_only = all(format_ is WEB for format_ in formats)
        return Care(
            None if self._afresh else self.cache,
            self.progress,
            page_only,
            pack=packs,
            rehearse=packs,
        )

    def drafts(
        self,
        course: Course,
        labs: Mapping[str, Lab],
        runs: Mapping[str, Run],
        releases: Mapping[str, Release],
        cares: Mapping[str, Care],
    ) -> dict[str, Draft]:
        def draft(page: str) -> Draft:
            care, template = cares[page], self._templates.pop(page, None)
            return write_draft(course, labs[page], runs[page], releases[page], care, template)

        slowest_first = sorted(cares, key=lambda page: -runs[page].seconds)
        drafts = dict(zip(slowest_first, workers.each(draft, slowest_first), strict=True))
        return {page: drafts[page] for page in cares}


def build(
    root: Path, request: Request, progress: Progress, afresh: bool = False
) -> tuple[Output, list[str]]:
    """Build, and swap the result in. Returns the output, and the lines to report."""
    with locked(root, progress), closing(Builder(root, progress, afresh)) as builder:
        started, seen, course = time.time_ns(), circumstances(request), load_course(root)
        output = builder.make(course, request)
        news = [*swap_in(root, output.site, output.instructor), *report.packs(root, output)]
        # There may be dozens on alt text, which must not push the others off the screen.
        notes = sorted(output.notes, key=lambda note: "has no alt text" not in note)
        lines = [f"warning: {note}" for note in [*notes, *unzoned(course), *untranslated(course)]]
        lines += report.summary(course, output)
        own = [SETTINGS, TEMPLATES, *own_files(course.settings, "screen.css", "print.css")]
        files = output.inputs | {name: path_state(root / name) for name in own}
        if not saved_since(root, files, started):
            files |= {
                f"{INSTRUCTOR}/{n}": bytes_state(data) for n, data in output.instructor.items()
            }
            patterns, until = resource_patterns(course), output.schedule.next_change
            write_whole(*stamp_text(root, seen, files, patterns, lines, until))
        builder.cache.prune()
        shutil.rmtree(root / MADE, ignore_errors=True)
    return output, [*news, *lines]


def _orders(
    course: Course, request: Request, releases: Mapping[str, Release], keep_site: bool
) -> set[Order]:
    """What was asked for; and what the other labs have on the site, so that it stays there."""
    labs = course.select(request.labs)
    orders = {(page, WEB) for page in course.sheets if page not in course.settings.labs}
    for lab in course.settings.labs:
        folder = course.root / (SITE if releases[lab].out else f"{INSTRUCTOR}/{unreleased.FOLDER}")
        for format_ in FORMATS:
            # An unreleased lab's page is always made, to know which files are its alone.
            needed = format_ is WEB and not releases[lab].out
            on_site = keep_site and (needed or (folder / format_.for_students[0].of(lab)).exists())
            if (format_ is WEB or request.to in (None, format_.name)) if lab in labs else on_site:
                orders.add((lab, format_))
    return orders


def _formats_of(course: Course, lab: Lab) -> list[Format]:
    if lab.name not in course.settings.labs:
        return [WEB]
    return [format_ for format_ in FORMATS if lab.sources.steps or not format_.needs_code]


def start_workers(labs: Iterable[Lab], formats: Iterable[Format]) -> None:
    formats = list(formats)
    needed = ["labsheet.build.handout", *(format_.module for format_ in formats)]
    environment = pango.environment() if any(format_.prints for format_ in formats) else {}
    start_server(
        dict.fromkeys([*(name for lab in labs for name in lab.imports()), *needed]), environment
    )
