"""Having work done in worker processes, side by side, and cancelling it."""

import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

from labsheet.errors import CourseError, stop_on

from . import interruption
from .offspring import kill_group
from .paused import Paused
from .server import start_worker

S = TypeVar("S")
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

_SHIFT = 5  # Seconds of work for one of a crew. It frees no memory, so it must not stay for long.

_running: set[Any] = set()
_cancelled = threading.Event()


class CancelledError(Exception):
    """The work is no longer wanted. It says nothing about the course."""


class WorkerLostError(Exception):
    """The process gave no answer: it ran out of time, or it died with `exit_code`."""

    def __init__(self, exit_code: int | None, note: Any) -> None:
        super().__init__(f"A worker process ended without an answer (exit code {exit_code}).")
        self.exit_code = exit_code
        self.note = note


def run(
    work: Callable[..., T],
    *arguments: Any,
    seconds: float | None = None,
    resuming: Paused | None = None,
    keep: Callable[[Paused, Any], object] | None = None,
) -> T:
    """`work(*arguments)` in a fresh process, or in a copy of one that paused during such work.

    `keep` is given each copy that the work leaves paused, with its note.
    """
    with closing(_Worker(resuming)) as worker:
        return worker.do(work, arguments, seconds, keep)


class Crew:
    """Workers that stay for further jobs, which then start warm. For our own code, not a lab's."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        # Workers are killed, and so never remove their temporary files, such as WeasyPrint's fonts.
        self._scratch = tempfile.TemporaryDirectory(prefix="labsheet-", ignore_cleanup_errors=True)

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker()
        with ExitStack() as ending:
            ending.callback(worker.close)
            answer: T = worker.do(_with_scratch, (self._scratch.name, work, *arguments))
            if worker.seconds < _SHIFT:
                ending.pop_all()
                self._idle.append(worker)
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._scratch.cleanup()


def _with_scratch(folder: str, work: Callable[..., T], *arguments: Any) -> T:
    tempfile.tempdir = folder
    return work(*arguments)


class _Worker:
    def __init__(self, resuming: Paused | None = None) -> None:
        stop_if_cancelled()
        self.seconds, self._resumed = 0.0, bool(resuming)
        self._pipe, theirs = multiprocessing.Pipe()
        self._process: Any
        with theirs:
            if resuming:
                try:
                    self._process = resuming.resume(theirs)
                except (EOFError, OSError):
                    raise WorkerLostError(1, None) from None
            else:
                self._process = start_worker(theirs)
        _running.add(self._process)

    def do(
        self,
        work: Callable[..., T],
        arguments: tuple[Any, ...],
        seconds: float | None = None,
        keep: Callable[[Paused, Any], object] | None = None,
    ) -> T:
        note, expired, started = None, threading.Event(), time.monotonic()

        def expire() -> None:
            expired.set()
            kill_group(self._process)

        timer = threading.Timer(min(seconds or 1e6, 1e6), expire)
        timer.daemon = True
        timer.start()
        try:
            stop_if_cancelled()  # It may have started too late to be killed.
            self._pipe.send((work, arguments))
            while True:
                kind, answer = self._pipe.recv()
                if kind == "result":
                    return answer  # type: ignore[no-any-return]
                if kind == "error":
                    raise answer
                if kind == "note":
                    note = answer
                elif keep:
                    keep(Paused(self._pipe), answer)
        except (EOFError, OSError):
            self._process.join()
            stop_if_cancelled()
            code = None if expired.is_set() else self._process.exitcode
            raise WorkerLostError(code, note) from None
        finally:
            timer.cancel()
            self.seconds += time.monotonic() - started

    def close(self) -> None:
        kill_group(self._process)
        _running.discard(self._process)
        self._pipe.close()
        if self._resumed:  # The next run shares its open files.
            self._process.join()


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """None of them outlives the block, even after Ctrl-C, which ends their workers."""
    with interruption.deferred(stop_all), ThreadPoolExecutor(count) as pool:
        yield pool


def each(work: Callable[[S], T], items: Sequence[S], alone: bool = True) -> list[T]:
    """`work` on every item, side by side. Reports the problems of all, not just of the first.

    Unless it is `alone`, other work needs its share of the cores.
    """

    def attempt(item: S) -> T | CourseError | CancelledError:
        try:
            stop_if_cancelled()
            return work(item)
        except (CourseError, CancelledError) as fault:
            return fault

    # Three jobs on two cores end soonest if they share them.
    with threads(2 * CORES if alone and len(items) <= 2 * CORES else CORES) as pool:
        outcomes = list(pool.map(attempt, items))
    if any(isinstance(outcome, CancelledError) for outcome in outcomes):
        raise CancelledError
    stop_on(p for outcome in outcomes if isinstance(outcome, CourseError) for p in outcome.problems)
    return [
        outcome for outcome in outcomes if not isinstance(outcome, CourseError | CancelledError)
    ]


@contextmanager
def meanwhile(work: Callable[[S], T], items: Sequence[S]) -> Iterator[Future[dict[S, T]]]:
    """`each` in the background, for as long as the block lasts. Its faults go first."""
    with threads(1) as pool:
        future = pool.submit(lambda: dict(zip(items, each(work, items, alone=False), strict=True)))
        try:
            yield future
        except CourseError:
            future.result()
            raise
        future.result()


def stop_all() -> None:
    for process in list(_running):
        kill_group(process)


def cancel() -> None:
    """Until `resume`, no work starts, and work that `stop_all` ends is no fault of the course."""
    _cancelled.set()


def resume() -> None:
    _cancelled.clear()


def stop_if_cancelled() -> None:
    if _cancelled.is_set() or interruption.has_come():
        raise CancelledError
