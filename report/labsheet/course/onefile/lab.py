"""From a lab's one file to its steps and its template."""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import dirname, join, normpath
from typing import Any

from labsheet.course import answers
from labsheet.course.layout import find_file, read_source
from labsheet.course.outline.boxes import HINT_TITLE
from labsheet.course.outline.nodes import Box, Heading, Line, Node, is_box, text_of, walk
from labsheet.course.outline.scanner import Scanner
from labsheet.course.outline.titles import with_titled_answers
from labsheet.course.script import Source
from labsheet.course.settings import Course
from labsheet.errors import Place, Problem

from .constructs import as_typed
from .document import Document, read_document
from .exercises import with_exercises
from .links import Links
from .points import add_points
from .sections import ATTRIBUTES, anchors_of, banner_above, is_numbered, title_among, with_sections
from .transcript import Transcript
from .unmarked import with_unmarked_answers

# The rest of a file's front matter says how it was rendered alone, which the course now decides.
_KEPT = (
    "title subtitle author date abstract lang bibliography csl references nocite crossref "
    "toc toc-depth toc-title number-sections number-depth"
)


@dataclass(frozen=True)
class OneFile:
    title: str  # Its own, if it has one.
    nodes: list[Node]
    steps: list[Source]
    template: list[Line]
    files: list[str]  # What it is made of, and the files that its prose names.
    notes: list[Problem]
    says_solutions: bool  # In its name, its title or a banner.


def read_one_file(course: Course, file: str, title: str = "", made: Container[str] = ()) -> OneFile:
    """`title` is what the course calls it, and `made` are the files that its code writes."""
    document = read_document(file, lambda name: read_source(course.root, name))
    nodes = Scanner(document.jupyter, running=document.is_qmd).scan(document.cells)
    front = _front_matter(document)
    heading = None if "title" in front else title_among(nodes)
    banner = banner_above(heading, nodes)
    own = answers.plain(heading.text if heading else str(front.get("title", "")))
    if heading and "$" in heading.text:
        own = ATTRIBUTES.sub("", heading.text)
    if title and title != own:
        front.pop("title", None)
    several = sum(isinstance(node, Heading) and node.level == 1 for node in walk(nodes)) > 1
    if several and title not in ("", own, answers.without_answer_words(own)):
        heading = None  # It is the first of several sections, and no title.
    names = (own, PurePosixPath(file).stem, answers.plain(text_of(banner.lines)) if banner else "")
    name = next(filter(answers.titles_answers_only, names), "")
    nodes = with_answers(nodes, heading, banner)
    nodes, notes = with_unmarked_answers(nodes, name, document) if name else (nodes, [])
    nodes = with_sections(with_exercises(nodes), heading)
    add_points(nodes, document.cells)
    if is_numbered(nodes):
        front.setdefault("number-sections", False)

    attachments = {cell.place.cell: cell.options.get("attachments", {}) for cell in document.cells}
    links = Links(course.root, dirname(file), _pages(course), anchors_of(nodes), attachments)
    links.language, links.made = course.language, made
    execute = _mapping(course.quarto.get("execute")) | _mapping(document.front.get("execute"))
    transcript = Transcript(document, execute, links, _bibliography(course, front))
    settings = (f"{k}: {json.dumps(v, ensure_ascii=False, default=str)}" for k, v in front.items())
    top = [*map(as_typed, settings)]
    if heading and not title:
        quoted = json.dumps(own, ensure_ascii=False)
        top.append(as_typed(f"title: {quoted}") if "$" in own else f"title: << {quoted} >>")
    top = ["---", *top, "---", ""] if top else []
    template = [*(Line(text, Place(file)) for text in top), *transcript.write(nodes)]
    hint = '<< say("hint") >>'
    template = [Line(line.text.replace(HINT_TITLE, hint), line.place) for line in template]
    cited = [*front.get("bibliography", []), *_listed(front.get("csl"))]
    files = list(dict.fromkeys([file, *document.included, *cited, *links.files]))
    steps = [*transcript.steps.values()]
    return OneFile(own, nodes, steps, template, files, notes + links.notes, bool(name))


def with_answers(nodes: list[Node], title: Node | None, banner: Node | None) -> list[Node]:
    """Without the `title` and the `banner`, which speak of the whole file and start no answer."""
    nodes = with_titled_answers([n for n in nodes if n is not title and n is not banner])
    for node in walk([answer for answer in walk(nodes) if is_box(answer, "answer")]):
        if isinstance(node, Box) and node.role == "private" and "`hide-cell`" in node.marker:
            node.role = "loose"  # Jupyter Book only folds it, and the solution is a fold.
    return nodes


def _front_matter(document: Document) -> dict[str, Any]:
    given = document.front | _mapping(_mapping(document.front.get("format")).get("html"))
    front = {key: given[key] for key in _KEPT.split() if given.get(key) is not None}
    if front.get("date") in ("today", "now", "last-modified"):  # No two builds would agree.
        del front["date"]
    if not isinstance(given.get("solutions", True), bool):  # Ours, misplaced: that is reported.
        front["solutions"] = given["solutions"]
    for key in {"bibliography", "csl"} & front.keys():
        names = [normpath(join(dirname(document.file), name)) for name in _listed(front[key])]
        front[key] = names if key == "bibliography" else names[0]
    return front


def _pages(course: Course) -> dict[str, str]:
    """A link may name a lab by its page, by a download, or by the file it is written in."""
    pages = {f"{name}.{end}": f"{name}.html" for name in course.sheets for end in ("qmd", "html")}
    for name, lab in course.settings.labs.items():
        pages |= {f"{name}.{end}": f"{name}.{end}" for end in ("pdf", "zip")}
        if lab.file:
            path = PurePosixPath(lab.file)
            pages |= dict.fromkeys([path.name, f"{path.stem}.html"], f"{name}.html")
    return pages


def _bibliography(course: Course, front: Mapping[str, Any]) -> str:
    """The text in which a citation's key would be found."""
    names = [*_listed(course.quarto.get("bibliography")), *front.get("bibliography", [])]
    paths = (find_file(course.root, name) for name in names)
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in paths if path]
    return "\n".join([*texts, *_listed(front.get("references"))])


def _listed(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]


def _mapping(value: object) -> dict[str, Any]:
    return dict(value) if isinstance(value, Mapping) else {}
