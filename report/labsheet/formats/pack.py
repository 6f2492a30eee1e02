"""The lab pack: a zip of the starter notebook and all that it needs to run."""

import io
import re
import zipfile
from collections.abc import Iterable
from importlib.metadata import metadata

from labsheet.course.script import modules_imported
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.fingerprints import bytes_state, files_under, libraries, providers
from labstats.file_formats import FORMATS, TEXT, Format, format_of

from .alone import with_fetching
from .notebook import notebook
from .sheet import Made, Sheet

_README = """\
{title}

{needs}

    python -m pip install -r requirements.txt
    python -m jupyterlab {lab}.ipynb

{keep}
"""


def produce(sheet: Sheet, solutions: bool) -> Made:
    page, root = sheet.page(solutions, "ipynb"), sheet.course.root
    book = notebook(sheet, page, solutions)
    own = sheet.own_pictures(page)
    pictures = {address: (root / name).read_bytes() for address, name in own.items()}
    inputs = {name: bytes_state(pictures[address]) for address, name in own.items()}
    if solutions and not sheet.site_url:
        return Made((book,), inputs=inputs)
    drawn = {name: png for name, png in sheet.figures().items() if f"({name})".encode() in book}
    # The solutions' pictures are not in the pack.
    beside = ["labstats/__init__.py", *({} if solutions else pictures | drawn)]
    needed = [*sheet.kit.files, *(sheet.kit.folder + name for name in beside)]
    wanted = requirements([step.source for step in sheet.results.steps], sheet.kit.files)
    book = with_fetching(book, sheet, needed, wanted)
    if solutions:
        return Made((book,), inputs=inputs)
    given = tuple(map(bytes_state, [*sheet.kit.files.values(), *library_files().values()]))
    pack = _pack(sheet, book, pictures | drawn, wanted)
    return Made((book, pack), inputs=inputs, given=given)


def library_files() -> Files:
    folder = programs.package_folder("labstats")
    return {p.relative_to(folder.parent).as_posix(): p.read_bytes() for p in files_under(folder)}


def _pack(sheet: Sheet, starter: bytes, pictures: Files, wanted: list[str]) -> bytes:
    lab, folder = sheet.worksheet.name, sheet.kit.folder
    beside = library_files() | pictures | {f"{lab}.ipynb": starter}
    files = {folder + name: data for name, data in beside.items()} | sheet.kit.files
    files["requirements.txt"] = "".join(f"{line}\n" for line in wanted).encode()
    needs, keep = (
        sheet.language.say("pack-needs", version=_python_for(wanted)),
        sheet.language.say("pack-keep"),
    )
    readme = _README.format(
        title=sheet.course.title_of(lab), lab=folder + lab, needs=needs, keep=keep
    )
    files["README.txt"] = readme.encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # Dated 1980, so that equal packs have equal bytes.
            entry.external_attr = (0o40755 if name.endswith("/") else 0o100644) << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=3)
    return archive.getvalue()


def _python_for(wanted: list[str]) -> str:
    """The oldest Python on which these releases of the libraries can be installed."""
    names = (line.partition(">=")[0] for line in wanted if ">=" in line)
    needs = " ".join(
        need for name in names for need in metadata(name).get_all("Requires-Python", [])
    )
    return f"3.{max([11, *map(int, re.findall(r'>= *3[.]([0-9]+)', needs))])}"


def requirements(steps: list[str], given: Files) -> list[str]:
    """What the lab's code and labstats import, but only the readers that its own files need."""

    def imported(files: Files) -> set[str]:
        code = (data for name, data in files.items() if name.endswith(".py"))
        return modules_imported(data.decode(errors="replace") for data in code)

    def readers(kinds: Iterable[Format]) -> set[str]:
        return {library.split(".")[0] for kind in kinds for library in kind.libraries}

    modules = imported(library_files()) - readers(FORMATS) | readers([TEXT])
    modules |= readers(format_of(name, data) for name, data in given.items())
    found = providers(modules | imported(given) | modules_imported(steps), libraries())
    releases = {name.replace("_", "-"): ".".join(v.split(".")[:2]) for name, v in found.items()}
    return [
        "jupyterlab",
        *(f"{name}>={releases[name]}" for name in sorted(releases, key=str.lower)),
    ]
