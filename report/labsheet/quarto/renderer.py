"""Pages from Quarto: only those that changed, shared out over the cores."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock

from labsheet.course.layout import SETTINGS, template_file
from labsheet.errors import error
from labsheet.progress import Progress
from labsheet.system import programs
from labsheet.system.cache import Cache, Files, write_whole
from labsheet.system.fingerprints import digest, toolkit
from labsheet.system.workers import CORES
from labsheet.worksheet.edition import Edition

from . import theme_cache
from .process import Process, RenderError
from .project import Project, named_files, read_named

MOST_PROCESSES = min(CORES, 4)


@dataclass(frozen=True)
class Rendered:
    html: str
    libraries: str  # The cache's key for the scripts and styles that the page needs.
    inputs: dict[str, str]  # The state of each file that Quarto read for it.


class Renderer:
    def __init__(self, cache: Cache, progress: Progress) -> None:
        self._cache, self._progress = cache, progress
        self._waiting: list[Process] = []
        self._lock = Lock()

    def warm(self, processes: int) -> None:
        """Have Quarto start up while other work goes on."""
        while len(self._waiting) < min(processes, MOST_PROCESSES):
            self._waiting.append(Process())

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().close()

    def render(
        self, project: Project, public: Sequence[Edition], private: Sequence[Edition] = ()
    ) -> dict[Edition, Rendered]:
        """`private` editions hold withheld solutions, and never share a folder with the others."""
        with self._lock:
            found = {edition: self._cached(project, edition) for edition in (*public, *private)}
            groups = [
                list({(e.page, e.markdown): e for e in side if not found[e]}.values())
                for side in (public, private)
            ]
            if wanted := [edition for group in groups for edition in group]:
                names = ", ".join(dict.fromkeys(edition.page for edition in wanted))
                with self._progress.doing(f"Quarto renders {names}"):
                    self._render_groups(project, [group for group in groups if group])
                found = {e: page or self._cached(project, e) for e, page in found.items()}
        return {edition: page for edition, page in found.items() if page}

    def _render_groups(self, project: Project, groups: list[list[Edition]]) -> None:
        # Quarto keeps compiled styles in one folder per user, and does not lock it while writing.
        compiled = theme_cache.folder() / project.theme_key
        processes = MOST_PROCESSES if compiled.exists() else 1
        shares = max(processes // len(groups), 1)
        ordered = [sorted(group, key=lambda edition: -len(edition.markdown)) for group in groups]
        batches = [batch for group in ordered for batch in _deal(group, shares)]
        with ThreadPoolExecutor(processes) as pool:
            list(pool.map(lambda batch: self._render_batch(project, batch), batches))
        write_whole(compiled, b"")

    def _render_batch(self, project: Project, batch: list[Edition]) -> None:
        # A class set brings several editions of one page.
        stems = {
            e: e.page + "-" * [b.page for b in batch[:i]].count(e.page) for i, e in enumerate(batch)
        }
        pages = {f"{stem}.qmd": edition.markdown.encode() for edition, stem in stems.items()}
        named = {name: data for e in batch for name, data in _named(project, e)[0].items()}
        try:
            process = self._waiting.pop()
        except IndexError:
            process = Process()
        try:
            made = process.render(*project.staged(named | pages), list(pages))
        except RenderError as fault:
            blamed = [e for e in batch if f"{e.page}.qmd" in str(fault)]
            blamed = blamed or (batch if len(batch) == 1 and SETTINGS not in str(fault) else [])
            file = template_file(blamed[0].page) if blamed else SETTINGS
            said = re.sub(r"Zt\d+tZ", "…", re.sub(r"(?m)^\s*\[\d+/\d+\] .*\n", "", str(fault)))
            if found := re.search(r"reading bibliography file (.+):", said):
                file = found[1]
            elif found := re.search(r"File (.+) not found in resource path", said):
                file = SETTINGS if found[1] in str(project.config) else file
            raise error(f"Quarto stopped, and said:\n{said}", file) from None
        libraries = {name: data for name, data in made.items() if name.startswith("site_libs/")}
        key = digest("libraries", *libraries, *libraries.values())
        self._cache.put(key, libraries)
        for edition, stem in stems.items():
            entry = {"html": made[f"{stem}.html"], "libraries": key.encode()}
            self._cache.put(_key(project, edition), entry)

    def _cached(self, project: Project, edition: Edition) -> Rendered | None:
        entry = self._cache.get(_key(project, edition))
        if not entry or self._cache.get(libraries := entry["libraries"].decode()) is None:
            return None
        return Rendered(entry["html"].decode(), libraries, _named(project, edition)[1])


def _deal(editions: list[Edition], hands: int) -> list[list[Edition]]:
    """Back and forth, longest first, so that the hands come out about even."""
    dealt: list[list[Edition]] = [[] for _ in range(min(hands, len(editions)))]
    for turn, edition in enumerate(editions):
        lap, seat = divmod(turn, len(dealt))
        dealt[-1 - seat if lap % 2 else seat].append(edition)
    return dealt


def _named(project: Project, edition: Edition) -> tuple[Files, dict[str, str]]:
    return read_named(project.root, dict(named_files(project.root, edition.markdown)))


def _key(project: Project, edition: Edition) -> str:
    files = _named(project, edition)[0]
    parts = (toolkit("quarto"), programs.quarto()[1], project.key, edition.page, edition.markdown)
    return digest("page", *parts, *files, *files.values())
