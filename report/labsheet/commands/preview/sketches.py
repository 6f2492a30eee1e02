"""A reworded page, ready a moment after the save. Quarto's own page follows and replaces it.

A sketch goes to the browser and nowhere else: it is never stored, so no build can take it up.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from labsheet.build.draft import Draft, lab_of, run_without_lab, write_draft
from labsheet.build.pipeline import Builder
from labsheet.course.release import Override, schedule
from labsheet.course.settings import Course
from labsheet.formats import web
from labsheet.formats.table import WEB
from labsheet.lab.runner import Lab
from labsheet.quarto.manuscript import Manuscript
from labsheet.quarto.project import Project
from labsheet.quarto.renderer import Rendered
from labsheet.quarto.sketch import sketched
from labsheet.system.dependence import unchanged

_MAIN = re.compile(rb"<main\b.*</main>", re.S)
_DOWNLOADS = re.compile(rb'<div class="ls-downloads">.*?</div>', re.S)


@dataclass(frozen=True)
class Basis:
    """A page as Quarto last typeset it."""

    lab: Lab
    draft: Draft
    rendered: Rendered


def basis_of(builder: Builder, course: Course, page: str, solutions: Override) -> Basis | None:
    """Of a page that is built already."""
    lab, project = lab_of(course, page), Project.of(course)
    run = lab.cached(builder.cache) if lab.sources.steps else run_without_lab(course, page)
    if not run or page == "index":  # The home page lists the others.
        return None
    release = schedule(course, solutions, datetime.now(UTC)).releases[page]
    draft = write_draft(course, lab, run, release, builder.care([WEB]))
    manuscript = Manuscript(draft.public)
    # An author's own filter or dialect could do anything to a paragraph.
    settings = f"{course.source}\n{draft.public.front.text}"
    rendered = builder.renderer.cached(project, manuscript)
    if not rendered or re.search(r"\b(filters|from|metadata-files)\W?:", settings):
        return None
    web.produce(draft.sheet(False, rendered, builder.cache), False)  # The first time is slow.
    return Basis(lab, draft, rendered)


def sketch(builder: Builder, basis: Basis, shown: bytes) -> bytes | None:
    """The page `shown`, with its prose as it is now; if nothing else about it has changed."""
    old, course = basis.draft, basis.draft.course
    lab = lab_of(course, old.page)
    if code_of(lab) != code_of(basis.lab) or not unchanged(course.root, old.run.inputs):
        return None
    # In a lab of one file, prose moves the code. With its old places, no rerun is needed.
    lab = replace(lab, sources=replace(lab.sources, steps=basis.lab.sources.steps))
    draft = write_draft(course, lab, old.run, old.release, builder.care([WEB]))
    before, after = (Manuscript(edition.public).markdown for edition in (old, draft))
    if not (html := sketched(before, basis.rendered.html, after)):
        return None
    sheet = draft.sheet(False, replace(basis.rendered, html=html), builder.cache)
    main, links = _MAIN.findall(web.produce(sheet, False).products[0])[0], _DOWNLOADS.findall(shown)
    main = main.replace(web.DOWNLOADS_MARK.encode(), b"".join(links[:1]))
    return _MAIN.sub(lambda _: main, shown)


def code_of(lab: Lab) -> list[tuple[str, str]]:
    return [(step.name, step.text) for step in lab.sources.steps]
