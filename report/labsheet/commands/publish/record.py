"""What a publishing decided, kept in its commit so that the next one, anywhere, does not undo it.

The commit is public, so labs and files are named by digests.
"""

import re
import secrets
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from labsheet.course.layout import template_file
from labsheet.course.settings import Course
from labsheet.course.sources import read_lab
from labsheet.system.fingerprints import digest

from .git import Git

HEADING = "Publish the site\n\nMade by labsheet, which replaces this commit when it next publishes."


@dataclass(frozen=True)
class Record:
    tree: str = ""  # To tell when someone has amended the commit.
    publisher: str = ""  # The clone whose choices these are. It alone may drop them unasked.
    solutions: str = ""  # What `--solutions` said…
    overrules: str = ""  # …and the settings that it took the place of.
    replaces: str = ""  # Files in the remote's source that were older than those published.
    next_change: str = ""  # The workflow reads this, to know when a release is due.

    @classmethod
    def read(cls, message: str) -> "Record | None":
        if not message.startswith(HEADING):
            return None
        found = dict(re.findall(r"(?m)^([\w-]+): (.*)$", message))
        return cls(**{field.name: found.get(_trailer(field.name), "") for field in fields(cls)})

    def message(self) -> str:
        lines = (f"{_trailer(name)}: {value}\n" for name, value in asdict(self).items() if value)
        return f"{HEADING}\n\n{''.join(lines)}"


def _trailer(field: str) -> str:
    return field.replace("_", "-").capitalize()


def publisher(git: Git) -> str:
    """A name for this clone, which cloning does not copy."""
    path = Path(git("rev-parse", "--absolute-git-dir"), "labsheet-publisher")
    if not path.is_file():
        path.write_text(secrets.token_hex(6))
    return path.read_text().strip()


def setting_marks(course: Course, solutions: str) -> dict[str, str]:
    """For each sheet, a mark that lasts until the lecturer decides about its solutions anew."""
    marks = {}
    for name, sheet in course.sheets.items():
        facts = [name, str(sheet.solutions or course.settings.solutions)]
        if solutions == "open":  # An exercise that is written later was never opened.
            is_lab = name in course.settings.labs
            files = read_lab(course, name).files if is_lab else [template_file(name)]
            paths = [path for file in files if (path := course.root / file).is_file()]
            facts += [path.read_bytes().replace(b"\r\n", b"\n").hex() for path in paths]
        marks[name] = digest(*facts)[:10]
    return marks


def file_mark(name: str, blob: str) -> str:
    return digest(name, blob)[:10]
