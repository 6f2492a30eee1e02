"""Starting workers. On Linux they are forked from one server that has the heavy libraries."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .worker import serve

# Windows cannot fork, and macOS cannot once its libraries are loaded. Tests set the variable.
FORKS = sys.platform == "linux" and not os.environ.get("LABSHEET_NO_FORK")
_context: Any = multiprocessing.get_context("forkserver" if FORKS else "spawn")

# Results must not depend on the terminal, on hash order or on the number of cores.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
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

_starting = threading.Lock()


def start_server(preload: Iterable[str], environment: Mapping[str, str] | None = None) -> None:
    """Begin importing `preload` in the background. Only the first call has an effect."""
    _ENVIRONMENT.update(environment or {})
    if FORKS:
        from multiprocessing import forkserver

        first, last = "labsheet.system.server_start", "labsheet.system.server_ready"
        with _workers_environment():
            _context.set_forkserver_preload([first, "labsheet.cli", *preload, last])
            forkserver.ensure_running()


@contextmanager
def _workers_environment() -> Iterator[None]:
    """A new Python takes its environment from ours, as it starts."""
    with _starting:
        saved = {name: os.environ.get(name) for name in _ENVIRONMENT}
        os.environ.update(_ENVIRONMENT)
        try:
            yield
        finally:
            for name, value in saved.items():
                os.environ.pop(name) if value is None else os.environ.update({name: value})


def start_worker(parent: Any) -> Any:
    """`parent` is its end of a pipe."""
    process = _context.Process(target=serve, args=(parent,))
    with _starting if FORKS else _workers_environment():
        process.start()
    return process
