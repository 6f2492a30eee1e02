"""The course as `_quarto.yml` describes it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from posixpath import normpath
from typing import Annotated, Any, Literal

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, PlainValidator

from labsheet.errors import CourseError, Place, Problem, error, stop_on, suggest

from .dates import check_zone, word_or_date
from .language import Language, check_tag, word_faults
from .layout import SETTINGS, read_source
from .yaml_text import line_of, load, plain

RESERVED_NAMES = ("index", "search", "site_libs", "macros", "labstats")
_LOGOS = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")


def check_name(name: str) -> str:
    """A lab's name is also a file name and a web address."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        raise ValueError("A name is made of up to 60 lower-case letters, digits, - and _")
    if name in RESERVED_NAMES or name.endswith(("-solutions", "_files")):
        raise ValueError(f"The name `{name}` is taken by the site's own files. Choose another")
    return name


def _colour(value: object) -> object:
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", str(value)):
        raise ValueError('Give the colour in hexadecimal and in quotes, such as "#1f4e79"')
    return value


def _within_course(name: str) -> str:
    name = normpath(name.replace("\\", "/"))
    if name.startswith(("/", "..")) or name == "." or ":" in name:
        raise ValueError("Name a file within the course folder; `labsheet import` copies one in")
    return name


def _page(value: object) -> object:
    """A page's title alone will do for its entry."""
    return value if isinstance(value, dict | list) else {} if value is None else {"title": value}


Name = Annotated[str, AfterValidator(check_name)]
# None is only the default: a setting that is left blank is a slip.
When = str | datetime | date | None
Opening = Annotated[When, PlainValidator(lambda v: word_or_date(v, "open", "hidden"))]
Releasing = Annotated[When, PlainValidator(lambda v: word_or_date(v, "never"))]


class _Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


class ClassSetSettings(_Section):
    seeds: tuple[str, ...] = ("seed",)
    sample: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}


class SheetSettings(_Section):
    """What labs and pages have in common."""

    title: str = ""
    release: Releasing = None
    solutions: Opening = None
    open: Annotated[
        tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = ()


class LabSettings(SheetSettings):
    file: Annotated[str, AfterValidator(_within_course)] = ""  # Of a lab that is one file.
    summary: str = ""
    gives: Annotated[
        tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = ()
    parameters: dict[str, JsonValue] = {}
    time_limit: Annotated[float, Field(gt=0)] | None = None
    class_set: ClassSetSettings = ClassSetSettings()


class Settings(_Section):
    title: str = "Labs"
    code: str = ""
    lecturer: str = ""
    logo: str = ""
    colour: Annotated[str, BeforeValidator(_colour)] = "#1f4e79"
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(lambda v: str(v).lower())] = "a4"
    solutions: Opening = "hidden"
    time_zone: Annotated[str, BeforeValidator(check_zone)] = ""
    time_limit: Annotated[float, Field(gt=0)] = 300
    words: dict[str, str] = {}
    labs: Annotated[
        dict[Name, Annotated[LabSettings, BeforeValidator(lambda v: v or {})]],
        BeforeValidator(lambda v: v or {}),
    ] = {}
    pages: dict[Name, Annotated[SheetSettings, BeforeValidator(_page)]] = {}


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings
    quarto: dict[str, Any]  # Everything outside our key.
    source: str
    typed: Any  # The file's tree, which knows its lines.

    @property
    def sheets(self) -> dict[str, SheetSettings]:
        """The home page, the other pages and the labs."""
        home = SheetSettings(title=self.settings.title)
        return {"index": home, **self.settings.pages, **self.settings.labs}

    @property
    def language(self) -> Language:
        return Language(_lang(self.quarto)[1], tuple(self.settings.words.items()))

    def title_of(self, sheet: str) -> str:
        return self.sheets[sheet].title or re.sub("[-_]", " ", sheet).capitalize()

    def problem(self, keys: Sequence[str | int], message: str) -> Problem:
        """A problem with the setting at `keys`, below our own key."""
        return Problem(Place(SETTINGS, line_of(self.typed, ("labsheet", *keys))), message)

    def select(self, names: Iterable[str]) -> list[str]:
        """The labs named, in the course's order; all of them if none is."""
        names = list(names)
        stop_on(
            Problem(Place(SETTINGS), f"There is no lab `{n}`. {suggest(n, self.settings.labs)}")
            for n in names
            if n not in self.settings.labs
        )
        return [lab for lab in self.settings.labs if lab in names or not names]


def load_course(root: Path) -> Course:
    source = read_source(root, SETTINGS)
    tree = plain(typed := load(source, SETTINGS))
    if not isinstance(tree, dict) or "labsheet" not in tree:
        near = get_close_matches("labsheet", list(map(str, tree or ())), n=1)
        hint = f"Is `{near[0]}:` meant to be it?" if near else "The labs are listed there."
        raise error(f"There is no `labsheet:` section. {hint}", SETTINGS)
    ours = tree.pop("labsheet") or {}
    stop_on(
        Problem(Place(SETTINGS, line_of(typed, keys)), MISPLACED.format(keys[-1]))
        for keys in misplaced_settings(tree)
    )
    try:
        course = Course(root, Settings.model_validate(ours), tree, source, typed)
    except pydantic.ValidationError as invalid:
        raise CourseError(*(_explain(typed, dict(fault)) for fault in invalid.errors())) from None
    stop_on([*_clashes(course), *_language_problems(course)])
    if "title" not in course.settings.model_fields_set:
        titled = course.settings.model_copy(update={"title": course.language.say("labs")})
        course = replace(course, settings=titled)
    return course


def parse_yaml(source: str, file: str) -> Any:
    return plain(load(source, file))


MISPLACED = f"`{{}}` has no effect here. It belongs under `labsheet:` in {SETTINGS}."
_OURS = ("solutions", "release", "time-zone", "labsheet")


def misplaced_settings(tree: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Release settings among Quarto's own, where Quarto would ignore them in silence."""
    if isinstance(tree, dict):
        for key, value in tree.items():
            if get_close_matches(str(key).lower(), _OURS, cutoff=0.85):
                yield (*keys, key)
            else:
                yield from misplaced_settings(value, (*keys, key))


def _clashes(course: Course) -> Iterator[Problem]:
    settings = course.settings
    if settings.logo and not (course.root / settings.logo).is_file():
        yield course.problem(["logo"], f"There is no file `{settings.logo}` in the course folder.")
    elif settings.logo and not settings.logo.lower().endswith(_LOGOS):
        message = f"A browser cannot show `{settings.logo}`. Save it as one of {', '.join(_LOGOS)}."
        yield course.problem(["logo"], message)
    for name in settings.pages.keys() & settings.labs.keys():
        yield course.problem(["pages", name], f"`{name}` is also a lab. Rename one of them.")


def untranslated(course: Course) -> Iterator[Problem]:
    keys, tag = _lang(course.quarto)
    if names := course.language.untranslated:
        message = (
            f"labsheet lacks {len(names)} words for `{tag}`, such as `{names[-1]}`, and says them "
            "in English. Give your own under `words:`."
        )
        yield Problem(Place(SETTINGS, line_of(course.typed, keys)), message)


def _lang(quarto: dict[str, Any]) -> tuple[tuple[str, ...], str]:
    """Where the language is set, and to what. The format's own setting comes first."""
    formats = quarto.get("format")
    html = formats.get("html") if isinstance(formats, dict) else None
    if isinstance(html, dict) and "lang" in html:
        return ("format", "html", "lang"), str(html["lang"])
    return ("lang",), str(quarto.get("lang", "en"))


def _language_problems(course: Course) -> Iterator[Problem]:
    keys, tag = _lang(course.quarto)
    try:
        check_tag(tag)
    except ValueError as fault:
        yield Problem(Place(SETTINGS, line_of(course.typed, keys)), str(fault))
    for name, message in word_faults(course.settings.words):
        yield course.problem(["words", name], message)


def _explain(typed: Any, fault: dict[str, Any]) -> Problem:
    keys = [key for key in fault["loc"] if key != "[key]"]
    name = keys[-1] if keys else "labsheet"
    if fault["type"] == "extra_forbidden":
        sections: dict[int, type[_Section]] = {
            1: Settings,
            3: SheetSettings if keys[0] == "pages" else LabSettings,
        }
        section = sections.get(len(keys), ClassSetSettings)
        known = [field.alias or "" for field in section.model_fields.values()]
        message = f"`{name}` is not a setting here. {suggest(str(name), known)}"
    elif fault["type"] in ("dict_type", "model_type"):
        message = f"`{name}` should hold indented `name: value` lines."
    else:
        message = f"`{name}`: " + fault["msg"].removeprefix("Value error, ")
        message += "" if message.endswith("?") else "."
    return Problem(Place(SETTINGS, line_of(typed, ("labsheet", *keys))), message)
