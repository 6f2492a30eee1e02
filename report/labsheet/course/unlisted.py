"""Templates that no entry in the settings names, and that would be left out in silence."""

import re
from collections.abc import Iterator

from labsheet.errors import Place, Problem

from .layout import SETTINGS, TEMPLATES
from .settings import Course

_INCLUDED = re.compile(r"""<%[-+]?\s*(?:include|import|from|extends)\s+(?:["']([^"']*))?""")


def unlisted_templates(course: Course) -> Iterator[Problem]:
    folder = course.root / TEMPLATES
    pages = {path.name.removesuffix(".qmd.jinja"): path for path in folder.glob("*.qmd.jinja")}
    in_one_file = {name for name, lab in course.settings.labs.items() if lab.file}
    listed = course.sheets.keys() - in_one_file
    strays = sorted(name for name in pages.keys() - listed if name[:1].isalnum())
    if not strays or listed - {"index", *pages}:  # A misspelt entry has an error of its own.
        return
    texts = (path.read_text("utf-8", "replace") for path in folder.rglob("*.jinja"))
    # A name that is put together while the template runs is known only by its start.
    starts = tuple(start for text in texts for start in _INCLUDED.findall(text))
    for name in strays:
        if not pages[name].name.startswith(starts):
            cause = (
                f"`{name}` is written in {course.settings.labs[name].file}, so this has no effect."
                if name in in_one_file
                else f"This is not built. Add `{name}:` under `labs:` or `pages:` in {SETTINGS}."
            )
            message = f"{cause} To set it aside, start its name with _."
            yield Problem(Place(f"{TEMPLATES}/{pages[name].name}"), message)
