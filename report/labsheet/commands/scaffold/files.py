"""Filling the texts that a course starts from, and writing all of them or none."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import jinja2

from labsheet.errors import Place, Problem, error, stop_on

from .literals import assignment, call

# A file's text, its bytes, or another file to copy.
Contents = Mapping[str, str | bytes | Path]


def filled(name: str, /, **values: object) -> str:
    """A text from `texts/`. Its delimiters clash with neither a worksheet's nor Python's."""
    environment = jinja2.Environment(
        "[%", "%]", "[=", "=]", "[#", "#]",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("texts")),
    )  # fmt: skip
    return environment.get_template(f"{name}.in").render(values, assignment=assignment, call=call)


def refuse_existing(root: Path, names: Iterable[str], remedy: str) -> None:
    stop_on(
        Problem(Place(name), f"This file already exists, so nothing was written. {remedy}")
        for name in names
        if (root / name).exists() or (root / name).is_symlink()
    )


@contextmanager
def created(root: Path, files: Contents) -> Iterator[None]:
    """Create `files`, and take them away again if that or the block fails."""
    try:
        with ExitStack() as undo:
            for name, content in files.items():
                _create(root / name, content, undo)
            yield
            undo.pop_all()
    except OSError as fault:
        place = fault.filename or root
        raise error(f"Cannot write {place}: {fault.strerror}. Nothing was changed.") from None


def _create(path: Path, content: str | bytes | Path, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(_remove_if_empty, folder)
    with path.open("xb") as file:
        undo.callback(path.unlink)
        if isinstance(content, Path):
            with content.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(content.encode() if isinstance(content, str) else content)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
