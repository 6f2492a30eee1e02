"""The lab pack: a zip of the starter notebook and all that it needs to run."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from labsheet.course.layout import SCRIPTS, TEMPLATES, script_file
from labsheet.course.script import modules_imported
from labsheet.quarto.project import find_file
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.fingerprints import files_under, libraries, providers
from labsheet.worksheet.edition import Placed, Shown

from .notebook import given_steps
from .page import Sheet

_README = """\
{title}

You need Python 3.11 or later. Open a terminal in this folder and run

    python -m pip install -r requirements.txt
    python -m jupyterlab {lab}.ipynb

Keep the notebook in this folder: it reads the files beside it.
"""


def library_files() -> Files:
    folder = programs.package_folder("labstats")
    return {p.relative_to(folder.parent).as_posix(): p.read_bytes() for p in files_under(folder)}


def files_read(sheet: Sheet) -> list[str]:
    """The course's files that a student needs, and may have."""
    edition, results = sheet.edition, sheet.results
    shown = [block.step for block in edition.blocks if isinstance(block, Shown | Placed)]
    visible = [step for steps in given_steps(results, shown).values() for step in steps]
    needed = {name for step in visible for name in step.reads}
    # An exercise may ask for a file that only its withheld solution goes on to read.
    prose = edition.fill(edition.markdown)
    needed |= {name for step in results.steps for name in step.reads if Path(name).name in prose}
    library = programs.package_folder("labstats")
    return sorted(
        name
        for name in needed - {script_file(results.lab)}
        if not (sheet.root / name).is_relative_to(library) and not name.endswith(".jinja")
    )


def data_notices(root: Path) -> list[str]:
    """The credits and licences that must travel with the data."""
    named = (p for p in root.glob("data/*") if re.search(r"licen[cs]e|^readme\.", p.name, re.I))
    return sorted(f"data/{path.name}" for path in named if path.is_file())


def pack(sheet: Sheet, starter: bytes, title: str, folder: Path | None = None) -> bytes:
    """`folder` is where the lab ran, if that was not the course itself."""
    lab, root = sheet.edition.page, sheet.root
    files = library_files()
    for name in files_read(sheet):
        # A module beside the script must be beside the notebook.
        place = name.removeprefix(f"{SCRIPTS}/") if name.endswith(".py") else name
        files[place] = ((folder or root) / name).read_bytes()
    files |= {name: (root / name).read_bytes() for name in data_notices(root)}
    for name in re.findall(r"!\[[^\]]*\]\(([^)\s]+)", starter.decode()):
        if picture := find_file(root, name):
            files[name.removeprefix(f"{TEMPLATES}/")] = picture.read_bytes()
    code = [step.source for step in sheet.results.steps]
    code += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    files[f"{lab}.ipynb"] = starter
    files["requirements.txt"] = "".join(f"{line}\n" for line in _requirements(code)).encode()
    files["README.txt"] = _README.format(title=title, lab=lab).encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # Dated 1980, so that equal packs have equal bytes.
            entry.external_attr = 0o100644 << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=3)
    return archive.getvalue()


def _requirements(code: Iterable[str]) -> list[str]:
    found = providers(modules_imported(code), libraries())
    releases = {name.replace("_", "-"): ".".join(v.split(".")[:2]) for name, v in found.items()}
    return [
        "jupyterlab",
        *(f"{name}>={releases[name]}" for name in sorted(releases, key=str.lower)),
    ]
