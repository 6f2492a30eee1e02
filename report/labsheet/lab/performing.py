"""Having a worker do a task in a view: from the first step, or from a checkpoint."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from labsheet.course.layout import SETTINGS
from labsheet.errors import Place, error
from labsheet.system import dependence, workers
from labsheet.system.paused import Paused
from labsheet.system.server import FORKS

from .checkpoints import Checkpoint, Checkpoints
from .setting import Setting
from .task import Outcome, Pause, Task
from .view import View, view_of


@contextmanager
def performed(
    task: Task,
    setting: Setting,
    time_limit: float,
    checkpoints: Checkpoints | None,
    same_luck: bool = False,
) -> Iterator[tuple[View, Outcome, Checkpoint | None]]:
    """A checkpoint is used if the steps up to it, and all that they read, are as they were.

    That is the rule of the cache for a whole lab. With `same_luck`, its entropy must match too.
    """
    if not (checkpoints and FORKS):
        checkpoints, task = Checkpoints(), replace(task, pause_at=frozenset())
    now: dict[str, str] = {}
    as_found: dict[str, str] = {}

    def holds(old: Checkpoint) -> bool:
        return (
            bool(old.inputs) == (setting.found is not None)
            and (old.task.entropy == task.entropy or not same_luck)
            and old.supplied == setting.supplied([*old.inputs, *old.supplied])
            and dependence.unchanged(setting.root, old.inputs, now)
        )

    def keep(process: Paused, pause: Pause) -> None:
        inputs = setting.inputs(task.steps[: pause.steps], pause, as_found)
        supplied = setting.supplied(pause.depends)
        checkpoints.keep(stage, Checkpoint(task, pause, process, inputs, supplied))

    while True:
        with (
            checkpoints.stage_for(task, holds) as (stage, start),
            view_of(setting.root, setting.found, setting.over, stage.scratch) as view,
        ):
            (view.folder / task.folder).mkdir(parents=True, exist_ok=True)  # A pack may lack it.
            entropy = (start.task if start else task).entropy
            task = replace(task, entropy=entropy, pause_after=checkpoints.interval)
            if outcome := _perform(task, view, time_limit, start, keep):
                yield view, outcome, start
                return


def _perform(
    task: Task,
    view: View,
    time_limit: float,
    start: Checkpoint | None = None,
    keep: Callable[[Paused, Pause], None] | None = None,
) -> Outcome | None:
    """None if `start` proves to be of no use, which is then closed."""
    # The limit is on the whole lab, wherever this run begins.
    left = max(time_limit - start.pause.seconds, 0.001) if start else time_limit
    try:
        resuming = start.process if start else None
        return workers.run(_execute, task, view, seconds=left, resuming=resuming, keep=keep)
    except workers.WorkerLostError as lost:
        if start and not lost.note:
            start.process.close()
            return None
        step, place = lost.note or ("", Place(task.script))
        if lost.exit_code is None:
            message = (
                f"The lab was still in step `{step}` at its time limit of {time_limit:g} "
                f"seconds. If it needs longer, raise `time-limit` in {SETTINGS}."
            )
        else:
            message = f"Python stopped in step `{step}`, with exit code {lost.exit_code}."
        raise error(message, *place) from None


def _execute(task: Task, view: View) -> Outcome:
    from .execute import execute  # Here, so that only the worker pays for pandas.

    return execute(task, view)
