"""The door: whatever files a lab is written in, it comes in as steps and a template."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import dirname

from labsheet.errors import Place, Problem, stop_on

from .layout import LABS, SCRIPTS, TEMPLATES, read_source, script_file, template_file
from .onefile.lab import read_one_file
from .outline.code import with_our_markers
from .outline.nodes import lines_of, text_of
from .script import Source, split_script, with_parameters
from .settings import Course


@dataclass(frozen=True)
class TemplateText:
    """A template, and where its author wrote each line of it."""

    file: str
    text: str
    places: tuple[Place, ...] = ()  # Empty if the text is the file's own.

    def place(self, line: int) -> Place:
        if not self.places:
            return Place(self.file, line)
        return self.places[min(line, len(self.places)) - 1]


@dataclass(frozen=True)
class Sources:
    name: str
    files: tuple[str, ...]  # What the author edits, whether it exists or not. The code's is first.
    folder: str  # Where the code runs, within the course. Its prose names files from there too.
    steps: tuple[Source, ...]
    template: TemplateText
    notes: tuple[Problem, ...] = ()  # What could not be shown as it was written.


def read_page(course: Course, name: str) -> Sources:
    file = template_file(name)
    if name == "index" and not (course.root / file).is_file():
        text = Path(__file__).with_name("index.qmd.jinja").read_text(encoding="utf-8")
    else:
        text = read_source(course.root, file)
    return Sources(name, (file,), "", (), TemplateText(file, text))


def read_lab(course: Course, name: str, made: Container[str] = ()) -> Sources:
    """`made` are the files that it writes, once they are known."""
    if course.settings.labs[name].file:
        return _from_one_file(course, name, made)
    script, template = script_file(name), template_file(name)
    if not (course.root / template).is_file():
        stop_on(_unlisted_files(course, name))
    text = TemplateText(template, read_source(course.root, template))
    steps = []
    if (course.root / script).exists() or re.search(r"<%-?\s*(step|figure)\b", text.text):
        steps = [*map(_with_our_markers, split_script(read_source(course.root, script), script))]
    steps = with_parameters(steps, course.settings.labs[name].parameters, script)
    return Sources(name, (script, template), "", tuple(steps), text)


def _unlisted_files(course: Course, name: str) -> Iterator[Problem]:
    for folder in ("", LABS, f"{LABS}/{name}", SCRIPTS, TEMPLATES):
        for path in sorted((course.root / folder).glob(f"{name}.*")):
            script = path.suffix == ".py" and b"[markdown]" in path.read_bytes()
            if script or path.suffix in (".ipynb", ".qmd"):
                entry = f"file: {path.relative_to(course.root).as_posix()}"
                message = (
                    f"There is no {template_file(name)}. If `{name}` is one file, add `{entry}`."
                )
                yield course.problem(["labs", name], message)


def _with_our_markers(step: Source) -> Source:
    lines = with_our_markers(lines_of(step.text, step.place))
    return replace(step, place=lines[0].place, text=text_of(lines).rstrip())


def _from_one_file(course: Course, name: str, made: Container[str]) -> Sources:
    settings = course.settings.labs[name]
    lab = read_one_file(course, settings.file, settings.title, made)
    steps = with_parameters(lab.steps, settings.parameters, settings.file)
    places = tuple(line.place for line in lab.template)
    text = TemplateText(settings.file, text_of(lab.template), places)
    folder = dirname(settings.file)
    return Sources(name, tuple(lab.files), folder, tuple(steps), text, tuple(lab.notes))
