"""The project that Quarto is given: the course's settings over ours, and the files they name."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labsheet.course.layout import find_file
from labsheet.course.settings import Course
from labsheet.errors import stop_on
from labsheet.system.cache import Files
from labsheet.system.fingerprints import PACKAGE, bytes_state, digest, files_under, path_state

from . import menus, options

# Stand-ins for the course's own words, which must stay text and so are filled in afterwards.
SITE_TITLE = "ZsiteZ"
CONTENTS = "ZcontentsZ"

# What Quarto reads unasked, if it is there.
IMPLICIT = ("_extensions", "_brand.yml", "_variables.yml", "_language.yml")

_READ_BY_QUARTO = re.compile(
    r"[\w./-]+\.(?:bib|bibtex|ris|csl|json|ya?ml|s?css|lua|html|q?md|js|theme|xml|tex)\b"
)

_DEFAULTS: dict[str, Any] = {
    "website": {
        "title": SITE_TITLE,
        "navbar": {"pinned": True, "collapse": False},
        "sidebar": {"style": "docked", "contents": [menus.ALL_PAGES]},
        "bread-crumbs": False,
    },
    "format": {
        "html": {
            "theme": {"light": ["default", "light.scss"], "dark": ["default", "dark.scss"]},
            "respect-user-color-scheme": True,
            "toc": True,
            "toc-title": CONTENTS,
            "number-sections": True,
            "link-citations": True,
            "grid": {"sidebar-width": "240px", "body-width": "820px", "margin-width": "240px"},
        }
    },
}

# No setting may bring these back: each would run code, publish a source or reach the network.
_FIXED: dict[str, Any] = {
    "engine": "markdown",
    "execute": {"enabled": False},
    "website": {"search": False},  # Ours finds passages, and leaves out the solutions.
    "format": {
        "html": {
            "code-tools": False,
            "code-copy": False,
            "keep-source": False,
            "embed-resources": False,
            "strip-comments": True,
            "search": False,
            "html-math-method": {"method": "mathjax", "url": "unused"},
        }
    },
}


@dataclass(frozen=True)
class Project:
    root: Path
    config: dict[str, Any]
    files: Files  # By their names in the staging folder.
    inputs: dict[str, str]  # Their states, by their names in the course.

    @classmethod
    def of(cls, course: Course) -> "Project":
        stop_on(options.in_settings(course))
        own = {key: value for key, value in course.quarto.items() if key != "project"}
        own["website"] = menus.marked(course, own.get("website") or {})
        formats = own.pop("format", None)
        html = formats.get("html") if isinstance(formats, dict) else None
        html = html if isinstance(html, dict) else {}
        # Quarto lets an option stand at the top or under the format; ours must yield to both.
        top = {key: own[key] for key in _DEFAULTS["format"]["html"] if key in own}
        config = _merge(_merge(_DEFAULTS, {**own, "format": {"html": top | html}}), _FIXED)
        config = json.loads(json.dumps(config, default=str))
        named = dict(named_files(course.root, "\n".join(_strings(config))))
        for name in IMPLICIT:
            for path in [course.root / name, *files_under(course.root / name)]:
                if path.is_file():
                    named[path.relative_to(course.root).as_posix()] = path
        files = {
            name: (PACKAGE / "quarto/theme" / name).read_bytes() for name in options.OWN_THEMES
        }
        own_files, inputs = read_named(course.root, named)
        implicit = {name: path_state(course.root / name) for name in IMPLICIT}
        return cls(course.root, config, files | own_files, implicit | inputs)

    def staged(self, pages: Files) -> tuple[dict[str, Any], Files]:
        """The settings and files for rendering `pages`, with our own filters added."""
        files = self.files | pages
        own = self.config["format"]["html"].get("filters") or []
        filters = [*(own if isinstance(own, list) else [own]), "labsheet/raw_tex.lua"]
        # A course's own filters are written for single words.
        texts = [json.dumps(self.config).encode(), *files.values()]
        if any(re.search(rb"(when|unless)-format", text) for text in texts):
            filters.append({"at": "pre-ast", "path": "labsheet/conditions.lua"})
        if not any(re.search(rb"filters\W?:", text) for text in texts):
            filters.append({"at": "pre-ast", "path": "labsheet/join_words.lua"})
        files |= {f"labsheet/{p.name}": p.read_bytes() for p in (PACKAGE / "quarto").glob("*.lua")}
        return _merge(self.config, {"format": {"html": {"filters": filters}}}), files

    @property
    def key(self) -> str:
        return digest(json.dumps(self.config), *self.files, *self.files.values())

    @property
    def theme_key(self) -> str:
        """The same for all projects that are styled alike."""
        styling = {key: value for key, value in self.config.items() if key != "website"}
        return digest(json.dumps(styling), *self.files, *self.files.values())


def named_files(root: Path, text: str, seen: tuple[str, ...] = ()) -> Iterator[tuple[str, Path]]:
    """The bibliographies, styles, filters and includes that `text` names."""
    quoted = [line.partition(": ")[2].strip("\"' ") or line for line in text.split("\n")]
    spaced = [name for name in quoted if " " in name and _READ_BY_QUARTO.search(name[-12:])]
    for name in dict.fromkeys([*_READ_BY_QUARTO.findall(text), *spaced]):
        if name not in seen and name != "_quarto.yml" and (path := find_file(root, name)):
            yield name, path
            if path.suffix in (".qmd", ".md", ".scss"):
                inner = path.read_text(encoding="utf-8", errors="replace")
                yield from named_files(root, inner, (*seen, name))


def read_named(root: Path, paths: dict[str, Path]) -> tuple[Files, dict[str, str]]:
    """The files' bytes by the names given, and their states by their names in the course."""
    files = {name: path.read_bytes() for name, path in paths.items()}
    states = {paths[name].relative_to(root).as_posix(): bytes_state(files[name]) for name in files}
    return files, states


def _strings(tree: Any) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _strings(item)


def _merge(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return {**base, **{key: _merge(base.get(key), value) for key, value in over.items()}}
    return over
