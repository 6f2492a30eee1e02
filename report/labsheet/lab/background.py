"""What runs in the background of a lab's process, and so would be missing from a copy of it."""

import os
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
                while Path(f"/proc/self/task/{thread.native_id}").exists():
                    time.sleep(0.001)
        bars.TqdmDefaultWriteLock.mp_lock, kinds = None, [bars.tqdm]
        for kind in kinds:
            kind.set_lock(bars.TqdmDefaultWriteLock())
            kinds += kind.__subclasses__()


def _group_of(pid: int) -> int:
    with suppress(OSError):
        return os.getpgid(pid)
    return 0
