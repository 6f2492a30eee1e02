"""One file on its way in: its name, where it and its files go, and its entry."""

import os
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from posixpath import dirname, join, normpath

from labsheet.course import answers
from labsheet.course.layout import LABS
from labsheet.course.onefile.lab import read_one_file
from labsheet.course.outline.nodes import Prose, walk
from labsheet.course.settings import RESERVED_NAMES, Course
from labsheet.errors import CourseError, error

from .additions import mark_additions
from .copies import Copy, copy_of
from .needs import Needs, add_mentioned, needs_of
from .twin import twin_of

MOST_BYTES = 2 * 2**30
MAY_FAIL = "raises-exception"
_NEVER_MEANT = {None, "KeyboardInterrupt", "ModuleNotFoundError", "FileNotFoundError"}


@dataclass(frozen=True)
class Arrival:
    name: str
    file: str  # In the course.
    entry: dict[str, object]
    copies: dict[str, str | Path]  # Nothing, if it is in the course already.
    needs: Needs
    failing: list[int]  # The cells that were saved with an error, and have no tag that allows it.
    made: set[Path]  # The files that it, or a lab beside it, writes.
    twin: Path | None

    @property
    def saves(self) -> set[str]:
        """Its own, as the course names them."""
        return {normpath(join(dirname(self.file), name)) for name in self.needs.written}


def name_for(path: Path) -> str:
    letters = unicodedata.normalize("NFKD", path.stem).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"(-solutions|_files)$", "", re.sub(r"\W+", "-", letters).strip("-_"))[:56]
    return f"{name}-lab".lstrip("-") if not name or name in RESERVED_NAMES else name


@dataclass(frozen=True)
class Found:
    """A lab where its author keeps it."""

    name: str
    title: str
    path: Path
    text: str | None  # If it is not copied as it is.
    files: set[Path]  # With the lab's own.
    needs: Needs
    failing: list[int]
    twin: Path | None  # The students' copy, by which solutions were marked in `text`.

    @property
    def writes(self) -> set[Path]:
        return self.needs.paths(self.needs.written)

    def takes_from(self, other: "Found") -> bool:
        return bool((self.needs.paths(self.needs.strings) - self.writes) & other.writes)


def arrivals(course: Course, labs: list[Found]) -> list[Arrival]:
    """Labs that hand a file on share one folder, or the next could not find it."""
    groups = {lab.name: [lab] for lab in labs}
    for lab, other in permutations(labs, 2):
        if lab.takes_from(other):
            joined = [one for one in labs if one in (*groups[lab.name], *groups[other.name])]
            groups |= {one.name: joined for one in joined}
    return [_placed(course, lab, groups[lab.name]) for lab in labs]


def _placed(course: Course, lab: Found, group: list[Found]) -> Arrival:
    copies: dict[str, str | Path] = {}
    inside = all(file.is_relative_to(course.root) for one in group for file in one.files)
    if inside and not any(one.twin for one in group):  # Marks go into a copy, never the original.
        file = lab.path.relative_to(course.root).as_posix()
    else:
        # The files keep their places among themselves, so that `../data/` still leads to the data.
        folders = {
            f.parent for one in group for f in (*one.files, *one.writes) if f.parent.is_dir()
        }
        top = Path(os.path.commonpath(folders))

        def home(path: Path) -> str:
            return f"{LABS}/{group[0].name}/{path.relative_to(top).as_posix()}"

        file, others = home(lab.path), {one.path for one in group}
        copies = {home(f): f for f in sorted(lab.files - others)} | {file: lab.text or lab.path}
        for folder in sorted(folders & {f.parent for f in lab.writes}):
            if not any(folder in f.parents for f in lab.files):  # It must be there to be saved in.
                copies[home(folder / ".gitkeep")] = ""
    entry: dict[str, object] = {"title": lab.title} if lab.title else {}
    entry["file"] = file
    made = {path for one in group for path in one.writes}
    return Arrival(lab.name, file, entry, copies, lab.needs, lab.failing, made, lab.twin)


def found_at(course: Course, given: Path, name: str) -> Found:
    path = Path(os.path.normpath(given.expanduser().absolute()))
    path = path.parent.resolve() / path.name
    if path.is_dir():
        raise error(f"This is a folder. Name the files in it, as in {given}/*.ipynb.", str(given))
    try:
        lab = read_one_file(replace(course, root=path.parent), path.name)
    except CourseError as fault:
        named = (p.place._replace(file=str(given.parent / p.place.file)) for p in fault.problems)
        raise CourseError(*map(lambda p, at: replace(p, place=at), fault.problems, named)) from None
    if not lab.nodes and not lab.title:
        raise error("This file is empty, so there is nothing to import.", str(given))
    needs = needs_of(lab.steps, path.parent)
    needs.files |= {Path(os.path.normpath(path.parent / file)) for file in lab.files}
    add_mentioned(
        needs, (line for n in walk(lab.nodes) if isinstance(n, Prose) for line in n.lines)
    )
    files = {file for file in needs.files if file.is_file()}
    copy, is_notebook = copy_of(path), path.suffix.lower() == ".ipynb"
    failing = _drop_outputs(copy) if is_notebook else []
    other = twin_of(copy, lab.says_solutions)
    twin = other.path if other and mark_additions(copy, other) else None
    text = copy.text() if is_notebook or twin else None
    outside = not all(file.is_relative_to(course.root) for file in files)
    if outside and sum(file.stat().st_size for file in files) > MOST_BYTES:
        remedy = "Move it and its data into the course folder, and import it from there."
        raise error(f"The files that this names come to over 2 GB. {remedy}", str(given))
    title = answers.without_answer_words(lab.title)
    if not title and (bare := answers.without_answer_words(name)) != name:
        title = re.sub(r"[_-]+", " ", bare).capitalize()
    return Found(name, title, path, text, files, needs, failing, twin)


def _drop_outputs(notebook: Copy) -> list[int]:
    """An error that was saved is taken as meant, and the tag that Jupyter has for that says so."""
    failing = []
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code":
            errors = {output.get("ename") for output in cell.get("outputs", [])}
            tags = list(cell.metadata.get("tags") or [])
            if errors - _NEVER_MEANT and MAY_FAIL not in tags:
                cell.metadata["tags"] = [*tags, MAY_FAIL]
                failing.append(number)
            cell.outputs, cell.execution_count = [], None
            cell.metadata.pop("execution", None)
    return failing
