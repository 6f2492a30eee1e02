"""The files that a lab's code names: its data, and the modules and scripts beside it.

Code is not run to find them, so this errs towards copying too much. That is safe: students get
only the files that their code really opens.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from os.path import normpath
from pathlib import Path

from labsheet.course.outline.nodes import Line
from labsheet.course.script import Source, modules_imported, syntax_tree
from labsheet.errors import CourseError, Place

_MAGICS = ("system", "getoutput", "run_line_magic", "run_cell_magic")
_LISTS = re.compile(
    r"listdir|scandir|iterdir|walk\(|glob\(|parquet|load_files|Folder|from_directory"
)
_SAVES = re.compile(
    r"""\b(?:to_\w+|save\w*|write\w*)\(\s*["']([^"'\n]+\.\w+)["']"""
    r"""|\bopen\(\s*["']([^"'\n]+)["'],\s*(?:mode=)?["'][wx]"""
    r"""|^%%(?:writefile|file) +(?:-\w+ +)?(\S+)""",
    re.MULTILINE,
)


@dataclass
class Needs:
    folder: Path
    files: set[Path] = field(default_factory=set)
    lists: bool = False  # Whether the code takes in whole folders.
    modules: set[str] = field(default_factory=set)  # Those that are not among the files.
    strings: dict[str, Place] = field(default_factory=dict)  # `*` stands for what is filled in.
    written: set[str] = field(default_factory=set)  # The strings that it saves a file under.
    mentioned: dict[str, Place] = field(default_factory=dict)  # Data that only its prose names.

    def paths(self, texts: Iterable[str]) -> set[Path]:
        plain = (text for text in texts if _is_relative(text) and "*" not in text)
        return {Path(normpath(self.folder / text)) for text in plain}


def needs_of(steps: Iterable[Source], folder: Path) -> Needs:
    needs, waiting, read = Needs(folder), list(steps), set[Path]()
    while waiting:
        for step in waiting:
            for text, line in _strings(step):
                needs.strings.setdefault(text, step.place.below(line - 1))
            needs.written.update("".join(found.groups("")) for found in _SAVES.finditer(step.text))
        needs.modules |= modules_imported(step.text for step in waiting)
        needs.lists |= any(_LISTS.search(step.text) for step in waiting)
        _find(needs)
        scripts = {path for path in needs.files if path.suffix == ".py"} - read
        read |= scripts
        waiting = [
            Source("", Place(path.name, 1), path.read_text(encoding="utf-8-sig", errors="replace"))
            for path in sorted(scripts)
        ]
    return needs


def add_mentioned(needs: Needs, prose: Iterable[Line]) -> None:
    """Such as the data that an exercise tells students to load."""
    for text, place in prose:
        for name in re.findall(r"[\w./-]+\.(?:csv|tsv|txt|xlsx?|parquet|json|sav|dta|rds)\b", text):
            for path in _matches(needs.folder, name) if _is_relative(name) else ():
                if path.is_file() and path not in needs.files:
                    needs.files.add(path)
                    needs.mentioned[name] = place


def _find(needs: Needs) -> None:
    named = [text for text in needs.strings if _is_relative(text)]
    # A path is often joined from parts, so every name is also looked for in every folder named.
    folders = [needs.folder]
    for folder in folders:
        for text in named if folder == needs.folder else (t for t in named if ".." not in t):
            for path in _matches(folder, text):
                if path.is_file():
                    needs.files.add(path)
                elif path not in folders and "*" not in text and len(folders) < 50:
                    folders.append(path)
    for folder in folders:
        for module in sorted(needs.modules):
            if found := [*_matches(folder, f"{module}.py"), *_matches(folder, f"{module}/**/*.py")]:
                needs.files.update(found)
                needs.modules.discard(module)
    for folder in folders if needs.lists else ():
        unused = not any(folder in path.parents for path in needs.files)
        if unused and not needs.folder.is_relative_to(folder):
            needs.files.update(path for path in _matches(folder, "**/*") if path.is_file())


def _matches(folder: Path, text: str) -> list[Path]:
    with suppress(OSError, ValueError):
        if "*" not in text:
            return [Path(normpath(folder / text))] * (folder / text).exists()
        inner = (path.relative_to(folder) for path in folder.glob(text))
        seen = (path for path in inner if not re.search(r"(^|/)\.\w", path.as_posix()))
        return [Path(normpath(folder / path)) for path in seen]  # Nothing of .git or .venv.
    return []


def _is_relative(text: str) -> bool:
    # A pattern with no folder and no ending, as most f-strings give, would match anything.
    anything = "*" in text and not re.search(r"\w/|\.[A-Za-z]\w*$", text)
    return 0 < len(text) < 250 and not (
        anything or re.match(r"[/~\\]|\w+:[/\\]", text) or "\n" in text
    )


def _strings(step: Source) -> Iterator[tuple[str, int]]:
    try:
        tree = syntax_tree(step)
    except CourseError:  # The build reports it, unless it is meant to fail.
        return
    commands: set[ast.AST] = set()  # Each was taken word by word, and is no name as a whole.
    for node in ast.walk(tree):
        match node:
            case _ if node in commands:
                continue
            case ast.Constant(str(text)):
                text = re.sub(r"\{[^{}]*\}|%\d*[sd]", "*", text.removeprefix("sqlite:///"))
            case ast.JoinedStr(parts):
                text = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            case ast.Call(ast.Attribute(_, magic), arguments) if magic in _MAGICS:
                commands.update(a for a in arguments if " " in str(getattr(a, "value", "")))
                typed = " ".join(str(a.value) for a in arguments if isinstance(a, ast.Constant))
                words = re.findall(r"""["']([^"'\n]+)["']|([^\s"'()=,<>|]+)""", typed)
                yield from ((quoted or word, node.lineno) for quoted, word in words if word != "..")
                continue
            case ast.Attribute(_, "parent" | "pardir"):
                text = ".."
            case _:
                continue
        yield text, node.lineno
        if text.startswith("*/"):  # Its folder is in a variable.
            yield text[2:], node.lineno
        elif re.fullmatch(r"/[^/]+\.\w+", text):  # It is added to a folder's name.
            yield text[1:], node.lineno
