"""Noticing saves, and telling the author's from the files that a running lab writes."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from threading import Event, Lock, Thread

import watchfiles

from labsheet.course.layout import SETTINGS
from labsheet.system.dependence import TREE
from labsheet.system.fingerprints import path_state
from labsheet.system.inventory import is_unseen

MOST_ECHOES = 3
_AUTHORED = (SETTINGS, ".py", ".ipynb", ".qmd", ".jinja", ".bib", ".css", ".scss")


class Saves:
    """A lab runs in a copy of the course, but can reach the course itself by a whole path.

    So a change to other files than the author's, in the course of a build, may be that build's
    echo. The first is taken for a save. Further ones are held until the build ends.
    """

    def __init__(self, root: Path, saved: Callable[[set[Path]], None]) -> None:
        self._root, self._saved = root, saved
        self._lock, self._stop = Lock(), Event()
        self._watchers: dict[tuple[Path, bool], Thread] = {}
        self._outside: dict[Path, bool] = {}  # Each input, and whether all below it counts.
        self._states: dict[Path, str] = {}
        self._held: set[Path] = set()
        self._echoes, self._ended = 0, 0.0

    def watch(self, inputs: Iterable[str] = ()) -> None:
        """The course, and those of a build's `inputs` that lie outside it."""
        self._listen(self._root, recursive=True)
        for name in inputs:
            path, whole = Path(name.removeprefix(TREE)), name.startswith(TREE)
            if path.is_absolute() and not path.is_relative_to(self._root):
                self._outside |= {path: whole or self._outside.get(path, False)}
                self._listen(path if path.is_dir() else path.parent, whole)

    def _listen(self, folder: Path, recursive: bool) -> None:
        def listen(polling: bool | None = None) -> None:
            try:
                for changes in watchfiles.watch(
                    folder,
                    step=10,  # Milliseconds of quiet that end a save.
                    debounce=200,
                    recursive=recursive,
                    stop_event=self._stop,
                    force_polling=polling,
                    ignore_permission_denied=True,
                ):
                    self.notice({Path(path) for _, path in changes})
            except OSError:  # The system limits how much may be watched.
                if folder.is_dir() and not polling:
                    listen(polling=True)

        if (key := (folder, recursive)) not in self._watchers and folder.is_dir():
            self._watchers[key] = Thread(target=listen, daemon=True)
            self._watchers[key].start()

    def _matters(self, path: Path) -> bool:
        if path.is_relative_to(self._root):
            return not is_unseen(self.name_of(path))
        if path.parent == Path(gettempdir()) and path.name.startswith("labsheet-"):
            return False  # A lab may list the folder where each build keeps its own.
        outside = self._outside
        return path in outside or path.parent in outside or any(map(outside.get, path.parents))

    def close(self) -> None:
        self._stop.set()
        for watcher in list(self._watchers.values()):
            watcher.join()

    @contextmanager
    def building(self) -> Iterator[None]:
        self._ended = float("inf")
        try:
            yield
        finally:
            self._ended = time.time()

    def notice(self, paths: set[Path]) -> None:
        paths = set(filter(self._matters, paths))
        with self._lock:
            during = {path for path in paths if _changed_at(path) < self._ended}
            states = {path: path_state(path) for path in paths if path.name.endswith(_AUTHORED)}
            paths -= {p for p in during if p in states and states[p] == self._states.get(p)}
            self._states |= states
            if paths - (during - states.keys()):
                self._echoes, self._held = 0, set()
            elif paths and not self._echoes:
                self._echoes = 1
            else:
                self._held |= paths
                return
        self._saved(paths)

    def follow_up(self, failed: bool) -> list[str]:
        """After a build, takes what was held for a save; or names it, if that would never end.

        A lab that succeeded is not run again unless it read the file. One that failed would be.
        """
        with self._lock:
            held, self._held = self._held, set()
            self._echoes += bool(held)
        if held and not failed and self._echoes <= MOST_ECHOES:
            self._saved(held)
            return []
        return sorted(self.name_of(path) for path in held if not path.is_dir())

    def name_of(self, path: Path) -> str:
        return (
            path.relative_to(self._root) if path.is_relative_to(self._root) else path
        ).as_posix()


def _changed_at(path: Path) -> float:
    """For a file that has gone, when its folder changed."""
    for candidate in (path, *path.parents):
        with suppress(OSError):
            status = candidate.stat()
            return max(status.st_mtime, status.st_ctime)
    return 0
