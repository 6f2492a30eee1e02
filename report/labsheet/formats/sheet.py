"""What a format is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from labsheet.course.language import Language
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.errors import Place, Problem
from labsheet.lab.results import Diagram, Html, Results, Summary
from labsheet.quarto import markup
from labsheet.quarto.manuscript import Manuscript
from labsheet.quarto.page import Page
from labsheet.system.cache import Cache, Files
from labsheet.system.dom import Element, find
from labsheet.worksheet.edition import waiting
from labsheet.worksheet.model import Check, Picture, Placed, Shown, Solution, Worksheet, pictures_of

from .blocks import check_block, figure_block, step_block
from .choices import choice_list, prompt_line
from .kit import Kit
from .marks import add_marks
from .outputs import RICH
from .own_files import OwnFiles


@dataclass(frozen=True)
class Sheet:
    """One edition of a worksheet, and Quarto's typesetting of its prose."""

    course: Course
    worksheet: Worksheet
    release: Release
    html: str
    results: Results
    kit: Kit
    files: OwnFiles
    cache: Cache
    student: str = ""  # Whose version it is, in a class set.
    version: str = ""  # By which a notebook that comes back is known as that one.

    @property
    def language(self) -> Language:
        return self.worksheet.language

    @property
    def opening(self) -> str:
        """When the solutions that this edition lacks will open, if they have a date."""
        waiting = any(exercise.withheld for exercise in self.worksheet.exercises)
        return self.release.notice(self.language) if waiting and self.release.opens_on else ""

    @property
    def site_url(self) -> str:
        return str((self.course.quarto.get("website") or {}).get("site-url", ""))

    def address(self, picture: Picture) -> str:
        return f"{self.worksheet.name}_files/{picture.name}.png"

    def figures(self) -> Files:
        drawn = (picture for picture in self.worksheet.pictures if picture.figure.png)
        return {self.address(picture): picture.figure.png for picture in drawn}

    def rich_outputs(self, page: Page) -> Iterator[tuple[Element, Summary | Diagram | Html]]:
        """Each output on the page that has a layout of its own, with its element."""
        for piece in self.worksheet.pieces():
            if isinstance(piece, Shown):
                rich = [o for o in piece.outputs if isinstance(o, Summary | Diagram | Html)]
                # A step whose outputs are withheld has no such elements.
                yield from zip(find(page.holder(piece), f".{RICH}"), rich, strict=False)

    def charts(self, page: Page) -> Iterator[tuple[Element, Picture, Place]]:
        holders = {holder.get("data-picture"): holder for holder in find(page.main, ".ls-chart")}
        for piece in self.worksheet.pieces():
            for picture in pictures_of(piece):
                if picture.name in holders and isinstance(piece, Shown | Placed):
                    yield holders[picture.name], picture, piece.place

    def page(self, solutions: bool = True, medium: str = "html") -> Page:
        """The page with its code, outputs, figures and checks in place."""
        title, absent = self.course.settings.title, self.release.absent
        page = Page(Manuscript(self.worksheet), self.html, title, absent, medium)
        add_marks(self.worksheet, page)
        checks = {
            id(check): f"exr-{exercise.name}-check-{number}"
            for exercise in self.worksheet.exercises
            for number, check in enumerate(exercise.checks, 1)
        }
        marked = (q for q in self.worksheet.questions if q.marks and medium != "ipynb")
        for_marks = {id(check) for question in marked for check in question.own(Check)}
        for piece in self.worksheet.pieces(solutions):
            match piece:
                case Shown():
                    shown = piece if solutions or not piece.behind else waiting(piece)
                    if medium == "ipynb":  # Its code comes from the kit, and colouring is slow.
                        shown = replace(shown, code="")
                    block = step_block(shown, self.address, self.language)
                case Placed():
                    picture = piece.picture if solutions or not piece.behind else None
                    block = figure_block(picture, self.address, self.language)
                case Check() if piece.choices and (piece.withheld or medium != "html"):
                    block = choice_list(piece, page.wording(piece), solutions and medium != "html")
                case Check() if id(piece) in for_marks and (piece.withheld or not solutions):
                    block = prompt_line(piece, page.wording(piece), self.language)
                case Check() if piece.withheld:  # Only the notebook asks for it.
                    page.holder(piece).drop_tree()
                    continue
                case Check():
                    block = check_block(
                        piece, page.wording(piece), checks[id(piece)], self.language
                    )
                case _:
                    continue
            page.put(piece, block)
        if not solutions:
            for piece in self.worksheet.pieces():
                if isinstance(piece, Solution):
                    page.holder(piece).drop_tree()
        if not solutions or "-format" in page.manuscript.markdown:
            markup.drop_uncited(page.main)
        self.files.hold_back(page.main, solutions, self.language)
        return page

    def own_pictures(self, page: Page) -> dict[str, str]:
        """The author's files that the page shows or links to: each one's address, and its name."""
        root = self.course.root
        addresses = (unquote(e.get("src") or e.get("href", "")) for e in find(page.main, "img, a"))
        paths = {address: self.files.find(address) for address in addresses}
        return {address: p.relative_to(root).as_posix() for address, p in paths.items() if p}


@dataclass(frozen=True)
class Outline:
    """What the rest of the site needs to know of a page."""

    search: list[dict[str, str]]
    anchors: list[str]
    links: dict[str, Problem]  # Each address within the site, with what to say if it is broken.
    title: str = ""  # As plain text, if the settings give it with markup.


@dataclass(frozen=True)
class Made:
    products: tuple[bytes, ...]
    beside: Files = field(default_factory=dict)  # What they need beside them on the site.
    inputs: dict[str, str] = field(default_factory=dict)  # The state of each file read for them.
    given: tuple[str, ...] = ()  # The states of the files in them that students may have whole.
    outline: Outline | None = None
    notes: tuple[Problem, ...] = ()  # What the author should know is missing from them.
