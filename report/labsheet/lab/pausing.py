"""Leaving checkpoints: copies of the lab's process, from which a later run can go on.

A copy has all the lab's variables, but none of its threads, and it shares what it has open. Files
that are only read are opened afresh. With anything else of the kind, a step leaves no checkpoint.
"""

import importlib
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from labsheet.system import worker

from .background import (
    dismiss_joblib,
    memory_maps,
    programs,
    shares_memory,
    still_progress_bars,
    threads,
)
from .printout import printout
from .task import Pause, Task
from .view import View, forget_access
from .watch import Watch

MOST_WRITTEN = 200_000_000  # Bytes of the lab's own files, which a checkpoint holds in memory.
LEAST_GAIN = 0.03  # Seconds. A checkpoint costs about as much.
WORTH_NEW_POOL = 10  # Seconds of work. Starting joblib's programs again can take three.

_Open = tuple[int, int]  # A descriptor, and the inode that it stands for.


@dataclass(frozen=True)
class _Surroundings:
    """What the lab has done outside its memory."""

    files: dict[str, tuple[int, bytes]]  # The mode and content of what it made, parents first.
    reading: dict[_Open, tuple[Path, int]]  # Each file, and how far it has been read.
    folder: Path

    def restore(self) -> None:
        for name, (mode, data) in self.files.items():
            if stat.S_ISDIR(mode):
                Path(name).mkdir(exist_ok=True)
            else:
                Path(name).unlink(missing_ok=True)  # It may be a link to the course's own.
                Path(name).write_bytes(data)
                Path(name).chmod(mode)
                forget_access(name)
        for opened in self.reading.keys() & _descriptors():  # A fork closes some, such as fonts.
            file, offset = self.reading[opened]
            os.lseek(fresh := os.open(file, os.O_RDONLY), offset, os.SEEK_SET)
            os.dup2(fresh, opened[0], inheritable=False)
            os.close(fresh)
        os.chdir(self.folder)


class Pauser:
    def __init__(self, view: View, watch: Watch) -> None:
        self._view, self._watch = view, watch
        self._since, self._seconds = time.monotonic(), 0.0
        self._note_start()

    def _note_start(self) -> None:
        self._given = {name: status.st_ino for name, status in _walk(self._view.scratch)}
        self._descriptors, self._threads = _descriptors(), threads()

    def after(
        self, steps: int, task: Task, describe: Callable[[int, float, float], Pause]
    ) -> Task | None:
        """Pause if it is due. Returns a task only in a later run, which goes on with that."""
        gained = time.monotonic() - self._since
        if gained < (LEAST_GAIN if steps in task.pause_at else task.pause_after):
            return None
        if steps in task.pause_at or gained > WORTH_NEW_POOL:
            dismiss_joblib()
        if not (left := self._surroundings()):
            return None
        self._seconds += gained
        self._watch.finish()
        resumed = worker.pause(describe(steps, self._seconds, gained))
        self._since = time.monotonic()
        if not resumed:
            return None
        self._view = resumed[1]
        self._watch.go_on_in(self._view)
        printout().go_on()
        self._note_start()
        self._descriptors -= left.reading.keys()
        try:
            left.restore()
        except OSError:  # The parent then does without this checkpoint.
            os._exit(1)
        importlib.invalidate_caches()
        return cast(Task, resumed[0])

    def _surroundings(self) -> _Surroundings | None:
        """None if a copy of the process could not be given the same."""
        still_progress_bars()
        if threads() > self._threads or _shares(self._view) or not printout().is_empty():
            return None
        with suppress(OSError):
            reading = {each: _place_in(each[0]) for each in _descriptors() - self._descriptors}
            if (files := self._made()) is not None:
                return _Surroundings(files, reading, Path.cwd())
        return None

    def _made(self) -> dict[str, tuple[int, bytes]] | None:
        found = dict(_walk(self._view.scratch))
        written = {str(self._view.folder / name) for name in self._watch.written}
        made = {n: s for n, s in found.items() if n in written or s.st_ino != self._given.get(n)}
        plain = all(stat.S_ISREG(s.st_mode) or stat.S_ISDIR(s.st_mode) for s in made.values())
        small = sum(status.st_size for status in made.values()) < MOST_WRITTEN
        if self._given.keys() - found.keys() or not (plain and small):
            return None
        files = {}
        for name, status in made.items():
            is_file = stat.S_ISREG(status.st_mode)
            files[name] = (status.st_mode, Path(name).read_bytes() if is_file else b"")
            if is_file:  # The lab did not read it.
                os.utime(name, ns=(status.st_atime_ns, status.st_mtime_ns))
        return files


def _walk(folder: Path | str) -> Iterator[tuple[str, os.stat_result]]:
    for entry in list(os.scandir(folder)):
        yield entry.path, entry.stat(follow_symlinks=False)
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)


def _descriptors() -> set[_Open]:
    # The listing has one of its own, which is closed by the time that it is looked at.
    numbers = [
        int(link.name) for link in list(Path("/proc/self/fd").iterdir()) if link.is_symlink()
    ]
    return {(number, os.fstat(number).st_ino) for number in numbers}


def _place_in(descriptor: int) -> tuple[Path, int]:
    """Raises OSError unless it only reads a plain file, which still has its name."""
    link = Path(f"/proc/self/fd/{descriptor}")
    file = link.readlink()
    if not (file.is_file() and file.samefile(link)) or link.lstat().st_mode & stat.S_IWUSR:
        raise OSError
    return file, os.lseek(descriptor, 0, os.SEEK_CUR)


def _shares(view: View) -> bool:
    """Whether it has programs running, or memory that is shared or is a file of the view."""
    return shares_memory() or str(view.scratch) in memory_maps() or bool(programs())
