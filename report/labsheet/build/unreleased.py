"""Keeping all of a sheet from students until its release."""

from collections.abc import Iterable, Mapping

from labsheet.course.release import Release
from labsheet.formats.table import WEB
from labsheet.system.cache import Files

from .audit import RUN
from .handout import Handout, Order

FOLDER = "unreleased"  # In the instructor's folder.


def for_instructor(waiting: Mapping[Order, Handout]) -> Files:
    """The students' own downloads, so that an exam can be printed before its day."""
    return {
        f"{FOLDER}/{product.of(page)}": handout.site[product.of(page)]
        for (page, format_), handout in waiting.items()
        for product in format_.for_students
        if format_ is not WEB
    }


def private_files(used: Mapping[str, Iterable[str]], releases: Mapping[str, Release]) -> set[str]:
    """Of the files that each sheet uses, those that no released sheet does."""
    shared = {name for page, names in used.items() if releases[page].out for name in names}
    return {name for names in used.values() for name in names} - shared


def traces(waiting: Mapping[Order, Handout]) -> dict[str, str]:
    """The sheets' own words, as the audit looks for them."""
    found: dict[str, str] = {}
    for (page, _), handout in waiting.items():
        words = handout.traces.public.split() if handout.traces else []
        runs = (" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1))
        found |= {run: page for run in runs if sum(map(str.isalpha, run)) >= 20}
    return found
