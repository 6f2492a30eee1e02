"""The lab pack: a zip of the starter notebook and all that it needs to run."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from labsheet.course.layout import SCRIPTS, script_file
from labsheet.course.script import modules_imported
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.fingerprints import bytes_state, files_under, libraries, path_state, providers
from labsheet.worksheet.model import Placed, Prose, Shown

from .notebook import given_steps, notebook
from .sheet import Made, Sheet

_README = """\
{title}

{needs}

    python -m pip install -r requirements.txt
    python -m jupyterlab {lab}.ipynb

{keep}
"""


def produce(sheet: Sheet, solutions: bool, folder: Path | None = None) -> Made:
    page, root = sheet.page(solutions), sheet.course.root
    book = notebook(sheet, page, solutions)
    if solutions:
        return Made((book,))
    pictures = sheet.own_pictures(page)
    inputs = {n: path_state(root / n) for n in ("data", *data_notices(root), *pictures.values())}
    given = [path_state(root / name) for name in files_read(sheet) if not name.endswith(".py")]
    given += map(bytes_state, library_files().values())
    return Made((book, _pack(sheet, book, pictures, folder)), inputs=inputs, given=tuple(given))


def library_files() -> Files:
    folder = programs.package_folder("labstats")
    return {p.relative_to(folder.parent).as_posix(): p.read_bytes() for p in files_under(folder)}


def files_read(sheet: Sheet) -> list[str]:
    """The course's files that a student needs, and may have."""
    pieces, results = list(sheet.worksheet.pieces()), sheet.results
    shown = [block.step for block in pieces if isinstance(block, Shown | Placed)]
    visible = [step for steps in given_steps(results, shown).values() for step in steps]
    needed = {name for step in visible for name in step.reads}
    # An exercise may ask for a file that only its withheld solution goes on to read.
    prose = "".join(piece.text for piece in pieces if isinstance(piece, Prose))
    needed |= {name for step in results.steps for name in step.reads if Path(name).name in prose}
    library = programs.package_folder("labstats")
    return sorted(
        name
        for name in needed - {script_file(results.lab)}
        if not (sheet.course.root / name).is_relative_to(library) and not name.endswith(".jinja")
    )


def data_notices(root: Path) -> list[str]:
    """The credits and licences that must travel with the data."""
    named = (p for p in root.glob("data/*") if re.search(r"licen[cs]e|^readme\.", p.name, re.I))
    return sorted(f"data/{path.name}" for path in named if path.is_file())


def _pack(sheet: Sheet, starter: bytes, pictures: dict[str, str], folder: Path | None) -> bytes:
    """`folder` is where the lab ran, if that was not the course itself."""
    lab, root = sheet.worksheet.name, sheet.course.root
    files = library_files()
    for name in files_read(sheet):
        # A module beside the script must be beside the notebook.
        place = name.removeprefix(f"{SCRIPTS}/") if name.endswith(".py") else name
        files[place] = ((folder or root) / name).read_bytes()
    files |= {name: (root / name).read_bytes() for name in data_notices(root)}
    files |= {address: (root / name).read_bytes() for address, name in pictures.items()}
    code = [step.source for step in sheet.results.steps]
    code += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    files[f"{lab}.ipynb"] = starter
    files["requirements.txt"] = "".join(f"{line}\n" for line in _requirements(code)).encode()
    needs, keep = sheet.language.say("pack-needs", version="3.11"), sheet.language.say("pack-keep")
    readme = _README.format(title=sheet.course.title_of(lab), lab=lab, needs=needs, keep=keep)
    files["README.txt"] = readme.encode()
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
