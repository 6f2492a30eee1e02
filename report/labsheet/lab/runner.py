"""A lab's results: from the cache while nothing they depend on has changed, else from a run."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labsheet.course.layout import SETTINGS
from labsheet.course.sources import Sources
from labsheet.errors import Place, error
from labsheet.system import workers
from labsheet.system.cache import Cache
from labsheet.system.fingerprints import digest, libraries, toolkit, unchanged

from .results import Results

# Libraries that are slow to import and safe to fork, for the workers' server to import once.
_SHARED = ("statsmodels", "sklearn", "scipy", "seaborn")


@dataclass(frozen=True)
class Run:
    results: Results
    stored: bytes  # The results as JSON.
    files: dict[str, str]  # The state of each path that the lab used.
    libraries: dict[str, str]

    @property
    def key(self) -> str:
        return digest(self.stored, json.dumps(self.files, sort_keys=True))


@dataclass(frozen=True)
class Lab:
    """A lab's steps, ready to run in the course at `root`."""

    root: Path
    sources: Sources
    time_limit: float

    @property
    def name(self) -> str:
        return self.sources.name

    def imports(self) -> list[str]:
        """What the workers' server should import for this lab."""
        text = "\n".join(source.text for source in self.sources.steps)
        named = re.findall(r"^(?:import|from) ([\w.]+)", text, re.MULTILINE)
        shared = [module for module in named if module.partition(".")[0] in _SHARED]
        plots = ["matplotlib.pyplot"] if re.search("plot|seaborn", text) else []
        formulas = ["formulaic"] if "labstats" in text else []
        return ["labsheet.lab.execute", *plots, *formulas, *shared]

    def cached(self, cache: Cache) -> Run | None:
        if entry := cache.get(self._key()):
            used = json.loads(entry["used"])
            same_libraries = used["libraries"].items() <= libraries().items()
            if same_libraries and unchanged(self.root, used["files"]):
                return self._run(entry["results"], used)
        return None

    def run(self, cache: Cache | None = None) -> Run:
        try:
            used = workers.run(_execute, self.root, self.sources, seconds=self.time_limit)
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
        stored = used.pop("results").encode()
        if cache:
            cache.put(self._key(), {"results": stored, "used": json.dumps(used).encode()})
        return self._run(stored, used)

    def _run(self, stored: bytes, used: dict[str, Any]) -> Run:
        return Run(Results.from_json(stored), stored, used["files"], used["libraries"])

    def _key(self) -> str:
        return digest("lab", toolkit("lab"), self.name, repr(self.sources.steps))


def _execute(root: Path, sources: Sources) -> dict[str, Any]:
    from .execute import execute  # Here, so that only the worker pays for pandas.

    return execute(root, sources.name, list(sources.steps), sources.folder)
