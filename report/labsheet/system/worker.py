"""A worker's own side: doing the work, telling the parent, and pausing to be resumed."""

import multiprocessing
import os
import random
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from labsheet.errors import CourseError

from . import interruption
from .offspring import lead_group

_parent: Any = None


def serve(parent: Connection) -> None:
    """Until the parent ends this process."""
    starter = multiprocessing.parent_process()
    assert starter
    _answer_to(parent, starter.join)
    interruption.heed()
    while True:
        try:
            work, arguments = _parent.recv()
        except EOFError:
            return
        try:
            answer = "result", work(*arguments)
        except CourseError as fault:
            answer = "error", fault
        _parent.send(answer)  # Another than `parent`, if the work was resumed.


def leave_note(note: object) -> None:
    """What to tell the author if this process hangs or dies from here on."""
    _parent.send(("note", note))


def pause(note: object) -> tuple[Any, ...] | None:
    """Leave a copy of this process waiting here, for the parent to keep as `Paused`.

    Returns None at once. Each time that the copy is resumed, it returns again in a new process,
    with that run's arguments.
    """
    ours, theirs = multiprocessing.Pipe()
    if _fork():
        _parent.send(("paused", note))
        send_handle(_parent, theirs.fileno(), 0)
        ours.close()
        theirs.close()
        return None
    try:
        os.setsid()  # Or it would end with the run.
        theirs.close()
        _parent.close()
        parent = _wait_for_runs(ours)
        arguments: tuple[Any, ...] = parent.recv()[1]
    except BaseException:  # It is no longer wanted, and must not go on with the work.
        os._exit(0)
    _answer_to(parent, lambda: parent.poll(None))
    return arguments


def _wait_for_runs(control: Connection) -> Connection:
    """Returns only in the process of a run, with its connection."""
    last = 0
    while True:
        parent = Connection(recv_handle(control))
        if last:  # Only now, so that no other process gets its number while the parent has it.
            os.waitpid(last, 0)
        if not (last := _fork()):
            control.close()
            return parent
        parent.close()
        control.send(last)
        ended = os.waitid(os.P_PID, last, os.WEXITED | os.WNOWAIT)
        assert ended
        control.send(ended.si_status * (1 if ended.si_code == os.CLD_EXITED else -1))


def _fork() -> int:
    state = random.getstate()  # Python seeds it afresh in the child.
    with warnings.catch_warnings(action="ignore"):  # Of our own threads, which hold no lock.
        child = os.fork()
    random.setstate(state)
    return child


def _answer_to(parent: Connection, wait_for_its_end: Callable[[], object]) -> None:
    def die_with_parent() -> None:
        wait_for_its_end()
        os._exit(1) if sys.platform == "win32" else os.killpg(0, signal.SIGKILL)

    global _parent
    _parent = parent
    lead_group()
    threading.Thread(target=die_with_parent, daemon=True).start()
