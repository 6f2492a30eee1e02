"""The parent's hold on a worker that has paused. See `worker.pause`."""

import os
import signal
import weakref
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle


class Paused:
    """It serves one run at a time, and ends when it is closed or dropped, or when labsheet does."""

    def __init__(self, worker: Connection) -> None:
        self._control = Connection(recv_handle(worker))
        self.close = weakref.finalize(self, self._control.close)

    @property
    def is_alive(self) -> bool:
        """Between runs it has nothing to say, so anything to read is its end."""
        return not (self._control.closed or self._control.poll())

    def resume(self, parent: Connection) -> "Resumed":
        send_handle(self._control, parent.fileno(), 0)
        return Resumed(self._control)


class Resumed:
    """As much of a `multiprocessing.Process` as a run needs."""

    def __init__(self, control: Connection) -> None:
        self._control = control
        self.pid: int = control.recv()
        self.exitcode: int | None = None

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def join(self) -> None:
        if self.exitcode is None:
            self.exitcode = -signal.SIGKILL
            with suppress(EOFError, OSError):
                self.exitcode = self._control.recv()
