"""The door: whatever files a lab is written in, it comes in as steps and a template."""

from dataclasses import dataclass
from pathlib import Path

from labsheet.errors import Place

from .layout import read_source, script_file, template_file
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


def read_page(course: Course, name: str) -> Sources:
    file = template_file(name)
    if name == "index" and not (course.root / file).is_file():
        text = Path(__file__).with_name("index.qmd.jinja").read_text(encoding="utf-8")
    else:
        text = read_source(course.root, file)
    return Sources(name, (file,), "", (), TemplateText(file, text))


def read_lab(course: Course, name: str) -> Sources:
    script, template = script_file(name), template_file(name)
    steps = split_script(read_source(course.root, script), script)
    steps = with_parameters(steps, course.settings.labs[name].parameters, script)
    text = TemplateText(template, read_source(course.root, template))
    return Sources(name, (script, template), "", tuple(steps), text)
