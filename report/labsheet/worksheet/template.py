"""A page's template, and the worksheet that it makes of a lab's results."""

import posixpath
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from jinja2 import TemplateError
from jinja2.runtime import Macro

from labsheet.course.language import ENGLISH, Language
from labsheet.course.layout import TEMPLATES, find_file
from labsheet.course.onefile.document import with_includes
from labsheet.course.sources import Sources
from labsheet.errors import CourseError, Place, Problem, stop_on
from labsheet.lab.results import Results

from .compiler import Environment
from .flow import Flow, Use
from .front_matter import page_language, split_front
from .lint import Passage, foreign_syntax, open_answers, stray_tags
from .model import Worksheet
from .questions import worthless_checks
from .scope import Scope, Variable
from .writer import Writer

MACROS = f"{TEMPLATES}/macros.jinja"


@dataclass(frozen=True)
class Filled:
    worksheet: Worksheet  # With every solution.
    notes: tuple[Problem, ...]
    flow: Flow
    printed: tuple[Use, ...]


class Template:
    def __init__(
        self, root: Path, sources: Sources, heading: Mapping[str, str], language: Language = ENGLISH
    ) -> None:
        """`heading` is the title block that the page gets unless its front matter has one."""
        self._name, self._heading, self._file = sources.name, heading, sources.template.file
        self._language = language = page_language(sources.template, language)
        self._root, self._filling = root, Lock()
        self._answers: dict[tuple[str, bool], list[Problem]] = {}
        self._environment = environment = Environment(root, sources.template, language)
        environment.tags.writer = Writer(Results(""), environment.tape, language)
        own = ["macros.jinja"] if (root / MACROS).is_file() else []
        for name in ("labsheet/macros.jinja", *own):
            try:
                module = environment.get_template(name).make_module()
            except TemplateError as fault:
                raise CourseError(self._explain(fault)) from None
            environment.functions |= {n: m for n, m in vars(module).items() if isinstance(m, Macro)}
        self._template = environment.get_template(self._file)

    @property
    def files(self) -> list[str]:
        """The course's files that it used, or would have used if they were there."""
        return [MACROS, *self._environment.passages]

    def fill(
        self, results: Results, bare: Results | None = None, doubted: Iterable[str] = ()
    ) -> Filled:
        """Stops on all that is wrong with the worksheet.

        Outside solutions, the names `doubted` are printed as `bare` has them.
        """
        with self._filling:
            without = dict.fromkeys(doubted, Scope(bare or results, results.named))
            return self._fill(
                results, Writer(results, self._environment.tape, self._language, without)
            )

    def _fill(self, results: Results, writer: Writer) -> Filled:
        environment = self._environment
        environment.tags.writer, environment.names = writer, list(writer.scope.names)
        values = {name: Variable(name) for name in writer.scope.names}
        try:
            text = self._template.render(values)
        except CourseError as fault:
            raise CourseError(*writer.problems, *fault.problems) from None
        except Exception as fault:  # A template's expressions can raise anything.
            raise CourseError(*writer.problems, self._explain(fault)) from None
        front, keys, body = split_front(environment.tape.pieces(text, Place(self._file)))
        flow = Flow(results, writer.shown, writer.builders)
        found = [*writer.problems, *flow.problems(writer.printed), *writer.unplaced_figures()]
        stop_on([*found, *self._slips()])
        heading = tuple(pair for pair in self._heading.items() if pair[1] and pair[0] not in keys)
        worksheet = Worksheet(self._name, self._file, heading, front, body, self._language)
        notes = (*writer.notes, *worthless_checks(worksheet))
        return Filled(worksheet, notes, flow, tuple(writer.printed))

    def open_answers(self, titled: bool) -> Iterator[Problem]:
        """In the page's templates, and in the markdown that Quarto includes for them."""
        for file, lines in list(self._environment.lines.items()):
            if (file, titled) not in self._answers:  # A class set asks for each student.
                whole = with_includes(lines, self._included, (posixpath.basename(file),))
                self._answers[file, titled] = list(open_answers(list(whole), titled))
            yield from self._answers[file, titled]

    def _included(self, name: str) -> str:
        path = find_file(self._root, name)  # Quarto reports one that is missing.
        return path.read_text(encoding="utf-8", errors="replace") if path else ""

    def _slips(self) -> Iterator[Problem]:
        yield from stray_tags(self._passages())
        yield from self.open_answers(titled=False)
        yield from foreign_syntax(self._passages())

    def _passages(self) -> list[Passage]:
        return [passage for file in self._environment.passages.values() for passage in file]

    def _explain(self, fault: Exception) -> Problem:
        # Jinja rewrites a traceback so that its frames are the template's lines.
        frames = traceback.extract_tb(fault.__traceback__)
        ours = [frame for frame in frames if frame.filename in self._environment.passages]
        message = re.sub(r"Writer\.(\w+)\(\)", r"`\1`", str(fault))
        if not isinstance(fault, TemplateError | TypeError | ValueError):
            message = f"{type(fault).__name__}: {message}"
        if not ours:
            return Problem(Place(self._file), message)
        return Problem(self._environment.place(ours[-1].filename, ours[-1].lineno or 1), message)
