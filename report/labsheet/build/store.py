"""The one place where a build asks whether a handout is made already."""

import pickle
from collections.abc import Callable, Iterable, Mapping

from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.formats.styles import own_files
from labsheet.lab.runner import Run
from labsheet.quarto.project import Project
from labsheet.system import programs
from labsheet.system.cache import Cache
from labsheet.system.dependence import saved_since, unchanged
from labsheet.system.fingerprints import digest, libraries, path_state, product

from .handout import Handout, Order


class Store:
    def __init__(
        self,
        cache: Cache,
        course: Course,
        project: Project,
        runs: Mapping[str, Run],
        releases: Mapping[str, Release],
        started: int,
    ) -> None:
        self._cache, self._root, self._started = cache, course.root, started
        self._seen: dict[str, str] = {}
        shared = shared_key(course, project)
        self._keys = {
            page: digest(shared, repr((page, releases[page], course.sheets[page])), run.key)
            for page, run in runs.items()
        }

    def handouts(
        self,
        wanted: Iterable[Order],
        welcome: Iterable[Order],
        make: Callable[[list[Order]], Mapping[Order, Handout]],
    ) -> dict[Order, Handout]:
        """All that is `wanted`, made by `make` if need be, and what is `welcome` if up to date."""
        wanted = list(wanted)
        found = {order: self._find(order) for order in dict.fromkeys([*welcome, *wanted])}
        missing = [order for order in wanted if not found[order]]
        for order, handout in (make(missing) if missing else {}).items():
            if not saved_since(self._root, handout.inputs, self._started):
                self._cache.put(self._key(order), {"handout": pickle.dumps(handout)})
            found[order] = handout
        return {order: handout for order, handout in found.items() if handout}

    def _find(self, order: Order) -> Handout | None:
        entry = self._cache.get(self._key(order)) if order[0] in self._keys else None
        handout: Handout | None = pickle.loads(entry["handout"]) if entry else None
        return handout if handout and unchanged(self._root, handout.inputs, self._seen) else None

    def _key(self, order: Order) -> str:
        return digest("handout", self._keys[order[0]], order[1].name)


def shared_key(course: Course, project: Project) -> str:
    """What every handout depends on, besides the files that it records itself."""
    settings = course.settings.model_dump_json(exclude={"labs", "pages", "solutions"})
    files = [path_state(course.root / name) for name in own_files(course.settings, "print.css")]
    return digest(product(), str(libraries()), programs.quarto()[1], project.key, settings, *files)
