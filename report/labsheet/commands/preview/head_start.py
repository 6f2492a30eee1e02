"""Checkpoints for a slow lab whose results came from the cache, ready before its first edit."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread

from labsheet.build.draft import lab_of
from labsheet.course.settings import load_course
from labsheet.lab.checkpoints import Checkpoints
from labsheet.system.cache import Cache
from labsheet.system.server import FORKS

MOST_TRIES = 2  # A save cuts a run short, and a lab that writes into the course makes saves.


class HeadStart:
    def __init__(self, root: Path, cache: Cache, checkpoints: Checkpoints) -> None:
        self._root, self._cache, self._checkpoints = root, cache, checkpoints
        self._tries = Counter[str]()
        self._thread: Thread | None = None

    def give(self, page: str) -> None:
        """Run that page's lab in the background. Its results are not used."""
        is_free = FORKS and not (self._thread and self._thread.is_alive())
        if is_free and self._tries[page] < MOST_TRIES and not self._checkpoints.has_any(page):
            self._tries[page] += 1
            thread = Thread(target=self._run, args=[page], daemon=True)
            thread.start()
            self._thread = thread

    def wait(self) -> None:
        """After its worker was stopped: only then can another run use what it left."""
        if self._thread:
            self._thread.join()

    def _run(self, page: str) -> None:
        with suppress(Exception):  # It may be no lab, and a build reports any fault.
            lab = lab_of(load_course(self._root), page)
            run = lab.cached(self._cache)
            if run and run.seconds > 2 * self._checkpoints.interval:
                replace(lab, over=run.supplied, checkpoints=self._checkpoints).run()
            self._tries[page] = MOST_TRIES
