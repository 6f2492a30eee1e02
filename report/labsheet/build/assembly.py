"""Joining the pages' handouts into one site, and checking it as a whole."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SITE, WORK
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.errors import Place, Problem, stop_on, suggest
from labsheet.formats.sheet import Outline
from labsheet.formats.styles import site_assets
from labsheet.formats.table import downloads
from labsheet.formats.web import DOWNLOADS_MARK
from labsheet.quarto import frame
from labsheet.system.cache import Files
from labsheet.system.dom import Element, make, serialise
from labsheet.system.fingerprints import bytes_state, files_under

from . import audit
from .handout import Handout, Order


@dataclass(frozen=True)
class Output:
    site: Files
    instructor: Files
    inputs: dict[str, str]
    notes: list[str]
    unmade: list[Order]  # What the course can have, but was not asked for.


def assemble(
    course: Course,
    handouts: dict[Order, Handout],
    releases: dict[str, Release],
    possible: list[Order],
    on_demand: bool = False,
) -> Output:
    """`on_demand` also links to the downloads that are not made yet, for a preview to make."""
    outlines = {page: h.outline for (page, _), h in handouts.items() if h.outline}
    made = [handout for (page, _), handout in handouts.items() if page in outlines]
    assets = site_assets(course.root, course.settings)
    site = _resources(course) | assets | {n: data for h in made for n, data in h.site.items()}
    allowed = {
        product.of(page)
        for page, format_ in possible
        for product in (*format_.for_students, *format_.with_solutions * releases[page].all_open)
    }
    offered = allowed if on_demand else allowed & site.keys()
    titles = {"index": course.language.say("home"), **course.settings.pages}
    titles |= {lab: f"{n}. {course.title_of(lab)}" for n, lab in enumerate(course.settings.labs, 1)}
    links = [(f"{page}.html", title) for page, title in titles.items() if page in outlines]
    for page in outlines:
        bar = (
            _labs(course, outlines, releases, offered)
            if page == "index"
            else _links(course, page, offered)
        )
        text = site[f"{page}.html"].decode()
        text = text.replace(frame.NAVIGATION_MARK, frame.navigation(links, f"{page}.html"))
        site[f"{page}.html"] = text.replace(DOWNLOADS_MARK, serialise(bar)).encode()
    entries = [entry for outline in outlines.values() for entry in outline.search]
    site["search.json"] = json.dumps(entries, ensure_ascii=False, indent=1).encode()
    site[".nojekyll"] = b""  # Or GitHub Pages leaves out some folders.

    unbuilt = (
        name for p in titles if p not in outlines for name in downloads(p, releases[p].all_open)
    )
    stop_on(_broken_links(outlines, {*site, *allowed, *unbuilt, *(f"{p}.html" for p in titles)}))
    traces = [handout.traces for handout in made if handout.traces]
    secrets = {trace: name for each in traces for trace, name in each.secrets.items()}
    public = [each.public for each in traces]
    public.append(audit.words_in(" ".join([course.source, *course.language.group("").values()])))
    trusted = {state for handout in made for state in handout.given}
    ours = (
        name for name in site if name.startswith("site_libs/") and not name.endswith("screen.css")
    )
    trusted |= {bytes_state(site[name]) for name in ours if secrets}
    stop_on(audit.leaks(site, secrets, public, trusted))
    return Output(
        dict(sorted(site.items())),
        {name: data for handout in made for name, data in handout.instructor.items()},
        {name: state for handout in made for name, state in handout.inputs.items()},
        [note for handout in made for note in handout.notes],
        [order for order in possible if order not in handouts],
    )


def resource_patterns(course: Course) -> list[str]:
    listed = (course.quarto.get("project") or {}).get("resources") or []
    listed = [listed] if isinstance(listed, str) else listed
    return ["CNAME", "robots.txt", *(str(pattern).lstrip("/") for pattern in listed)]


def _resources(course: Course) -> Files:
    """The files that Quarto's `project: resources:` asks to publish."""
    chosen: dict[str, bytes] = {}
    for pattern in resource_patterns(course):
        stop_on(
            [Problem(Place(SETTINGS), f"The resource `{pattern}` is outside the course folder.")]
            if ".." in pattern.split("/") or not pattern.strip("!.")
            else []
        )
        for found in sorted(course.root.glob(pattern.lstrip("!").rstrip("/"))):
            for path in files_under(found) if found.is_dir() else [found]:
                name = path.relative_to(course.root).as_posix()
                if pattern.startswith("!"):
                    chosen.pop(name, None)
                elif name.split("/")[0] not in (SITE, INSTRUCTOR, WORK, ".git", ".venv", ".quarto"):
                    chosen[name] = path.read_bytes()
    return chosen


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
            title = make("h2", "no-anchor", make("a", "", course.title_of(lab), href=f"{lab}.html"))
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
    return make("div", "", *cards)


def _broken_links(outlines: dict[str, Outline], known: set[str]) -> Iterator[Problem]:
    for outline in outlines.values():
        for address, problem in outline.links.items():
            name, _, anchor = address.lstrip("/").partition("#")
            target = outlines.get(name.removesuffix(".html")) if name.endswith(".html") else None
            if name not in known and name not in ("", "."):
                hidden = any(name in downloads(page) for page in outlines)
                hint = "Students do not get it yet." if hidden else suggest(name, known)
            elif anchor and target and anchor not in target.anchors:
                hint = suggest(anchor, target.anchors)
            else:
                continue
            yield Problem(problem.place, f"{problem.message} {hint}".strip())
