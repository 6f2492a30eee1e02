"""What Quarto works out about a theme, kept from one render to the next.

Every render has a new folder, where Quarto would spend half its time on the theme again. Both
things kept here are looked up by a digest of the theme's source, and hold nothing of any page.
"""

import os
import platform
import shlex
import sys
from pathlib import Path

from labsheet.system import programs
from labsheet.system.cache import Cache, write_tree, write_whole
from labsheet.system.fingerprints import digest, files_under

_ANALYSES = ".quarto/project-cache"  # The colours that Quarto found in each theme.


def folder() -> Path:
    return programs.assets() / "themes" / digest(*programs.quarto()[:2])


def lend(staging: Path) -> None:
    write_tree(staging / _ANALYSES, Cache(folder()).get("analyses") or {})


def keep(staging: Path) -> None:
    """Call once Quarto has ended, and so closed its database."""
    cache = Cache(folder())
    files = {path.name: path.read_bytes() for path in files_under(staging / _ANALYSES)}
    if files.keys() - (cache.get("analyses") or {}).keys():
        cache.put("analyses", files)


def sass_environment(environment: dict[str, str]) -> dict[str, str]:
    """What makes Quarto call `sass.py` in place of Sass."""
    if sys.platform == "win32":
        return {}
    chip = platform.machine().replace("arm64", "aarch64")
    own = environment.get("QUARTO_DART_SASS", "")
    sass = shlex.quote(own) if own else f'"$QUARTO_BIN_PATH"/tools/{chip}/dart-sass/sass'
    stand_in = [sys.executable, "-IS", str(Path(__file__).with_name("sass.py")), str(folder())]
    text = f'#!/bin/sh\nexec {shlex.join(stand_in)} {sass} "$@"\n'
    if not os.access(script := folder() / f"{digest(text)}.sh", os.X_OK):
        write_whole(script, os.fsencode(text))
        script.chmod(0o755)
    return {"QUARTO_DART_SASS": str(script)}
