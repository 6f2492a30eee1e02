"""What runs in the background of a lab's process, and so would be missing from a copy of it."""

import gc
import os
import re
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def threads() -> int:
    return len(list(Path("/proc/self/task").iterdir()))


def programs() -> set[int]:
    """Those that the lab has started, which are in its group."""
    running = {int(path.name) for path in Path("/proc").iterdir() if path.name.isdigit()}
    return {pid for pid in running - {os.getpid()} if _group_of(pid) == os.getpid()}


def still_progress_bars() -> None:
    """tqdm, which many a slow step uses, keeps a thread, and a lock that copies would share."""
    with suppress(KeyError, AttributeError):  # If a release differs, there is only no checkpoint.
        bars = sys.modules["tqdm.std"]
        for thread in threading.enumerate():
            if isinstance(thread, bars.TMonitor):
                thread.exit()  # Its next bar starts another.
                _await(thread)
        bars.TqdmDefaultWriteLock.mp_lock, kinds = None, [bars.tqdm]
        for kind in kinds:
            kind.set_lock(bars.TqdmDefaultWriteLock())
            kinds += kind.__subclasses__()


def dismiss_joblib() -> None:
    """`n_jobs` leaves idle programs and threads behind. Its next use starts others."""
    with suppress(KeyError, AttributeError):  # If a release differs, there is only no checkpoint.
        pools = sys.modules["joblib.externals.loky.reusable_executor"]
        tracker = sys.modules["joblib.externals.loky.backend.resource_tracker"]._resource_tracker
        user = sys.modules["joblib._parallel_backends"].LokyBackend
        if any(type(each) is user and vars(each).get("_workers") for each in gc.get_objects()):
            return
        feeder = pools._executor._call_queue._thread
        pools._executor.terminate(kill_workers=True)
        vars(pools)["_executor"] = None
        _await(feeder)
        gc.collect()
        if not shares_memory():  # Each semaphore tells the tracker of its end.
            os.kill(tracker._pid, signal.SIGKILL)  # Or it would print its parting words.
            tracker._stop()


def shares_memory() -> bool:
    return bool(re.search(r"(?m)^\S+ .w.s ", memory_maps()))


def memory_maps() -> str:
    return Path("/proc/self/maps").read_text(errors="replace")


def _await(thread: threading.Thread) -> None:
    """The system lists a thread for a moment after Python has joined it."""
    deadline = time.monotonic() + 1
    while Path(f"/proc/self/task/{thread.native_id}").exists() and time.monotonic() < deadline:
        time.sleep(0.001)


def _group_of(pid: int) -> int:
    with suppress(OSError):
        return os.getpgid(pid)
    return 0
