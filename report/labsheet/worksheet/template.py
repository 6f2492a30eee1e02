"""A page's template, and the editions made from it."""

import re
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from jinja2.runtime import Macro

from labsheet.course.layout import TEMPLATES, template_file
from labsheet.course.release import OPEN, Release
from labsheet.course.settings import MISPLACED, misplaced_settings, parse_yaml
from labsheet.errors import CourseError, Place, Problem, stop_on
from labsheet.lab.results import Results
from labsheet.lab.values import Record

from .compiler import Environment, locate
from .edition import Edition
from .flow import flow_problems
from .lint import foreign_syntax, marker_problems, typed_results
from .writer import Writer

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)---[ \t]*\n", re.S)


class Template:
    def __init__(self, root: Path, page: str, heading: Mapping[str, str]) -> None:
        """`heading` is the title block that the page gets unless its front matter has one."""
        self._page, self._heading = page, heading
        self._file = template_file(page)
        # Files that the package stands in for while the course has none.
        self.optional_files = (self._file, f"{TEMPLATES}/macros.jinja")
        self._environment = environment = Environment(root)
        own = (root / TEMPLATES / "macros.jinja").is_file()
        environment.tags.writer = Writer((), OPEN, None)
        for name in ("labsheet/macros.jinja", *(["macros.jinja"] if own else [])):
            try:
                exported = vars(environment.get_template(name).make_module())
            except TemplateError as fault:
                raise CourseError(self._place(fault)) from None
            environment.functions |= {n: m for n, m in exported.items() if isinstance(m, Macro)}
        self._template = environment.get_template(Path(self._file).name)

    @property
    def sources(self) -> dict[str, str]:
        """The course's template files that this page uses, its own first."""
        return dict(sorted(self._environment.sources.items(), key=lambda s: s[0] != self._file))

    def whole(self, results: Results) -> Edition:
        """The edition with every solution. Stops on all that is wrong with the worksheet."""
        writer = Writer(results.steps, OPEN, None)
        edition = self._render(results, writer)
        flow = flow_problems(results, writer.shown, writer.printed, edition.blocks)
        stop_on([*writer.problems, *flow, *self._marker_problems()])
        return edition

    def released(self, results: Results, release: Release, whole: Edition) -> Edition:
        """The edition for students. A withheld solution's body is never evaluated."""
        if all(release.shows(exercise.name) for exercise in whole.exercises):
            return whole
        return self._render(results, Writer(results.steps, release, whole))

    def typed_results(self, values: Record) -> list[Problem]:
        trees = self._environment.trees
        return [p for file in self.sources for p in typed_results(file, trees[file], values)]

    def _marker_problems(self) -> Iterator[Problem]:
        for file in self.sources:
            yield from marker_problems(file, self._environment.trees[file])
            yield from foreign_syntax(file, self._environment.trees[file])

    def _render(self, results: Results, writer: Writer) -> Edition:
        environment = self._environment
        environment.tags.writer = writer
        environment.names = list(results.values)
        heading = {key: writer.text(text) for key, text in self._heading.items() if text}
        values = {name: environment.usable(name, value) for name, value in results.values.items()}
        try:
            markdown = self._template.render(values)
        except CourseError as fault:
            raise CourseError(*writer.problems, *fault.problems) from None
        except Exception as fault:  # A template's expressions can raise anything.
            raise CourseError(*writer.problems, self._place(fault)) from None
        return writer.edition(self._page, self._with_heading(markdown, heading))

    def _with_heading(self, markdown: str, heading: dict[str, str]) -> str:
        found = FRONT_MATTER.match(markdown)
        own: Any = parse_yaml(f"\n{found[1]}", self._file) if found else {}
        stop_on(
            locate(self.sources, f"{keys[-1]}:", MISPLACED.format(keys[-1]))
            for keys in misplaced_settings(own)
        )
        added = "".join(
            f"{key}: {text}\n" for key, text in heading.items() if key not in (own or ())
        )
        body = markdown[found.end() :] if found else markdown
        return f"---\n{found[1] if found else ''}{added}---\n\n{body}"

    def _place(self, fault: Exception) -> Problem:
        # Jinja rewrites a traceback so that its frames are the template's lines.
        frames = traceback.extract_tb(fault.__traceback__)
        ours = [frame for frame in frames if frame.filename in self._environment.sources]
        message = re.sub(r"Writer\.(\w+)\(\)", r"`\1`", str(fault))
        if not isinstance(fault, TemplateError | TypeError | ValueError):
            message = f"{type(fault).__name__}: {message}"
        if not ours:
            return Problem(Place(self._file), message)
        return Problem(Place(ours[-1].filename, ours[-1].lineno), message)
