"""Pages from Quarto: only those that changed, shared out over the cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

from labsheet.progress import Progress
from labsheet.system import programs
from labsheet.system.cache import Cache, Files, write_whole
from labsheet.system.fingerprints import digest, toolkit
from labsheet.system.workers import CORES, threads
from labsheet.worksheet.model import Worksheet

from . import shortcodes, theme_cache
from .complaints import explain
from .manuscript import Manuscript
from .process import Process, RenderError
from .project import Project, named_files, read_named

MOST_PROCESSES = min(CORES, 4)


@dataclass(frozen=True)
class Rendered:
    html: str
    libraries: Files  # The scripts and styles that the page needs.
    inputs: dict[str, str]  # The state of each file that Quarto read for it.


class Renderer:
    def __init__(self, cache: Cache, progress: Progress) -> None:
        self._cache, self._progress = cache, progress
        self._waiting: list[Process] = []
        self._working: set[Process] = set()
        self._lock, self._warming = Lock(), Lock()

    def warm(self, processes: int) -> None:
        """Have Quarto start up while other work goes on."""
        with self._warming:
            while len(self._waiting) < min(processes, MOST_PROCESSES):
                self._waiting.append(Process())

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().close()

    def interrupt(self) -> None:
        """From another thread, after `workers.cancel`."""
        for process in list(self._working):
            process.kill()

    def render(
        self,
        project: Project,
        public: Sequence[Worksheet],
        private: Sequence[Worksheet] = (),
        processes: int = MOST_PROCESSES,
    ) -> dict[Worksheet, Rendered]:
        """`private` editions hold withheld solutions, and never share a folder with the others."""
        written = {edition: Manuscript(edition) for edition in (*public, *private)}
        with self._lock:
            found = {edition: self.cached(project, m) for edition, m in written.items()}
            groups = [
                list(
                    {
                        (e.name, written[e].markdown): written[e] for e in side if not found[e]
                    }.values()
                )
                for side in (public, [edition for edition in private if edition not in public])
            ]
            if wanted := [manuscript for group in groups for manuscript in group]:
                names = ", ".join(dict.fromkeys(manuscript.name for manuscript in wanted))
                with self._progress.doing(f"Quarto renders {names}"):
                    self._render_groups(project, [group for group in groups if group], processes)
                found = {e: page or self.cached(project, written[e]) for e, page in found.items()}
        return {edition: page for edition, page in found.items() if page}

    def _render_groups(self, project: Project, groups: list[list[Manuscript]], most: int) -> None:
        # Quarto keeps compiled styles in one folder per user, and does not lock it while writing.
        compiled = theme_cache.folder() / project.theme_key
        processes = most if compiled.exists() else 1
        shares = max(processes // len(groups), 1)
        ordered = [
            sorted(group, key=lambda manuscript: -len(manuscript.markdown)) for group in groups
        ]
        batches = [batch for group in ordered for batch in _deal(group, shares)]
        # The first takes the Quarto that started last.
        batches.sort(key=lambda batch: sum(len(manuscript.markdown) for manuscript in batch))
        with threads(processes) as pool:
            list(pool.map(lambda batch: self._render_batch(project, batch), batches))
        write_whole(compiled, b"")

    def _render_batch(self, project: Project, batch: list[Manuscript]) -> None:
        # A class set brings several versions of one page.
        stems = {
            e: e.name + "-" * [b.name for b in batch[:i]].count(e.name) for i, e in enumerate(batch)
        }
        named = {name: data for e in batch for name, data in _named(project, e)[0].items()}
        pages = {
            f"{stem}.qmd": (e.markdown + shortcodes.questions(e.markdown, named)).encode()
            for e, stem in stems.items()
        }
        try:
            process = self._waiting.pop()
        except IndexError:
            process = Process()
        self._working.add(process)
        try:
            made = process.render(*project.staged(named | pages), list(pages))
        except RenderError as fault:
            raise explain(project, batch, str(fault)) from None
        finally:
            self._working.discard(process)
        libraries = {name: data for name, data in made.items() if name.startswith("site_libs/")}
        key = digest("libraries", *libraries, *libraries.values())
        self._cache.put(key, libraries)
        for manuscript, stem in stems.items():
            entry = {"html": made[f"{stem}.html"], "libraries": key.encode()}
            self._cache.put(_key(project, manuscript), entry)

    def cached(self, project: Project, manuscript: Manuscript) -> Rendered | None:
        entry = self._cache.get(_key(project, manuscript))
        if not entry or (libraries := self._cache.get(entry["libraries"].decode())) is None:
            return None
        return Rendered(entry["html"].decode(), libraries, _named(project, manuscript)[1])


def _deal(manuscripts: list[Manuscript], hands: int) -> list[list[Manuscript]]:
    """Back and forth, longest first, so that the hands come out about even."""
    dealt: list[list[Manuscript]] = [[] for _ in range(min(hands, len(manuscripts)))]
    for turn, manuscript in enumerate(manuscripts):
        lap, seat = divmod(turn, len(dealt))
        dealt[-1 - seat if lap % 2 else seat].append(manuscript)
    return dealt


def _named(project: Project, manuscript: Manuscript) -> tuple[Files, dict[str, str]]:
    return read_named(project.root, dict(named_files(project.root, manuscript.markdown)))


def _key(project: Project, manuscript: Manuscript) -> str:
    files = _named(project, manuscript)[0]
    parts = (
        toolkit("quarto"),
        programs.quarto()[1],
        project.key,
        manuscript.name,
        manuscript.markdown,
    )
    return digest("page", *parts, *files, *files.values())
