"""Watching what a lab takes from its surroundings, and what it leaves there."""

import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from labsheet.system import dependence
from labsheet.system.fingerprints import PACKAGE

from .view import LONG_AGO, View, forget_access

MANY_FILES = 400  # With more, they are looked at after each step, and not after each statement.

_STARTS_PROGRAM = (
    "subprocess.Popen",
    "os.system",
    "os.fork",
    "os.posix_spawn",
    "os.spawn",
    "os.exec",
)
_LISTS = ("os.listdir", "os.scandir")
# What Python's own libraries read without going through os.environ.
_ALWAYS = ("TZ", "LANG", "LC_ALL", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "PYTHONPATH")


@dataclass
class Doings:
    """What one statement did. Files are named as in the course, or by their whole path."""

    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    looks: bool = False  # It listed a folder or started a program, and so may show anything.


class Watch:
    def __init__(self, view: View) -> None:
        import matplotlib

        self.depends: set[str] = {dependence.NAMES, *(dependence.VARIABLE + n for n in _ALWAYS)}
        self.named: set[str] = set()  # The whole paths that the lab's own text or values hold.
        self.written: set[str] = set()
        self._view, self._inside = view, f"{view.folder}{os.sep}"
        self._known = {name: self._inside + name for name in view.names}
        self._doings, self._busy = Doings(), True
        installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib")]
        installed += [
            *site.getsitepackages(),
            site.getusersitepackages(),
            matplotlib.get_cachedir(),
        ]
        others = [PACKAGE, view.temporary, "/proc", "/sys", "/dev", "/etc", "/usr/share"]
        self._ignored = tuple(f"{path}{os.sep}" for path in (*installed, *others))
        if not view.tells_reads:
            self.depends.add(dependence.DATA)
        sys.addaudithook(self._hear)
        self._listen_to_lookups()

    @contextmanager
    def statement(self, ends_step: bool) -> Iterator[Doings]:
        self._doings, self._busy = Doings(), False
        try:
            yield self._doings
        finally:
            self._busy = True
            if ends_step or len(self._known) < MANY_FILES:
                self._inspect_files()

    def mention(self, values: Iterable[object]) -> None:
        """Whole paths may go to a compiled reader, and outside the view that leaves no trace."""
        for value in values:
            if isinstance(value, str | PurePath) and 1 < len(text := str(value)) < 1000:
                for word in {text, *text.replace("'", " ").replace('"', " ").split()}:
                    path = Path(word.partition(":///")[2] or word)
                    with suppress(OSError, ValueError, RuntimeError):
                        path = path.expanduser()
                        while path.is_absolute() and len(path.parts) > 2 and not path.exists():
                            self._look(path)
                            path = path.parent if set(path.name) & set("*?{") else Path()
                        if path.is_absolute() and len(path.parts) > 2:
                            self._named(path)

    def finish(self) -> None:
        for link in self._view.neighbours:
            if link.lstat().st_atime_ns != LONG_AGO:
                self._named(link.resolve())

    def go_on_in(self, view: View) -> None:
        """The same folder, filled afresh."""
        self._view = view
        self._known |= {name: self._inside + name for name in view.names}

    def _named(self, path: Path) -> None:
        if (name := self._name(path)) and Path(name).is_absolute():
            self.named.add(name)
            self.depends.add(dependence.TREE + name if path.is_dir() else name)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._busy:
            return
        self._busy = True
        try:
            if event == "open":
                flags = arguments[2]
                self._open(
                    arguments[0],
                    not flags & (os.O_TRUNC | os.O_EXCL),
                    flags & (os.O_WRONLY | os.O_RDWR),
                )
            elif event == "sqlite3.connect":
                self._open(arguments[0], reads=True, may_write=True)
            # Imports list whole folders, and must not make a lab depend on its neighbours.
            elif event in _LISTS and "importlib" not in sys._getframe(1).f_code.co_filename:
                if name := self._name(arguments[0] or "."):
                    self.depends.add(name)
                    self._doings.looks |= not Path(name).is_absolute()
            elif event in _STARTS_PROGRAM:
                self.depends |= {dependence.DATA, dependence.ENVIRONMENT}
                self._doings.looks = True
                words = (
                    w
                    for part in arguments[:2]
                    for w in (part if isinstance(part, list) else [part])
                )
                self.mention(os.fsdecode(w) for w in words if isinstance(w, str | bytes | PurePath))
            elif event == "socket.connect" and isinstance(arguments[1], tuple):
                self.depends.add(dependence.COMMAND)
        finally:
            self._busy = False

    def _open(self, path: Any, reads: bool, may_write: object) -> None:
        if not (name := self._name(path)):
            return
        if name.endswith(".pyc"):  # Stands for the source beside its __pycache__.
            compiled = Path(name)
            name = (compiled.parent.parent / f"{compiled.name.split('.')[0]}.py").as_posix()
        if reads:
            self._read(name)
        if may_write and (link := Path(self._known.get(name, ""))).is_symlink():
            original = link.resolve()
            link.unlink()
            shutil.copy(original, link)
            forget_access(link)
        if not reads:
            self._write(name)

    def _read(self, name: str) -> None:
        if Path(self._inside, name).is_file():
            self._doings.reads.add(name)
        if name not in self.written:
            self.depends.add(name)

    def _write(self, name: str) -> None:
        self.written.add(name)
        self._doings.writes.add(name)

    def _look(self, path: Any) -> None:
        name = self._name(path)
        if name and name not in self.written and not Path(self._inside, name).is_dir():
            self.depends.add(name)

    def _inspect_files(self) -> None:
        """Whatever compiled code and other processes did shows in the files' times."""
        folders = [self._inside]
        while folders:
            with suppress(OSError):
                for entry in list(os.scandir(folders.pop())):
                    if entry.is_dir(follow_symlinks=False):
                        folders += [entry.path] if entry.name != "__pycache__" else []
                        continue
                    status = entry.stat(follow_symlinks=False)
                    is_read = self._view.tells_reads and status.st_atime_ns != LONG_AGO
                    if not is_read and status.st_mtime_ns == LONG_AGO:
                        continue
                    name = entry.path.removeprefix(self._inside).replace(os.sep, "/")
                    if name in self._known and is_read:
                        self._read(name)
                    if status.st_mtime_ns != LONG_AGO:
                        self._write(name)
                    self._known[name] = entry.path
                    forget_access(entry.path)

    def _name(self, path: Any) -> str:
        """Empty for what is no input: a library's own file, or a temporary one."""
        if isinstance(path, int):
            return ""
        full = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
        if f"{full}{os.sep}".startswith(self._inside):
            return full[len(self._inside) :].replace(os.sep, "/") or "."
        if full.startswith(str(self._view.scratch)):
            full = os.path.realpath(full)
        ignored = f"{full}{os.sep}".startswith((*self._ignored, str(self._view.scratch)))
        return "" if ignored or "\0" in full else full

    def _listen_to_lookups(self) -> None:
        """Python has no audit event for these."""

        def heard(original: Callable[..., Any], note: Callable[[Any], None]) -> Any:
            def listener(*arguments: Any, **options: Any) -> Any:
                if not self._busy and arguments:
                    self._busy = True
                    with suppress(TypeError, ValueError, OSError):
                        note(arguments[-1] if note == read_variable else arguments[0])
                    self._busy = False
                return original(*arguments, **options)

            return listener

        def read_variable(name: Any) -> None:
            self.depends.add(dependence.VARIABLE + os.fsdecode(name))

        stat, os.stat = os.stat, heard(os.stat, self._look)
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supported |= {os.stat} if stat in supported else set()
        PurePath.__fspath__ = heard(PurePath.__fspath__, self._look)  # type: ignore[method-assign]
        environment: Any = type(os.environ)
        environment.__getitem__ = heard(environment.__getitem__, read_variable)
