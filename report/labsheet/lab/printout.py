"""All that a lab's process prints, whether by Python, by compiled code or by its children."""

import ctypes
import io
import os
import sys
import tempfile
import threading
import time
from functools import cache

MOST_CHARACTERS = 200_000
_MOST_BYTES = 4 * MOST_CHARACTERS
_TOO_MUCH = f"This step prints over {MOST_CHARACTERS:,} characters. Print less."


class Printout(io.TextIOWrapper):
    """Takes over both streams for good, since a logger keeps the one that it first saw.

    It is a file, not a pipe, so that what was written is there at once and in order.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        self._terminal = os.dup(2)
        for descriptor in (1, 2):
            os.dup2(self._file.fileno(), descriptor)
        raw = io.FileIO(1, "w", closefd=False)
        super().__init__(raw, "utf-8", "backslashreplace", "", write_through=True)
        self._written, self._overflowed = 0, False
        sys.stdout = sys.stderr = self
        self.go_on()

    def go_on(self) -> None:
        """In a new process, which has no threads, and whose file another may have written to."""
        self._empty()
        threading.Thread(target=self._spare_the_disk, daemon=True).start()

    def is_empty(self) -> bool:
        return not os.fstat(self._file.fileno()).st_size

    def write(self, text: str) -> int:
        if not text.startswith("\r"):  # A progress bar only writes over itself.
            self._written += len(text)
        if self._written > MOST_CHARACTERS:
            self._written = 0
            raise ValueError(_TOO_MUCH)
        return super().write(text)

    def close(self) -> None:
        pass

    def release(self) -> None:
        """When the lab has ended, so that a fault of labsheet's own reaches the terminal."""
        os.dup2(self._terminal, 2)
        sys.stderr = sys.__stderr__

    def take(self) -> str:
        """What was printed since the last call."""
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            stream.flush()
        if sys.platform != "win32":
            _c_library().fflush(None)
        self._file.seek(0)
        data = self._file.read(_MOST_BYTES + 1)
        overflowed = self._overflowed or len(data) > _MOST_BYTES
        self._written, self._overflowed = 0, False
        self._empty()
        if overflowed:
            raise ValueError(_TOO_MUCH)
        return data.decode(errors="replace")

    def _empty(self) -> None:
        self._file.truncate(0)
        self._file.seek(0)

    def _spare_the_disk(self) -> None:
        """A child that never stops printing has until the lab's time limit."""
        while True:
            time.sleep(0.1)
            if os.fstat(self._file.fileno()).st_size > _MOST_BYTES:
                self._overflowed = True
                self._empty()


@cache
def printout() -> Printout:
    return Printout()


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
