"""Building both views after each save. A newer save cancels the build before it."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from labsheet.build.assembly import Output
from labsheet.build.pipeline import Builder
from labsheet.build.request import Request
from labsheet.course.layout import script_file, template_file
from labsheet.course.release import Override, schedule, unzoned
from labsheet.course.settings import Course, load_course, untranslated
from labsheet.errors import CourseError, error
from labsheet.formats.table import FORMATS
from labsheet.lab.checkpoints import Checkpoints
from labsheet.system import interruption, workers

from . import views
from .board import Board, ShownProgress
from .head_start import HeadStart
from .saves import Saves
from .views import LECTURER, STUDENT

_CHECKPOINT_EVERY = 0.3  # Seconds of a lab's run.


class Builds:
    def __init__(self, root: Path, board: Board, saves: Saves, solutions: Override) -> None:
        checkpoints = Checkpoints(_CHECKPOINT_EVERY)
        self.builder = Builder(root, ShownProgress(board), checkpoints=checkpoints)
        self.head_start = HeadStart(root, self.builder.cache, checkpoints)
        self.solutions: dict[str, Override] = {LECTURER: "open", STUDENT: solutions}
        self.edition = 0  # Counts the saves.
        self.next_release: datetime | None = None
        self._root, self._board, self._saves = root, board, saves
        self._turn, self._renders = Lock(), 1

    def outdate(self, code: bool) -> None:
        """Unless `code` or data may have changed, a lab that is running is left to finish."""
        with self._board.changed:
            self.edition += 1
            workers.cancel()
            self._board.say(busy=True)
            if code:
                workers.stop_all()
                self.head_start.wait()
            self.builder.renderer.interrupt()

    def refresh(self, edition: int, saved: float) -> None:
        """Does nothing more once `edition` is not the latest."""
        notes, errors = list[str](), tuple[str, ...]()
        try:
            with self._alone(edition):
                self._make_views(edition, notes)
        except workers.CancelledError:
            return
        except CourseError as fault:
            errors = tuple(map(str, fault.problems))
        with self._board.changed:
            if edition == self.edition and not interruption.has_come():
                warnings = tuple(dict.fromkeys(notes))
                self._board.say(busy=False, errors=errors, warnings=warnings)
                lines = [f"warning: {note}\n" for note in warnings]
                sys.stderr.writelines([*lines, *(f"\nerror: {text}\n\n" for text in errors)])
                if not errors:
                    print(f"Up to date ({time.monotonic() - saved:.1f} s)", flush=True)

    def warm(self) -> None:
        self.builder.renderer.warm(self._renders)

    def current(self, view: str, name: str) -> bytes | None:
        """A download as the course now stands. It is only made when someone asks for it."""
        board = self._board
        while True:
            with board.changed:
                board.changed.wait_for(lambda: not board.status.busy)
                edition, errors, files = self.edition, board.status.errors, board.sites[view].files
            try:
                with self._alone(edition):
                    course = load_course(self._root)
                    if request := self._request_for(course, name):
                        output = self.builder.make(course, request, True, view == LECTURER)
                        workers.stop_if_cancelled()
                        return views.download(output, name, view)
            except workers.CancelledError:
                continue
            if errors and name in files:
                raise error("\n\n".join(errors))
            return files.get(name)

    def _request_for(self, course: Course, name: str) -> Request | None:
        for lab in course.settings.labs:
            for format_ in FORMATS:
                if name in (p.of(lab) for p in (*format_.for_students, *format_.with_solutions)):
                    return Request((lab,), format_.name, self.solutions[STUDENT])
        return None

    @contextmanager
    def _alone(self, edition: int) -> Iterator[None]:
        """One build at a time, and nothing that goes wrong in it ends the preview."""
        with self._turn, self._saves.building():
            with self._board.changed:
                if edition != self.edition:
                    raise workers.CancelledError
                workers.resume()
            try:
                yield
            except (CourseError, workers.CancelledError):
                raise
            except OSError as fault:
                raise error(str(fault)) from None
            except Exception as fault:
                workers.stop_if_cancelled()
                traceback.print_exc()
                raise error(f"labsheet itself failed: {fault!r}. The terminal has more.") from None

    def _make_views(self, edition: int, notes: list[str]) -> None:
        board, course = self._board, load_course(self._root)
        plan = schedule(course, self.solutions[STUDENT], datetime.now(UTC))
        self.next_release, two = plan.next_change, views.differ(plan.releases)
        self._renders = 1 + two
        notes += map(str, [*unzoned(course), *untranslated(course)])
        # The one in sight goes first. Both are made, since either may hold a mistake.
        first = next((view for view, _ in board.watched()), LECTURER)
        order = [first, *({LECTURER, STUDENT} - {first})]
        for shown in [[view] for view in order] if two else [order]:
            output, fault = self._make(course, shown[0])
            sites = dict.fromkeys(shown, output.site) if output else {}
            if fault:  # The labs at fault keep the pages that they had.
                sites = {v: board.sites[v].files | site for v, site in sites.items()}
            marks = views.withheld(plan.releases, sites.get(STUDENT, board.sites[STUDENT].files))
            with board.changed:
                if edition != self.edition:
                    raise workers.CancelledError
                board.withheld = marks
                for view, site in sites.items():
                    board.show(view, site)
            notes += output.notes if output else ()
            self._saves.watch(output.inputs if output else ())
            if fault:
                raise fault

    def _make(self, course: Course, view: str) -> tuple[Output | None, CourseError | None]:
        """If only some labs are at fault, the others are made all the same."""

        def make(*labs: str) -> Output:
            request = Request(labs, "html", self.solutions[view])
            return self.builder.make(course, request, True, view == LECTURER)

        try:
            return make(), None
        except CourseError as fault:
            blamed = {problem.place.file for problem in fault.problems}
            files = {
                lab: {script_file(lab), template_file(lab), settings.file}
                for lab, settings in course.settings.labs.items()
            }
            sound = [lab for lab in files if not files[lab] & blamed]
            try:
                return make(*sound) if 0 < len(sound) < len(files) else None, fault
            except CourseError as further:
                return None, CourseError(*fault.problems, *further.problems)
