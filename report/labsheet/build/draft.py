"""A page with its results written in, ready for Quarto."""

from dataclasses import dataclass

from labsheet.course.layout import TEMPLATES
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.errors import Problem, stop_on, suggest
from labsheet.formats.page import Sheet
from labsheet.lab.results import Results
from labsheet.lab.runner import Lab, Run
from labsheet.lab.values import Record
from labsheet.quarto.renderer import Rendered
from labsheet.system.fingerprints import path_state, tree_state
from labsheet.worksheet.edition import Edition
from labsheet.worksheet.template import Template


@dataclass(frozen=True)
class Draft:
    course: Course
    page: str
    run: Run
    release: Release
    whole: Edition
    public: Edition
    sources: dict[str, str]
    notes: list[Problem]
    inputs: dict[str, str]

    def sheet(self, edition: Edition, rendered: Rendered) -> Sheet:
        course = self.course
        site_url = str((course.quarto.get("website") or {}).get("site-url", ""))
        return Sheet(
            course.root,
            course.settings,
            site_url,
            self.run.results,
            self.release,
            edition,
            rendered.html,
            self.sources,
        )


def lab_of(course: Course, name: str) -> Lab:
    settings = course.settings.labs[name]
    limit = settings.time_limit or course.settings.time_limit
    return Lab.read(course.root, name, settings.parameters, limit)


def run_without_lab(course: Course, page: str) -> Run:
    """A page that is not a lab can print the course's settings."""
    names = ("title", "code", "lecturer")
    facts = Record((name, getattr(course.settings, name)) for name in names)
    return Run(Results(page, Record([("course", facts)]), ()), b"", {}, {})


def template_of(course: Course, page: str) -> Template:
    if page in course.settings.labs:
        heading = {"title": course.title_of(page), "subtitle": course.settings.labs[page].summary}
    else:
        heading = {"title": course.settings.pages.get(page, course.settings.title)}
    return Template(course.root, page, heading)


def write_draft(course: Course, page: str, run: Run, release: Release) -> Draft:
    # Taken first: a file saved during the build must count as changed at the next one.
    states = {f"{TEMPLATES}/{n}": state for n, state in tree_state(course.root / TEMPLATES).items()}
    template = template_of(course, page)
    whole = template.whole(run.results)
    names = [exercise.name for exercise in whole.exercises]
    early = course.settings.labs[page].open if page in course.settings.labs else ()
    stop_on(
        course.problem(
            ["labs", page, "open"], f"`{page}` has no exercise `{name}`. {suggest(name, names)}"
        )
        for name in early
        if name not in names
    )
    public = template.released(run.results, release, whole)
    used = [*template.sources, *template.optional_files]
    inputs = run.files | {name: states.get(name) or path_state(course.root / name) for name in used}
    notes = template.typed_results(run.results.values) if run.results.steps else []
    return Draft(course, page, run, release, whole, public, template.sources, notes, inputs)
