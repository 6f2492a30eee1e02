"""Putting a finished build in place, whole or not at all, and losing nothing that is not ours."""

import ctypes
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from labsheet.course.layout import INSTRUCTOR, SITE, WORK
from labsheet.errors import error
from labsheet.progress import Progress
from labsheet.system.cache import Cache, Files, write_tree, write_whole
from labsheet.system.fingerprints import bytes_state, path_state, tree_state

from .aside import keep_out_of_git, set_aside

_RECORD = f"{INSTRUCTOR}/.made.json"  # Not with the cache, which may be deleted.


def cache_of(root: Path) -> Cache:
    return Cache(root / WORK / "cache")


@contextmanager
def locked(root: Path, progress: Progress) -> Iterator[None]:
    """One build of a course at a time."""
    (root / WORK).mkdir(exist_ok=True)
    keep_out_of_git(root / WORK)
    lock = FileLock(root / WORK / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with progress.doing("Waiting for another build of this course"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def swap_in(root: Path, site: Files, instructor: Files) -> list[str]:
    """Returns what the user must be told."""
    if (root / SITE).is_symlink() or (root / SITE).is_file():
        raise error(
            "This must be an ordinary folder, which each build replaces. Move it away.", SITE
        )
    files = {f"{SITE}/{name}": data for name, data in site.items()}
    files |= {f"{INSTRUCTOR}/{name}": data for name, data in instructor.items()}
    new = {name: bytes_state(data) for name, data in files.items()}
    made = _read_record(root)
    present = {f"{SITE}/{name}": state for name, state in tree_state(root / SITE).items()}
    ours = {*new, *(name for name, _ in made)}
    present |= {
        n: path_state(root / n) for n in ours if n.startswith(INSTRUCTOR) and (root / n).is_file()
    }
    old = {name: state for name, state in present.items() if new.get(name) != state}
    notes = set_aside(root, present, new, made)

    _write_record(root, made | set(new.items()))  # First, in case this build is killed.
    for name in files:
        if name.startswith(INSTRUCTOR) and present.get(name) != new[name]:
            write_whole(root / name, files[name])
    for name in old.keys() - new.keys():
        if name.startswith(INSTRUCTOR):
            (root / name).unlink(missing_ok=True)
    keep_out_of_git(root / INSTRUCTOR)
    if any(
        present.get(name) != new.get(name) for name in {*present, *new} if name.startswith(SITE)
    ):
        _replace_site(root, site)
        cache_of(root).put("last-site", site)
    _write_record(root, set(new.items()))
    return notes


def restore_site(root: Path) -> None:
    """Put the last good site back after Quarto, which empties the folder before it calls us."""
    if not any((root / SITE).glob("*")) and (site := cache_of(root).get("last-site")):
        _replace_site(root, site)


def _replace_site(root: Path, site: Files) -> None:
    staged, retired = root / WORK / "next-site", root / WORK / "old-site"
    for folder in (staged, retired):
        shutil.rmtree(folder, ignore_errors=True)
    write_tree(staged, site)
    if not _exchange(staged, root / SITE):
        # For an instant there is no site at all, but there is never a mixed one.
        with suppress(FileNotFoundError):
            (root / SITE).rename(retired)
        staged.rename(root / SITE)
    for folder in (staged, retired):
        shutil.rmtree(folder, ignore_errors=True)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform == "win32":
        return False
    system, names = ctypes.CDLL(None), (bytes(first), bytes(second))
    exchange, here = 2, -100  # RENAME_EXCHANGE (RENAME_SWAP on macOS), and AT_FDCWD.
    if hasattr(system, "renameat2"):
        return bool(system.renameat2(here, names[0], here, names[1], exchange) == 0)
    return hasattr(system, "renamex_np") and system.renamex_np(*names, exchange) == 0


def _read_record(root: Path) -> set[tuple[str, str]]:
    try:
        return {(name, state) for name, state in json.loads((root / _RECORD).read_bytes())}
    except (OSError, ValueError, TypeError):
        return set()


def _write_record(root: Path, made: set[tuple[str, str]]) -> None:
    write_whole(root / _RECORD, json.dumps(sorted(made)).encode())
