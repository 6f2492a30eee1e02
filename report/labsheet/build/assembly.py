"""Joining the pages' handouts into one site, and checking it as a whole."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SITE, WORK
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.errors import Place, Problem, stop_on, suggest
from labsheet.formats.styles import site_assets
from labsheet.formats.web import DOWNLOADS_MARK
from labsheet.quarto import markup
from labsheet.system.cache import Cache, Files
from labsheet.system.dom import Element, make, serialise
from labsheet.system.fingerprints import bytes_state, files_under

from . import audit
from .handout import Handout

DOWNLOADS = {
    "{}.pdf": "Worksheet (PDF)",
    "{}.ipynb": "Notebook",
    "{}.zip": "Lab pack (zip)",
    "{}-solutions.pdf": "Solutions (PDF)",
    "{}-solutions.ipynb": "Solutions notebook",
}


@dataclass(frozen=True)
class Output:
    site: Files
    instructor: Files
    inputs: dict[str, str]
    notes: list[str]


def assemble(
    course: Course,
    handouts: dict[str, Handout],
    releases: dict[str, Release],
    cache: Cache,
    on_demand: bool = False,
) -> Output:
    """`on_demand` also links to the downloads that are not made yet, for a preview to make."""
    fixed = site_assets(course.root, course.settings)
    for key in dict.fromkeys(key for h in handouts.values() for key in h.quarto_libraries):
        fixed |= cache.get(key) or {}
    resources = _resources(course)
    site = resources | fixed | {n: data for h in handouts.values() for n, data in h.site.items()}
    possible = {
        pattern.format(lab)
        for lab, release in releases.items()
        for pattern in DOWNLOADS
        if release.all_open or "solutions" not in pattern
    }
    offered = possible if on_demand else possible & site.keys()
    titles = {"index": "Home", **course.settings.pages}
    titles |= {lab: f"{n}. {course.title_of(lab)}" for n, lab in enumerate(course.settings.labs, 1)}
    links = [(f"{page}.html", title) for page, title in titles.items() if page in handouts]
    for page in handouts:
        bar = (
            _labs(course, handouts, releases, offered) if page == "index" else _links(page, offered)
        )
        text = site[f"{page}.html"].decode()
        text = text.replace(markup.NAVIGATION_MARK, markup.navigation(links, f"{page}.html"))
        site[f"{page}.html"] = text.replace(DOWNLOADS_MARK, serialise(bar)).encode()
    entries = [entry for handout in handouts.values() for entry in handout.search]
    site["search.json"] = json.dumps(entries, ensure_ascii=False, indent=1).encode()
    site[".nojekyll"] = b""  # Or GitHub Pages leaves out some folders.

    stop_on(_broken_links(handouts, {*site, *possible, *(f"{page}.html" for page in titles)}))
    secrets = {trace: name for h in handouts.values() for trace, name in h.secrets.items()}
    public = [words for handout in handouts.values() for words in handout.public]
    public.append(audit.words_in(" ".join([course.source, *DOWNLOADS.values()])))
    trusted = {state for handout in handouts.values() for state in handout.trusted}
    trusted |= {
        bytes_state(data) for name, data in fixed.items() if not name.endswith("screen.css")
    }
    stop_on(audit.leaks(site, secrets, public, trusted))
    return Output(
        dict(sorted(site.items())),
        {name: data for handout in handouts.values() for name, data in handout.instructor.items()},
        {name: state for handout in handouts.values() for name, state in handout.inputs.items()},
        [note for handout in handouts.values() for note in handout.notes],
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


def _links(page: str, offered: set[str]) -> Element:
    return make(
        "div",
        "ls-downloads",
        *(
            make("a", "", label, href=name, **({} if name.endswith(".pdf") else {"download": name}))
            for pattern, label in DOWNLOADS.items()
            if (name := pattern.format(page)) in offered
        ),
    )


def _labs(
    course: Course, handouts: dict[str, Handout], releases: dict[str, Release], offered: set[str]
) -> Element:
    cards = []
    for number, (lab, settings) in enumerate(course.settings.labs.items(), 1):
        if lab in handouts:
            title = make("h2", "no-anchor", make("a", "", course.title_of(lab), href=f"{lab}.html"))
            card = make("div", "ls-card", make("p", "ls-byline", f"Lab {number}"), title)
            card.extend([make("p", "", settings.summary), _links(lab, offered)])
            if not releases[lab].all_open:
                card.append(make("p", "ls-withheld", releases[lab].notice))
            cards.append(card)
    return make("div", "", *cards)


def _broken_links(handouts: dict[str, Handout], known: set[str]) -> Iterator[Problem]:
    for handout in handouts.values():
        for address, (file, line, message) in handout.links.items():
            name, _, anchor = address.lstrip("/").partition("#")
            target = handouts.get(name.removesuffix(".html")) if name.endswith(".html") else None
            if name not in known and name not in ("", "."):
                hint = "It is a hidden solution." if "-solutions." in name else suggest(name, known)
                yield Problem(Place(file, line), f"{message} {hint}".strip())
            elif anchor and target and anchor not in target.anchors:
                yield Problem(
                    Place(file, line), f"{message} {suggest(anchor, target.anchors)}".strip()
                )
