"""A page's two editions, ready for Quarto."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from labsheet.course.layout import WORK
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.course.sources import Sources, read_lab, read_page
from labsheet.errors import Problem, stop_on, suggest
from labsheet.formats.kit import Kit
from labsheet.formats.own_files import OwnFiles
from labsheet.formats.sheet import Sheet
from labsheet.lab.results import Results
from labsheet.lab.runner import Lab, Run
from labsheet.lab.values import Record
from labsheet.progress import Progress
from labsheet.quarto import options
from labsheet.quarto.renderer import Rendered
from labsheet.system.cache import Cache, write_whole
from labsheet.system.fingerprints import digest, path_state
from labsheet.worksheet.edition import released
from labsheet.worksheet.front_matter import page_language
from labsheet.worksheet.model import Worksheet
from labsheet.worksheet.template import Filled, Template
from labsheet.worksheet.typed.watch import remembered, stale_numbers, watch_file

from .packing import Packing, pack
from .proofs.repeating import Repeat
from .proofs.reruns import Reruns
from .proofs.secrecy import guarded
from .written import Written, written_by

MADE = f"{WORK}/made"


@dataclass(frozen=True)
class Care:
    """How much is to be proved of a draft, by running its code again."""

    cache: Cache | None = None
    progress: Progress = Progress(quiet=True)  # noqa: RUF009
    page_only: bool = False  # An open lab's page has nothing to keep back.
    varied: bool = False  # A student's version, whose numbers are not the snapshot's.
    pack: bool = False
    rehearse: bool = False
    repeat: bool = False  # With figures, for a snapshot.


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
    filled: Filled
    template: Template
    repeat: Repeat
    written: Written
    packing: Packing | None = None
    warnings: tuple[Problem, ...] = ()  # That come of the second run.

    def sheet(self, solutions: bool, rendered: Rendered, cache: Cache, student: str = "") -> Sheet:
        """With every solution, or as it is released."""
        kit = Kit()
        if self.packing:
            kit = self.packing.solved if solutions else self.packing.starter
        made = made_folder(self.course.root, self.run, () if solutions else self.written.kept_back)
        withheld = frozenset() if solutions else self.written.withheld
        return Sheet(
            self.course,
            self.whole if solutions else self.public,
            self.release,
            rendered.html,
            self.run.results,
            kit,
            OwnFiles(self.course.root, made, self.written.answers, withheld),
            cache,
            student,
        )


def lab_of(course: Course, name: str) -> Lab:
    """A page that is not a lab is one with no steps."""
    if name not in course.settings.labs:
        return Lab(course.root, read_page(course, name), 0)
    limit = course.settings.labs[name].time_limit or course.settings.time_limit
    sources = read_lab(course, name)
    language = page_language(sources.template, course.language)
    return Lab(course.root, sources, limit, language=language)


def run_without_lab(course: Course, page: str) -> Run:
    """A page that is not a lab can print the course's settings."""
    names = ("title", "code", "lecturer")
    facts = Record((name, getattr(course.settings, name)) for name in names)
    return Run(Results(page, Record([("course", facts)])).to_json().encode())


def made_folder(root: Path, run: Run, without: Collection[str]) -> Path:
    """Holds the files that the run wrote, for a page that shows or links to one."""
    folder = root / MADE / digest(run.key, *sorted(without))
    for name, data in run.made.items():
        if name not in without and not (folder / name).exists():
            write_whole(folder / name, data)
    return folder


def template_of(course: Course, sources: Sources) -> Template:
    heading = {"title": course.title_of(page := sources.name)}
    if page in course.settings.labs:
        heading["subtitle"] = course.settings.labs[page].summary
    return Template(course.root, sources, heading, course.language)


def write_draft(
    course: Course,
    lab: Lab,
    run: Run,
    release: Release,
    care: Care,
    template: Template | None = None,
) -> Draft:
    if run.made.keys() & set(lab.sources.files):  # Its prose names a file that only now exists.
        sources = replace(read_lab(course, lab.name, run.made), steps=lab.sources.steps)
        lab, template = replace(lab, sources=sources), None
    template = template or template_of(course, lab.sources)
    filled = template.fill(run.results)
    stop_on(() if release.all_open else template.open_answers(titled=True))
    _check_early(course, filled.worksheet)
    stop_on(options.in_front_matter(course, filled.worksheet.front))
    if not care.varied:
        watched = remembered(course.root, lab.name)
        stop_on(stale_numbers(filled.worksheet, run.results, watched))
    reruns = Reruns(replace(lab, over=run.supplied), run, care.cache, care.progress)
    repeat = Repeat(reruns, draw=care.repeat)
    is_bare = care.page_only and release.all_open
    whole = filled.worksheet if is_bare else guarded(filled, template, reruns, repeat)
    public = released(whole, release)
    written = written_by(course, run, filled.flow, release)
    notes = [*lab.sources.notes, *filled.notes]
    inputs = {
        name: path_state(course.root / name)
        for name in (*lab.sources.files, *template.files, watch_file(lab.name))
    }
    facts = (notes, inputs, filled, template, repeat, written)
    return proved(Draft(course, lab.name, run, release, whole, public, *facts), care)


def proved(draft: Draft, care: Care, cores_to_spare: bool = False) -> Draft:
    """With its packs and its second run, for which Quarto need not wait."""
    filled, repeat = draft.filled, draft.repeat
    if care.pack and draft.run.results.steps:
        editions, kept_back = (draft.whole, draft.public), draft.written.kept_back
        rehearsed = repeat if care.rehearse else None
        packing = pack(
            draft.course,
            filled.flow,
            *editions,
            repeat.reruns,
            rehearsed,
            kept_back,
            cores_to_spare,
        )
        draft = replace(draft, packing=packing)
    if (care.rehearse or care.repeat) and draft.run.results.steps:
        repeat.stop_if_relied_on(filled, draft.template)
        draft = replace(draft, warnings=tuple(repeat.warning(filled)))
    return draft


def _check_early(course: Course, whole: Worksheet) -> None:
    page, names = whole.name, [exercise.name for exercise in whole.exercises]
    section = "labs" if page in course.settings.labs else "pages"
    stop_on(
        course.problem(
            [section, page, "open"], f"`{page}` has no exercise `{name}`. {suggest(name, names)}"
        )
        for name in course.sheets[page].open
        if name not in names
    )
