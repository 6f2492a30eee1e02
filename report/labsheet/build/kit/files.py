"""The files of a pack: those that its code opens, and what `gives:` names."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import PurePosixPath

from labsheet.course.layout import INSTRUCTOR, SETTINGS, SNAPSHOTS, script_file
from labsheet.course.script import syntax_tree
from labsheet.course.settings import Course
from labsheet.errors import CourseError, Place, Problem, stop_on, suggest
from labsheet.lab.runner import Lab, Run
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.inventory import inventory
from labsheet.worksheet.flow import Flow

from .cells import Cell, Plan
from .methods import without_solving_methods
from .modules import Module, Needs


@dataclass(frozen=True)
class Supplies:
    """Decides for one run of a lab. Files are named as in the course."""

    course: Course
    lab: Lab
    run: Run
    flow: Flow
    kept_back: Container[str]  # The files that a withheld solution writes.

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
            found = [n for n in found if n == path or n not in self.kept_back]
            files |= {n: self._latest(n) for n in found}
        return files

    def opened(
        self, plans: Sequence[Plan], guarded: bool, named: Files, public: bool = True
    ) -> Files:
        """What the code of these notebooks opens. If `guarded`, modules are cut to their needs."""
        acts = {number for plan in plans for cell in plan.cells for number in cell.acts}
        writers: defaultdict[str, list[int]] = defaultdict(list)
        for number, (_, act) in enumerate(self.flow.acts):
            for name in act.writes:
                writers[name].append(number)
        files: Files = {}
        problems: list[Problem] = []
        for number in sorted(acts):
            step, act = self.flow.acts[number]
            doubts = [
                f"This reads {name} by a path on your own machine. Put it in the course folder, "
                "and name it from there."
                for name in act.far
            ]
            for name in set(act.reads) - {*self.run.modules.values(), *named}:
                given = [n for n in writers[name] if n < number and not _is_solved(self.flow, n)]
                if acts.intersection(given) or (not given and name in self.flow.products):
                    continue
                if doubt := self._doubt(name, number, given, plans[-1] if guarded else None):
                    doubts.append(f"This reads {name}, {doubt}. {self.remedy(name)}")
                if given and name in self.run.made:
                    files[name] = self.run.made[name]
                elif self._exists(name):
                    files[name] = self._original(name)
            problems += [
                Problem(step.place.below(act.first - 1), doubt) for doubt in sorted(doubts)
            ]
        stop_on(problems if public else ())
        saving = acts | plans[-1].absent  # Students' answers will save where the solutions do.
        folders = {name.rpartition("/")[0] for n in saving for name in self.flow.acts[n][1].writes}
        files |= {f"{f}/": b"" for f in folders if f and (self.lab.root / f).is_dir()}
        return dict(sorted(files.items())) | self._modules(plans, guarded, named) | named

    def read_by_modules(self, plans: Sequence[Plan]) -> set[str]:
        """The files that only importing a module opened. What is left of it may not need them."""
        acts = [self.flow.acts[n][1] for plan in plans for cell in plan.cells for n in cell.acts]
        own = set(self.run.modules.values())
        plainly = {name for act in acts if own.isdisjoint(act.reads) for name in act.reads}
        return {name for act in acts for name in act.reads} - plainly - own

    def _doubt(self, name: str, number: int, given: list[int], guarded: Plan | None) -> str:
        if guarded and name in self.kept_back:
            if given:
                return "to which a hidden solution also writes"
            if self._exists(name) and self._original(name) == self.run.made.get(name):
                return "which holds just what a hidden solution writes to it"
        if given:
            return ""
        if self._is_private(name):
            return "which is yours alone, and students would need it"
        if guarded and name.endswith((".py", ".ipynb")):  # It is run, and so cannot be cut.
            acts = self.flow.acts
            needed = {n for cell in guarded.cells for at in cell.acts for n in acts[at][1].uses}
            solving = {n for at in guarded.absent for n in acts[at][1].uses} - needed
            if found := sorted(solving.intersection(acts[number][1].binds)):
                return f"whose `{found[0]}` only a hidden solution uses"
        return ""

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
        cells = {cell.step: cell for plan in plans for cell in plan.cells}
        acts = {number for cell in cells.values() for number in cell.acts} | plans[-1].absent
        # The notebook writes these itself, as with %%writefile, or the student is to.
        written = {name for number in acts for name in self.flow.acts[number][1].writes}
        written &= self.flow.products
        modules = {n: Module(file, decode_source(self._latest(file))) for n, file in own.items()}
        code = list(map(_as_python, cells.values()))
        code += [
            module.text
            for module in modules.values()
            if module.file in named and not re.search(r"from \.", module.text)
        ]
        if guarded:
            solving = (self.flow.text(number) for number in plans[-1].absent)
            modules = without_solving_methods(modules, "\n".join(code), "\n".join(solving))
        needs = Needs(modules, "\n".join(code))
        if not guarded:
            read = {
                name
                for cell in cells.values()
                for n in cell.acts
                for name in self.flow.acts[n][1].reads
            }
            return {
                m.file: self._latest(m.file)
                for n, m in modules.items()
                if (n in needs.statements or m.file in read) and m.file not in written
            }
        stop_on(self._doubts(needs, modules, plans[-1], {*named, *written}))
        files = {modules[name].file: needs.excerpt(name).encode() for name in needs.statements}
        return {file: text for file, text in files.items() if file not in written}

    def _doubts(
        self, needs: Needs, modules: dict[str, Module], plan: Plan, named: Container[str]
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

    def _is_private(self, name: str) -> bool:
        labs = self.course.settings.labs.items()
        sources = {SETTINGS, *(settings.file or script_file(lab) for lab, settings in labs)}
        top = name.partition("/")[0]
        return name in sources or top in (INSTRUCTOR, SNAPSHOTS) or name.endswith(".jinja")

    def _exists(self, name: str) -> bool:
        return name in self.run.supplied or (self.lab.root / name).is_file()

    def _latest(self, name: str) -> bytes:
        if name in self.run.made:
            return self.run.made[name]
        return self._original(name) if self._exists(name) else b""  # The lab removed it again.

    def _original(self, name: str) -> bytes:
        return (
            self.run.supplied[name]
            if name in self.run.supplied
            else (self.lab.root / name).read_bytes()
        )


def _as_python(cell: Cell) -> str:
    """Until its gap is filled, a cell may not be Python; one that is meant to fail may never be."""
    for text in (cell.code, cell.rehearsed.text):
        with suppress(CourseError):
            return ast.unparse(syntax_tree(replace(cell.rehearsed, text=text)))
    return ""


def _is_solved(flow: Flow, number: int) -> bool:
    return number in flow.solved or (number in flow.reached and flow.reached[number].certain)


def _matches(name: str, pattern: str) -> bool:
    return bool(pattern) and PurePosixPath("/", name).match(f"/{pattern}")
