"""The files of a pack: those that its code opens, their licences, and what `gives:` names."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import decode_source
from itertools import takewhile
from pathlib import PurePosixPath

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SNAPSHOTS, TEMPLATES
from labsheet.course.script import syntax_tree
from labsheet.course.settings import Course
from labsheet.errors import CourseError, Place, Problem, stop_on, suggest
from labsheet.lab.runner import Lab, Run
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.inventory import inventory
from labsheet.worksheet.flow import Flow

from .cells import Cell, Plan, restoring
from .modules import Module, Needs

# LICENSE, ISLP-LICENSE.txt or, beside wages.csv, wages.licence.txt; but not drivers_license.txt.
_LICENCE = (
    r"((?i:licen[cs]e|copying)|\w+[-_]LICEN[CS]E|{stem}[-_.]+(?i:licen[cs]e))(\.(txt|md|rst))?"
)


@dataclass(frozen=True)
class Supplies:
    """Decides for one run of a lab. Files are named as in the course until `laid_out`."""

    course: Course
    lab: Lab
    run: Run
    flow: Flow

    def named(self) -> Files:
        """The files that `gives:` names. Its other entries name steps."""
        name, files = self.lab.name, Files()
        gives = self.course.settings.labs[name].gives
        known = (
            [n for n in (*inventory(self.lab.root), *self.run.made) if n[-1] != "/"]
            if gives
            else []
        )
        for entry in gives:
            path = entry.strip("/").removeprefix("./")
            found = [n for n in known if f"{n}/".startswith(f"{path}/") or _matches(n, path)]
            if not found and entry not in self.run.results.named:
                hint = suggest(entry, [*known, *self.run.results.named])
                message = f"`{entry}` is neither a file of the course nor a step. {hint}"
                stop_on([self.course.problem(["labs", name, "gives"], message)])
            files |= {
                n: self.run.made[n] if n in self.run.made else self._original(n) for n in found
            }
        return files

    def opened(
        self, plans: Sequence[Plan], guarded: bool, named: Files, public: bool = True
    ) -> Files:
        """What the code of these notebooks opens. If `guarded`, modules are cut to their needs."""
        acts = {number for plan in plans for cell in plan.cells for number in cell.acts}
        files: Files = {}
        writer: dict[str, int] = {}
        problems = []
        for number, (step, act) in enumerate(self.flow.acts):
            place = step.place.below(act.first - 1)
            for name in act.reads if number in acts else ():
                if name in self.run.modules.values() or name in named or name in files:
                    continue
                if name in writer:
                    if not (
                        writer[name] in acts
                        or writer[name] in self.flow.solved
                        or _is_solved(self.flow, writer[name])
                    ):
                        files |= {name: self.run.made[name]} if name in self.run.made else {}
                elif public and self._is_private(name):
                    message = (
                        f"This reads {name}, which is yours alone, and students would need it."
                    )
                    problems.append(Problem(place, f"{message} {self.remedy(name)}"))
                elif name in self.run.supplied or (self.lab.root / name).is_file():
                    files[name] = self._original(name)
            if number in acts:
                folders = (PurePosixPath(name).parent for name in act.writes)
                files |= {
                    f"{folder}/": b""
                    for folder in folders
                    if (self.lab.root / folder).is_dir() and folder.name
                }
                problems += [
                    Problem(
                        place,
                        f"This reads {name} by a path on your own machine. Put it in the course "
                        "folder, and name it from there.",
                    )
                    for name in act.far
                ]
            writer |= dict.fromkeys(act.writes, number)
        stop_on(problems if public else ())
        files |= self._licences([*files, *named])
        return files | self._modules(plans, guarded, named) | named

    def laid_out(self, plans: Iterable[Plan], files: Files) -> tuple[str, Files]:
        """The notebook's folder within the pack, and the files by their names there."""
        sources = self.lab.sources
        home = PurePosixPath(sources.files[0]).parent
        placed = {  # A module beside the script must be beside the notebook.
            str(sources.folder / PurePosixPath(name).relative_to(home))
            if name.endswith(".py") and PurePosixPath(name).is_relative_to(home)
            else name: data
            for name, data in files.items()
        }
        for cell in (cell for plan in plans for cell in plan.cells):
            placed |= {
                str(PurePosixPath(sources.folder, n)): data
                for n, data in restoring(cell)[1].items()
            }
        folders = [
            PurePosixPath(sources.folder).parts,
            *(PurePosixPath(n).parent.parts for n in placed),
        ]
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))
        top = "".join(f"{parts[0]}/" for parts in shared)
        folder = f"{sources.folder}/".lstrip("/").removeprefix(top)
        return folder, {name.removeprefix(top): data for name, data in placed.items()}

    def remedy(self, entry: str) -> str:
        return f"If they may have it, add `gives: [{entry}]` to `{self.lab.name}` in {SETTINGS}."

    def _modules(self, plans: Sequence[Plan], guarded: bool, named: Files) -> Files:
        library = programs.package_folder("labstats")
        own = {
            n: file
            for n, file in self.run.modules.items()
            if file.endswith(".py") and not (self.lab.root / file).is_relative_to(library)
        }
        if not own:
            return {}
        modules = {
            name: Module(file, decode_source(self._original(file))) for name, file in own.items()
        }
        cells = {cell.step: cell for plan in plans for cell in plan.cells}
        code = list(map(_as_python, cells.values()))
        code += [
            module.text
            for module in modules.values()
            if module.file in named and not re.search(r"from \.", module.text)
        ]
        needs = Needs(modules, "\n".join(code))
        if not guarded:
            read = {
                name
                for cell in cells.values()
                for n in cell.acts
                for name in self.flow.acts[n][1].reads
            }
            return {
                m.file: self._original(m.file)
                for n, m in modules.items()
                if n in needs.statements or m.file in read
            }
        stop_on(self._doubts(needs, modules, plans[-1], named))
        return {modules[name].file: needs.excerpt(name).encode() for name in needs.statements}

    def _doubts(
        self, needs: Needs, modules: dict[str, Module], plan: Plan, named: Files
    ) -> Iterator[Problem]:
        solving = {name for number in plan.absent for name in self.flow.acts[number][1].uses}
        doubts = [
            (module, module, f"It cannot be told which parts of `{module}` the given code needs.")
            for module in needs.untold
        ]
        doubts += [
            (
                module,
                name,
                f"`{name}` is imported for students, but only a hidden solution uses it. "
                "Import it there.",
            )
            for module, name in needs.unused
            if name in solving
        ]
        for module, word, message in sorted(doubts):
            if modules[module].file not in named:
                yield Problem(
                    self._place_of(word, plan), f"{message} {self.remedy(modules[module].file)}"
                )

    def _place_of(self, name: str, plan: Plan) -> Place:
        """Of the statement that brings a name in."""
        acts = (self.flow.acts[number] for cell in plan.cells for number in cell.acts)
        found = (s.place.below(a.first - 1) for s, a in acts if name.partition(".")[0] in a.binds)
        return next(found, Place(self.lab.sources.files[0]))

    def _licences(self, names: Iterable[str]) -> Files:
        found, stems = {}, dict[PurePosixPath, set[str]]()
        for path in (PurePosixPath(name) for name in names if name[-1] != "/"):
            for folder in path.parents[:-1] or path.parents:
                stems.setdefault(folder, set()).add(re.escape(path.stem))
        for folder, own in stems.items():
            pattern = re.compile(_LICENCE.format(stem=f"({'|'.join(own)})"))
            for file in sorted((self.lab.root / folder).glob("*")):
                if pattern.fullmatch(file.name) and file.is_file():
                    found[str(folder / file.name)] = file.read_bytes()
        return found

    def _is_private(self, name: str) -> bool:
        own = name in (self.lab.sources.files[0], self.lab.sources.template.file, SETTINGS)
        return (
            own
            or name.partition("/")[0] in (INSTRUCTOR, SNAPSHOTS)
            or (name.startswith(f"{TEMPLATES}/") and name.endswith(".jinja"))
        )

    def _original(self, name: str) -> bytes:
        return (
            self.run.supplied[name]
            if name in self.run.supplied
            else (self.lab.root / name).read_bytes()
        )


def _as_python(cell: Cell) -> str:
    try:
        return ast.unparse(syntax_tree(replace(cell.rehearsed, text=cell.code)))
    except CourseError:  # Until its gap is filled, it is not Python.
        return ast.unparse(syntax_tree(cell.rehearsed))


def _is_solved(flow: Flow, number: int) -> bool:
    return number in flow.reached and flow.reached[number].certain


def _matches(name: str, pattern: str) -> bool:
    return bool(pattern) and PurePosixPath("/", name).match(f"/{pattern}")
