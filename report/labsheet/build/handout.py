"""Everything that is published of one page, and the work of making it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from labsheet.formats.page import Sheet
from labsheet.quarto.project import find_file, read_named
from labsheet.quarto.renderer import Rendered
from labsheet.system.cache import Cache, Files
from labsheet.system.fingerprints import bytes_state, path_state
from labsheet.worksheet.edition import Edition

from . import audit
from .draft import Draft

PARTS = ("html", "pdf", "notebook")


@dataclass
class Handout:
    site: Files = field(default_factory=dict)
    instructor: Files = field(default_factory=dict)
    parts: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    quarto_libraries: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    search: list[dict[str, str]] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    links: dict[str, list[Any]] = field(default_factory=dict)  # Address to a Problem's fields.
    secrets: dict[str, str] = field(default_factory=dict)  # See `audit`.
    public: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)

    def add(self, other: "Handout") -> None:
        for name, value in vars(other).items():
            mine = getattr(self, name)
            mine.update(value) if isinstance(value, dict) else mine.extend(value)

    def to_entry(self) -> Files:
        facts = {name: value for name, value in vars(self).items() if name not in _FOLDERS}
        files = {f"{f}/{name}": data for f in _FOLDERS for name, data in getattr(self, f).items()}
        return {"facts": json.dumps(facts).encode(), **files}

    @classmethod
    def from_entry(cls, entry: Files) -> "Handout":
        handout = cls(**json.loads(entry["facts"]))
        for path, data in entry.items():
            folder, _, name = path.partition("/")
            if name:
                getattr(handout, folder)[name] = data
        return handout


_FOLDERS = ("site", "instructor")

Job = tuple[str, str, Callable[[], Handout]]  # The page, what is being done, and the work.


def start_handout(draft: Draft, rendered: dict[Edition, Rendered], parts: list[str]) -> Handout:
    """The part of a handout that needs no more work."""
    return Handout(
        instructor={f"{draft.page}.results.json": draft.run.stored} if draft.run.stored else {},
        parts=list(parts),
        inputs=draft.inputs | rendered.get(draft.whole, rendered[draft.public]).inputs,
        libraries=dict(draft.run.libraries),
        quarto_libraries=[rendered[draft.public].libraries],
        notes=list(map(str, draft.notes)),
    )


def jobs_for(
    draft: Draft, rendered: dict[Edition, Rendered], parts: list[str], cache: Cache
) -> list[Job]:
    """The rest, as work for other processes. Only the solutions' own files see `whole`."""
    page = draft.page
    public = draft.sheet(draft.public, rendered[draft.public])
    jobs: list[Job] = [(page, f"Finishing {page}.html", partial(_web, public, draft.whole, cache))]
    if len(parts) > 1:
        whole = draft.sheet(draft.whole, rendered[draft.whole])
    if "pdf" in parts:
        jobs += [(page, f"Printing {page}-solutions.pdf", partial(_solutions_pdf, whole, cache))]
        jobs += [(page, f"Printing {page}.pdf", partial(_student_pdf, public, cache))]
    if "notebook" in parts:
        title = draft.course.title_of(page)
        jobs += [(page, f"Packing {page}.zip", partial(_notebooks, public, whole, title))]
    return jobs


def _web(sheet: Sheet, whole: Edition, cache: Cache) -> Handout:
    from labsheet.formats.web import web_page

    page = web_page(sheet, cache)
    named = {address.partition("#")[0] for address in page.links}
    found = {name: path for name in named if (path := find_file(sheet.root, name))}
    resources, inputs = read_named(sheet.root, found)
    secrets, public = audit.secrets_of(sheet.results, whole, sheet.edition.withheld)
    return Handout(
        site={**resources, f"{sheet.edition.page}.html": page.html.encode(), **sheet.figures()},
        inputs=inputs,
        search=page.search,
        anchors=page.anchors,
        links={
            address: [*problem.place[:2], problem.message]
            for address, problem in page.links.items()
        },
        secrets=secrets,
        public=[public],
    )


def _student_pdf(sheet: Sheet, cache: Cache) -> Handout:
    from labsheet.formats.pdf.printer import pdf

    return Handout(site={f"{sheet.edition.page}.pdf": pdf(sheet, cache, solutions=False)})


def _solutions_pdf(sheet: Sheet, cache: Cache) -> Handout:
    from labsheet.formats.pdf.printer import pdf

    made = pdf(sheet, cache, solutions=True)
    handout = _solutions(sheet, {f"{sheet.edition.page}-solutions.pdf": made})
    handout.inputs = {name: path_state(sheet.root / name) for name in sheet.pictures()}
    return handout


def _notebooks(public: Sheet, whole: Sheet, title: str) -> Handout:
    from labsheet.formats.notebook import notebook
    from labsheet.formats.pack import data_notices, files_read, library_files, pack

    page, root = public.edition.page, public.root
    starter = notebook(public, solutions=False)
    handout = _solutions(whole, {f"{page}-solutions.ipynb": notebook(whole, solutions=True)})
    handout.site |= {f"{page}.ipynb": starter, f"{page}.zip": pack(public, starter, title)}
    handout.inputs = {name: path_state(root / name) for name in ("data", *data_notices(root))}
    data = [name for name in files_read(public) if not name.endswith(".py")]
    handout.trusted = [path_state(root / name) for name in data]
    handout.trusted += map(bytes_state, library_files().values())
    return handout


def _solutions(sheet: Sheet, files: Files) -> Handout:
    return Handout(instructor=files, site=dict(files) if sheet.release.all_open else {})
