"""Every version of a lab that was ever made, with its answers. Nothing is taken out of it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pydantic

from labsheet.course.layout import INSTRUCTOR
from labsheet.errors import error
from labsheet.system.cache import write_whole
from labstats.answers import Grid

from .roster import Student

FOLDER = f"{INSTRUCTOR}/class-sets"
FORMAT = 1

Row = dict[str, int | float | str]


@dataclass(frozen=True)
class Answer:
    """One check of a student's version."""

    exercise: str
    prompt: str
    answer: int | float | str | Grid
    tolerance: float | None  # None is the default for that answer.
    choices: tuple[str, ...] = ()
    part: str = ""


@dataclass(frozen=True)
class Entry:
    student: Student
    issue: int  # 1, until new versions are asked for.
    attempt: int  # With the issue and the secret, this gives the version again. 0 if none does.
    seeds: dict[str, int]
    checks: tuple[Answer, ...]
    answers: Row  # Its columns in the key, after the seeds.
    wording: str = ""  # A digest of the lab as it then stood.
    marks: dict[str, float] = field(default_factory=dict)  # Of each question that has some.

    @property
    def version(self) -> str:
        """As its notebook records it."""
        return f"{self.student.id}/{self.issue}"

    def gives(self, other: "Entry") -> bool:
        """Whether it has the seeds and answers of `other`, however the prompts are worded."""
        return (self.seeds, len(self.answers)) == (other.seeds, len(other.answers)) and all(
            _rounded(mine) == _rounded(theirs)
            for mine, theirs in zip(self.answers.values(), other.answers.values(), strict=True)
        )

    @property
    def outcome(self) -> str:
        """The same on every machine for the same version."""
        return repr([self.seeds, {key: _rounded(value) for key, value in self.answers.items()}])


@dataclass
class Ledger:
    lab: str
    entries: list[Entry] = field(default_factory=list)  # In the order of their making.
    renewing: list[str] = field(default_factory=list)  # Ids that an interrupted renewal left.
    key: str = ""  # The state of the answer key as it was written…
    key_holds: int = 0  # …and the number of entries at that time.
    format: int = FORMAT

    @classmethod
    def read(cls, root: Path, lab: str) -> "Ledger | None":
        name = f"{FOLDER}/{lab}/ledger.json"
        if not (root / name).exists():
            return None
        try:
            tree = json.loads((root / name).read_bytes())
            if tree["format"] > FORMAT:
                raise error("A newer labsheet wrote this. Upgrade labsheet.", name)
            return pydantic.TypeAdapter(cls).validate_python({**tree, "lab": lab})
        except (ValueError, KeyError, TypeError):
            raise error(
                "This record of what was handed out is damaged. Restore it, or move it away to "
                "have it made again from the answer key.",
                name,
            ) from None

    def write(self, root: Path) -> None:
        text = json.dumps(asdict(self), ensure_ascii=False, indent=1)
        write_whole(root / FOLDER / self.lab / "ledger.json", f"{text}\n".encode())

    @property
    def current(self) -> dict[str, Entry]:
        """Each student's latest version, by the `key` of their id."""
        return {entry.student.key: entry for entry in self.entries}

    @property
    def replaced(self) -> list[Entry]:
        current = self.current
        return [entry for entry in self.entries if current[entry.student.key] is not entry]

    @property
    def key_file(self) -> str:
        return f"{FOLDER}/{self.lab}/answer-key.xlsx"


def _rounded(value: float | str) -> str:
    return value if isinstance(value, str) else f"{round(value, 12) + 0:.7g}"


def files_of(lab: str, student: Student) -> tuple[str, str, str]:
    """A student's worksheet, pack and solutions."""
    stem = f"{lab}_{student.file_stem}"
    sheet = f"{FOLDER}/{lab}/students/{stem}"
    return f"{sheet}.pdf", f"{sheet}.zip", f"{FOLDER}/{lab}/solutions/{stem}_solutions.pdf"
