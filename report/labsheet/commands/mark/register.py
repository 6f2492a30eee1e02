"""One row to a student: whose each submission is, and which of their notebooks counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from labsheet.commands.class_set.ledger import Ledger
from labsheet.commands.class_set.roster import Student

from .reading import Notebook
from .senders import Sender, spellings_of, words_of


@dataclass
class Submission:
    student: Student  # As the class set has them, or else as the file's name does.
    enrolled: bool  # In the class set.
    sender: Sender | None = None
    notebook: Notebook | None = None
    flags: list[str] = field(default_factory=list)
    pile: list[Notebook] = field(default_factory=list)  # All that the student handed in.


def register(sent: Mapping[Sender, list[Notebook]], ledger: Ledger) -> list[Submission]:
    """A file's name says whose it is. Only where that fits nobody does the notebook decide."""
    roll = _Roll(ledger)
    piles: defaultdict[tuple[Student | None, Sender | None], list[Sender]] = defaultdict(list)
    for sender, books in sent.items():
        named, claimed = roll.named(sender), roll.claimed(_best(books, ledger.lab))
        student = claimed if claimed in named else named[0] if len(named) == 1 else None
        # Moodle and Canvas tell two people apart. Two files' names may be one person's.
        piles[student, sender if sender.system or not student else None].append(sender)
    chosen = {}
    for pile, senders in piles.items():
        books = [book for sender in senders for book in sent[sender]]
        chosen[pile] = books, _best(books, ledger.lab)
    by_name = Counter(student for student, _ in piles if student)
    claims = Counter(roll.claimed(book) for (s, _), (_, book) in chosen.items() if not s)
    rows, taken = [], set(ledger.current)
    for (student, _), (books, book), [sender, *_] in zip(
        piles, chosen.values(), piles.values(), strict=True
    ):
        if not student and claims[claimed := roll.claimed(book)] == 1 and claimed not in by_name:
            student = claimed
        if by_name[student] > 1 if student else False:
            student = None
        flags = list(_left_aside(books, book))
        who = student or _stranger(sender, taken)
        rows.append(Submission(who, bool(student), sender, book, flags, books))
    present = {row.student.key for row in rows}
    rows += (Submission(e.student, True) for key, e in ledger.current.items() if key not in present)
    return sorted(rows, key=lambda row: (words_of(row.student.name), row.student.key))


class _Roll:
    """The students of a class set, by all that a file's name may call them."""

    def __init__(self, ledger: Ledger) -> None:
        current = {key: entry.student for key, entry in ledger.current.items()}
        self._lab = ledger.lab
        self._by_version = {entry.version: current[entry.student.key] for entry in ledger.entries}
        self._by_id: defaultdict[str, list[Student]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Student]] = defaultdict(list)
        for student in current.values():
            self._by_id[" ".join(words_of(student.id))].append(student)
            for spelling in spellings_of(student.name):
                self._by_name[spelling].append(student)

    def claimed(self, book: Notebook) -> Student | None:
        versions = [record.version for record in book.records if record.lab == self._lab]
        return self._by_version.get(versions[-1]) if versions else None

    def named(self, sender: Sender) -> list[Student]:
        words = words_of(sender.name)[:30]
        if sender.system:  # Its number is the system's own, and may be anyone's id on the roster.
            return self._by_name.get("".join(words), [])
        runs = [words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
        for index, joint in ((self._by_id, " "), (self._by_name, "")):
            for run in sorted(runs, key=len, reverse=True):
                if found := index.get(joint.join(run)):
                    return found
        return []


def _best(books: list[Notebook], lab: str) -> Notebook:
    """The one whose answers were run last; of those, the one that was handed in last."""

    def rank(book: Notebook) -> tuple[float, bool, int, int, list[int]]:
        numbers = [int(digits) for digits in re.findall(r"\d+", book.file)]  # As in `lab (2)`.
        return book.last_run(lab), not book.fault, book.turn, len(book.work), numbers

    return max(sorted(books, key=lambda book: book.file), key=rank)


def _left_aside(books: list[Notebook], chosen: Notebook) -> Iterator[str]:
    if others := [book.file for book in books if book is not chosen]:
        yield f"Duplicate: {chosen.file} was marked, and not {', '.join(others[:5])}."


def _stranger(sender: Sender, taken: set[str]) -> Student:
    student, count = Student(sender.id, sender.name), 1
    while student.key in taken:
        count += 1
        student = Student(f"{sender.id} ({count})", sender.name)
    taken.add(student.key)
    return student
