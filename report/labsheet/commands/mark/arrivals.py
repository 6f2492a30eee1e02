"""The files that were handed in. Nothing is unpacked, and nothing is read beyond a limit."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from labsheet.errors import error

MOST_FILE = 50_000_000  # Bytes of one notebook, or of one student's own zip.
MOST_UNPACKED = 2_000_000_000  # Of all the notebooks and students' zips together.
MOST_FILES = 20_000
MOST_LISTING = 4_000_000  # Bytes of a zip's table of contents, which is read whole.
_CHUNK = 1_000_000


class UnreadableError(Exception):
    """Of one student's file. Its message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Arrival:
    parts: tuple[str, ...]  # Of its name, within the folder or the zip. Never used as a path.
    size: int
    open: Callable[[], IO[bytes]]
    source: str = ""  # The folder or zip that it came in, if several were named.
    turn: int = 0  # Of that source among them.

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.source, *self.parts)))

    @property
    def suffix(self) -> str:
        return self.parts[-1].rpartition(".")[2].lower()

    def read(self) -> bytes:
        too_large = UnreadableError(f"is larger than {MOST_FILE // 10**6} MB")
        if self.size > MOST_FILE:
            raise too_large
        try:
            with self.open() as file:
                chunks = iter(partial(file.read, _CHUNK), b"")
                data = b"".join(islice(chunks, MOST_FILE // _CHUNK + 1))
        except UnreadableError:
            raise
        except Exception:  # Damage and passwords surface from zipfile as a dozen different types.
            raise UnreadableError("cannot be opened: it is damaged or has a password") from None
        if len(data) > MOST_FILE:
            raise too_large
        return data


def arrivals_in(paths: list[Path], stack: ExitStack) -> list[Arrival]:
    """They can be read until `stack` is closed."""
    found: list[Arrival] = []
    for turn, path in enumerate(paths):
        if not path.exists():
            raise error("There is no such folder or file.", str(path))
        within = path.parent if path.suffix.lower() == ".ipynb" else path
        source = within.as_posix() if len(paths) > 1 else ""
        try:
            listed = islice(_listed(path, stack), MOST_FILES + 1)
            found += (replace(arrival, source=source, turn=turn) for arrival in listed)
        except UnreadableError as fault:
            raise error(f"This {fault}. Download it again, or unpack it.", str(path)) from None
        size = sum(a.size for a in found if a.suffix in ("ipynb", "zip") and a.size <= MOST_FILE)
        if len(found) > MOST_FILES or size > MOST_UNPACKED:
            limit = f"{MOST_FILES:,} files or {MOST_UNPACKED // 10**9} GB of notebooks"
            raise error(f"This holds more than {limit}. Take out what is not needed.", str(path))
    return found


def notebooks_in(zipped: Arrival) -> list[Arrival]:
    """Of a student who handed in the whole pack."""
    inner = [a for a in _members(io.BytesIO(zipped.read())) if a.suffix == "ipynb"]
    if sum(arrival.size for arrival in inner) > MOST_FILE or len(inner) > 20:
        raise UnreadableError(f"holds more than 20 notebooks or {MOST_FILE // 10**6} MB of them")
    return inner


def _listed(path: Path, stack: ExitStack) -> Iterator[Arrival]:
    if path.is_dir():
        for file in path.rglob("*"):
            parts = _parts(file.relative_to(path).as_posix())
            if parts and file.is_symlink():
                yield Arrival(parts, 0, partial(_refuse, "is a link, and not a file"))
            elif parts and file.is_file():
                yield Arrival(parts, file.stat().st_size, partial(io.FileIO, file))
    elif path.suffix.lower() == ".ipynb":
        yield Arrival(_parts(path.name), path.stat().st_size, partial(io.FileIO, path))
    else:
        yield from _members(stack.enter_context(path.open("rb")))


def _members(file: IO[bytes]) -> Iterator[Arrival]:
    try:
        archive = zipfile.ZipFile(_Bounded(file))
    except UnreadableError:
        raise
    except Exception:
        raise UnreadableError("is not a zip, or is damaged") from None
    for entry in archive.infolist():
        if (parts := _parts(entry.filename)) and not entry.is_dir():
            # zipfile puts no limit on what the other methods expand to.
            plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            refuse = partial(_refuse, "is compressed in an unusual way")
            yield Arrival(parts, entry.file_size, partial(archive.open, entry) if plain else refuse)


class _Bounded:
    """A zip's file, from which a huge table of contents cannot be read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > MOST_LISTING:
            raise UnreadableError("lists too many files")
        return self._file.read(size)


def _refuse(why: str) -> IO[bytes]:
    raise UnreadableError(why)


def _parts(name: str) -> tuple[str, ...]:
    """Nothing for what editors and systems leave about."""
    name = re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", unicodedata.normalize("NFC", name))
    parts = tuple(part[:200] for part in re.split(r"[/\\]", name) if part.strip(". "))
    hidden = any(part.startswith((".", "__MACOSX", "__pycache__")) for part in parts[:-1])
    return () if hidden or "".join(parts[-1:]).startswith(("._", ".DS_", "~$")) else parts
