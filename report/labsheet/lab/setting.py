"""The files that a run is given, and the state in which it found those that it used."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from labsheet.course.script import Source
from labsheet.system import dependence
from labsheet.system.cache import Files
from labsheet.system.fingerprints import bytes_state, digest
from labsheet.system.inventory import signature

from .task import Outcome, Pause

_CALENDAR = re.compile(
    rb"\b(today|now|utcnow|localtime|gmtime|ctime|time\.time|time\.strftime)\b[(\"']"
)


@dataclass(frozen=True)
class Setting:
    root: Path
    found: Mapping[str, os.stat_result] | None  # None for a run that has nothing of the course.
    over: Files  # Laid over what was found.

    def inputs(
        self, steps: Iterable[Source], got: Outcome | Pause, seen: dict[str, str] | None = None
    ) -> dict[str, str]:
        """See `system.dependence`. `seen` spares several calls from reading the same file."""
        if self.found is None:
            return {}
        names, seen = sorted(got.depends - self.over.keys()), {} if seen is None else seen
        seen |= {name: self._state(name, self.found) for name in names if name not in seen}
        inputs = {name: seen[name] for name in names}
        code = [step.text.encode() for step in steps]
        modules = (self.root / file for file in got.modules.values() if file in self.found)
        code += [path.read_bytes() for path in modules if path.is_file()]
        if any(map(_CALENDAR.search, code)):  # Reading the clock leaves no trace.
            inputs[dependence.DAY] = dependence.state_of(self.root, dependence.DAY)
        return inputs | {dependence.LIBRARIES: digest(got.libraries)}

    def supplied(self, touched: Iterable[str]) -> Files:
        """With nothing of the course, even a file's absence may have told, so all of them count."""
        return self.over if self.found is None else share_of(self.over, touched)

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


def share_of(over: Mapping[str, bytes], touched: Iterable[str]) -> Files:
    """Those of the files that a run opened, looked for, or would have seen in a listing."""
    touched = set(touched)
    return {n: data for n, data in over.items() if {n, n.rpartition("/")[0] or "."} & touched}
