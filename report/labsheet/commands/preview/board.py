"""All that the preview has to show, shared between the builds and the open pages."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from threading import Condition
from typing import Any

from labsheet.progress import Progress
from labsheet.system.cache import Files
from labsheet.system.fingerprints import digest

from .views import LECTURER, STUDENT, Withheld

_NOT_ASSETS = (".html", ".pdf", ".ipynb", ".zip", "search.json")


@dataclass(frozen=True)
class Status:
    busy: bool = True
    doing: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Site:
    files: Files
    assets: str  # Changes with any figure, script or style.

    @cached_property
    def versions(self) -> dict[str, str]:
        return {name: digest(data) for name, data in self.files.items() if name.endswith(".html")}


class Board:
    def __init__(self) -> None:
        self.changed = Condition()
        self.status = Status()
        self.sites = dict.fromkeys((LECTURER, STUDENT), Site({}, ""))
        self.withheld: dict[str, Withheld] = {}
        self._waiting: Counter[tuple[str, str]] = Counter()
        self._seen: dict[tuple[str, str], float] = {}

    def show(self, view: str, files: Files) -> None:
        shown = self.sites[view]
        assets = _assets(files)
        same = shown.files and assets == _assets(shown.files)
        site = Site(files, shown.assets if same else digest(*assets, *assets.values()))
        with self.changed:
            self.sites[view] = site
            self.changed.notify_all()

    def say(self, **news: Any) -> None:
        with self.changed:
            self.status = replace(self.status, **news)
            self.changed.notify_all()

    def state(self, view: str, name: str) -> dict[str, Any]:
        """What a page needs to know, as page/preview.js reads it."""
        site, withheld = self.sites[view], self.withheld.get(name)
        return asdict(self.status) | {
            "view": view,
            "page": site.versions.get(name, "absent" if site.files else "unbuilt"),
            "assets": site.assets,
            "withheld": withheld and asdict(withheld),
        }

    def next_state(self, view: str, name: str, known: str) -> dict[str, Any]:
        """Waits a while for a state other than the one whose `stamp` is `known`."""

        def stamp() -> str:
            return digest(json.dumps(self.state(view, name)))

        with self.changed:
            self._waiting[view, name] += 1
            self.changed.wait_for(lambda: stamp() != known, timeout=20)
            self._waiting[view, name] -= 1
            self._seen[view, name] = time.monotonic()
            return self.state(view, name) | {"stamp": stamp()}

    def watched(self) -> list[tuple[str, str]]:
        """The views and names of the pages that are open in a browser, the latest first."""
        with self.changed:
            recent = {key for key, when in self._seen.items() if time.monotonic() - when < 2}
            keys = {key for key in (*+self._waiting, *recent) if key[1] in self.sites[key[0]].files}
            return sorted(keys, key=lambda key: -self._seen.get(key, 0))


class ShownProgress(Progress):
    """On the open pages, as well as in the terminal."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self._board = board

    @contextmanager
    def doing(self, what: str) -> Iterator[None]:
        board = self._board
        with board.changed:
            board.say(doing=(*board.status.doing, what))
        try:
            with super().doing(what):
                yield
        finally:
            with board.changed:
                (left := list(board.status.doing)).remove(what)
                board.say(doing=tuple(left))


def _assets(files: Files) -> Files:
    return {name: data for name, data in files.items() if not name.endswith(_NOT_ASSETS)}
