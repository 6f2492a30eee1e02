"""The files of a course that a lab can see. Imports only the standard library, for speed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SITE, SNAPSHOTS, TEMPLATES, WORK
from labsheet.errors import error

MOST_FILES = 100_000

# What labsheet, editors and other tools leave in a course.
_UNSEEN = re.compile(
    rf"""({SITE}|{re.escape(WORK)}|\.quarto|_freeze)
    | {INSTRUCTOR}/(class-sets|check|export|made|marks|set-aside|unreleased
        |\..*|[^/]*-solutions\.\w+
        |[^/]*\.results\.json)
    | (.*/)?(\.git|\.hg|\.idea|\.vscode|\.\w+_cache|\.hypothesis|\.ipynb_checkpoints|__pycache__
        |node_modules|\.DS_Store|Thumbs\.db|[^/]*\.sw[op]|[^/]*~|(~\$|\.\#|\.~)[^/]*)""",
    re.VERBOSE,
)
_WRITING = (".py", ".ipynb", ".qmd", ".md", ".jinja", ".bib", ".css", ".scss")


def inventory(root: Path) -> dict[str, os.stat_result]:
    """Each file by its name in the course, and each folder by its name and a slash."""
    found: dict[str, os.stat_result] = {}
    for name, status in _walk(str(root), "", ()):
        found[name] = status
        if len(found) > MOST_FILES:
            message = f"There are over {MOST_FILES:,} files here. Zip some, or move them away."
            raise error(message, str(root / name.partition("/")[0]))
    return found


def is_unseen(name: str) -> bool:
    """Whether it is, or lies in, something that labsheet or another tool leaves in a course."""
    parts = name.split("/")
    return any(_UNSEEN.fullmatch("/".join(parts[: end + 1])) for end in range(len(parts)))


def is_writing(name: str) -> bool:
    """Code and prose, which change all day. A lab depends on one only if it opens it."""
    top = name.partition("/")[0]
    return top in (SETTINGS, TEMPLATES, SNAPSHOTS) or name.lower().endswith(_WRITING)


def signature(status: os.stat_result) -> tuple[int, int, int]:
    """Changes whenever a file does, and sometimes when it does not."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _walk(
    folder: str, prefix: str, above: tuple[tuple[int, int], ...]
) -> Iterator[tuple[str, os.stat_result]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # A lab could not read it either.
        return
    if prefix and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
        return
    for entry in entries:
        if _UNSEEN.fullmatch(name := prefix + entry.name):
            continue
        if entry.is_file():
            yield name, entry.stat()
        elif entry.is_dir():
            status = Path(entry.path).stat()
            if (identity := (status.st_dev, status.st_ino)) not in above:  # A link may lead back.
                yield f"{name}/", status
                yield from _walk(entry.path, f"{name}/", (*above, identity))
