"""Noticing, before anything slow is imported, that a build has nothing to do."""

import json
import os
import shutil
import time
from datetime import datetime
from pathlib import Path

from labsheet.course.layout import SITE, WORK
from labsheet.system.dependence import unchanged
from labsheet.system.fingerprints import (
    digest,
    libraries,
    path_state,
    product,
    tree_state,
)

_STAMP = f"{WORK}/stamp.json"


def circumstances(request: object) -> str:
    """All that a build depends on besides the course's files and the time."""
    quarto = shutil.which("quarto")
    changed = Path(quarto).stat().st_mtime if quarto else 0
    clock = f"{time.timezone} {time.tzname} {os.environ.get('CI')}"  # For dates with no zone.
    return digest(repr(request), clock, product(), str(libraries()), f"{quarto}{changed}")


def resources_state(root: Path, patterns: list[str]) -> str:
    found = sorted(p for pattern in patterns for p in root.glob(pattern.lstrip("!").rstrip("/")))
    return digest(*(f"{p}{tree_state(p) if p.is_dir() else path_state(p)}" for p in found))


def stamp_text(
    root: Path,
    seen: str,
    files: dict[str, str],
    patterns: list[str],
    lines: list[str],
    until: datetime | None,
) -> tuple[Path, bytes]:
    facts = [seen, files, patterns, resources_state(root, patterns), tree_state(root / SITE), lines]
    period = [time.time(), until.timestamp() if until else float("inf")]
    return root / _STAMP, json.dumps([*facts, *period]).encode()


def standing_report(root: Path, request: object) -> list[str] | None:
    """What the last build said, if it still holds."""
    try:
        seen, files, patterns, resources, site, lines, start, end = json.loads(
            (root / _STAMP).read_bytes()
        )
        holds = (
            start <= time.time() < end
            and seen == circumstances(request)
            and unchanged(root, files)
            and resources == resources_state(root, patterns)
            and site == tree_state(root / SITE)
        )
        return list(lines) if holds else None
    except (OSError, ValueError, TypeError, AttributeError):  # Missing or damaged.
        return None
