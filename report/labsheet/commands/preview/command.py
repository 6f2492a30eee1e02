"""Watching a course, and rebuilding it for the preview."""

import signal
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread

import watchfiles

from labsheet.build.assembly import Output
from labsheet.build.draft import lab_of
from labsheet.build.pipeline import Builder, start_workers
from labsheet.build.request import Request
from labsheet.course.layout import INSTRUCTOR, SITE, WORK
from labsheet.course.settings import load_course
from labsheet.errors import CourseError, error
from labsheet.formats.table import FORMATS, downloads
from labsheet.progress import Progress

from .server import Server

USUAL_PORT = 4848


def preview(root: Path, port: int, browser: bool, solutions: str | None) -> None:
    session = _Session(root, port, solutions)
    address = f"http://127.0.0.1:{session.server.server_port}/"
    print(f"Previewing at {address} (Ctrl-C stops it)", flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        session.run(address if browser else None)


class _Session:
    def __init__(self, root: Path, port: int, solutions: str | None) -> None:
        self._root, self._solutions = root, solutions
        self._builder = Builder(root, Progress())
        self._building = Lock()
        self._saved, self._stop = Event(), Event()
        self._watchers: dict[Path, Thread] = {}
        try:
            self.server = Server(port or USUAL_PORT, self._download)
        except OSError as fault:
            if port:
                raise error(
                    f"Cannot serve on port {port}: {fault.strerror}. Try another."
                ) from None
            self.server = Server(0, self._download)

    def run(self, address: str | None) -> None:
        Thread(target=self.server.serve_forever, daemon=True).start()
        self._watch(self._root)
        labs = []
        with suppress(CourseError):  # The first build reports it.
            course = load_course(self._root)
            labs = [lab_of(course, name) for name in course.settings.labs]
        start_workers(labs, FORMATS)
        if address:
            webbrowser.open(address)
        try:
            while True:
                self._refresh()
                self._saved.wait(0.4)  # The browser has the cores first, to reload.
                self._builder.renderer.warm(1)
                while not self._saved.wait(0.3):  # Windows lets Ctrl-C end no longer a wait.
                    pass
                self._saved.clear()
        finally:
            self._stop.set()
            self._builder.close()
            for watcher in self._watchers.values():
                watcher.join()

    def _refresh(self) -> None:
        started = time.monotonic()
        if output := self._make(Request((), "html", self._solutions)):
            self.server.show(output.site)
            for note in output.notes:
                print(f"warning: {note}", file=sys.stderr)
            print(f"Up to date ({time.monotonic() - started:.1f} s)", flush=True)
            for path in map(Path, output.inputs):
                if path.is_absolute() and path.exists():
                    self._watch(path.parent if path.is_file() else path, recursive=False)

    def _download(self, name: str) -> bytes | None:
        labs = [page.removesuffix(".html") for page in self.server.site if page.endswith(".html")]
        lab = next((lab for lab in labs if name in downloads(lab)), None)
        output = lab and self._make(Request((lab,), None, self._solutions))
        return output.site.get(name) if output else None

    def _make(self, request: Request) -> Output | None:
        try:
            with self._building:
                return self._builder.make(load_course(self._root), request, True, True)
        except (CourseError, OSError) as fault:
            print(f"\nerror: {fault}\n", file=sys.stderr, flush=True)
            self.server.show_error(str(fault))
            return None

    def _watch(self, folder: Path, recursive: bool = True) -> None:
        made = [self._root / name for name in (SITE, INSTRUCTOR, WORK, ".quarto")]
        changes = watchfiles.watch(
            folder,
            watch_filter=watchfiles.DefaultFilter(ignore_paths=made),
            step=15,  # Milliseconds of quiet that end a save.
            recursive=recursive,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )

        def listen() -> None:
            for _ in changes:
                self._saved.set()

        if folder not in self._watchers:
            self._watchers[folder] = Thread(target=listen, daemon=True)
            self._watchers[folder].start()
