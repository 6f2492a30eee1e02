"""A lab's results: from the cache while nothing they depend on has changed, else from a run."""

import os
import pickle
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from labsheet.course.language import ENGLISH, Language
from labsheet.course.layout import SETTINGS
from labsheet.course.script import code_of
from labsheet.course.sources import Sources
from labsheet.errors import Place, error
from labsheet.system import dependence, workers
from labsheet.system.cache import Cache, Files
from labsheet.system.fingerprints import bytes_state, digest, product
from labsheet.system.inventory import inventory, signature

from .results import Results
from .task import Outcome, Task
from .view import View, view_of

MOST_KEPT = 100_000_000  # Bytes, of one file that a lab writes.

_CALENDAR = re.compile(
    rb"\b(today|now|utcnow|localtime|gmtime|ctime|time\.time|time\.strftime)\b[(\"']"
)
# Libraries that are slow to import and safe to fork, for the workers' server to import once.
_SHARED = ("statsmodels", "sklearn", "scipy", "seaborn")
_LABSTATS = (
    "formulaic",
    *(f"labstats.{room}" for room in ("reading._delimited", "selection", "classifiers", "plots")),
)


@dataclass(frozen=True)
class Run:
    stored: bytes  # The results as JSON.
    inputs: dict[str, str] = field(default_factory=dict)  # See `system.dependence`.
    supplied: Files = field(default_factory=dict)  # What it used of the files laid over the course.
    made: Files = field(default_factory=dict)
    restores: dict[tuple[int, str], tuple[str, str]] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    entropy: int = 0
    seconds: float = 0
    first_key: str = ""  # If its steps have moved in their file since.

    @cached_property
    def results(self) -> Results:
        return Results.from_json(self.stored)

    @cached_property
    def key(self) -> str:
        """The same for runs that read and gave the same."""
        read = sorted(pair for pair in self.inputs.items() if not pair[0].startswith("?"))
        files = [part for pair in (*self.supplied.items(), *self.made.items()) for part in pair]
        return self.first_key or digest(self.stored, repr(read), *files)

    def share_of(self, over: Mapping[str, bytes]) -> Files:
        """Those of the files that it opened, looked for, or would have seen in a listing."""
        touched = {*self.inputs, *self.supplied}
        return {n: data for n, data in over.items() if {n, n.rpartition("/")[0] or "."} & touched}


@dataclass(frozen=True)
class Lab:
    """A lab's steps, ready to run in a view of the course at `root`, with `over` laid over it."""

    root: Path
    sources: Sources
    time_limit: float
    over: Files = field(default_factory=dict)
    language: Language = ENGLISH

    @property
    def name(self) -> str:
        return self.sources.name

    def imports(self) -> list[str]:
        """What the workers' server should import for this lab."""
        text = "\n".join(source.text for source in self.sources.steps)
        named = re.findall(r"^(?:import|from) ([\w.]+)", text, re.MULTILINE)
        shared = [module for module in named if module.partition(".")[0] in _SHARED]
        plots = ["matplotlib.pyplot"] if re.search("plot|seaborn", text) else []
        rooms = _LABSTATS if "labstats" in text else ()
        return ["labsheet.lab.execute", *plots, *rooms, *shared]

    def task(self, draw: bool = True) -> Task:
        sources = self.sources
        drawn = frozenset(step.name for step in sources.steps if draw)
        return Task(
            self.name,
            sources.files[0],
            sources.folder,
            sources.steps,
            drawn,
            language=self.language,
        )

    def cached(self, cache: Cache, seen: dict[str, str] | None = None) -> Run | None:
        """The last run, if the course is as it was. What was laid over it may not be."""
        entry = cache.get(self._key())
        run: Run | None = pickle.loads(entry["run"]) if entry else None
        if not (entry and run and dependence.unchanged(self.root, run.inputs, seen)):
            return None
        if entry["places"] == self._places():
            return run
        moved = run.results.placed(self.sources.steps)
        return replace(run, stored=moved.to_json().encode(), first_key=run.key)

    def run(self, cache: Cache | None = None) -> Run:
        found, task, started = inventory(self.root), self.task(), time.monotonic()
        with view_of(self.root, found, self.over) as view:
            outcome = self._perform(task, view)
            made = _made(view, outcome.written)
        names = sorted(outcome.depends - self.over.keys())
        inputs = {name: self._state(name, found) for name in names}
        code = [step.text.encode() for step in self.sources.steps]
        code += [
            (self.root / file).read_bytes() for file in outcome.modules.values() if file in found
        ]
        if any(map(_CALENDAR.search, code)):  # Reading the clock leaves no trace.
            inputs[dependence.DAY] = dependence.state_of(self.root, dependence.DAY)
        inputs[dependence.LIBRARIES] = digest(outcome.libraries)
        supplied = Run(b"", dict.fromkeys(outcome.depends, "")).share_of(self.over)
        seconds = time.monotonic() - started
        run = Run(
            outcome.stored,
            inputs,
            supplied,
            made,
            outcome.restores,
            outcome.modules,
            task.entropy,
            seconds,
        )
        if cache:
            cache.put(self._key(), {"run": pickle.dumps(run), "places": self._places()})
        return run

    def again(self, task: Task, alone: Files | None = None) -> Results:
        """Another run, in a view of the course, or in a folder that holds nothing but `alone`."""
        found, over = (inventory(self.root), self.over) if alone is None else (None, alone)
        with view_of(self.root, found, over) as view:
            return Results.from_json(self._perform(task, view).stored)

    def _perform(self, task: Task, view: View) -> Outcome:
        try:
            return workers.run(_execute, task, view, seconds=self.time_limit)
        except workers.WorkerLostError as lost:
            step, place = lost.note or ("", Place(self.sources.files[0]))
            if lost.exit_code is None:
                message = (
                    f"The lab was still in step `{step}` at its time limit of {self.time_limit:g} "
                    f"seconds. If it needs longer, raise `time-limit` in {SETTINGS}."
                )
            else:
                message = f"Python stopped in step `{step}`, with exit code {lost.exit_code}."
            raise error(message, *place) from None

    def _state(self, name: str, found: Mapping[str, os.stat_result]) -> str:
        """As the lab found it. A file saved during the run must count as changed."""
        if name in (dependence.NAMES, dependence.DATA):
            return dependence.course_state(found, name)
        state, path = dependence.state_of(self.root, name), self.root / name
        if name in found and not (
            path.exists() and signature(path.stat()) == signature(found[name])
        ):
            return bytes_state(b"changed since")
        return state

    def _key(self) -> str:
        sources, words = self.sources, repr(self.language.group("alt-"))
        where = (self.name, sources.folder, sources.files[0])
        return digest("lab", product(), *where, code_of(sources.steps), words)

    def _places(self) -> bytes:
        return repr([step.place for step in self.sources.steps]).encode()


def _made(view: View, written: frozenset[str]) -> Files:
    paths = {name: view.folder / name for name in sorted(written)}
    return {
        n: p.read_bytes() for n, p in paths.items() if p.is_file() and p.stat().st_size < MOST_KEPT
    }


def _execute(task: Task, view: View) -> Outcome:
    from .execute import execute  # Here, so that only the worker pays for pandas.

    return execute(task, view)
