"""The three labs that a new course holds. They are this project's own course."""

from pathlib import Path

from labsheet.course.layout import SCRIPTS, SETTINGS, TEMPLATES
from labsheet.errors import error
from labsheet.system.fingerprints import PACKAGE, files_under

# Where a wheel has them; pyproject.toml puts them there.
PACKAGED = "commands/new/course"
# An editable install runs from the checkout, where the package is in report/.
CHECKOUT = PACKAGE.parent.parent


def starter_files() -> dict[str, Path]:
    """Its settings, scripts, templates and data, by their names in a course."""
    for home in (PACKAGE / PACKAGED, CHECKOUT):
        if (home / SETTINGS).is_file():
            paths = [home / SETTINGS, *sorted((home / SCRIPTS).glob("*.py"))]
            paths += [*files_under(home / TEMPLATES), *files_under(home / "data")]
            return {p.relative_to(home).as_posix(): p for p in paths if not p.name.startswith(".")}
    raise error("This copy of labsheet lacks its three labs. Install it again with pip.")
