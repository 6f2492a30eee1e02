"""What a piece of work depended on, and whether that is still so.

A dependence is a name and a state. A name is a path, from the course's folder, or one of these.
"""

import os
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR, SNAPSHOTS, WORK

from .fingerprints import digest, libraries, path_state
from .inventory import inventory, is_writing, signature

NAMES = "?names"  # Which files there are, since looking for one that is absent leaves no trace.
EVERY_NAME = "?every name"  # The same, with the author's own files, but not the snapshots.
DATA = "?data"  # Every file but the author's code and prose.
ENVIRONMENT = "?environment"
LIBRARIES = "?libraries"
DAY = "?day"
COMMAND = "?command"  # For what cannot be looked at again, such as a download.
VARIABLE = "?$"  # With the name of a variable of the environment.
TREE = "?/"  # With the path of a folder outside the course.

MOST_IN_TREE = 2_000

_THIS_COMMAND = f"{os.getpid()} {time.time_ns()}"
# These differ from one command or terminal to the next, and say nothing about an analysis.
_PASSING = ("_", "PWD", "OLDPWD", "SHLVL", "WINDOWID", "TERM_SESSION_ID", "COLUMNS", "LINES")


def state_of(root: Path, name: str) -> str:
    if name.startswith(VARIABLE):
        variable = name.removeprefix(VARIABLE)
        return digest(repr(None if variable in _PASSING else os.environ.get(variable)))
    if name.startswith(TREE):
        return _tree_state(name.removeprefix(TREE))
    if name in (NAMES, DATA):
        return course_state(inventory(root), name)
    if name == EVERY_NAME:
        return digest(
            *(n for n in inventory(root) if not n.startswith((f"{SNAPSHOTS}/", f"{INSTRUCTOR}/")))
        )
    if name == ENVIRONMENT:
        return digest(repr(sorted(pair for pair in os.environ.items() if pair[0] not in _PASSING)))
    if name == DAY:
        return time.strftime("%F")
    if name == LIBRARIES:
        return digest(str(libraries()))
    return _THIS_COMMAND if name == COMMAND else path_state(root / name)


def course_state(found: Mapping[str, os.stat_result], name: str) -> str:
    files = [(n, status) for n, status in found.items() if not (is_writing(n) or n.endswith("/"))]
    return digest(repr([(n, signature(status) if name == DATA else 0) for n, status in files]))


def unchanged(root: Path, states: Mapping[str, str], seen: dict[str, str] | None = None) -> bool:
    """`seen` spares several calls from looking at the same thing."""
    seen = {} if seen is None else seen
    for name, state in states.items():
        if name not in seen:
            seen[name] = state_of(root, name)
        if seen[name] != state:
            return False
    return True


def saved_since(root: Path, names: Iterable[str], moment: int) -> bool:
    """Whether one of these files changed after work began, and so perhaps after it was read."""
    paths = (root / name for name in names if not name.startswith(("?", f"{WORK}/")))
    times = (when for path in paths if path.is_file() for when in signature(path.stat())[1:])
    return any(moment <= changed <= time.time_ns() for changed in times)


def _tree_state(folder: str) -> str:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    if len(found := sorted(islice(paths, MOST_IN_TREE + 1))) > MOST_IN_TREE:
        return _THIS_COMMAND
    return digest(repr([(path, signature(path.stat())) for path in found if path.exists()]))
