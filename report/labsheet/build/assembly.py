"""Joining the pages' handouts into one site, and checking it as a whole."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, splitext

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SITE, WORK
from labsheet.course.release import Release, Schedule
from labsheet.course.settings import Course
from labsheet.course.yaml_text import line_of
from labsheet.errors import Place, Problem, stop_on, suggest
from labsheet.formats.sheet import Outline
from labsheet.formats.styles import site_assets
from labsheet.formats.table import WEB, downloads
from labsheet.formats.web import DOWNLOADS_MARK
from labsheet.lab.runner import Run
from labsheet.quarto import menus
from labsheet.quarto.project import Project
from labsheet.system.cache import Files
from labsheet.system.dom import Element, make, serialise
from labsheet.system.fingerprints import bytes_state, files_under
from labsheet.system.inventory import inventory, is_writing

from . import audit, unreleased
from .draft import made_folder
from .handout import Handout, Order
from .written import passed_on


@dataclass(frozen=True)
class Output:
    site: Files
    instructor: Files
    inputs: dict[str, str]
    notes: list[str]
    packs: dict[str, str]  # What each holds.
    unmade: list[Order]  # What the course can have, but was not asked for.
    schedule: Schedule
    withholding: set[str]  # The sheets that are not out, or have a solution that is not.
    gives_away: Callable[[str, bytes], bool]  # The audit, for a file from elsewhere.


def assemble(
    course: Course,
    project: Project,
    handouts: dict[Order, Handout],
    schedule: Schedule,
    possible: list[Order],
    runs: dict[str, Run],
    on_demand: bool = False,
    every_sheet: bool = False,
) -> Output:
    """`on_demand` is for a preview, and links to the downloads that are not made yet.
    `every_sheet` is for its lecturer's view, and has the unreleased sheets too.
    """
    releases = schedule.releases
    out = [page for page, release in releases.items() if release.out or every_sheet]
    waiting = {order: h for order, h in handouts.items() if order[0] not in out}
    outlines = {page: h.outline for (page, _), h in handouts.items() if h.outline and page in out}
    made = [handout for (page, _), handout in handouts.items() if page in outlines]
    used = {page: [*run.inputs, *run.made] for page, run in runs.items()}
    for (page, _), handout in handouts.items():
        used[page] += handout.inputs
    writers = {page: h.written for (page, _), h in handouts.items() if h.written}
    for page, outline in outlines.items():
        linked = {address.partition("#")[0]: p.place for address, p in outline.links.items()}
        stop_on(passed_on(course, writers, page, linked))
    stop_on(_clashes(outlines, handouts))
    private = unreleased.private_files(used, releases).union(
        *(w.withheld for w in writers.values())
    )
    folders = [made_folder(course.root, runs[page], w.kept_back) for page, w in writers.items()]
    resources = _resources(course, folders, private)
    assets = site_assets(course.root, course.settings)
    site = resources | assets | {n: data for h in made for n, data in h.site.items()}
    allowed = {
        product.of(page)
        for page, format_ in possible
        for product in (*format_.for_students, *format_.with_solutions * releases[page].all_open)
    }
    offered = allowed if on_demand else allowed & site.keys()
    titles = {"index": course.language.say("home")}
    plain = {page: course.title_of(page) for page in course.sheets}
    plain |= {page: outline.title for page, outline in outlines.items() if outline.title}
    titles |= {page: plain[page] for page in course.settings.pages}
    titles |= {lab: f"{n}. {plain[lab]}" for n, lab in enumerate(course.settings.labs, 1)}
    titles |= {page: f"{titles[page]} ({r})" for page, r in releases.items() if not r.out}
    listed = {page: title for page, title in titles.items() if page in outlines}
    for page in outlines:
        bar = (
            _labs(course, outlines, releases, offered)
            if page == "index"
            else _links(course, page, offered)
        )
        text = site[f"{page}.html"].decode()
        text = menus.filled(text, course, listed, page)
        site[f"{page}.html"] = text.replace(DOWNLOADS_MARK, serialise(bar)).encode()
    entries = [entry for outline in outlines.values() for entry in outline.search]
    site["search.json"] = json.dumps(entries, ensure_ascii=False).replace("<", r"\u003c").encode()
    site[".nojekyll"] = b""  # Or GitHub Pages leaves out some folders.

    unbuilt = (
        name for p in titles if p not in outlines for name in downloads(p, releases[p].all_open)
    )
    # An unreleased sheet's links are checked now, or they would stop the build that releases it.
    later = {name for handout in waiting.values() for name in handout.site}
    known = {*site, *later, *allowed, *unbuilt, *(f"{page}.html" for page in titles)}
    linking = {page: h.outline for (page, _), h in handouts.items() if h.outline}
    stop_on(_broken_links(course, linking, known))
    traces = [handout.traces for handout in made if handout.traces]
    everything = [*made, *waiting.values()]
    secrets = audit.secrets_among((h.traces for h in everything if h.traces), traces)
    public = [each.public for each in traces]
    public.append(audit.words_in(" ".join([course.source, *course.language.group("").values()])))
    trusted = {state for handout in made for state in handout.given}
    ours = (
        name for name in site if name.startswith("site_libs/") and not name.endswith("screen.css")
    )
    trusted |= {bytes_state(site[name]) for name in ours if secrets}
    links_to = {a.partition("#")[0]: p.place for o in outlines.values() for a, p in o.links.items()}
    # To link to a lab's data is to give it, whatever a solution prints of it.
    data = {name for run in runs.values() for name in run.inputs if not is_writing(name)}
    trusted |= {bytes_state(site[name]) for name in data & links_to.keys() & site.keys() if secrets}
    places = (
        dict.fromkeys(resources, Place(SETTINGS, line_of(course.typed, ["project", "resources"])))
        | links_to
    )
    places = {name: place for name, place in places.items() if name not in allowed}
    places |= {name: p for h in everything if h.traces for name, p in h.traces.places.items()}
    stop_on(audit.leaks(site, secrets, public, trusted, {*allowed, "search.json"}, places))
    anything = unreleased.traces(waiting) | secrets
    withholding = {name.partition("/")[0] for name in secrets.values()}
    return Output(
        dict(sorted(site.items())),
        {name: data for handout in everything for name, data in handout.instructor.items()}
        | unreleased.for_instructor(waiting),
        project.inputs
        | {name: state for run in runs.values() for name, state in run.inputs.items()}
        | {name: state for handout in everything for name, state in handout.inputs.items()},
        [note for handout in everything for note in handout.notes],
        {name: holds for handout in everything for name, holds in handout.packs.items()},
        [order for order in possible if order not in handouts],
        schedule,
        withholding
        | {
            p
            for p, r in releases.items()
            if not r.out or (p in course.settings.labs and not r.all_open)
        },
        lambda name, data: any(audit.leaks({name: data}, anything, public, trusted)),
    )


def resource_patterns(course: Course) -> list[str]:
    listed = (course.quarto.get("project") or {}).get("resources") or []
    listed = [listed] if isinstance(listed, str) else listed
    return ["CNAME", "robots.txt", *(_as_glob(str(pattern).lstrip("/")) for pattern in listed)]


def _as_glob(pattern: str) -> str:
    """Python takes ** only as a whole name. Authors write `files/**.pdf` for any depth."""
    pattern = re.sub(r"(?<![^/!])\*{2,}(?=[^/*])", "**/*", re.sub(r"\*{3,}", "**", pattern))
    return re.sub(r"(?<=[^/!])\*\*", "*", pattern)


def _resources(course: Course, made: list[Path], private: set[str]) -> Files:
    """The files that Quarto's `project: resources:` asks to publish, less `private` ones."""
    chosen: dict[str, bytes] = {}
    roots = [course.root, *made]
    for pattern in resource_patterns(course):
        stop_on(
            [Problem(Place(SETTINGS), f"The resource `{pattern}` is outside the course folder.")]
            if ".." in pattern.split("/") or not pattern.strip("!./")
            else []
        )
        plain = pattern.lstrip("!").rstrip("/")
        for root, found in ((top, path) for top in roots for path in sorted(top.glob(plain))):
            for path in files_under(found) if found.is_dir() else [found]:
                name = path.relative_to(root).as_posix()
                if pattern.startswith("!"):
                    chosen.pop(name, None)
                elif name.split("/")[0] not in (SITE, INSTRUCTOR, WORK, ".git", ".venv", ".quarto"):
                    chosen[name] = path.read_bytes()
    return {name: data for name, data in chosen.items() if name not in private}


def _links(course: Course, page: str, offered: set[str]) -> Element:
    return make(
        "div",
        "ls-downloads",
        *(
            make(
                "a",
                "",
                course.language.say(label),
                href=name,
                **({} if name.endswith(".pdf") else {"download": name}),
            )
            for name, label in downloads(page).items()
            if name in offered
        ),
    )


def _labs(
    course: Course, outlines: dict[str, Outline], releases: dict[str, Release], offered: set[str]
) -> Element:
    cards = []
    for number, (lab, settings) in enumerate(course.settings.labs.items(), 1):
        if lab in outlines:
            words = outlines[lab].title or course.title_of(lab)
            title = make("h2", "no-anchor", make("a", "", words, href=f"{lab}.html"))
            card = make(
                "div",
                "ls-card",
                make("p", "ls-byline", course.language.say("lab-number", number=number)),
                title,
            )
            card.extend([make("p", "", settings.summary), _links(course, lab, offered)])
            if not releases[lab].all_open:
                card.append(make("p", "ls-withheld", releases[lab].notice(course.language)))
            cards.append(card)
    return make("div", "", *cards or [make("p", "", course.language.say("no-labs"))])


def _clashes(outlines: dict[str, Outline], handouts: dict[Order, Handout]) -> Iterator[Problem]:
    """Between labs that each write a file of one name, and link to it."""
    first: dict[str, str] = {}
    for page, outline in outlines.items():
        for name, problem in outline.links.items():
            if (data := handouts[page, WEB].site.get(name)) is not None:
                other = first.setdefault(name, page)
                if handouts[other, WEB].site[name] != data:
                    message = f"`{other}` links to another {name}. Save this one under a new name."
                    yield Problem(problem.place, message)


def _broken_links(
    course: Course, outlines: dict[str, Outline], known: set[str]
) -> Iterator[Problem]:
    for outline in outlines.values():
        for address, problem in outline.links.items():
            name, _, anchor = address.lstrip("/").partition("#")
            target = outlines.get(name.removesuffix(".html")) if name.endswith(".html") else None
            if name not in known and name not in ("", "."):
                hidden = any(name in downloads(page) for page in outlines)
                hint = "Students do not get it yet." if hidden else _nearest(course, name, known)
            elif anchor and target and anchor not in target.anchors:
                hint = suggest(anchor, target.anchors)
            else:
                continue
            yield Problem(problem.place, f"{problem.message} {hint}".strip())


def _nearest(course: Course, name: str, known: set[str]) -> str:
    """Among the pages, the downloads and the author's files; not among those we make for a page."""
    ours = (other for other in known if not re.match(r"site_libs/|[\w-]+_files/", other))
    files = sorted({*ours, *inventory(course.root)})
    if same := [other for other in files if basename(other).lower() == basename(name).lower()]:
        return f"A path starts from the course's folder. Did you mean `{same[0]}`?"
    kind = splitext(name)[1].lower()
    return suggest(name, [other for other in files if not kind or other.lower().endswith(kind)])
