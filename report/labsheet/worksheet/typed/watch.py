"""Remembering which results the typed numbers agreed with, and stopping when they no longer do."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from pathlib import Path

import pydantic

from labsheet.course.layout import SNAPSHOTS
from labsheet.errors import Problem, error
from labsheet.lab.results import Results
from labsheet.system.cache import write_whole
from labsheet.worksheet.model import Worksheet

from .matching import agrees, sources_of
from .prose import Typed, typed_numbers
from .results import Found, numbers_in

MOST_SOURCES = 4


@dataclass(frozen=True)
class Watched:
    typed: str
    sentence: str
    sources: tuple[Found, ...]


def watch_file(page: str) -> str:
    return f"{SNAPSHOTS}/{page}/typed.json"


def remembered(root: Path, page: str) -> list[Watched]:
    try:
        stored = json.loads((root / watch_file(page)).read_bytes())
        return pydantic.TypeAdapter(list[Watched]).validate_python(stored)
    except FileNotFoundError:
        return []
    except ValueError:
        raise error(
            "This cannot be read; perhaps a merge left its marks in it. Restore it, or delete it "
            "and run `labsheet check --update`.",
            watch_file(page),
        ) from None


def remember(root: Path, page: str, watched: list[Watched]) -> None:
    lines = ",\n".join(f"  {json.dumps(asdict(each), ensure_ascii=False)}" for each in watched)
    if watched:
        write_whole(root / watch_file(page), f"[\n{lines}\n]\n".encode())
    else:
        (root / watch_file(page)).unlink(missing_ok=True)


def to_remember(worksheet: Worksheet, results: Results, before: list[Watched]) -> list[Watched]:
    """A number stays watched while its result agrees, even once chance could explain that."""
    numbers, watched = numbers_in(results), []
    for typed, old in _paired(worksheet, before):
        sources = (old and _still_agreeing(typed, old, numbers)) or sources_of(typed, numbers)
        kept = (s._replace(value=_short(s.value, typed)) for s in sources[:MOST_SOURCES])
        watched += [Watched(typed.text, typed.sentence, tuple(kept))] if sources else []
    return watched


def stale_numbers(
    worksheet: Worksheet, results: Results, watched: list[Watched]
) -> Iterator[Problem]:
    numbers = numbers_in(results) if watched else []
    for typed, old in _paired(worksheet, watched) if watched else ():
        if not old or _still_agreeing(typed, old, numbers):
            continue
        moved = [(was, now) for was in old.sources for now in _successors(was, typed, numbers)[:1]]
        was = moved[0][0] if moved else old.sources[0]
        if moved:
            change = f"is now {_short(moved[0][1].value, typed):.12g}"
        elif typed.digits > 2 and not any(agrees(typed, number.value) for number in numbers):
            change = "is gone"
        else:
            continue  # Renamed or printed in other words; or too short to be sure of.
        yield Problem(
            typed.place,
            f"{typed.text} is out of date: {_called(was)} was {was.value:.12g} and {change}."
            f"\n  {typed.sentence}\nCorrect the "
            "number, or print it from the results. If it never stood for that result, run "
            f"`labsheet check --update --unwatch={typed.text}`.",
        )


def _short(value: float, typed: Typed) -> float:
    """To two more digits than were typed, so that noise does not show in git."""
    return float(f"{value:.{max(len(typed.readings[0].as_tuple().digits) + 2, 4)}g}")


def _called(number: Found) -> str:
    line = number.name.rpartition(" @")[0].replace("#", " … ").strip()
    if number.row is None:
        return f"`{number.name}`"
    return f"the output “{line}”" if any(map(str.isalpha, line)) else "the output"


def _paired(worksheet: Worksheet, watched: list[Watched]) -> Iterator[tuple[Typed, Watched | None]]:
    """Each typed number, with what is remembered of it, even if its sentence has been reworded."""
    typed, left = list(typed_numbers(worksheet)), []
    pairs: dict[int, Watched] = {}

    def candidates(old: Watched) -> list[int]:
        return [n for n, new in enumerate(typed) if new.text == old.typed and n not in pairs]

    for old in watched:
        if same := [n for n in candidates(old) if typed[n].sentence == old.sentence]:
            pairs[same[0]] = old
        else:
            left.append(old)
    for old in left:
        alike = {
            n: SequenceMatcher(None, old.sentence.split(), typed[n].sentence.split()).ratio()
            for n in candidates(old)
        }
        best = max(alike, key=alike.__getitem__, default=None)
        if best is not None and (alike[best] > 0.5 or typed[best].digits > 2):
            pairs[best] = old
    return ((number, pairs.get(n)) for n, number in enumerate(typed))


def _successors(was: Found, typed: Typed, numbers: list[Found]) -> list[Found]:
    """What stands now where `was` stood, the likeliest first. A notebook's cells get renumbered."""
    named = [now for now in numbers if now.name == was.name]
    beside = [now for now in named if now.step in (was.step, *typed.near)]
    return sorted(
        beside or named,
        key=lambda now: (now.step not in typed.near, now.row != was.row, now.step != was.step),
    )


def _still_agreeing(typed: Typed, old: Watched, numbers: list[Found]) -> list[Found]:
    return list(
        dict.fromkeys(
            now
            for was in old.sources
            for now in _successors(was, typed, numbers)
            if agrees(typed, now.value) and (now.value < 0) == (was.value < 0)
        )
    )
