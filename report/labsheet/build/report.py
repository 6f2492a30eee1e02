"""What a build tells the lecturer."""

from pathlib import Path

from labsheet.course.settings import Course
from labsheet.formats.table import WEB

from .assembly import Output
from .swap import cache_of


def packs(root: Path, output: Output) -> list[str]:
    """What each pack holds, where that is news."""
    cache = cache_of(root)
    told = cache.get("packs") or {}
    now = {name: holds.encode() for name, holds in output.packs.items()}
    cache.put("packs", told | now)
    return [f"{name} holds {output.packs[name]}" for name in now if told.get(name) != now[name]]


def summary(course: Course, output: Output) -> list[str]:
    releases = output.schedule.releases
    lines = [f"{p}: {releases[p]}" for p in course.settings.pages if p in output.withholding]
    for lab in course.settings.labs:
        absent = [format_.called for page, format_ in output.unmade if page == lab]
        if releases[lab].out and WEB.for_students[0].of(lab) not in output.site:
            lines.append(f"{lab}: left out of the site until it is built")
        else:
            lines.append(
                f"{lab}: {releases[lab]}" + (f" (without {' or '.join(absent)})" if absent else "")
            )
    return lines
