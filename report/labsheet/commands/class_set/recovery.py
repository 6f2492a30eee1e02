"""Entering in a ledger the versions that were made before it, or on another computer."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from labsheet.build.swap import cache_of
from labsheet.errors import CourseError, error
from labsheet.system import workers
from labsheet.system.fingerprints import digest
from labsheet.worksheet.model import Exercise

from .answer_key import read_key
from .ledger import FOLDER, Answer, Entry, Ledger, Row, files_of
from .receipts import RECEIPTS, Receipt, made_elsewhere
from .roster import Student
from .versions import MOST_DRAWS, Versions

_HEADING = re.compile(r"Exercise (\d+)(?: \(([a-z]+)\))?: (.*?)(?: \(next\))*", re.S)


def from_files(root: Path, lab: str, versions: Versions) -> tuple[Ledger, list[str]]:
    """The ledger of what the lab's folder holds, and what the user must be told."""
    ledger, exercises = Ledger(lab), versions.exercises
    rows = read_key(root, ledger.key_file) if (root / ledger.key_file).exists() else []

    def from_row(row: Row) -> Entry:
        student = Student(str(row.pop("ID")), str(row.pop("Name", "")))
        # The seeds stand between the name and the answers. Later columns are the lecturer's own.
        first = takewhile(lambda cell: not _HEADING.fullmatch(cell[0]), row.items())
        seeds = {name: seed for name, seed in first if isinstance(seed, int)}
        row = {heading: value for heading, value in row.items() if _HEADING.fullmatch(heading)}
        written = Entry(student, 1, 0, seeds, tuple(_checks(row, exercises)), row)
        for attempt in (
            n for n in range(1, MOST_DRAWS + 1) if versions.seeds(student, 1, n) == seeds
        ):
            if drawn := versions.again(replace(written, attempt=attempt)):
                return replace(drawn.entry, answers=row, wording="")
        return written

    # A key without a ledger holds only the last roster. The cache may still have the other rows.
    packs = sorted((root / FOLDER / lab / "students").glob("*.zip"))
    owners = {student.key: (student, code) for pack in packs for student, code in _owner(pack, lab)}
    listed, lost = {str(row["ID"]) for row in rows}, []
    for student, code in owners.values():
        if student.id in listed:
            continue
        if cached := cache_of(root).get(digest("class-set", lab, student.id)):
            rows.append(json.loads(cached["record"])["row"])
        else:
            lost.append((student, code))

    def from_pack(owner: tuple[Student, str]) -> Entry:
        student, code = owner
        for attempt in range(1, MOST_DRAWS + 1):
            seeds = versions.seeds(student, 1, attempt)
            if seeds and all(str(seed) in code for seed in seeds.values()):
                with suppress(CourseError):
                    return versions.attempt(student, 1, attempt).entry
                return Entry(student, 1, 0, seeds, (), {})
        return versions.draw(student, 1).entry

    ledger.entries = workers.each(from_row, rows) + workers.each(from_pack, lost)
    notes = [f"Took over the {len(ledger.entries)} versions in {FOLDER}/{lab}/."]
    notes += [
        f"warning: {student.label} has a version but was not in the key. The answers are now "
        "there, but they hold only if the lab has not changed since."
        for student, _ in lost
    ]
    return ledger, notes if ledger.entries else []


def from_receipts(
    root: Path, ledger: Ledger, students: list[Student], versions: Versions
) -> list[Entry]:
    """Made again from the secret, and proved the same. Stops if even one cannot be."""
    owed = list(made_elsewhere(root, ledger, students, versions.secret))

    def refusal(cause: str) -> CourseError:
        return error(
            f"Versions of `{ledger.lab}` were made that {FOLDER}/{ledger.lab}/ does not hold, and "
            f"{cause}. Copy that folder from the computer that made them. If none was handed "
            "out, add --new-versions.",
            RECEIPTS,
        )

    def recover(pair: tuple[Student | None, Receipt]) -> Entry:
        student, receipt = pair
        with suppress(CourseError):
            if student:
                entry = versions.attempt(student, receipt.issue, receipt.attempt).entry
                if Receipt.of(ledger.lab, entry, versions.secret) == receipt:
                    return entry
        raise refusal("the lab no longer gives their answers")

    if strangers := sum(student is None for student, _ in owed):
        raise refusal(f"the roster lacks {strangers} of their students")
    return workers.each(recover, owed)


def _checks(row: Row, exercises: list[Exercise]) -> Iterator[Answer]:
    """As much of a version's checks as its row tells."""
    for heading, answer in row.items():
        if found := _HEADING.fullmatch(heading):
            for exercise in exercises[int(found[1]) - 1 : int(found[1])]:
                part = next((part for part in exercise.parts if part.letter == found[2]), None)
                for check in [c for c in (part or exercise).checks if c.prompt == found[3]][:1]:
                    yield Answer(
                        exercise.name, check.prompt, answer, None, (), part.name if part else ""
                    )


def _owner(pack: Path, lab: str) -> Iterator[tuple[Student, str]]:
    """The student whom a pack's notebook names, if that fits the pack's own name, and its text."""
    with (
        suppress(OSError, KeyError, ValueError, zipfile.BadZipFile),
        zipfile.ZipFile(pack) as zipped,
    ):
        cells = json.loads(zipped.read(f"{lab}.ipynb"))["cells"]
        text = "\n".join("".join(cell["source"]) for cell in cells)
        for line in re.sub(r"\\(\W)", r"\1", text).split("\n"):
            # A label is an id, or a name and an id in brackets, after some words and before a stop.
            words = line.removesuffix(".").split(" ")
            for label in (" ".join(words[start:]) for start in range(min(len(words), 8))):
                named = re.fullmatch(r"(.+) \((.+)\)", label)
                student = Student(named[2], named[1]) if named else Student(label, "")
                if Path(files_of(lab, student)[1]).name == pack.name:
                    yield student, text
                    return
