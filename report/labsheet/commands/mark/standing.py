"""Each student's row: the marks that were worked out, under those that the lecturer typed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from labsheet.commands.class_set.roster import Student
from labsheet.system.dom import printable

from .history import History, history_of
from .marking import Marked
from .scheme import Item
from .typed import COMMENT, FLAGS, ID, LEFT, NAME, TOTAL, Cells, Earlier, Formula, number_in


@dataclass
class Standing:
    student: Student
    marked: Marked | None  # None for a row that is kept from an earlier run.
    ours: Cells
    typed: Cells
    flags: list[str]
    marks: dict[str, float | None] = field(default_factory=dict)  # By the question's key.
    total: float | None = None  # So far.
    history: History = field(default_factory=History)

    @property
    def final(self) -> float | None:
        """The total, if it is fit to be given out."""
        doubtful = self.waiting or (self.history.missing and TOTAL not in self.typed)
        return None if doubtful else self.total

    @property
    def waiting(self) -> int:
        """How many of its questions have no mark yet."""
        return 0 if TOTAL in self.typed else sum(mark is None for mark in self.marks.values())

    def comment(self, key: str = "") -> str:
        typed = self.typed.get(f"comment {key}" if key else COMMENT, "")
        return str((typed.value or "") if isinstance(typed, Formula) else typed)


def standings(
    lab: str, items: list[Item], everyone: list[Marked], earlier: Earlier
) -> list[Standing]:
    rows = list(_rows(everyone, earlier))
    for row in rows:
        id_ = row.student.id.strip()
        row.history = History(memory := earlier.memory.get(id_, {}))
        if row.marked:
            cleared = id_ in earlier.cleared
            row.history = history_of(row.marked.submission, lab, row.typed, memory, cleared)
            row.flags += _changes(row.history, items)
        _add_up(row, [item for item in items if item.marks])
    return rows


def _rows(everyone: list[Marked], earlier: Earlier) -> Iterator[Standing]:
    for marked in everyone:
        student = marked.submission.student
        ours: Cells = {f"mark {key}": mark for key, mark in marked.marks.items()}
        typed = dict(earlier.typed.get(student.id.strip(), {}))
        yield Standing(student, marked, ours, typed, list(dict.fromkeys(marked.flags)))
    present = {marked.submission.student.id.strip() for marked in everyone}
    for id_, typed in earlier.typed.items():
        if id_ not in present and (typed or earlier.notes[id_]):
            cells = earlier.whole[id_]
            ours = {c: v for c, v in cells.items() if c.startswith("mark ") and c not in typed}
            flags = ["Not among these submissions. The row is kept for what you typed."]
            yield Standing(Student(id_, str(cells.get(NAME, ""))), None, ours, dict(typed), flags)


def _changes(history: History, items: list[Item]) -> Iterator[str]:
    if history.missing:
        yield (
            f"{history.missing} was marked before, and is not among these submissions. Name it "
            "again, or clear this flag to do without it."
        )
    labels = {f"mark {item.key}": item.label for item in items} | {TOTAL: "the total"}
    if stale := [label for column, label in labels.items() if column in history.stale]:
        yield (
            f"The notebook has changed since you marked {', '.join(stale)}. Your marks are kept: "
            "change them, or clear this flag."
        )


def _add_up(row: Standing, items: list[Item]) -> None:
    sound = True

    def mark_in(column: str, label: str, most: float) -> float | None:
        nonlocal sound
        if column not in row.typed:
            return row.ours.get(column)
        if (mark := number_in(row.typed[column])) is None:
            row.flags.append(f"What is typed for {label} is not a mark.")
            sound = False
        elif mark > most:
            row.flags.append(f"The mark for {label} is more than {most:g}.")
            if TOTAL not in row.typed:
                row.flags.append("If that is meant, type the total too.")
                sound = False
        if isinstance(row.typed[column], Formula) and mark is not None:
            row.typed[column] = mark  # Only a spreadsheet could work it out again.
        return None if mark and mark > most and TOTAL not in row.typed else mark

    row.marks = {i.key: mark_in(f"mark {i.key}", i.label, i.marks or 0) for i in items}
    held = row.marked is not None and row.marked.held
    needed = [row.marks[item.key] for item in items if held or item.has_checks]
    given = [mark for mark in row.marks.values() if mark is not None]
    row.ours[TOTAL] = round(sum(given), 2) if sound and given and None not in needed else None
    row.total = mark_in(TOTAL, "the total", round(sum(item.marks or 0 for item in items), 6))
    if TOTAL in row.typed:
        row.flags.append("The total is as you typed it. Clear it to have it added up.")
    row.ours |= {ID: row.student.id, NAME: row.student.name, LEFT: row.waiting}
    row.flags = [" ".join(printable(flag).split()) for flag in row.flags]
    row.ours[FLAGS] = " ".join(row.flags)[:1500].strip()
