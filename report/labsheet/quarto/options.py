"""Settings that Quarto would pass over in silence, in `_quarto.yml` or in front matter."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from labsheet.course.layout import SETTINGS, TEMPLATES, find_file, template_file
from labsheet.course.settings import MISPLACED, Course, LabSettings, Settings
from labsheet.course.yaml_text import line_of, load, plain
from labsheet.errors import Place, Problem, suggest
from labsheet.system import programs
from labsheet.worksheet.model import Prose, Value, Words

Keys = tuple[str, ...]

OWN_THEMES = ("light.scss", "dark.scss")

_INSTEAD = {
    "pdf": "Every build makes the PDFs; `paper:` and templates/print.css set their look.",
    "docx": "For Word files, run `labsheet export --to docx`.",
    "ipynb": "Every build makes the notebooks.",
}
_INSTEAD["typst"] = _INSTEAD["pdf"]
_ALWAYS = {
    "code-tools": (False, "it would publish the page's source"),
    "keep-source": (False, "it would publish the page's source"),
    "strip-comments": (True, "comments are never published"),
    "embed-resources": (False, "the pages share their scripts and fonts"),
    "self-contained": (False, "the pages share their scripts and fonts"),
    "html-math-method": ("mathjax", "mathematics is typeset by the build"),
}
_PROJECT = {"type": "website", "output-dir": "_site"}
_SECTIONS = ("project", "website", "format", "execute", "brand", "profile", "metadata-files")
_HTML = {"html", "$html-doc", "$html-files", "$html-all"}


def in_settings(course: Course) -> Iterator[Problem]:
    for keys, message in [*_of_the_course(course), *_idle(course, course.quarto, Settings)]:
        yield Problem(Place(SETTINGS, line_of(course.typed, keys)), message)


def in_front_matter(course: Course, front: Prose) -> Iterator[Problem]:
    tree = load("".join("x" if isinstance(run, Value) else run.text for run in front.runs), "")
    places = [run.place for run in front.runs if isinstance(run, Words) and "\n" in run.text]
    for keys, message in _idle(course, plain(tree), LabSettings) if isinstance(tree, dict) else ():
        yield Problem(places[(line_of(tree, keys) or 1) - 1], message)


def _of_the_course(course: Course) -> Iterator[tuple[Keys, str]]:
    project, website = (_mapping(course.quarto.get(key)) for key in ("project", "website"))
    for key, value in _PROJECT.items():
        if project.get(key, value) != value:
            yield ("project", key), f"`{key}` has no effect: it is always `{value}`."
    if isinstance(website.get("search"), dict):
        message = "The search is labsheet's own, and has no options. `search: false` removes it."
        yield ("website", "search"), message
    sidebar = website.get("sidebar")
    if website.get("page-navigation") and not (
        isinstance(sidebar, list) or isinstance(_mapping(sidebar).get("contents"), list)
    ):
        message = "`page-navigation` has no effect unless the sidebar's `contents` lists the pages."
        yield ("website", "page-navigation"), message
    if not re.match("https?://.", str(website.get("site-url") or "https://.")):
        yield ("website", "site-url"), "Give the site's whole address, starting with https://."
    for key, value in course.quarto.items():
        has_template = (course.root / template_file(str(key))).is_file()
        is_entry = has_template or _mapping(value).keys() & _names(LabSettings)
        if is_entry and key not in _SECTIONS and key not in _known() and not _is_used(course, key):
            yield (key,), f"`{key}` has no effect here. Indent it under `labs:` or `pages:`."


def _idle(course: Course, tree: dict[str, Any], ours: Any) -> Iterator[tuple[Keys, str]]:
    formats = tree.get("format") or {}
    for name in map(str, formats if isinstance(formats, dict | list) else [formats]):
        if name != "html":
            advice = _INSTEAD.get(name, "labsheet makes a site, PDFs, notebooks and Word files.")
            yield ("format", name), f"The format `{name}` has no effect: take it out. {advice}"
    html = _mapping(_mapping(formats).get("html"))
    for above, options in (((), tree), (("format", "html"), html)):
        for key, value in options.items():
            if key not in _SECTIONS and (fault := _fault(str(key), value, ours)):
                yield from [] if _is_used(course, key) else [((*above, key), fault)]
        for fault in _unknown_themes(course, options.get("theme")):
            yield (*above, "theme"), fault


def _unknown_themes(course: Course, theme: object) -> Iterator[str]:
    if isinstance(theme, dict | list):
        for each in theme.values() if isinstance(theme, dict) else theme:
            yield from _unknown_themes(course, each)
    elif isinstance(theme, str) and theme.endswith((".scss", ".css")):
        if not (theme in OWN_THEMES or Path(theme).is_absolute() or find_file(course.root, theme)):
            yield f"There is no theme file `{theme}`. Give its path from the course's folder."
    elif isinstance(theme, str):
        names = [path.stem for path in (_share() / "formats/html/bootstrap/themes").glob("*.scss")]
        if theme not in (*names, "default", "bootstrap", "brand", "none", "pandoc"):
            yield f"Quarto has no theme `{theme}`. {suggest(theme, names) or 'Take it out.'}"


def _fault(key: str, value: object, ours: Any) -> str:
    if key in _ALWAYS and value != _ALWAYS[key][0]:
        return f"`{key}` cannot be changed, since {_ALWAYS[key][1]}. Take it out."
    # Each page has a title of its own, over any that stands at the top of the settings.
    if (key == "title" and ours is Settings) or (
        key in _names(Settings) | _names(ours) and not _known().get(key)
    ):
        return MISPLACED.format(key)
    if _known().get(key) is False:
        advice = "The PDFs follow `paper:` and templates/print.css."
        return f"`{key}` has no effect: it is for another of Quarto's formats. {advice}"
    near = get_close_matches(key, [name for name, works in _known().items() if works], 1, 0.85)
    if near and key not in _known():
        return f"`{key}` is no option of Quarto's. Did you mean `{near[0]}`?"
    return ""


def _is_used(course: Course, key: str) -> bool:
    """An author's own metadata, which a page prints or a filter of the course reads."""
    paths = [*course.root.glob(f"{TEMPLATES}/**/*.jinja"), *course.root.glob("*.lua")]
    paths += [*course.root.glob("_extensions/**/*.lua"), *course.root.glob("filters/*.lua")]
    paths += [course.root / lab.file for lab in course.settings.labs.values() if lab.file]
    use = re.compile(rb"\bmeta\W{1,3}" + re.escape(str(key).encode()) + rb"(?![\w-])")
    return any(path.is_file() and use.search(path.read_bytes()) for path in paths)


def _share() -> Path:
    command, _, environment = programs.quarto()
    share = Path(
        environment.get("QUARTO_SHARE_PATH") or Path(command).resolve().parents[1] / "share"
    )
    return share / "quarto" if (share / "quarto").is_dir() else share


@cache
def _known() -> dict[str, bool]:
    """Quarto's options, from its own schema, and whether each does anything to a web page."""
    path = _share() / "editor/tools/yaml/yaml-intelligence-resources.json"
    known: dict[str, bool] = {}
    for file, options in json.loads(path.read_bytes() if path.is_file() else "{}").items():
        for option in options if re.match("schema/(document|cell)-", file) else ():
            formats = (option.get("tags") or {}).get("formats") or []
            only = {name for name in formats if not name.startswith("!")}
            works = bool(only & _HTML or not only)
            for key in filter(None, (option["name"], option.get("alias"))):
                known[key] = known.get(key, False) or works
    return known


def _names(section: Any) -> set[str]:
    return {field.alias for field in section.model_fields.values()}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
