"""A file that we did not write, or that was edited since, is not ours to delete or publish."""

from collections.abc import Container, Mapping
from itertools import count
from pathlib import Path

from labsheet.course.layout import INSTRUCTOR
from labsheet.system.cache import write_whole
from labsheet.system.fingerprints import bytes_state, path_state

SET_ASIDE = f"{INSTRUCTOR}/set-aside"


def set_aside(
    root: Path, present: Mapping[str, str], new: Mapping[str, str], made: Container[tuple[str, str]]
) -> list[str]:
    """Keep a copy of what is `present` and about to give way to `new`, unless we `made` it.

    Each holds names with their states. Returns what the user must be told.
    """
    notes = []
    for name, state in present.items():
        lost = state not in ("absent", new.get(name)) and (name, state) not in made
        if lost and Path(name).name != ".DS_Store":
            place = keep_copy(
                root, f"{SET_ASIDE}/{name.partition('/')[2]}", (root / name).read_bytes()
            )
            notes.append(f"{name} is not as labsheet made it, so it is now {place}.")
    return notes


def keep_copy(root: Path, name: str, data: bytes) -> str:
    """Returns where it is kept: under `name`, with a number if another file has that."""
    first = root / name
    choices = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
    place = next(path for path in choices if path_state(path) in ("absent", bytes_state(data)))
    write_whole(place, data)
    keep_out_of_git(root / INSTRUCTOR)
    return place.relative_to(root).as_posix()


def keep_out_of_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
