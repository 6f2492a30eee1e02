"""`labsheet new`: a course folder that builds, and that GitHub can check and publish."""

import re
import sys
from pathlib import Path
from textwrap import indent

from labsheet.commands.scaffold.files import created, filled, refuse_existing
from labsheet.course.dates import local_zone
from labsheet.course.layout import SETTINGS
from labsheet.course.yaml_text import dump, load
from labsheet.errors import error
from labsheet.system.portable import as_typed

from .requirement import own_requirement, pinned_libraries
from .starter import starter_files

README = "README.md"
WORKFLOW = ".github/workflows/publish.yml"


def new_course(folder: Path, empty: bool) -> list[str]:
    """Write the course, and return what to tell its author."""
    if folder.exists() and not folder.is_dir():
        raise error(f"{folder} is a file. Name a folder, new or not, for the course.")
    if (folder / SETTINGS).exists():
        raise error(
            f"{folder} already has a {SETTINGS}, so nothing was written. Name a new folder."
        )
    starter = starter_files()
    model = load(starter.pop(SETTINGS).read_text(encoding="utf-8"), SETTINGS)
    requirement = own_requirement()
    words = re.sub(r"[-_\s]+", " ", folder.resolve().name).strip() or "Labs"
    values = {
        "title": (title := words[0].upper() + words[1:]),
        "title_line": dump({"title": title}).strip(),
        "zone": local_zone(),
        "project": dump({"project": model["project"]}).strip(),
        "labs": indent(dump({"labs": None if empty else model["labsheet"]["labs"]}), "  ").rstrip(),
        "requirement": requirement,
        "libraries": pinned_libraries(),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    files: dict[str, str | bytes | Path] = {
        SETTINGS: filled("course/settings.yml", **values),
        README: filled("course/README.md", **values),
        ".gitignore": filled("course/gitignore"),
        "requirements.txt": filled("course/requirements.txt", **values),
        WORKFLOW: filled("course/workflow.yml", **values),
        **requirement.files,
        **({} if empty else starter),
    }
    # A repository just made on GitHub has a README, and the course works without ours.
    if kept_readme := (folder / README).exists():
        del files[README]
    refuse_existing(folder, files, "Move it away, or name a new folder.")
    with created(folder, files):
        return filled(
            "course/next-steps.txt",
            folder=as_typed(str(folder)),
            empty=empty,
            kept_readme=kept_readme,
            requirement=requirement,
        ).splitlines()
