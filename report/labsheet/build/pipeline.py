"""A build: data → lab script → results → Jinja → Quarto → site, PDF, notebook → audit."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR, SETTINGS, TEMPLATES
from labsheet.course.release import OPEN, Release, release_of
from labsheet.course.settings import Course, load_course
from labsheet.lab.runner import Lab
from labsheet.progress import Progress
from labsheet.quarto.project import Project
from labsheet.quarto.renderer import Renderer
from labsheet.system import programs, workers
from labsheet.system.cache import write_whole
from labsheet.system.fingerprints import (
    bytes_state,
    digest,
    libraries,
    path_state,
    product,
    unchanged,
)

from .assembly import Output, assemble, resource_patterns
from .draft import Draft, lab_of, run_without_lab, write_draft
from .handout import PARTS, Handout, Job, jobs_for, start_handout
from .request import Request
from .stamp import circumstances, stamp_text
from .swap import cache_of, install, locked

_STYLES = (f"{TEMPLATES}/screen.css", f"{TEMPLATES}/print.css")
_PRINTERS = ("weasyprint", "lxml", "quickjs_ng", "pygments", "markdownify", "pillow", "jinja2")


class Builder:
    """Makes a course's output in memory. It keeps Quarto warm, so close it after use."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self.root, self.progress = root, progress
        self.cache = cache_of(root)
        self.renderer = Renderer(self.cache, progress)

    def close(self) -> None:
        self.renderer.close()

    def make(self, course: Course, request: Request, on_demand: bool = False) -> Output:
        project = Project.of(course)
        releases = releases_of(course, request)
        pages = dict.fromkeys(("index", *course.settings.pages), OPEN)
        asked = {page: ["html"] for page in pages}
        parts = list(PARTS if request.to is None else dict.fromkeys(["html", request.to]))
        asked |= dict.fromkeys(course.select(request.labs), parts)
        keys = {
            page: handout_key(course, project, page, r) for page, r in (pages | releases).items()
        }

        # A page that was not asked for stays in the site only while it is up to date.
        handouts = {page: kept for page, key in keys.items() if (kept := self._kept(key))}
        wanted = [p for p in asked if p not in handouts or set(asked[p]) - set(handouts[p].parts)]
        if wanted:
            self.renderer.warm(len(wanted) - 1 or 1)
            drafts = self.drafts(course, {p: (pages | releases)[p] for p in wanted}, parts)
            for page, handout in self._handouts(project, drafts, asked).items():
                self.cache.put(keys[page], handout.to_entry())
                handouts[page] = handout
        ordered = {page: handouts[page] for page in keys if page in handouts}
        output = assemble(course, ordered, releases, self.cache, on_demand)
        output.inputs.update(project.inputs)
        return output

    def drafts(self, course: Course, releases: dict[str, Release], parts: list[str]) -> list[Draft]:
        """Run the labs that need it, and fill the templates."""
        names = [page for page in releases if page in course.settings.labs]
        labs = {lab.name: lab for lab in workers.each(lambda name: lab_of(course, name), names)}
        runs = {name: lab.cached(self.cache) for name, lab in labs.items()}
        start_workers((lab for lab in labs.values() if not runs[lab.name]), parts)
        programs.assets()

        def draft(page: str) -> Draft:
            run = runs[page] if page in labs else run_without_lab(course, page)
            if not run:
                with self.progress.doing(f"Running {page}"):
                    run = labs[page].run(self.cache)
            return write_draft(course, page, run, releases[page])

        # The longest script first, as the best guess at the longest run.
        length = {
            name: sum(len(source.text) for source in lab.sources) for name, lab in labs.items()
        }
        return workers.each(draft, sorted(releases, key=lambda page: -length.get(page, 0)))

    def _handouts(
        self, project: Project, drafts: list[Draft], parts: dict[str, list[str]]
    ) -> dict[str, Handout]:
        private = [d.whole for d in drafts if d.whole is not d.public and len(parts[d.page]) > 1]
        rendered = self.renderer.render(project, [draft.public for draft in drafts], private)
        handouts = {d.page: start_handout(d, rendered, parts[d.page]) for d in drafts}
        jobs = [job for d in drafts for job in jobs_for(d, rendered, parts[d.page], self.cache)]
        # Pages first, since the PDFs reuse their formulas; the quick packs last, to fill the gaps.
        jobs.sort(key=lambda job: ["Finishing", "Printing", "Packing"].index(job[1].split()[0]))

        def do(job: Job) -> Handout:
            with self.progress.doing(job[1]):
                return workers.run(job[2])

        for (page, _, _), made in zip(jobs, workers.each(do, jobs), strict=True):
            handouts[page].add(made)
        return handouts

    def _kept(self, key: str) -> Handout | None:
        if entry := self.cache.get(key):
            handout = Handout.from_entry(entry)
            if (
                handout.libraries.items() <= libraries().items()
                and unchanged(self.root, handout.inputs)
                and all(self.cache.get(key) is not None for key in handout.quarto_libraries)
            ):
                return handout
        return None


def build(root: Path, request: Request, progress: Progress) -> tuple[Output, list[str]]:
    """Build and install. Returns the output, and the lines to report."""
    builder = Builder(root, progress)
    with locked(root, progress):
        seen = circumstances(request)
        settings = {name: path_state(root / name) for name in (SETTINGS, *_STYLES)}
        course = load_course(root)
        try:
            output = builder.make(course, request)
        finally:
            builder.close()
        moved = install(root, output.site, output.instructor)
        lines = [f"warning: {note}" for note in output.notes] + _summary(course, request, output)
        files = output.inputs | settings
        files |= {
            f"{INSTRUCTOR}/{name}": bytes_state(data) for name, data in output.instructor.items()
        }
        patterns = [*resource_patterns(course), *filter(None, [course.settings.logo])]
        write_whole(*stamp_text(root, seen, files, patterns, lines))
        builder.cache.prune()
    return output, [*moved, *lines]


def releases_of(course: Course, request: Request) -> dict[str, Release]:
    today = date.today()
    return {lab: release_of(course, lab, request.solutions, today) for lab in course.settings.labs}


def start_workers(labs: Iterable[Lab], parts: Iterable[str]) -> None:
    modules = {"html": "web", "pdf": "pdf.printer", "notebook": "pack"}
    needed = ["labsheet.build.handout", *(f"labsheet.formats.{modules[part]}" for part in parts)]
    workers.start_server(
        dict.fromkeys([*(name for lab in labs for name in lab.imports()), *needed])
    )


def handout_key(course: Course, project: Project, page: str, release: Release) -> str:
    """What a handout depends on, besides the files and libraries that it records itself."""
    settings = course.settings
    shared = settings.model_dump_json(exclude={"labs", "solutions"})
    files = [path_state(course.root / name) for name in (_STYLES[1], settings.logo) if name]
    versions = [version for name, version in libraries().items() if name.lower() in _PRINTERS]
    own = repr((page, release, settings.labs.get(page)))
    return digest(
        "handout", product(), programs.quarto()[1], project.key, shared, own, *files, *versions
    )


def _summary(course: Course, request: Request, output: Output) -> list[str]:
    lines = []
    for lab, release in releases_of(course, request).items():
        if f"{lab}.html" not in output.site:
            lines.append(f"{lab}: left out of the site until it is built")
        else:
            absent = [
                w
                for s, w in (("pdf", "PDFs"), ("zip", "notebooks"))
                if f"{lab}.{s}" not in output.site
            ]
            lines.append(
                f"{lab}: {release}" + (f" (without {' or '.join(absent)})" if absent else "")
            )
    return lines
