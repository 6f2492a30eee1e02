"""The preview: after each save a sketch of the open pages, and then a build."""

import sys
import time
import webbrowser
from concurrent.futures import Executor
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Event, Thread

from labsheet.build.draft import lab_of
from labsheet.build.pipeline import start_workers
from labsheet.course.layout import SETTINGS
from labsheet.course.settings import load_course
from labsheet.errors import CourseError, error
from labsheet.formats.table import FORMATS
from labsheet.system import interruption, workers

from .board import Board
from .builds import Builds
from .saves import Saves
from .server import Server
from .sketches import Basis, basis_of, code_of, sketch
from .views import LECTURER, STUDENT

USUAL_PORT = 4848
_BROWSERS_TURN = 0.25  # Seconds for which it has the cores, to show what is new.
_PROSE = (".jinja", ".bib", ".css", ".scss")


def preview(root: Path, port: int, browser: bool, solutions: str | None) -> None:
    session = _Session(root, port, solutions)
    address = f"http://127.0.0.1:{session.server.server_port}/"
    print(f"Previewing at {address} (Ctrl-C stops it)", flush=True)
    with suppress(KeyboardInterrupt):
        session.run(address if browser else None)


class _Session:
    def __init__(self, root: Path, port: int, solutions: str | None) -> None:
        self._root, self._board, self._saves = root, Board(), Saves(root, self._on_save)
        self._builds = Builds(root, self._board, self._saves, solutions)
        self._saved, self._saved_at = Event(), time.monotonic()
        self._bases: dict[tuple[str, str], tuple[int, Basis | None]] = {}
        self._code: dict[str, tuple[str, object]] = {}  # Each lab's name and code, by its file.
        served = (self._board, STUDENT if solutions else LECTURER, self._builds.current)
        try:
            self.server = Server(port or USUAL_PORT, *served)
        except OSError as fault:
            if port:
                raise error(
                    f"Cannot serve on port {port}: {fault.strerror}. Try another."
                ) from None
            self.server = Server(0, *served)

    def run(self, address: str | None) -> None:
        Thread(target=self.server.serve_forever, daemon=True).start()
        self._saves.watch()
        labs = []
        with suppress(CourseError):  # The first build reports it.
            course = load_course(self._root)
            labs = [lab_of(course, name) for name in course.settings.labs]
        self._code = {lab.sources.files[0]: (lab.name, code_of(lab)) for lab in labs}
        start_workers(labs, FORMATS)
        if address:
            webbrowser.open(address)
        with closing(self._builds.builder), workers.threads(1) as thread:
            try:
                while not interruption.has_come():
                    self._show_edition(thread)
            finally:
                self._saves.close()
                self._builds.outdate(code=True)

    def _show_edition(self, thread: Executor) -> None:
        """Until the next save."""
        edition = self._builds.edition
        self._saved.wait(_BROWSERS_TURN * self._sketch(edition))
        build = thread.submit(self._builds.refresh, edition, self._saved_at)
        while not (self._saved.wait(_BROWSERS_TURN) or interruption.has_come()):
            if build.done():
                build.result()
                self._idle(edition)
        self._saved.clear()

    def _on_save(self, paths: set[Path]) -> None:
        names = set(map(self._saves.name_of, paths))
        if SETTINGS in names:
            self._bases = {}
        self._saved_at = time.monotonic()
        # An editor may save through a file of another name, which is gone by now.
        lasting = [name for name in names if (self._root / name).is_file()] or names
        self._builds.outdate(code=not all([*map(self._is_prose, lasting)]))
        self._saved.set()

    def _is_prose(self, name: str) -> bool:
        """Whether a save of this file leaves the labs' code and data as they were."""
        if name not in self._code:
            return name.endswith(_PROSE)
        lab, before = self._code[name]
        with suppress(Exception):  # The build will say, and the watcher must go on.
            if lab in (course := load_course(self._root)).settings.labs:
                self._code[name] = (lab, code_of(lab_of(course, lab)))
                return self._code[name][1] == before
        return False

    def _sketch(self, edition: int) -> bool:
        """Whether an open page got one."""
        board, any_ = self._board, False
        for view, name in board.watched():
            basis, shown = self._bases.get((view, name), (0, None))[1], board.sites[view].files
            with suppress(Exception):  # Whatever stops a sketch, the build says or does better.
                page = basis and sketch(self._builds.builder, basis, shown[name])
                if page and page != shown[name] and edition == self._builds.edition:
                    board.show(view, board.sites[view].files | {name: page})
                    any_ = True
        return any_

    def _idle(self, edition: int) -> None:
        """Get ready for the next save."""
        board, builds = self._board, self._builds
        if restless := self._saves.follow_up(failed=bool(board.status.errors)):
            note = (
                f"{restless[0]} changed while the labs ran, as if one of them writes it by its "
                "whole path. That starts no further build; if the change is yours, save again."
            )
            board.say(warnings=(*board.status.warnings, note))
            print(f"warning: {note}", file=sys.stderr)
        if builds.next_release and builds.next_release <= datetime.now(UTC):
            builds.next_release = None
            self._on_save({self._root / SETTINGS})
        for view, name in () if board.status.errors else board.watched():
            if self._bases.get((view, name), (-1,))[0] != edition and not self._saved.is_set():
                basis, page = None, name.removesuffix(".html")
                with suppress(Exception):
                    if page in (course := load_course(self._root)).sheets:
                        basis = basis_of(builds.builder, course, page, builds.solutions[view])
                if edition == builds.edition:
                    self._bases[view, name] = (edition, basis)
            if not self._saved.is_set():
                builds.head_start.give(name.removesuffix(".html"))
        if not self._saved.is_set():
            builds.warm()
