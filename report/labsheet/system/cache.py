"""Finished pieces of work, stored under a digest of everything that went into them."""

import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Files = dict[str, bytes]

KEEP_BYTES = 500_000_000


def write_whole(path: Path, data: bytes) -> None:
    """Write so that a reader, or a killed build, finds the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@dataclass(frozen=True)
class Cache:
    """Each entry is a zip file, whose checksums turn any damage into a miss."""

    folder: Path

    def get(self, key: str) -> Files | None:
        try:
            with zipfile.ZipFile(self.folder / key) as entry:
                files = {name: entry.read(name) for name in entry.namelist()}
                if entry.comment != f"{key} {len(files)}".encode():
                    return None
            os.utime(self.folder / key)
        except Exception:  # Damage surfaces from zipfile as a dozen different types.
            return None
        return files

    def put(self, key: str, files: Mapping[str, bytes]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{key}.{os.getpid()}.{id(files)}"
        with zipfile.ZipFile(draft, "w") as entry:
            entry.comment = f"{key} {len(files)}".encode()
            for name, data in files.items():
                entry.writestr(name, data)
        try:
            draft.replace(self.folder / key)
        except PermissionError:  # Windows, while another worker reads an entry of that key.
            draft.unlink()

    def prune(self) -> None:
        """Drop the entries unused for longest, once the cache is large."""
        entries = [(path.stat(), path) for path in self.folder.glob("*")]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > KEEP_BYTES:
                path.unlink()
