"""Jinja, set up for worksheets: every printed value goes through the writer."""

import re
from collections.abc import MutableMapping
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes

from labsheet.course.language import Language
from labsheet.course.layout import TEMPLATES, read_source
from labsheet.course.outline.nodes import Line
from labsheet.course.sources import TemplateText
from labsheet.errors import Place, error, suggest
from labsheet.lab.values import Frame, Omitted, Record

from . import wording
from .lint import Passage
from .printing import Printing
from .scope import Variable
from .tags import ALONE, WITH_BODY, Tags
from .tape import Tape, unmarked

_JINJA_TAGS = ["if", "elif", "else", "for", "set", "macro", "call", "include", "import", "raw"]
_NOBODY = object()
_OPEN_PART = (
    "A `part` is still open where its exercise ends. Close it with `endpart`."
    " In a notebook, an exercise that you did not write ends with its last solution. To choose its "
    'end yourself, put <% exercise "name" %> … <% endexercise %> round the whole question.'
)


class Environment(jinja2.Environment):
    """Loads the page's own template, and what that includes from the course's `templates/`."""

    def __init__(self, root: Path, page: TemplateText, language: Language) -> None:
        super().__init__(
            "<%", "%>", "<<", ">>", "<#", "#>",
            extensions=[Tags],
            autoescape=True,
            keep_trailing_newline=True,
            auto_reload=False,
            optimized=False,  # A template runs twice at most, so optimising it does not pay.
            loader=_Loader(root, page),
            undefined=type("Unknown", (_Unknown,), {"environment": self}),
        )  # fmt: skip
        self.filters.update(wording.Wording(language).filters)
        self.functions: dict[str, Any] = {f.__name__: f for f in wording.FUNCTIONS}
        self.functions["say"] = language.say
        self.filters["round"] = self.functions["round"] = wording.rounded
        self.names: list[str] = []  # Of the results, to suggest for a misspelt one.
        self.filters |= {"_unmarked": unmarked, "_result": self._result}
        self.passages: dict[str, list[Passage]] = {}  # The text between the tags of each file used.
        self.lines: dict[str, list[Line]] = {}  # And all of it.
        self.tape, self._page = Tape(), page
        self.tags.place = self.place

    def place(self, file: str, line: int) -> Place:
        return self._page.place(line) if file == self._page.file else Place(file, line)

    @property
    def tags(self) -> Tags:
        extension = self.extensions[Tags.identifier]
        assert isinstance(extension, Tags)
        return extension

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A result's own field comes before a mapping's method of that name, such as `values`.
        if isinstance(obj, Record) and attribute in obj:
            return self.usable(attribute, obj[attribute])
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self.usable(argument, super().getitem(obj, argument))

    def _result(self, value: Any, purpose: str) -> Any:
        if not isinstance(value, Variable):
            return value
        return self.usable(value.name, self.tags.writer.look_up(value.name, purpose))

    def usable(self, name: object, value: Any) -> Any:
        if not isinstance(value, Omitted):
            return value
        return self.undefined(
            f"`{name}` is {value.what}, which is not kept. In the script, assign the part that "
            "you need to a name of its own."
        )


class _Unknown(jinja2.StrictUndefined):
    environment: Environment
    jinja_pass_arg = None  # Jinja looks for this before a call, and would fail there.

    def __init__(
        self, hint: str | None = None, obj: Any = _NOBODY, name: str | None = None, **rest: Any
    ) -> None:
        if hint:
            message = hint
        elif obj is _NOBODY:
            hint = suggest(str(name), self.environment.names) or "Assign it in the lab's code."
            message = f"`{name}` is not defined. {hint}"
        elif isinstance(obj, Frame) and name in ("shape", "size", "index"):
            message = (
                f"A table has no `{name}` here. For its number of rows, write `NAME | length`."
            )
        elif isinstance(obj, Record):
            message = f"There is no `{name}` in this result. {suggest(str(name), obj)}".strip()
        else:
            message = f"There is no `{name}` in `{repr(obj)[:60]}`."
        super().__init__(message, **rest)
        self._called = name if obj is _NOBODY else None

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        if self._called:
            raise _cannot_call(self._called, self.environment)
        self._fail_with_undefined_error()


def _cannot_call(name: str, environment: Environment) -> jinja2.UndefinedError:
    return jinja2.UndefinedError(
        f"`{name}(…)` cannot be called here: a template reads a lab's results, and cannot call its "
        f"functions. Assign the value in the lab's code, as in `answer = {name}(…)`, and use that "
        f"name. {suggest(name, environment.functions)}".strip()
    )


class _Loader(jinja2.BaseLoader):
    def __init__(self, root: Path, page: TemplateText) -> None:
        self._root, self._page = root, page

    def load(
        self,
        environment: jinja2.Environment,
        name: str,
        globals: MutableMapping[str, Any] | None = None,
    ) -> jinja2.Template:
        assert isinstance(environment, Environment)
        file, source = self._find(name)
        place = partial(environment.place, file)
        try:
            tree = environment.parse(source, name, file)
            if not file.startswith("labsheet/"):
                lines = enumerate(source.split("\n"), 1)
                environment.lines[file] = [Line(text, place(number)) for number, text in lines]
                texts = tree.find_all(nodes.TemplateData)
                environment.passages[file] = [Passage(t.data, t.lineno, place) for t in texts]
            tags, functions = environment.tags, environment.functions
            tree = Printing(tree, tags, environment.tape, place, functions).visit(tree)
            code = environment.compile(tree.set_environment(environment), name, file)
        except jinja2.TemplateSyntaxError as fault:
            raise error(_reword(fault.message or "", environment), *place(fault.lineno)) from None
        return environment.template_class.from_code(environment, code, globals or {})

    def _find(self, name: str) -> tuple[str, str]:
        if name == self._page.file:
            return name, self._page.text
        if (self._root / (file := f"{TEMPLATES}/{name}")).is_file():
            return file, read_source(self._root, file)
        if name.removeprefix("labsheet/") == "macros.jinja":
            packaged = Path(__file__).with_name("macros.jinja")
            return "labsheet/macros.jinja", packaged.read_text(encoding="utf-8")
        raise jinja2.TemplateNotFound(name, f"There is no file {file} to include.")


def _reword(message: str, environment: Environment) -> str:
    if found := re.match(r"Encountered unknown tag '(\w+)'\.(.*)", message):
        tags = [*sorted(WITH_BODY), *_JINJA_TAGS]
        known = [*tags, *ALONE, *(f"end{tag}" for tag in tags)]
        if found[1] not in known:
            return f"There is no construct `{found[1]}`. {suggest(found[1], known)}".strip()
        if found[1] == "endexercise" and "to be closed is 'part'" in message:
            return _OPEN_PART
        return f"`{found[1]}` is out of place.{found[2]}"
    if found := re.match(r"No filter named '(\w+)'", message):
        return f"There is no filter `{found[1]}`. {suggest(found[1], environment.filters)}".strip()
    if "end of print statement', got ':'" in message:
        return "A format is a filter here, as in << value | number(2) >>."
    message = re.sub(r" at \d+$", "", message.rstrip("."))
    literal = r' For a plain <<, write << "<<" >>, or \ll in mathematics.'
    opened = "unexpected char" in message or "print statement" in message
    return f"The template cannot be read here: {message}.{literal if opened else ''}"
