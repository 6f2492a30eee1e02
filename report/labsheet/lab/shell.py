"""The IPython in which a lab runs, one statement at a time."""

import builtins
import getpass
import linecache
import multiprocessing
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from labsheet.course.script import Source

from .capture import Capture
from .kernel import Kernel
from .printout import printout
from .statements import Statement, split


class Shell:
    """There is one to a process. Its namespace is `__main__`, whose file is `script`."""

    def __init__(self, script: Path) -> None:
        main = ModuleType("__main__")
        if script.suffix == ".py":  # A spawned process would try to run any other as Python.
            main.__file__ = str(script)
        self.namespace: dict[str, Any] = vars(main)
        self.sources: dict[str, Source] = {}  # By the file name that their code objects have.
        printout()  # Now, so that its file is not taken for one that the lab reads.
        self._kernel = Kernel.start(main)
        builtins.input = getpass.getpass = _no_keyboard
        multiprocessing.set_start_method(None, force=True)  # Python's own, not our workers'.

    @property
    def variables(self) -> dict[str, Any]:
        """The namespace without what IPython put there, such as `Out` and `_`."""
        own = self._kernel.user_ns_hidden
        return {n: v for n, v in self.namespace.items() if n not in own or own[n] is not v}

    def statements(self, source: Source) -> list[Statement]:
        """Call this as the step's turn comes: whether `ls` is a magic depends on the variables."""
        file = f"<step {source.name}>"
        self.sources[file] = source
        lines = [f"{line}\n" for line in source.text.split("\n")]
        linecache.cache[file] = (len(source.text), None, lines, file)  # For `inspect` and `f??`.
        self._kernel.begin_cell(source.text)
        return split(source.text, file, self._kernel.transform_cell)

    def moved(self, steps: Iterable[Source]) -> None:
        """Steps that have run stand elsewhere in their file now."""
        self.sources |= {f"<step {source.name}>": source for source in steps}

    def compile(self, statement: Statement) -> CodeType:
        return self._kernel.compile_statement(statement)

    def run(self, statement: Statement, code: CodeType, capture: Capture) -> None:
        """Raises whatever the statement raises. `capture` must be listening."""
        self._kernel.capture = capture
        self._kernel.run_statement(statement, code)


def _no_keyboard(*_: Any, **__: Any) -> NoReturn:
    raise EOFError(
        "This asks for something to be typed, and nobody is there while a lab is built. "
        "Assign the value in the code instead."
    )
