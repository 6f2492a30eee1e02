"""The licences that travel with a pack's files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from labsheet.system.cache import Files

# LICENSE, ISLP-LICENSE.txt or, beside wages.csv, wages.licence.txt; but not drivers_license.txt.
_WORD = "(?i:licen[cs]e)"
_NAME = rf"({_WORD}|COPYING|\w+[-_]LICEN[CS]E|{{stems}}[-_.]+{_WORD})(\.(txt|md|rst))?"


def licences(root: Path, names: Iterable[str]) -> Files:
    """From each file's folder and those above it. The course's own is not the data's."""
    stems: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for path in (PurePosixPath(name) for name in names if name[-1] != "/"):
        for folder in path.parents[:-1] or path.parents:
            stems[folder].add(re.escape(path.stem))
    return {
        str(folder / file.name): file.read_bytes()
        for folder, own in stems.items()
        for file in sorted((root / folder).glob("*"))
        if re.fullmatch(_NAME.format(stems=f"({'|'.join(own)})"), file.name) and file.is_file()
    }
