"""Making sure that the programs which a lab starts end with it."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from typing import Any

# From the Windows SDK: the size of JOBOBJECT_EXTENDED_LIMIT_INFORMATION, the place of its
# LimitFlags, its class, and JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
_SIZE, _FLAGS_AT, _EXTENDED_LIMITS, _KILL_ON_CLOSE = 144, 16, 9, 0x2000


def lead_group() -> None:
    """In a worker, before it starts any."""
    if sys.platform == "win32":
        system = ctypes.WinDLL("kernel32")
        system.CreateJobObjectW.restype = system.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(system.CreateJobObjectW(None, None))  # Closed when this process ends.
        limits = ctypes.create_string_buffer(_SIZE)
        ctypes.c_uint32.from_buffer(limits, _FLAGS_AT).value = _KILL_ON_CLOSE
        system.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, _SIZE)
        system.AssignProcessToJobObject(job, ctypes.c_void_p(system.GetCurrentProcess()))
    else:
        os.setsid()


def kill_group(process: Any) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
