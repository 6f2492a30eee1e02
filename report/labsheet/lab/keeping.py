"""Keeping the values of a lab's variables, as each step leaves them."""

from dataclasses import replace
from types import ModuleType
from typing import Any

from .freeze import freeze
from .results import Act
from .values import Omitted, Record, differs, overwrites


class Keeper:
    def __init__(self) -> None:
        # For each step, the values that started there. Adding a column or a key starts none.
        self.started: list[dict[str, Any]] = []
        self._since: dict[str, int] = {}

    def step(self, acts: list[Act], variables: dict[str, Any]) -> tuple[Act, ...]:
        """Freeze what the step touched. Returns its acts, with the changes that took place."""
        self.started.append({})
        bound = {name for act in acts for name in act.binds}
        touched = {
            id(variables[n]) for act in acts for n in (*act.uses, *act.binds) if n in variables
        }
        changed, same = set[str](), set[str]()
        for name, variable in variables.items():
            if id(variable) not in touched:  # Other names for the same object are among these.
                continue
            if name.startswith("_") or isinstance(variable, ModuleType) or callable(variable):
                self._since.pop(name, None)
                continue
            value = freeze(variable)
            old = self.started[self._since[name]][name] if name in self._since else value
            if name not in bound and differs(old, value):
                changed.add(name)
            elif name not in bound and not (isinstance(value, Omitted) and not value.outline):
                same.add(name)
            replaced = differs(old, value) and (name in bound or overwrites(old, value))
            if replaced or name not in self._since:
                self._since[name] = len(self.started) - 1
            self.started[self._since[name]][name] = value
        acts = [
            replace(act, changes=tuple(n for n in act.changes if n not in same)) for act in acts
        ]
        for name in sorted(changed - {name for act in acts for name in act.changes}):
            holders = {n for n, other in variables.items() if other is variables[name]}
            users = [act for act in acts if not holders.isdisjoint(act.uses)]
            blamed = [act for act in users if not act.binds] or users
            acts = [replace(a, changes=(*a.changes, name)) if a in blamed else a for a in acts]
        return tuple(acts)

    def last(self, variables: dict[str, Any]) -> Record:
        return Record((n, self.started[at][n]) for n, at in self._since.items() if n in variables)
