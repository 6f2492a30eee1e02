"""One `quarto render`, in a folder of its own, started before its pages are known."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from labsheet.system import programs, workers
from labsheet.system.cache import Files, write_tree
from labsheet.system.fingerprints import files_under

from . import theme_cache

# Quarto spends half of a small render on starting up. This pre-render script holds it at that point
# until a line arrives on its input; Quarto then reads the project afresh. If labsheet dies first,
# the input closes and Quarto gives up.
_WAIT = "import sys; sys.exit(not sys.stdin.readline())"

# Quarto makes many short-lived objects, and ends before compiling its code would pay. More room
# for them, and no compilers or collectors on other cores, save a fifth of its CPU time.
_V8 = "--min-semi-space-size=64,--initial-old-space-size=256,--single-threaded-gc"
_QUICKER = {"QUARTO_DENO_V8_OPTIONS": f"{_V8},--no-turbofan,--no-maglev"}


class RenderError(Exception):
    """Holds what Quarto said."""


class Process:
    def __init__(self) -> None:
        command, _, needed = programs.quarto()
        self._scratch = TemporaryDirectory(prefix="labsheet-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name).resolve()
        (temporary := self._folder / ".tmp").mkdir()  # A Quarto that is killed leaves files there.
        self._configure({}, ["!**"])
        theme_cache.lend(self._folder)
        environment = _QUICKER | {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("QUARTO_PROJECT", "QUARTO_PROFILE"))
        }
        environment |= {**needed, "NO_COLOR": "1", "TMPDIR": str(temporary)}
        environment |= theme_cache.sass_environment(environment)
        with (self._folder / ".log").open("wb") as log:
            self._process = subprocess.Popen(
                [command, "render"],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )

    def render(self, config: dict[str, Any], files: Files, pages: list[str]) -> Files:
        """Everything that Quarto makes of `pages`, which are among `files`."""
        try:
            write_tree(self._folder, files)
            self._configure(config, pages)
            workers.stop_if_cancelled()
            self._process.communicate(b"go\n")
            workers.stop_if_cancelled()
            if self._process.returncode:
                raise RenderError(self._complaint())
            theme_cache.keep(self._folder)
            site = self._folder / "_site"
            return {p.relative_to(site).as_posix(): p.read_bytes() for p in files_under(site)}
        finally:
            self.close()

    def kill(self) -> None:
        if self._process.poll() is None:
            import psutil  # Most builds need not pay for it.

            with suppress(psutil.Error):  # The command is a script, which starts the others.
                top = psutil.Process(self._process.pid)
                for process in (top, *top.children(recursive=True)):
                    with suppress(psutil.Error):
                        process.kill()

    def close(self) -> None:
        self.kill()  # One that is still starting would make its folder again.
        if self._process.stdin:
            self._process.stdin.close()
        self._scratch.cleanup()

    def _configure(self, config: dict[str, Any], pages: list[str]) -> None:
        wait = f'"{Path(sys.executable).as_posix()}" -S -c "{_WAIT}"'
        project = {"type": "website", "output-dir": "_site", "render": pages, "pre-render": wait}
        draft = self._folder / ".draft"
        draft.write_text(
            json.dumps({**config, "project": project}, indent=1, ensure_ascii=False), "utf-8"
        )
        draft.replace(self._folder / "_quarto.yml")  # Quarto may be reading it just now.

    def _complaint(self) -> str:
        log = (self._folder / ".log").read_text(encoding="utf-8", errors="replace")
        log = re.sub(r"\x1b\[[0-9;]*m", "", log).replace(f"{self._folder}{os.sep}", "")
        log = re.sub(r"(?m)^(Running script |WARN: Error encountered when).*", "", log)
        log = log[max(log.find("ERROR"), 0) :]
        return re.split(r"Stack trace:|stack traceback:|\n\s+at ", log)[0].strip()
