"""Taking out of an output what would differ from one run, or one machine, to the next."""

import os
import re
import sys
import tempfile
from pathlib import Path

_CLOCK = re.compile(
    r"\bDate: +(\w{3}, \d\d \w{3} \d{4}|\d{4}-\d\d-\d\d \d\d:\d\d)|\bTime: +\d\d:\d\d:\d\d"
)
_NOISE = re.compile(r" at 0x[0-9a-fA-F]{6,}|\x1b\[[0-9;]*[A-Za-z]|[\0-\b\v-\x1f]")
_PACE = re.compile(r" \[[\d:]+(?:<[\d:?]+)?, +[\d.?]+ ?\w*/\w+(?:, ([^\]\n]*))?\]")  # tqdm's.
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}")
_TEMPORARY = re.compile(
    re.escape(os.path.realpath(tempfile.gettempdir()))
    + r"[/\\](tmp\w{8}|labsheet-\w{8}[/\\](view|tmp([/\\]tmp\w{8})?))"
)


def steady(text: str, folder: Path) -> str:
    """A printout as a terminal would leave it."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    text = _CLOCK.sub(lambda found: " " * len(found[0]), _NOISE.sub("", "\n".join(lines)))
    text = _PACE.sub(lambda found: f" [{found[1]}]" if found[1] else "", text)
    text = without_paths(text, folder)
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


def steady_markup(text: str, folder: Path) -> str:
    """Each random id becomes a number, so that a script still finds its element."""
    ids: dict[str, int] = {}
    text = _RANDOM_ID.sub(lambda found: f"id{ids.setdefault(found[0], len(ids))}", text)
    return without_paths(without_addresses(text), folder)


def without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]{6,}", "", text)


def without_paths(text: str, folder: Path) -> str:
    """On Windows a path is printed with backslashes, slashes or doubled backslashes."""
    for spell in (
        str,
        lambda path: str(path).replace("\\", "/"),
        lambda path: repr(str(path))[1:-1],
    ):
        text = text.replace(spell(f"{folder}{os.sep}"), "").replace(spell(folder), ".")
        text = text.replace(spell(sys.prefix), "…").replace(spell(sys.base_prefix), "…")
    return _TEMPORARY.sub("…", text)
