"""A page's two editions, ready for Quarto."""

from dataclasses import dataclass

from labsheet.course.layout import TEMPLATES
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.course.sources import Sources, read_lab, read_page
from labsheet.errors import Problem, stop_on, suggest
from labsheet.formats.sheet import Sheet
from labsheet.lab.results import Results
from labsheet.lab.runner import Lab, Run
from labsheet.lab.values import Record
from labsheet.quarto.renderer import Rendered
from labsheet.system.cache import Cache
from labsheet.system.fingerprints import path_state, tree_state
from labsheet.worksheet.edition import released
from labsheet.worksheet.model import Worksheet
from labsheet.worksheet.template import Template
from labsheet.worksheet.typed.watch import remembered, stale_numbers, watch_file


@dataclass(frozen=True)
class Draft:
    course: Course
    page: str
    run: Run
    release: Release
    whole: Worksheet
    public: Worksheet
    notes: list[Problem]
    inputs: dict[str, str]

    def sheet(
        self, edition: Worksheet, rendered: Rendered, cache: Cache, student: str = ""
    ) -> Sheet:
        return Sheet(
            self.course, edition, self.release, rendered.html, self.run.results, cache, student
        )


def sources_of(course: Course, page: str) -> Sources:
    return read_lab(course, page) if page in course.settings.labs else read_page(course, page)


def lab_of(course: Course, name: str) -> Lab:
    limit = course.settings.labs[name].time_limit or course.settings.time_limit
    return Lab(course.root, read_lab(course, name), limit)


def run_without_lab(course: Course, page: str) -> Run:
    """A page that is not a lab can print the course's settings."""
    names = ("title", "code", "lecturer")
    facts = Record((name, getattr(course.settings, name)) for name in names)
    return Run(Results(page, Record([("course", facts)]), ()), b"", {}, {})


def template_of(course: Course, sources: Sources) -> Template:
    if (page := sources.name) in course.settings.labs:
        heading = {"title": course.title_of(page), "subtitle": course.settings.labs[page].summary}
    else:
        heading = {"title": course.title_of(page)}
    return Template(course.root, sources, heading, course.language)


def write_draft(course: Course, page: str, run: Run, release: Release) -> Draft:
    # Taken first: a file saved during the build must count as changed at the next one.
    states = {f"{TEMPLATES}/{n}": state for n, state in tree_state(course.root / TEMPLATES).items()}
    sources = sources_of(course, page)
    states = {name: path_state(course.root / name) for name in sources.files} | states
    states[watch_file(page)] = path_state(course.root / watch_file(page))
    template = template_of(course, sources)
    filled = template.fill(run.results)
    stop_on(() if release.all_open else template.open_answers(titled=True))
    whole = filled.worksheet
    names = [exercise.name for exercise in whole.exercises]
    section = "labs" if page in course.settings.labs else "pages"
    stop_on(
        course.problem(
            [section, page, "open"], f"`{page}` has no exercise `{name}`. {suggest(name, names)}"
        )
        for name in course.sheets[page].open
        if name not in names
    )
    used = [*sources.files, *template.files, watch_file(page)]
    inputs = {name: states.get(name) or path_state(course.root / name) for name in used}
    stop_on(stale_numbers(whole, run.results, remembered(course.root, page)))
    public = released(whole, release)
    return Draft(course, page, run, release, whole, public, [*sources.notes, *filled.notes], inputs)
