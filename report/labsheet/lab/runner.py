"""A lab's results: from the cache while nothing they depend on has changed, else from a run."""

import pickle
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from labsheet.course.language import ENGLISH, Language
from labsheet.course.script import code_of
from labsheet.course.sources import Sources
from labsheet.system import dependence
from labsheet.system.cache import Cache, Files
from labsheet.system.fingerprints import digest, product
from labsheet.system.inventory import inventory

from .checkpoints import Checkpoints
from .performing import performed
from .results import Results
from .setting import Setting, share_of
from .task import Task
from .view import View

MOST_KEPT = 100_000_000  # Bytes, of one file that a lab writes.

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
        return share_of(over, [*self.inputs, *self.supplied])


@dataclass(frozen=True)
class Lab:
    """A lab's steps, ready to run in a view of the course at `root`, with `over` laid over it."""

    root: Path
    sources: Sources
    time_limit: float
    over: Files = field(default_factory=dict)
    language: Language = ENGLISH
    checkpoints: Checkpoints | None = None  # Without them, each run starts at the first step.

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
        return [*plots, *rooms, *shared]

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

    def run(self, cache: Cache | None = None, pause_at: Iterable[int] = ()) -> Run:
        found, task, started = inventory(self.root), self.task(), time.monotonic()
        if self.checkpoints:  # An author who has edited a step is likely to edit it again.
            task = replace(task, pause_at=frozenset(pause_at or [self.checkpoints.unedited(task)]))
        setting = Setting(self.root, found, self.over)
        with performed(task, setting, self.time_limit, self.checkpoints) as (view, outcome, start):
            made = _made(view, outcome.written)
        run = Run(
            outcome.stored,
            setting.inputs(task.steps, outcome),
            share_of(self.over, outcome.depends),
            made,
            outcome.restores,
            outcome.modules,
            (start.task if start else task).entropy,
            time.monotonic() - started + (start.pause.seconds if start else 0),
        )
        if cache:
            cache.put(self._key(), {"run": pickle.dumps(run), "places": self._places()})
        return run

    def again(self, task: Task, alone: Files | None = None) -> bytes:
        """Another run's results, as JSON. It has a view of the course, or nothing but `alone`."""
        found, over = (inventory(self.root), self.over) if alone is None else (None, alone)
        setting, same_luck = Setting(self.root, found, over), alone is None
        with performed(task, setting, self.time_limit, self.checkpoints, same_luck) as (_, got, _):
            return got.stored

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
