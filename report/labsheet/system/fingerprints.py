"""Digests of everything a build depends on. Imports only the standard library, for speed."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def digest(*parts: str | bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def bytes_state(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def path_state(path: Path) -> str:
    """What a reader of `path` would find: a file's bytes, a folder's names, or nothing."""
    try:
        if path.is_dir():
            return digest(*sorted(p.name for p in path.iterdir() if p.name != "__pycache__"))
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        return "unreadable"
    return "absent"


def files_under(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


def tree_state(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): path_state(path) for path in files_under(folder)}


@cache
def toolkit(part: str = "") -> str:
    """Changes whenever labsheet's own code or theme does, released or not."""
    return digest(sys.version, str(tree_state(PACKAGE / part)))


@cache
def product() -> str:
    """The same for labsheet and labstats together."""
    spec = find_spec("labstats")
    return digest(
        toolkit(), str(tree_state(Path(spec.origin).parent) if spec and spec.origin else "")
    )


def libraries() -> dict[str, str]:
    """Installed versions, read off folder names: importlib.metadata takes 50 times as long."""
    found: dict[str, str] = {}
    for folder in reversed(sys.path):
        if os.path.isdir(folder):  # noqa: PTH112
            for entry in os.listdir(folder):  # noqa: PTH208
                if entry.endswith((".dist-info", ".egg-info")):
                    name, _, version = entry.rsplit(".", 1)[0].partition("-")
                    found[name] = version
    return dict(sorted(found.items()))


def providers(modules: Iterable[str], installed: dict[str, str]) -> dict[str, str]:
    """Those of `installed` that hold one of these top-level modules."""
    wanted = {module.lower() for module in modules}
    return {n: v for n, v in installed.items() if n.lower() in wanted or wanted & _modules(n, v)}


@cache
def _modules(name: str, version: str) -> frozenset[str]:
    records = (Path(folder, f"{name}-{version}.dist-info", "RECORD") for folder in set(sys.path))
    listed = "".join(f"\n{r.read_text(encoding='utf-8')}" for r in records if r.is_file())
    return frozenset(map(str.lower, set(re.findall(r"\n(\w+)[/.]", listed))))
