"""Which of its values a name has, at each place in a worksheet."""

from collections import defaultdict
from collections.abc import Iterable, KeysView
from dataclasses import dataclass
from typing import Any

from labsheet.lab.results import Results


@dataclass(frozen=True)
class Variable:
    """What Jinja holds for a result, since it looks a name up only once."""

    name: str


class Scope:
    def __init__(self, results: Results, order: Iterable[str] = ()) -> None:
        """`order` names all the lab's steps, if `results` has only some."""
        self._order = list(order) or list(results.named)
        self._index = {name: number for number, name in enumerate(self._order)}
        self._values: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        for step in results.steps:
            for name, value in step.values.items() if step.name in self._index else ():
                self._values[name][self._index[step.name]] = value
        for name, value in results.values.items():
            self._values.setdefault(name, {-1: value})

    @property
    def names(self) -> KeysView[str]:
        return self._values.keys()

    def value(self, name: str, after: Iterable[str | None]) -> Any:
        """As the last of the steps `after` leaves it. None stands for a step that is not known."""
        if name not in self._values:
            raise ValueError(f"`{name}` is not defined.")
        return self._values[name][self._start(name, after)]

    def last_step(self, name: str, after: Iterable[str | None]) -> str:
        """The last step after which the name still has that value."""
        start = self._start(name, after)
        later = [index for index in self._values[name] if index > start]
        return self._order[min(later, default=len(self._order)) - 1] if self._order else ""

    def _start(self, name: str, after: Iterable[str | None]) -> int:
        starts, steps = list(self._values[name]), list(after)
        if len(starts) == 1:
            return starts[0]
        reached = max((self._index.get(step or "", -1) for step in steps), default=-1)
        if None in steps or reached < starts[0]:
            first, second = (self._order[index] for index in starts[:2])
            raise ValueError(
                f"`{name}` has one value after step `{first}` and another after step `{second}`. "
                "Show the one that you mean above this, or give each value its own name."
            )
        return max(start for start in starts if start <= reached)
