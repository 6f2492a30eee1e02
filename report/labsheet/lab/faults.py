"""An exception at the author's own lines, without the frames of labsheet or of any library."""

import linecache
import os
import traceback
from collections.abc import Mapping
from pathlib import Path

from labsheet.course.script import Source
from labsheet.errors import CourseError, Place, Problem, suggest

_MAGIC_BODIES = ("<magic>", "<timed exec>", "<timed eval>")


def explain(
    fault: BaseException, folder: Path, source: Source, sources: Mapping[str, Source], line: int = 1
) -> CourseError:
    """`sources` are the shell's. `line` is where, in `source`, the failed statement starts."""
    trail = _trail(fault, folder, sources) or [_in_step(source, line)]
    message = headline(fault).replace(f"{folder}{os.sep}", "")
    if isinstance(fault, FileNotFoundError) and fault.filename:
        missing = Path(os.fsdecode(fault.filename))
        hint = suggest(missing.name, (path.name for path in missing.parent.glob("*")))
        start = os.path.relpath(Path.cwd(), folder)
        message += f". Paths start from {'the course folder' if start == '.' else start}. {hint}"
    elif isinstance(fault, ModuleNotFoundError):
        message += ". Install it where labsheet is installed: a build never runs `pip install`."
    lines = [message.rstrip(), f"    {trail[-1][1]}"]
    for place, text in reversed(trail[:-1]):
        lines += [f"  called from {place}", f"    {text}"]
    return CourseError(Problem(trail[-1][0], "\n".join(lines)))


def headline(fault: BaseException) -> str:
    said = fault.msg if isinstance(fault, SyntaxError) else str(fault)
    return f"{type(fault).__name__}: {said}".removesuffix(": ")


def _trail(
    fault: BaseException, folder: Path, sources: Mapping[str, Source]
) -> list[tuple[Place, str]]:
    """Each of the author's lines that led to it, the outermost first."""
    frames = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(fault.__traceback__)]
    if isinstance(fault, SyntaxError) and fault.filename:
        frames.append((fault.filename, fault.lineno or 1))
    trail: list[tuple[Place, str]] = []
    caller: tuple[Source, int] | None = None
    for file, line in frames:
        path = Path(file)
        if file in sources:
            caller = (sources[file], line or 1)
            trail.append(_in_step(*caller))
        elif file in _MAGIC_BODIES and caller and _in_step(*caller)[1].startswith("%%"):
            caller = (caller[0], caller[1] + line)
            trail[-1] = _in_step(*caller)
        elif path.is_relative_to(folder) and not _is_library(path):
            place = Place(path.relative_to(folder).as_posix(), line)
            trail.append((place, linecache.getline(file, line).strip()))
    return list(dict.fromkeys(trail))


def _in_step(source: Source, line: int) -> tuple[Place, str]:
    lines = source.text.split("\n")
    line = min(line, len(lines))
    return source.place.below(line - 1), lines[line - 1].strip()


def _is_library(path: Path) -> bool:
    return "site-packages" in path.parts or any(
        parent.name in ("labsheet", "labstats") and (parent / "py.typed").is_file()
        for parent in path.parents
    )
