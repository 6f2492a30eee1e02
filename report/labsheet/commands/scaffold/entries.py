"""Adding to `_quarto.yml`, so that its comments and layout stay."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml.comments import CommentedMap

from labsheet.course.layout import SETTINGS
from labsheet.course.settings import Course, check_name
from labsheet.course.yaml_text import dump, load, plain
from labsheet.errors import CourseError, error

from .files import Contents, created


def with_labs(source: str, entries: Mapping[str, Mapping[str, object]]) -> str:
    """`source` with more labs, after the others. Their solutions are hidden."""
    tree = load(source, SETTINGS)
    step = next(iter(tree["labsheet"].lc.data.values()))[1] if _is_block(tree["labsheet"]) else 2
    before, wanted = dump(tree, step), plain(tree)
    # Whatever the course says: nobody has yet decided to open these.
    hidden = {name: {**entry, "solutions": "hidden"} for name, entry in entries.items()}
    for settings in (tree, wanted):
        _section(_section(settings, "labsheet"), "labs").update(hidden)
    if plain(tree) != wanted:
        raise error(
            "A lab cannot be added without changing other settings. Write `labs:` as plain "
            "indented lines, without anchors.",
            SETTINGS,
        )
    after = dump(tree, step)
    with suppress(CourseError):  # Uneven indents, which the new lines do not fit, are evened out.
        if plain(load(text := _as_typed(source, before, after), SETTINGS)) == wanted:
            return text
    return after


def check_free(course: Course, name: str, remedy: str) -> None:
    try:
        check_name(name)
    except ValueError as fault:
        raise error(f"`{name}` cannot name a lab. {fault}.") from None
    if name in course.settings.labs or name in course.settings.pages:
        raise error(f"The course already has `{name}`. {remedy}", SETTINGS)


def write_with_settings(root: Path, files: Contents, settings: str) -> None:
    path = (root / SETTINGS).resolve()
    before = path.read_bytes()
    # The settings are swapped in whole, so a full disk cannot leave half of them.
    with created(root, files), TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, SETTINGS)
        encoding = "utf-8-sig" if before.startswith(b"\xef\xbb\xbf") else "utf-8"
        draft.write_text(settings, encoding, newline="\r\n" if b"\r\n" in before else "\n")
        shutil.copymode(path, draft)
        draft.replace(path)


def _is_block(section: Any) -> bool:
    return bool(section and section.lc.data and not section.fa.flow_style())


def _section(parent: Any, key: str) -> Any:
    if not parent.get(key):
        parent[key] = CommentedMap()
    return parent[key]


def _as_typed(source: str, before: str, after: str) -> str:
    """ruamel respaces all that it writes, so only the lines that the edit changed are taken."""
    typed, old, new = (text.removesuffix("\n").split("\n") for text in (source, before, after))
    start = _shared(old, new)
    kept = _shared(old[start:][::-1], new[start:][::-1])
    end, added = len(old) - kept, new[start : len(new) - kept]
    if start == end:  # A comment that heads the next setting stays with that setting.
        while not old[start - 1].strip() or _heads(old[start - 1], added[0]):
            start = end = start - 1
    above, below = [], []
    for _, i, i_end, j, j_end in SequenceMatcher(None, typed, old, False).get_opcodes():
        if j_end <= start:
            above += typed[i:i_end]
        elif j >= end:
            below += typed[i:i_end]
        else:
            above += old[j:start]
            below += old[end:j_end]
    return "\n".join([*above, *added, *below, ""])


def _shared(old: list[str], new: list[str]) -> int:
    """How many lines the two start with alike."""
    return next((n for n, line in enumerate(old) if [line] != new[n : n + 1]), len(old))


def _heads(line: str, entry: str) -> bool:
    return line.lstrip().startswith("#") and line.index("#") < max(3, entry.index(entry.lstrip()))
