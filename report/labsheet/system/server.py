"""Starting workers. On Linux they are forked from one server that has the heavy libraries."""

import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from . import interruption
from .worker import serve

# Windows cannot fork, and macOS cannot once its libraries are loaded. Tests set the variable.
FORKS = sys.platform == "linux" and not os.environ.get("LABSHEET_NO_FORK")
FORKS &= len(tempfile.gettempdirb()) <= 75  # The server's socket is there, and has 107 bytes.
_context: Any = multiprocessing.get_context("forkserver" if FORKS else "spawn")

# Results must not depend on the terminal, on hash order or on the number of cores.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",  # Or what joblib's programs print would turn up in a later step.
    "COLUMNS": "84",
    "MPLBACKEND": "module://labsheet.lab.backend",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
# Fresh memory costs a fault for each page. So glibc keeps what is freed, to use again.
_MALLOC = {"top_pad": 2**23, "mmap_threshold": 2**25, "trim_threshold": 2**27}
if FORKS:
    _ENVIRONMENT["GLIBC_TUNABLES"] = ":".join(f"glibc.malloc.{k}={v}" for k, v in _MALLOC.items())

WISHES = "LABSHEET_PRELOAD"  # Names a pipe, from which the server reads what else to import.
_PRELOAD = [
    "labsheet.system.server_start",
    "labsheet.cli",
    "labsheet.lab.execute",
    "labsheet.system.server_ready",
]

_starting = threading.Lock()
_wishes: TextIO | None = None


def launch_server(environment: Mapping[str, str]) -> None:
    """Begin importing what every lab needs, unless that has begun."""
    global _wishes
    _ENVIRONMENT.update(environment)
    if FORKS and not _wishes:
        from multiprocessing import forkserver

        # The server inherits no descriptors of ours, and so must open this one by its name.
        theirs, ours = os.pipe()
        _wishes = os.fdopen(ours, "w")
        _ENVIRONMENT[WISHES] = f"/proc/{os.getpid()}/fd/{theirs}"
        with _workers_environment():
            _context.set_forkserver_preload(_PRELOAD)
            forkserver.ensure_running()


def start_server(preload: Iterable[str], environment: Mapping[str, str] | None = None) -> None:
    """Have it import `preload` too, and then serve. Only the first call has an effect."""
    launch_server(environment or {})
    if _wishes and not _wishes.closed:
        with _wishes:
            _wishes.write(" ".join(preload))


@contextmanager
def _workers_environment() -> Iterator[None]:
    """A new Python takes its environment from ours, as it starts."""
    with _starting, interruption.blocked():
        saved = {name: os.environ.get(name) for name in _ENVIRONMENT}
        os.environ.update(_ENVIRONMENT)
        try:
            yield
        finally:
            for name, value in saved.items():
                os.environ.pop(name) if value is None else os.environ.update({name: value})


def start_worker(parent: Any) -> Any:
    """`parent` is its end of a pipe."""
    start_server(())  # One that was only launched would wait for its wishes for ever.
    process = _context.Process(target=serve, args=(parent,))
    with _starting if FORKS else _workers_environment():
        process.start()
    return process
