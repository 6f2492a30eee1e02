"""A private copy of the course, in which one run takes place.

Nothing that a lab writes there reaches the course or another run. The copy also tells what was
read, by whatever program: each file starts with an ancient time of access, which reading resets.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from labsheet.system.cache import write_tree

MOST_COPIED = 200_000_000  # Bytes. Beyond that, the largest files are linked.
LEVELS = 3  # Of folders above the course, for paths such as ../data.
LONG_AGO = 10**18  # Nanoseconds.


@dataclass(frozen=True)
class View:
    folder: Path
    scratch: Path  # Holds the folder, with links to the course's neighbours around it.
    root: Path  # The course itself.
    names: tuple[str, ...]  # Of its files.
    neighbours: tuple[Path, ...]
    tells_reads: bool  # Some disks keep no times of access.

    @property
    def temporary(self) -> Path:
        return self.scratch / "tmp"


@contextmanager
def view_of(
    root: Path,
    found: Mapping[str, os.stat_result] | None,
    over: Mapping[str, bytes],
    scratch: Path,
) -> Iterator[View]:
    """The files `found` in the course, with `over` laid over them. With None, only those.

    A run that resumes another needs the `scratch` of that one, since it knows those paths.
    """
    with _emptied_after(scratch):
        above = [*reversed(root.parents[:LEVELS]), root]
        folder = scratch.joinpath("view", *(path.name for path in above[1:]))
        folder.mkdir(parents=True)
        (scratch / "tmp").mkdir()
        for name in [n for n in (*(found or ()), *over) if n.endswith("/")]:
            (folder / name).mkdir(parents=True, exist_ok=True)
        sizes = {n: s.st_size for n, s in (found or {}).items() if n[-1] != "/" and n not in over}
        _copy(root, folder, sizes)
        write_tree(folder, files := {n: data for n, data in over.items() if n[-1] != "/"})
        neighbours = () if found is None else tuple(_link_neighbours(root, folder))
        for path in (*(folder / name for name in (*sizes, *files)), *neighbours):
            forget_access(path)
        yield View(folder, scratch, root, (*sizes, *files), neighbours, _tells_reads(scratch))


@contextmanager
def _emptied_after(scratch: Path) -> Iterator[None]:
    try:
        yield
    finally:
        with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as bin_:
            for path in list(scratch.iterdir()):
                with suppress(OSError):  # The bin itself, and what Windows still has open.
                    path.rename(Path(bin_, path.name))


def forget_access(path: Path | str) -> None:
    with suppress(OSError, NotImplementedError):
        os.utime(path, ns=(LONG_AGO, LONG_AGO), follow_symlinks=not Path(path).is_symlink())
        if os.lstat(path).st_atime_ns != LONG_AGO:  # Asking may have followed a link.
            os.utime(path, ns=(LONG_AGO, LONG_AGO), follow_symlinks=False)


def _copy(root: Path, folder: Path, sizes: Mapping[str, int]) -> None:
    total = 0
    for name in sorted(sizes, key=sizes.__getitem__):
        total += sizes[name]
        with suppress(OSError):
            if total > MOST_COPIED:
                (folder / name).symlink_to(root / name)
                continue
        with suppress(FileNotFoundError, PermissionError):  # The lab could not read it either.
            shutil.copy(root / name, folder / name)


def _link_neighbours(root: Path, folder: Path) -> Iterator[Path]:
    if os.utime not in os.supports_follow_symlinks:  # Windows: a link could not tell of its use.
        return
    for real, copy in zip(root.parents[:LEVELS], folder.parents, strict=False):
        with suppress(OSError):  # Unreadable, or a disk that allows no links.
            for neighbour in real.iterdir():
                if not (root.is_relative_to(neighbour) or folder.is_relative_to(neighbour)):
                    (copy / neighbour.name).symlink_to(neighbour, neighbour.is_dir())
                    yield copy / neighbour.name


def _tells_reads(scratch: Path) -> bool:
    if sys.platform == "win32":  # It notes reads late, and its virus scanner reads every new file.
        return False
    (probe := scratch / "probe").write_bytes(b"?")
    forget_access(probe)
    probe.read_bytes()
    return probe.stat().st_atime_ns != LONG_AGO
