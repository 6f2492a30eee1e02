"""Who handed in each file, as far as its name tells."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from .arrivals import Arrival

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?")
_CANVAS = re.compile(
    r"(?:LATE_)?anon_(?P<anon>[^_]+)_\d+_|(?P<name>[^_]+)(?:_LATE|_late)?_(?P<id>\d+)_\d+_"
)
_COPY = re.compile(r"(?i)( ?\(\d+\)|[- ]+copy ?\d*)+$")
# What a student may hand in instead of a notebook. Any other file is nobody's.
_INSTEAD = "zip pdf html htm doc docx odt pages py txt json md qmd rmd rar 7z gz png jpg jpeg"
_OF_A_PACK = ("README.txt", "requirements.txt", "labstats")
_OF_A_PILE = ("late", "submissions", "resubmissions")  # Folders that are no student's.


@dataclass(frozen=True)
class Sender:
    id: str
    name: str = field(compare=False)
    system: Literal["", "moodle", "canvas"] = ""
    prefix: str = field(default="", compare=False)  # Of a file that the system is to give back.


def by_sender(arrivals: list[Arrival], lab: str) -> dict[Sender, list[Arrival]]:
    named = [(arrival, _of_a_system(arrival)) for arrival in arrivals]
    # No two of Canvas's files have the same numbers.
    prefixes = {(s.prefix, a.parts[-1]) for a, s in named if s and s.system == "canvas"}
    shared = Counter(prefix for prefix, _ in prefixes)
    files: defaultdict[Sender, list[Arrival]] = defaultdict(list)
    plain = []
    for arrival, sender in named:
        if sender and shared[sender.prefix] < 2:
            files[sender].append(arrival)
        else:
            plain.append(arrival)
    spellings: dict[str, str] = {}
    for arrival, name in _named_by_hand(sorted(plain, key=lambda a: a.parts), lab):
        name = spellings.setdefault(name.casefold(), name)
        files[Sender(name, name)].append(arrival)
    return dict(files)


def words_of(name: str) -> list[str]:
    """Without case or accents."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())


def spellings_of(name: str) -> set[str]:
    """Run together, with the family name first or last."""
    words = words_of(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _of_a_system(arrival: Arrival) -> Sender | None:
    for depth, part in enumerate(arrival.parts, 1):
        if found := _MOODLE.match(part):
            prefix = f"{part}/" if depth < len(arrival.parts) else found[0]
            return Sender(found["id"], found["name"], "moodle", prefix)
    if found := _CANVAS.match(arrival.parts[-1]):
        return Sender(found["anon"] or found["id"], found["name"] or "", "canvas", found[0])
    return None


def _named_by_hand(arrivals: list[Arrival], lab: str) -> Iterator[tuple[Arrival, str]]:
    """By the file's own name; by its folder's, if that name is the lab's or is everyone's."""
    notebooks = [arrival for arrival in arrivals if arrival.suffix == "ipynb"]
    usual = {lab.casefold(), f"{lab}-solutions".casefold(), "untitled"}
    stems = Counter(stem for _, stem in {(a.parts[:-1], _stem(a).casefold()) for a in notebooks})
    common = {stem for stem, count in stems.items() if count > max(len(notebooks) / 3, 1)}

    def folder_of(arrival: Arrival) -> tuple[str, ...]:
        parts = arrival.parts[:-1]
        while parts and parts[-1].casefold() in (*usual, "labs"):
            parts = parts[:-1]
        return parts

    owned = {folder_of(a) for a in notebooks if _stem(a).casefold() in usual | common} - {()}
    # Beside students' folders, another with a single notebook is a student's too.
    held = Counter(folder for folder, _ in {(folder_of(a), _stem(a)) for a in notebooks})
    beside = {folder[:-1] for folder in owned}
    owned |= {
        folder
        for folder in held
        if folder and folder[:-1] in beside and held[folder] == 1
        if not any(other[: len(folder)] == folder for other in owned)
        if folder[-1].casefold() not in _OF_A_PILE
    }
    # So is each of several folders that have one notebook apiece.
    if len(held) > 1 and () not in held and set(held.values()) == {1}:
        owned |= {folder for folder in held if folder[-1].casefold() not in _OF_A_PILE}
    for arrival in arrivals:
        above = (arrival.parts[:depth] for depth in range(len(arrival.parts) - 1, 0, -1))
        if folder := next((parts for parts in above if parts in owned), None):
            twins = sum(other[-1] == folder[-1] for other in owned) > 1
            yield arrival, "/".join(folder) if twins else folder[-1]
        elif arrival.suffix == "ipynb" or (
            arrival.suffix in _INSTEAD.split() and not set(arrival.parts) & set(_OF_A_PACK)
        ):
            is_usual = _stem(arrival).casefold() in usual | common
            if is_usual and folder_of(arrival):
                yield arrival, folder_of(arrival)[-1]
            else:  # `lab (1)` and `lab (2)` are two students' files, saved into one folder.
                yield arrival, arrival.parts[-1].rpartition(".")[0] if is_usual else _stem(arrival)


def _stem(arrival: Arrival) -> str:
    stem = arrival.parts[-1].rpartition(".")[0].removesuffix(".ipynb")
    return _COPY.sub("", stem).strip() or arrival.parts[-1]
