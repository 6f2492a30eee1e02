"""git's plumbing, so that no checkout, index or branch of the user's is touched."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from labsheet.errors import error
from labsheet.system.cache import Files, write_tree


class Entry(NamedTuple):
    """A file in a commit."""

    mode: str
    blob: str


Tree = dict[str, Entry]


@dataclass(frozen=True)
class Git:
    folder: Path

    def __call__(self, *words: str, given: str = "", failure: str = "", **env: str) -> str:
        said = self.run(*words, given=os.fsencode(given), failure=failure, **env)
        return os.fsdecode(said).rstrip()

    def run(self, *words: str, given: bytes = b"", failure: str = "", **env: str) -> bytes:
        done = self._start(words, given, env)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise error(failure or f"Nothing was published. git said:\n{said}")
        return done.stdout

    def ask(self, *words: str) -> str | None:
        """For a question to which failing is an answer."""
        done = self._start(words, b"", {})
        return None if done.returncode else os.fsdecode(done.stdout).rstrip()

    def _start(
        self, words: tuple[str, ...], given: bytes, env: dict[str, str]
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *words], cwd=self.folder, input=given, env=os.environ | env,
                capture_output=True, check=False,
            )  # fmt: skip
        except FileNotFoundError:
            raise error(
                "Publishing needs git. Install it, or copy _site/ to any web host."
            ) from None

    def tree(self, commit: str) -> Tree:
        listed = self("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")
        rows = (line.split("\t", 1) for line in listed if line)
        return {name: Entry(*facts.split()[::2]) for facts, name in rows}

    def store(self, files: Files) -> Tree:
        with tempfile.TemporaryDirectory() as scratch:
            write_tree(Path(scratch), {str(n): data for n, data in enumerate(files.values())})
            paths = "".join(f"{Path(scratch, str(n)).as_posix()}\n" for n in range(len(files)))
            blobs = self("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).split()
        return {name: Entry("100644", blob) for name, blob in zip(files, blobs, strict=True)}

    def write(self, tree: Tree) -> str:
        entries = "".join(f"{mode} {blob}\t{name}\0" for name, (mode, blob) in tree.items())
        with tempfile.TemporaryDirectory() as scratch:
            index = str(Path(scratch, "index"))
            self("update-index", "-z", "--add", "--index-info", given=entries, GIT_INDEX_FILE=index)
            return self("write-tree", GIT_INDEX_FILE=index)
