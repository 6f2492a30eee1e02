"""Telling the user what is under way: a spinner on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import Lock
from typing import Any


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._display: Any = None
        self._lock = Lock()

    @contextmanager
    def doing(self, what: str) -> Iterator[None]:
        if self._quiet:
            yield
        elif sys.stderr.isatty():
            started = time.monotonic()
            with self._spinner(what):
                yield
            self._display.console.out(f"  {what} ({time.monotonic() - started:.1f} s)", style="dim")
        else:
            sys.stderr.write(f"  {what}\n")
            yield

    @contextmanager
    def counting(self, what: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives a function to call as each of `total` things is finished."""
        if sys.stderr.isatty():
            with self._spinner(what, total) as task:
                yield lambda: self._display.advance(task)
        else:
            done = count(1)
            yield lambda: print(f"  {what}: {next(done)} of {total}\n", end="", file=sys.stderr)

    @contextmanager
    def _spinner(self, what: str, total: int | None = None) -> Iterator[int]:
        from rich import progress
        from rich.console import Console

        with self._lock:
            self._display = self._display or progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.description}", markup=False),
                progress.TaskProgressColumn("{task.completed:.0f} of {task.total:.0f}"),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True, highlight=False),
                transient=True,
            )
            task = self._display.add_task(what, total=total)
            self._display.start()
        try:
            yield task
        finally:
            with self._lock:
                self._display.remove_task(task)
                if not self._display.tasks:
                    self._display.stop()
