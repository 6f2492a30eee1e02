"""Where a pack's files lie, so that the code's own paths lead to them."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from labsheet.course.sources import Sources
from labsheet.system.cache import Files

from .cells import Plan, restoring


@dataclass(frozen=True)
class Layout:
    files: Files  # Named from the course's folder, as is `folder`.
    folder: str  # The notebook's, ending in a slash unless it is the course's own.
    opening: str  # Code that gives a notebook what a script has by being a file.

    @property
    def top(self) -> str:
        """The folders that hold everything, and that the pack can do without."""
        folders = (name.split("/")[:-1] for name in (self.folder, *self.files))
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))
        return "".join(f"{parts[0]}/" for parts in shared)


def layout_of(sources: Sources, plans: Sequence[Plan], files: Files) -> Layout:
    folder = f"{sources.folder}/".lstrip("/")
    home = f"{posixpath.dirname(sources.files[0])}/".lstrip("/")
    cells = [cell for plan in plans for cell in plan.cells]
    script = PurePosixPath(posixpath.relpath(sources.files[0], folder or "."))
    modules = [name for name in files if name.endswith(".py") and name.startswith(home)]
    opening, placed = [], dict(files)
    if home != folder and any(b"__file__" in files[name] for name in modules):
        opening += ["import sys", f"sys.path.insert(0, {str(script.parent)!r})"]
    else:  # A module beside the script must be beside the notebook.
        placed |= {folder + name.removeprefix(home): placed.pop(name) for name in modules}
    if script.suffix == ".py" and any("__file__" in cell.code for cell in cells):
        opening += ["import os", f"__file__ = os.path.abspath({str(script)!r})"]
        placed |= {home: b""} if home != folder else {}
    for cell in cells:
        placed |= {folder + name: data for name, data in restoring(cell)[1].items()}
    return Layout(placed, folder, "\n".join(opening))
