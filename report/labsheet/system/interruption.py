"""Ctrl-C, or a request to end: the command tidies up and ends quietly, wherever it was."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]

_received: list[int] = []
_deferring: list[Callable[[], object]] = []


def has_come() -> bool:
    return bool(_received)


@contextmanager
def handled() -> Iterator[None]:
    """Around a whole command. A signal that its caller ignores, as `nohup` does, stays ignored."""
    heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, _receive) for number in heeded}
    hook = sys.unraisablehook
    # Raised in a finaliser, it is lost. The command then stops before its next piece of work.
    sys.unraisablehook = lambda lost: None if _received else hook(lost)
    try:
        yield
    except BaseException as ending:
        # The terminal signals Quarto and git too, and what they then say is no fault of the course.
        if _received and not (isinstance(ending, SystemExit) and not ending.code):
            sys.exit(128 + _received[0])
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        sys.unraisablehook = hook
        _received.clear()


@contextmanager
def deferred(hasten: Callable[[], object]) -> Iterator[None]:
    """A signal calls `hasten`, and is raised only as the block ends.

    For code with threads: an exception at a chance place breaks their locks, and leaves them
    running while their folders are removed.
    """
    if threading.current_thread() is not threading.main_thread():  # Signals are raised in no other.
        yield
        return
    _deferring.append(hasten)
    try:
        yield
    finally:
        _deferring.pop()
        if _received:
            raise KeyboardInterrupt


@contextmanager
def blocked() -> Iterator[None]:
    """A Python started here does not get Ctrl-C, which would print its traceback, until `heed`."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Starting it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def heed() -> None:
    """In a worker that has left the terminal's group, for the programs that a lab starts."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Drops one that came before.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _receive(number: int, _: object) -> None:
    _received.append(number)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # For whoever will not wait for the tidying.
    if not _deferring:
        raise KeyboardInterrupt
    for hasten in _deferring:
        hasten()
