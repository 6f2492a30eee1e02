"""Running a lab's code again, in part or elsewhere, to learn what the first run cannot tell."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from labsheet.course.script import Source, code_of
from labsheet.lab.checkpoints import Checkpoints
from labsheet.lab.results import Figure, Notice, Output, Results, Step, text_of
from labsheet.lab.runner import Lab, Run
from labsheet.lab.task import Task
from labsheet.progress import Progress
from labsheet.system.cache import Cache, Files
from labsheet.system.fingerprints import digest, libraries, product


@dataclass(frozen=True)
class Reruns:
    lab: Lab
    run: Run
    cache: Cache | None
    progress: Progress

    def using(self, checkpoints: Checkpoints | None) -> "Reruns":
        return replace(self, lab=replace(self.lab, checkpoints=checkpoints))

    def in_course(
        self,
        why: str,
        steps: Iterable[Source],
        drawn: Iterable[str] = (),
        tolerant: Iterable[str] = (),
        same_luck: bool = False,
    ) -> Results:
        """With `same_luck`, unseeded global generators start as they did in the first run."""
        task = replace(
            self.lab.task(),
            steps=tuple(steps),
            drawn=frozenset(drawn),
            tolerant=frozenset(tolerant),
        )
        if same_luck:
            return self._results(why, self.lab, replace(task, entropy=self.run.entropy), None)
        return self._results(why, replace(self.lab, checkpoints=None), task, None)

    def alone(
        self,
        why: str,
        steps: Iterable[Source],
        tolerant: Iterable[str],
        folder: str,
        files: Files,
        pause_at: Iterable[int] = (),
    ) -> Results:
        """In a folder that holds nothing but `files`."""
        name = self.lab.name
        task = Task(
            name,
            f"{folder}{name}.ipynb",
            folder,
            tuple(steps),
            tolerant=frozenset(tolerant),
            language=self.lab.language,
            pause_at=frozenset(pause_at),
        )
        return self._results(why, self.lab, task, files)

    def _results(self, why: str, lab: Lab, task: Task, files: Files | None) -> Results:
        code = code_of(task.steps)
        facts = repr(
            [why, task.script, code, sorted(task.drawn), sorted(task.tolerant), libraries()]
        )
        key = digest(
            "rerun", product(), self.run.key, facts, *(files or {}), *(files or {}).values()
        )
        if self.cache and (entry := self.cache.get(key)):
            return Results.from_json(entry["results"]).placed(task.steps)
        with self.progress.doing(why):
            stored = lab.again(task, files)
        if self.cache:
            self.cache.put(key, {"results": stored})
        return Results.from_json(stored)


def shows_otherwise(first: Step, again: Step) -> bool:
    """Warnings are left aside: a library may give each only once."""
    before, after = (
        [o for o in step.outputs if not isinstance(o, Notice)] for step in (first, again)
    )
    return len(before) != len(after) or any(map(_differ, before, after))


def _differ(first: Output, again: Output) -> bool:
    if isinstance(first, Figure) and isinstance(again, Figure) and again.png:
        return first.png != again.png
    return text_of(first) != text_of(again)
