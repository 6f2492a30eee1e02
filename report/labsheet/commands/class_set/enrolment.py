"""Matching a roster to the students who already have a version."""

import re
import unicodedata

from labsheet.errors import Place, Problem, error, stop_on

from .ledger import Ledger
from .roster import Student


def as_entered(ledger: Ledger, roster: list[Student]) -> list[Student]:
    """The roster, with each known student as the ledger has them. Stops if it could mix two up."""
    entered = {key: entry.student for key, entry in ledger.current.items()}
    listed = {student.key for student in roster}
    absent = {_words(s.name): s for key, s in entered.items() if key not in listed and s.name}
    students, namesakes = [], []
    for student in roster:
        twin = None if student.key in entered else absent.get(_words(student.name))
        # A spreadsheet drops leading zeros.
        if twin and twin.key.lstrip("0") == student.key.lstrip("0"):
            students.append(twin)
        else:
            students.append(entered.get(student.key, student))
            namesakes += [(student, twin)] if twin else []
    stop_on(
        Problem(
            Place(),
            f"The roster has {new.label}, but that id's version was made for {old.name}. If they "
            "are one person, use the earlier name. If not, choose with --id-column an id that no "
            "two students share.",
        )
        for new, old in zip(roster, students, strict=True)
        if new.name and old.name and not _words(new.name) & _words(old.name)
    )
    if len(namesakes) > len(roster) / 2:
        new, old = namesakes[0]
        raise error(
            f"These students have versions under other ids: {new.label} was {old.label}. Name the "
            "column that has the earlier ids with --id-column."
        )
    return students


def _words(name: str) -> frozenset[str]:
    """In any order, and without case or accents."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return frozenset(re.findall(r"\w+", "".join(letters).casefold())) or frozenset([name])
