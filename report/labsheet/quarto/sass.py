"""Stands in for Sass as `sass.py FOLDER SASS INPUT OUTPUT OPTION...`, and compiles a theme once.

Quarto keeps no compiled style sheet that holds an `@import`, and Bootstrap holds many, so every
render would compile it again. Runs as a script, on the standard library alone, to start quickly.
"""

import hashlib
import os
import sys


def main(folder: str, sass: str, source: str, target: str, *options: str) -> int:
    # What the theme can import is Quarto's own, which `folder` stands for, or is staged here.
    importable = [
        os.path.join(parent, name)
        for parent, _, names in os.walk(".")
        if not parent.startswith(("./.quarto", "./_site"))
        for name in names
        if name.endswith((".scss", ".sass", ".css"))
    ]
    hasher = hashlib.sha256(repr([sorted(importable), options]).replace(os.getcwd(), "").encode())
    for path in (source, *sorted(importable)):
        hasher.update(hashlib.sha256(_read(path)).digest())
    kept = os.path.join(folder, hasher.hexdigest()[:32])
    stored = _read(kept) if os.path.exists(kept) else b""
    if stored[:32] == hashlib.sha256(stored[32:]).digest():
        _write(target, stored[32:])
        return 0
    if failed := os.spawnv(os.P_WAIT, sass, [sass, source, target, *options]):
        return failed
    compiled = _read(target)
    _write(draft := f"{kept}.{os.getpid()}", hashlib.sha256(compiled).digest() + compiled)
    os.replace(draft, kept)
    return 0


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _write(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
