"""Keeping the checkpoints that runs leave, and choosing the one from which a run can go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from labsheet.course.script import Source, steps_shared
from labsheet.system.cache import Files
from labsheet.system.paused import Paused

from .task import Pause, Task

MOST = 24
MOST_MISSES = 4  # Runs of its lab in a row. One or two may be an edit that is soon undone.
LEAST_FREE = 0.25  # Of the machine's memory.


@dataclass(eq=False)
class Checkpoint:
    task: Task
    pause: Pause
    process: Paused
    inputs: dict[str, str]  # Of the steps so far, as a `Run` has them.
    supplied: Files
    misses: int = 0

    def leads_to(self, task: Task) -> bool:
        """Whether `task` begins by doing what this one has done."""
        old, steps = self.task, self.task.steps[: self.pause.steps]
        names = {step.name for step in steps}
        return (
            (old.name, old.script, old.folder) == (task.name, task.script, task.folder)
            and old.language.group("alt-") == task.language.group("alt-")
            and steps_shared(steps, task.steps) == len(steps)
            and task.drawn & names <= old.drawn
            and old.tolerant & names <= task.tolerant
        )


@dataclass(eq=False)
class Stage:
    """A folder for one run at a time, and the checkpoints that were left in it."""

    is_busy: bool = False
    turn: int = 0  # That of its last run.
    checkpoints: list[Checkpoint] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="labsheet-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name).resolve()

    def close(self) -> None:
        while self.checkpoints:
            self.checkpoints.pop().process.close()
        self._folder.cleanup()


class Checkpoints:
    """Runs that are given these leave one after each `interval` of seconds. Close after use."""

    def __init__(self, interval: float = float("inf")) -> None:
        self.interval = interval
        self._stages: list[Stage] = []
        self._steps: dict[str, tuple[Source, ...]] = {}
        self._lock, self._turns = Lock(), count(1)

    def close(self) -> None:
        with self._lock:
            while self._stages:
                self._stages.pop().close()

    def has_any(self, lab: str) -> bool:
        with self._lock:
            return any(c.task.name == lab for stage in self._stages for c in stage.checkpoints)

    def unedited(self, task: Task) -> int:
        """How many of its steps are as they were when this was last asked of that lab."""
        before, self._steps[task.name] = self._steps.get(task.name, ()), task.steps
        return steps_shared(before, task.steps)

    @contextmanager
    def stage_for(
        self, task: Task, holds: Callable[[Checkpoint], bool]
    ) -> Iterator[tuple[Stage, Checkpoint | None]]:
        """With the furthest checkpoint that leads to `task` and that still `holds`, if any does."""
        with self._lock:
            usable = []
            for stage in self._stages:
                for old in [c for c in stage.checkpoints if c.task.name == task.name]:
                    old.misses = 0 if old.leads_to(task) and holds(old) else old.misses + 1
                    if not (old.misses or stage.is_busy) and old.process.is_alive:
                        usable.append((stage, old))
            furthest = max(usable, key=lambda pair: pair[1].pause.steps, default=None)
            stage, start = furthest or (Stage(), None)
            self._stages += [] if start else [stage]
            stage.is_busy, stage.turn = True, next(self._turns)
        try:
            yield stage, start
        finally:
            with self._lock:
                stage.is_busy = False
                self._trim()

    def keep(self, stage: Stage, checkpoint: Checkpoint) -> None:
        with self._lock:
            stage.checkpoints.append(checkpoint)
            self._trim()

    def _trim(self) -> None:
        """The first to go are of no use now, or of the lab that ran longest ago, or save least."""
        for stage in self._stages:
            stage.checkpoints = [c for c in stage.checkpoints if c.misses < MOST_MISSES]
        kept = [(s, c) for s in self._stages for c in s.checkpoints]
        kept.sort(key=lambda pair: (-pair[1].misses, pair[0].turn, pair[1].pause.gained))
        allowed = len(kept) // 2 if kept and _memory_is_short() else MOST
        for stage, checkpoint in kept[: max(len(kept) - allowed, 0)]:
            stage.checkpoints.remove(checkpoint)  # Its process ends once no run holds it.
        for stage in [s for s in self._stages if not (s.checkpoints or s.is_busy)]:
            self._stages.remove(stage)
            stage.close()


def _memory_is_short() -> bool:
    import psutil

    memory = psutil.virtual_memory()
    return bool(memory.available < LEAST_FREE * memory.total)
