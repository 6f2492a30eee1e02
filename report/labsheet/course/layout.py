"""Where things are in a course folder."""

import re
from pathlib import Path

from labsheet.errors import error, suggest

SETTINGS = "_quarto.yml"
SCRIPTS = "analysis/labs"
LABS = "labs"  # Where an imported lab gets a folder of its own.
TEMPLATES = "templates"
SNAPSHOTS = "snapshots"
SITE = "_site"
INSTRUCTOR = "_instructor"
WORK = ".labsheet"


def script_file(lab: str) -> str:
    return f"{SCRIPTS}/{lab}.py"


def template_file(page: str) -> str:
    return f"{TEMPLATES}/{page}.qmd.jinja"


def find_file(root: Path, name: str) -> Path | None:
    """A file that a page names, in the course folder or beside the templates."""
    if not (Path(name).is_absolute() or ".." in Path(name).parts):
        for path in (root / name, root / TEMPLATES / name):
            if len(name) < 250 and path.is_file():
                return path
    return None


def sheet_named(name: str) -> str:
    """The lab or page that a file or folder of this name, or a link to one, would belong to."""
    found = re.match(r"(?:\.?/)?([\w-]+?)(?:(?:-solutions)?\.\w|_files(?:/|$))", name)
    return found[1] if found else ""


def find_course(start: Path) -> Path:
    """The course that `start` is in."""
    for folder in (start, *start.parents):
        if (folder / SETTINGS).is_file():
            return folder.resolve()
    raise error(
        f"There is no {SETTINGS} here. Run this in a course folder, "
        "or start one with `labsheet new DIR`."
    )


def read_source(root: Path, name: str) -> str:
    """A script, template or settings file, which must be UTF-8."""
    try:
        return (root / name).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        path = root / name
        hint = suggest(path.name, (other.name for other in path.parent.glob(f"*{path.suffix}")))
        raise error(
            f"This file is missing. Create it, or mend the name. {hint}".strip(), name
        ) from None
    except UnicodeDecodeError as fault:
        line = fault.object[: fault.start].count(b"\n") + 1
        raise error("This file is not UTF-8. Save it again as UTF-8.", name, line) from None
