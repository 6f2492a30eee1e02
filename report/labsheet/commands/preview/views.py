"""The two views of a course: all that the lecturer wrote, and what students get today."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from labsheet.build.assembly import Output
from labsheet.course.release import Release
from labsheet.system.cache import Files
from labsheet.system.dom import find, parse

LECTURER, STUDENT = "lecturer", "student"


@dataclass(frozen=True)
class Withheld:
    """What students lack of a page."""

    summary: str
    parts: tuple[str, ...]  # As selectors of the lecturer's page.


def withheld(releases: dict[str, Release], students: Files) -> dict[str, Withheld]:
    """By each page's file. `students` is their site, as it was last made."""
    return {
        f"{page}.html": Withheld(str(release), tuple(_parts(release, students.get(f"{page}.html"))))
        for page, release in releases.items()
        if not (release.out and release.all_open)
    }


def _parts(release: Release, theirs: bytes | None) -> Iterator[str]:
    if release.all_open:
        return
    early = "".join(f":not([id={_quoted(f'exr-{name}')}])" for name in release.early)
    yield f".ls-exercise{early} :is(.ls-solution, .ls-check)"
    # Outputs and figures that would give a solution away show only in their absence.
    root = parse(theirs.decode() if theirs else "<p>")
    for step in find(root, ".ls-step:not(:has(.ls-output, .ls-figure))"):
        name = _quoted(step.get("data-step"))
        yield f".ls-step[data-step={name}]:has(> .ls-code) > :is(.ls-output, .ls-figure)"
    for figure in find(root, "div[id^='fig-']:has(.ls-withheld)"):
        yield f"[id={_quoted(figure.get('id'))}] .ls-figure"


def _quoted(name: str) -> str:
    return '"' + re.sub(r"[^\w-]", lambda found: f"\\{ord(found[0]):06x}", name) + '"'


def differ(releases: dict[str, Release]) -> bool:
    return not all(release.out and release.all_open for release in releases.values())


def download(output: Output, name: str, view: str) -> bytes | None:
    """A student's file is the same in both views, so that one handed on gives nothing away."""
    return output.site.get(name) or (output.instructor.get(name) if view == LECTURER else None)
