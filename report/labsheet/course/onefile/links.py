"""A lab's links and pictures. One that cannot work in a handout gives way to words, with a note."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from posixpath import join, normpath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from labsheet.course import answers
from labsheet.course.language import ENGLISH, Language
from labsheet.course.layout import find_file
from labsheet.errors import Place, Problem

_BADGE = re.compile(r"badge|shields\.io|open[-_]in[-_]|launch", re.I)
_SHORTCODES = "var meta env pagebreak kbd video include embed placeholder lipsum contents version"
# A linked file is published as it is.
_MAY_HOLD_ANSWERS = re.compile(r"\.(ipynb|qmd|rmd|md|py|r|jinja|ya?ml|html?)$", re.I)
# These open the lecturer's own file, solutions and all.
_LAUNCHER = re.compile(r"//(colab\.research\.google\.com/(github|drive)|mybinder\.org/v2)/")


@dataclass
class Links:
    root: Path
    folder: str  # The lab's own, from which it names files. The formats name them from the root.
    pages: Mapping[str, str]  # The course's pages, by the names of files that stand for them.
    anchors: dict[str, str] = field(default_factory=dict)  # By `anchor_key`.
    attachments: Mapping[int | None, Any] = field(default_factory=dict)  # Of each cell.
    defined: Mapping[str, str] = field(default_factory=dict)  # By lines such as `[key]: address`.
    notes: list[Problem] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # Those that it names, there or not.
    language: Language = ENGLISH
    made: Container[str] = ()

    def address(self, typed: str, place: Place) -> str | None:
        """Where a link should lead, or None if nowhere."""
        parts = _parts(typed)
        if parts.scheme or parts.netloc:
            return None if _LAUNCHER.search(typed) or parts.scheme == "javascript" else typed
        name = unquote(parts.path)
        if not name:
            if anchor := self.anchors.get(anchor_key(unquote(parts.fragment))):
                return f"#{anchor}"
        elif page := self.pages.get(PurePosixPath(name).name):
            return page + (f"#{parts.fragment}" if parts.fragment and page == name else "")
        elif "<<" in typed:
            return typed
        elif _MAY_HOLD_ANSWERS.search(name) or answers.names_answer([name]):
            why = "that file is no lab of this course, and may hold answers"
            self._note(place, f"The link to {typed} is plain text: {why}.")
            return None
        elif file := self._file(name):
            return quote(file)
        self._note(place, f"The link to {typed} leads to nothing on the site, so it is plain text.")
        return None

    def picture(self, source: str, alt: str, place: Place) -> tuple[str, str] | str:
        """A picture's address and alt text; or the markdown that stands in for it."""
        parts, name = _parts(source), unquote(source.removeprefix("attachment:"))
        alt, stem = " ".join(alt.split()), re.sub(r"[\W_]+", " ", PurePosixPath(name).stem).strip()
        if parts.netloc:
            if _BADGE.search(source):
                return ""
            remedy = "To show it, save it beside this file and name it there."
            self._note(place, f"The picture {source} is on another site, so it is a link. {remedy}")
            return f"[{alt or stem or parts.netloc}]({source})"
        if parts.scheme == "attachment" and (
            bundle := self.attachments.get(place.cell, {}).get(name)
        ):
            kind, data = next(iter(bundle.items()))
            plain = "svg" in kind and "<" in data
            source = (
                f"data:{kind},{quote(data)}"
                if plain
                else f"data:{kind};base64,{''.join(data.split())}"
            )
        elif parts.scheme == "data":
            name, stem = "here", ""
        elif file := self._file(name := unquote(parts.path)):
            source = quote(file)
        else:
            self._note(place, f"There is no picture {name}, so its alt text stands in for it.")
            return alt
        if not alt:
            alt = self.language.say("alt-named" if stem else "alt-unnamed", name=stem)
            self._note(place, f"The picture {name} has no alt text, so it is described as “{alt}”.")
        return source, alt

    def shortcode(self, name: str, place: Place) -> None:
        if name not in _SHORTCODES.split() and not (self.root / "_extensions").is_dir():
            remedy = "Copy its `_extensions` folder into the course, or remove it."
            self._note(place, f"The shortcode `{name}` is an extension's, and is printed. {remedy}")

    def _file(self, name: str) -> str | None:
        self.files.append(file := normpath(join(self.folder, name.replace("\\", "/"))).lstrip("/"))
        return file if file in self.made or find_file(self.root, file) else None

    def _note(self, place: Place, message: str) -> None:
        self.notes.append(Problem(place, message))


def anchor_key(text: str) -> str:
    """Jupyter, GitHub and Quarto each make a heading's anchor differently, of its letters."""
    return re.sub(r"[\W_]+", "", answers.plain(text).casefold())


def ids_in(text: str) -> Iterator[str]:
    yield from re.findall(r"\{[^{}\n]*?#([A-Za-z][\w:.-]*)[^{}\n]*\}", text)
    yield from re.findall(r"""\b(?:id|(?<=<a )name)\s*=\s*["']?([^"'\s>]+)""", text)


def _parts(address: str) -> Any:
    try:
        return urlsplit(address)
    except ValueError:  # Such as an unclosed bracket in the host's name.
        return urlsplit(quote(address))
