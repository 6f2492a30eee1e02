"""Comparing each student's recorded answers with the key of their own version."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from labsheet.commands.class_set.ledger import Answer, Entry, Ledger
from labstats import answers

from .reading import Notebook
from .register import Submission
from .scheme import Item, Key, key_of

Values = Mapping[str, answers.Answer]  # By the key of each check.


class Verdict(NamedTuple):
    check: Answer
    given: answers.Answer | None
    right: bool


@dataclass
class Marked:
    submission: Submission
    flags: list[str]
    held: bool = True  # Its answers cannot be marked, and it gets no total unless one is typed.
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)  # By the question's key…
    marks: dict[str, float] = field(default_factory=dict)  # …as are these.
    entry: Entry | None = None


class Marker:
    def __init__(self, items: list[Item], own: Key, ledger: Ledger) -> None:
        self._items, self._lab = items, ledger.lab
        self._entries = {entry.version: entry for entry in ledger.entries}
        self._current = ledger.current
        self._keys = {"": own} | {name: key_of(entry) for name, entry in self._entries.items()}
        self._checks = {
            version: {name: check for checks in key.values() for name, check in checks.items()}
            for version, key in self._keys.items()
        }

    def mark_all(self, submissions: Iterable[Submission]) -> list[Marked]:
        everyone = [self._mark(submission) for submission in submissions]
        # No two runs happen in the same microsecond.
        runs: defaultdict[tuple[float, str], dict[str, Marked]] = defaultdict(dict)
        for marked in everyone:
            for record in book.records if (book := marked.submission.notebook) else ():
                runs[record.time, record.check][marked.submission.student.id] = marked
        for ids, sharing in {tuple(group): group for group in runs.values()}.items():
            for id_, marked in sharing.items() if len(ids) > 1 else ():
                others = _few([other for other in ids[:5] if other != id_], len(ids) - 1)
                marked.flags.append(f"Duplicate: has answers from the same run as {others}.")
        return everyone

    def _mark(self, submission: Submission) -> Marked:
        marked, book = Marked(submission, [*submission.flags]), submission.notebook
        flag = marked.flags.append
        if not book or book.fault:
            flag(f"{book.file} {book.fault}." if book else "Nothing was handed in.")
            return marked
        if book.damaged:
            flag("A recorded answer is damaged.")
        if book.cut:
            flag(f"Too long to show whole: open {book.file}.")
        records = [record for record in book.records if record.lab == self._lab]
        if not records and (self._checks[""] or book.records):
            other = f"This is a notebook of `{book.records[0].lab}`." if book.records else ""
            flag(other or "No answers are recorded: it was not run, or its outputs were cleared.")
            return marked

        student = submission.student
        versions = list(dict.fromkeys(record.version for record in reversed(records)))
        own = [
            v
            for v in versions
            if v in self._entries and self._entries[v].student.key == student.key
        ]
        used = next(iter(own), "")
        if foreign := [v for v in versions if v and v not in own]:
            flag(f"Has answers from {self._whose(foreign[0])}.")
            if used not in versions:
                return marked
        version = used or (self._current[student.key].version if submission.enrolled else "")
        given = {record.check: record.value for record in records if record.version == used}
        if self._entries and not used and records:
            key = "the student's own key" if version else "the key of the lab as written"
            flag(f"This is not a notebook of the class set. It is compared with {key}.")
        elif used and used != self._current[student.key].version:
            flag("This is the student's earlier version, and is compared with that key.")
        if fitting := list(self._fitting(given, version)):
            more = f", and {len(fitting) - 1} more" * (len(fitting) > 1)
            flag(f"Its wrong answers are right for {self._whose(fitting[0])}{more}.")
        marked.flags += self._slips(book, given, version)
        marked.held, marked.entry = False, self._entries.get(version)
        for item in self._items:
            if checks := self._keys[version].get(item.key):
                verdicts = [
                    Verdict(c, given.get(k), _is_right(given, k, c)) for k, c in checks.items()
                ]
                marked.verdicts[item.key] = verdicts
                if item.marks and item.has_checks:
                    share = sum(verdict.right for verdict in verdicts) / len(verdicts)
                    marked.marks[item.key] = round(item.marks * share, 6)
            elif item.marks and item.has_checks:
                flag(f"This version has no key for {item.label}. Mark that by hand.")
        return marked

    def _slips(self, book: Notebook, given: Values, version: str) -> Iterator[str]:
        unrun, changed = book.typed - given.keys(), book.changed & given.keys()
        for names, words in (
            (unrun, "Typed but not recorded, since the cell failed or was not run"),
            (changed, "The recorded answer counts, but its cell has since changed or failed"),
            (book.rivals, "Answered in different ways, of which the last run counts"),
        ):
            key = self._keys[version]
            if labels := [
                item.label for item in self._items if names & key.get(item.key, {}).keys()
            ]:
                yield f"{words}: {', '.join(labels)}."
        if unknown := sorted(given.keys() - self._checks[version].keys()):
            yield f"Answers checks that the lab no longer has: {_few(unknown, len(unknown))}."

    def _fitting(self, given: Values, version: str) -> Iterator[str]:
        """The other versions that explain these answers too well for chance."""
        mine = self._checks[version]
        numbers = [name for name in given if name in mine and not mine[name].choices]
        wrong = [name for name in numbers if not _is_right(given, name, mine[name])]
        for other, checks in self._checks.items() if wrong else ():
            gained = [n for n in wrong if n in checks and _is_right(given, n, checks[n])]
            if not gained:
                continue
            explains = all(n in checks and _is_right(given, n, checks[n]) for n in numbers)
            if explains or any(_is_a_copy(given[name], checks[name].answer) for name in gained):
                yield other

    def _whose(self, version: str) -> str:
        if entry := self._entries.get(version):
            return f"the version of {entry.student.label}"
        return "a version that is not in this class set" if version else "the lab as written"


def _is_right(given: Values, name: str, check: Answer) -> bool:
    return name in given and answers.is_right(given[name], check.answer, check.tolerance)


def _is_a_copy(given: answers.Answer, answer: answers.Answer) -> bool:
    """Equal in seven digits, all of which it needs."""
    text = answers.written(given)
    return text == answers.written(answer) and sum(map(str.isdigit, text.lstrip("-0."))) >= 7


def _few(names: list[str], count: int) -> str:
    return ", ".join(names[:3]) + (f" and {count - 3} more" if count > 3 else "")
