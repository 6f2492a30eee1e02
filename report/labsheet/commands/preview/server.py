"""Serving both views from memory, on loopback only, and telling open pages when they change."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from labsheet.errors import CourseError
from labsheet.system.portable import media_type

from .board import Board
from .views import LECTURER, STUDENT

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("place.js", "patch.js", "panel.js", "preview.js")
_NOTICE = """<!DOCTYPE html><html lang=en><meta charset=utf-8><title>Preview</title>
<meta name=viewport content="width=device-width"><link rel=icon href=data:,>
<body id=labsheet-notice><main><h1>{}</h1>{}<p><a href="{}">{}</a></main></body></html>"""


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.
    request_queue_size = 64  # A browser asks for a page's files all at once.

    def __init__(
        self, port: int, board: Board, view: str, current: Callable[[str, str], bytes | None]
    ) -> None:
        """`view` is the one at the root. `current` gives a view's download, or raises why not."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.board, self.view, self.current = board, view, current
        self.roots = {v: "/" if v == view else f"/as-{v}/" for v in (LECTURER, STUDENT)}
        self.style = (_PAGE / "preview.css").read_text(encoding="utf-8")
        self.script = "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        view, name = self._asked()
        board = self.server.board
        with board.changed:
            files, state = board.sites[view].files, board.state(view, name)
        opened = self.headers.get("Sec-Fetch-Mode") == "navigate"
        if not name.endswith(".html"):
            # An earlier build may have left a download here, and a linked file is one too.
            if name in files and not opened and not name.endswith((".pdf", ".ipynb", ".zip")):
                self._send(name, files[name])
            else:
                self._download(view, name)
        elif name in files:
            self._send(name, self._live(files[name].decode(errors="replace"), name, state))
        else:
            if not files:
                title = "The course is not built yet"
            elif view == STUDENT and name in board.withheld:
                title = f"Students do not get this page: it is {board.withheld[name].summary}"
            else:
                title = "There is no such page"
            page = _NOTICE.format(escape(title), "", self.server.roots[view], "Home")
            status = HTTPStatus.NOT_FOUND if files else HTTPStatus.OK
            self._send(name, self._live(page, name, state), status)

    def do_POST(self) -> None:
        """A page sends the stamp of the state that it shows, and is answered once that is old."""
        length = self.headers.get("Content-Length", "")
        sent = self.rfile.read(min(int(length), 1_000_000)) if length.isdigit() else b""
        state = self.server.board.next_state(*self._asked(), sent.decode(errors="replace"))
        self._send("state.json", json.dumps(state).encode())

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # Another site could otherwise read the solutions, by pointing its own name at loopback.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return False
        return True

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the build's own messages."""

    def _asked(self) -> tuple[str, str]:
        path = unquote(urlsplit(self.path).path)
        view = next((v for v in self.server.roots if path.startswith(f"/as-{v}/")), "")
        return view or self.server.view, path.removeprefix(f"/as-{view}/").lstrip(
            "/"
        ) or "index.html"

    def _download(self, view: str, name: str) -> None:
        try:
            data = self.server.current(view, name)
        except CourseError as fault:
            title, status = f"There is no current {name}", HTTPStatus.CONFLICT
            why = f"<p>Mend this and save, then reload this page.<pre>{escape(str(fault))}</pre>"
        else:
            if data is not None:
                self._send(name, data)
                return
            title, why, status = f"There is no {name}", "", HTTPStatus.NOT_FOUND
            if view == STUDENT:
                title = f"Students get no {name} today"
        page = _NOTICE.format(escape(title), why, "javascript:history.back()", "Back")
        self._send("notice.html", f"{page}<style>{self.server.style}</style>".encode(), status)

    def _live(self, page: str, name: str, state: dict[str, Any]) -> bytes:
        facts = {"state": state, "name": quote(name), "roots": self.server.roots}
        before, end, after = page.rpartition("</body>")
        added = (
            f"<style data-preview>{self.server.style}</style>"
            f'<script data-preview="{escape(json.dumps(facts))}">{{{self.server.script}}}</script>'
        )
        return (before + added + end + after if end else page + added).encode()

    def _send(self, name: str, data: bytes, status: HTTPStatus = HTTPStatus.OK) -> None:
        with suppress(ConnectionError):  # The page was closed or reloaded.
            self.send_response(status)
            self.send_header("Content-Type", media_type(name))
            self.send_header("Content-Length", str(len(data)))
            if name.endswith((".ipynb", ".zip")):
                self.send_header("Content-Disposition", "attachment")
            # Quarto's libraries and the fonts never change under the same name.
            steady = name.startswith("site_libs/") and "labsheet/" not in name
            steady = (steady or name.endswith(".ttf")) and status == HTTPStatus.OK
            self.send_header("Cache-Control", "max-age=3600" if steady else "no-store")
            self.end_headers()
            self.wfile.write(data)
