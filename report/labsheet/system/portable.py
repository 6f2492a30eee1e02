"""What must be the same on every system, and what must not."""

import shlex
import subprocess
import sys
from functools import cache
from mimetypes import MimeTypes
from pathlib import PurePath

_NEWER = {
    ".js": "text/javascript",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
}


def media_type(name: str | PurePath) -> str:
    """By Python's own table. Windows' registry may call a script plain text."""
    newer = _NEWER.get(PurePath(name).suffix.lower())
    return newer or _table().guess_type(str(name))[0] or "application/octet-stream"


def as_typed(word: str) -> str:
    """One word of a command that the user is to type into this system's terminal."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


@cache
def _table() -> MimeTypes:
    return MimeTypes()
