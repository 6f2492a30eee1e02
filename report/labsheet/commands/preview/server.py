"""Serving a site from memory, on loopback only, and telling open pages when it changes."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Condition
from typing import Any
from urllib.parse import unquote, urlsplit

from labsheet.system.cache import Files
from labsheet.system.portable import media_type

_BLANK = b"<!DOCTYPE html><html lang=en><title>Preview</title><body><p>%s</p></body></html>"


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.

    def __init__(self, port: int, make: Callable[[str], bytes | None]) -> None:
        """`make` supplies the downloads, which are only made when someone asks for them."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.make = make
        self.site: Files = {}
        # Starts from the clock, so that a page left open from an earlier preview reloads.
        self.state: dict[str, Any] = {"site": time.time_ns() // 1000, "error": ""}
        self.assets = 0  # The version at which a figure, script or style last changed.
        self.changed = Condition()

    def show(self, site: Files) -> None:
        with self.changed:
            version = self.state["site"] + (site != self.site)
            self.state = {"site": version, "error": ""}
            if _assets(site) != _assets(self.site):
                self.assets = version
            self.site = site
            self.changed.notify_all()

    def show_error(self, text: str) -> None:
        with self.changed:
            self.state = {**self.state, "error": text}
            self.changed.notify_all()


def _assets(site: Files) -> Files:
    unseen = (".html", ".pdf", ".ipynb", ".zip", "search.json")
    return {name: data for name, data in site.items() if not name.endswith(unseen)}


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        name = unquote(urlsplit(self.path).path).lstrip("/") or "index.html"
        with self.server.changed:
            site, versions = self.server.site, (self.server.state["site"], self.server.assets)
        if name.endswith(".html"):
            script = Path(__file__).with_name("reload.js").read_bytes()
            page = site.get(name) or _BLANK % (
                b"There is no such page." if site else b"Building..."
            )
            before, _, after = page.rpartition(b"</body>")
            live = b"<script data-site=%d data-assets=%d>%s</script></body>" % (*versions, script)
            self._send(name, before + live + after, found=name in site or not site)
        else:
            data = site.get(name)
            data = self.server.make(name) if data is None else data
            self._send(name, data or b"", found=data is not None)

    def do_POST(self) -> None:
        """A page sends the state that it shows, and is answered once that is out of date."""
        length = self.headers.get("Content-Length", "")
        sent = self.rfile.read(min(int(length), 1_000_000)) if length.isdigit() else b""
        with self.server.changed:
            self.server.changed.wait_for(lambda: self._state() != sent, timeout=20)
            state = self._state()
        self._send("state.json", state, found=True)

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

    def _state(self) -> bytes:
        return json.dumps(self.server.state, ensure_ascii=False, separators=(",", ":")).encode()

    def _send(self, name: str, data: bytes, found: bool) -> None:
        with suppress(ConnectionError):  # The page was closed or reloaded.
            self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", media_type(name))
            self.send_header("Content-Length", str(len(data)))
            # Quarto's libraries and the fonts never change under the same name.
            steady = found and name.startswith("site_libs/") and "labsheet/" not in name
            self.send_header(
                "Cache-Control", "max-age=3600" if steady or name.endswith(".ttf") else "no-store"
            )
            self.end_headers()
            self.wfile.write(data)
