"""Timing a job or a command, and the row that reports it."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Event, Thread
from time import perf_counter

import psutil

DATA = Path(__file__).resolve().parent.parent / "data"
LABSHEET = [sys.executable, "-m", "labsheet"]


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    peer: float | None = None
    target: float | None = None  # For the peer's time over ours.
    note: str = ""

    def __str__(self) -> str:
        line = f"{self.work:58}{self.ours:9.3f} s"
        if self.peer:
            ratio = self.peer / self.ours
            line += f"{self.peer:8.3f} s{ratio:8.2f}x"
            if self.target:
                line += f"{self.target:7.3g}x" + "  missed" * (ratio < self.target)
        return f"{line}  {self.note}".rstrip()


HEADING = f"{'Work':58}{'labsheet':>11}{'Peer':>10}{'Ratio':>9}{'Target':>8}"


def seconds(
    job: Callable[[], object],
    times: int = 1,
    lasting: float = 0,
    clock: Callable[[], float] = perf_counter,
) -> float:
    """The median of at least `times` runs, which together last at least `lasting` seconds."""
    taken: list[float] = []
    while len(taken) < times or sum(taken) < lasting:
        started = clock()
        job()
        taken.append(clock() - started)
    return median(taken)


def labsheet(folder: Path, *arguments: object) -> None:
    command = [*LABSHEET, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


@contextmanager
def largest_process() -> Iterator[Callable[[], str]]:
    """Samples the memory of every descendant; gives a function that words the highest reading."""
    peak, stop = 0, Event()

    def watch() -> None:
        nonlocal peak
        while not stop.wait(0.1):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    try:
        yield lambda: f"largest process {peak / 1e6:.0f} MB"
    finally:
        stop.set()
