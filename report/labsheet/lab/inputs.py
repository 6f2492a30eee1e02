"""Watching which files, modules and libraries a lab's answer depends on."""

import ast
import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labsheet.course.layout import INSTRUCTOR, SITE, WORK
from labsheet.system.fingerprints import PACKAGE, path_state, providers


class Inputs:
    """Records the state of each path when it is first used, through Python's audit events."""

    def __init__(self, folder: Path) -> None:
        import matplotlib

        self.states: dict[str, str] = {}
        self._folder = folder
        self._recent: set[str] = set()
        self._opened: set[str] = set()
        self._written: set[str] = set()
        self._busy = False
        installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib")]
        installed += [*site.getsitepackages(), site.getusersitepackages()]
        self._installed = tuple(os.path.join(path, "") for path in installed)  # noqa: PTH118
        others = [PACKAGE, matplotlib.get_cachedir(), "/proc", "/sys", "/dev", "/etc", "/usr/share"]
        self._ignored = self._installed + tuple(f"{path}{os.sep}" for path in others)
        sys.addaudithook(self._hear)

    def note_named(self, tree: ast.AST, values: Iterable[object]) -> None:
        """Files that the step names. Compiled readers open them without an audit event."""
        literals = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
        for text in (*literals, *values):
            if isinstance(text, str | Path) and len(name := str(text)) < 250 and name.isprintable():
                path = self._folder / name
                sought = "/" in name and " " not in name and path.suffix[1:].isalnum()
                if sought or os.path.isfile(path):  # noqa: PTH113
                    self._note(path, opened=False)

    def take_recent(self) -> tuple[str, ...]:
        """The course's files used since the last call."""
        recent, self._recent = self._recent, set()
        inside = (name for name in recent if not Path(name).is_absolute())
        return tuple(sorted(name for name in inside if (self._folder / name).is_file()))

    def libraries(self, installed: dict[str, str]) -> dict[str, str]:
        """The versions of the distributions that have a module loaded."""
        self._busy = True
        return providers({name.partition(".")[0] for name in sys.modules}, installed)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._busy:
            return
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_TRUNC | os.O_EXCL) and not isinstance(path, int):
                self._note_written(self._name(path))
            else:
                self._note(path)
        elif event in ("os.listdir", "os.scandir"):
            # Imports list whole folders, and must not make a lab depend on its neighbours.
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self._note(arguments[0] or ".")
        elif event == "sqlite3.connect":
            self._note(arguments[0])
        elif event == "subprocess.Popen" and isinstance(arguments[1], list | tuple):
            for word in arguments[1]:
                if os.path.isfile(word):  # noqa: PTH113
                    self._note(word)

    def _note_written(self, name: str) -> None:
        """What a lab writes before reading it is its output, even when it names the file."""
        if name not in self._opened:
            self._written.add(name)
            self._recent.discard(name)
            self.states.pop(name, None)

    def _note(self, path: Any, opened: bool = True) -> None:
        if isinstance(path, int):
            return
        name = self._name(path)
        if name.endswith(".pyc"):  # Stands for the source beside its __pycache__.
            compiled = Path(name)
            name = (compiled.parent.parent / f"{compiled.name.split('.')[0]}.py").as_posix()
        full = str(self._folder / name)
        outside = Path(name).is_absolute()
        if full.startswith(self._ignored if outside else (*self._installed, str(PACKAGE))):
            return
        if name in self._written or name.split("/")[0] in (SITE, INSTRUCTOR, WORK):
            return
        self._recent.add(name)
        if opened:
            self._opened.add(name)
        if name not in self.states:
            self._busy = True
            self.states[name] = path_state(Path(full))
            self._busy = False

    def _name(self, path: Any) -> str:
        full = Path(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100
        return (
            full.relative_to(self._folder) if full.is_relative_to(self._folder) else full
        ).as_posix()
