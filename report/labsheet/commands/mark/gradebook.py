"""Filling in the CSV that Moodle or Canvas gives. All else in it stays as it is."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chardet

from labsheet.errors import error, suggest

from .senders import Sender, spellings_of, words_of
from .standing import Standing

MOST_BYTES = 10_000_000

_NUMBER = re.compile(r"\d+(?:([.,])\d+)?")
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.S)
_AS_IT_COMES = "Download it again, and give it as it comes."
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@dataclass
class Gradebook:
    system: str
    head: list[str]
    lines: list[list[str]]
    students: list[list[str]]  # Those of the lines that are students'.
    grade: int  # The column to fill in.
    people: int  # How many of the first columns say who a student is.
    most: str  # The highest grade, as the file writes it.

    @property
    def heading(self) -> str:
        return self.head[self.grade]

    def fill(self, rows: list[Standing], total: float) -> Iterator[str]:
        """Gives what the lecturer must be told."""
        most = float(self.most.replace(",", ".") or 0) or total
        if most != total:
            yield f"warning: the gradebook is out of {most:g}, so each total is scaled to that."
        claims: defaultdict[int, list[Standing]] = defaultdict(list)
        for row, lines in zip(rows, self.lines_of(rows), strict=True):
            for number in lines if row.final is not None else ():
                claims[number].append(row)
            if row.final is not None and not lines:
                yield f"warning: no one line of the gradebook fits {row.student.label}."
        sent = (row for row in rows if not row.marked or row.marked.submission.sender)
        if left := [row.student.name or row.student.id for row in sent if row.final is None]:
            names = ", ".join(left[:10]) + f" and {len(left) - 10} more" * (len(left) > 10)
            yield (
                f"warning: no grade is filled in for {names}: marks are missing or in doubt. See "
                "`Still to mark` and `Flags` in the workbook."
            )
        remarks = [n for n, name in enumerate(self.head) if re.search("(?i)[ck]omm?ent", name)]
        for number, (row, *rivals) in claims.items():
            line, grade = self.students[number], (row.final or 0) / total * most
            if rivals or line[self.grade].strip().upper() == "EX":
                why = f"shares a line with {rivals[0].student.label}" if rivals else "is excused"
                yield f"warning: {row.student.label} {why}, so the grade is left as it is."
                continue
            if self.system == "moodle" and round(grade, 2) > most:  # It would skip the line.
                yield f"warning: Moodle takes at most {most:g}, so {row.student.label} gets that."
                grade = most
            line[self.grade] = f"{grade:.2f}".replace(".", "," if "," in self.most else ".")
            if self.system == "moodle" and row.comment() and remarks:
                # A space, so that a spreadsheet takes no comment for a formula.
                line[remarks[-1]] = re.sub(r"^(?=[-+=@])", " ", row.comment())

    def lines_of(self, rows: list[Standing]) -> list[list[int]]:
        """Of each row: one line, or a group's lines, or none."""
        index: defaultdict[str, set[int]] = defaultdict(set)
        for number, line in enumerate(self.students):
            index[f"own {self._own_id(line)}"].add(number)
            for heading, cell in zip(self.head[: self.people], line, strict=False):
                kind = "group" if re.match("(?i)gro?up", heading) else "name"
                for spelling in spellings_of(cell):
                    index[f"{kind} {spelling}"].add(number)
                for id_ in {cell, cell.partition("@")[0]}:
                    index[f"id {id_.strip().casefold()}"].add(number)
        return [sorted(self._find(row, index)) for row in rows]

    def prefix_of(self, number: int) -> str:
        """Of a file for Moodle to give to the student on that line."""
        line = self.students[number]
        name = re.sub(r"[\W_]+", " ", line[1]).strip() or "Participant"
        return f"{name}_{self._own_id(line)}_assignsubmission_file/" * (self.system == "moodle")

    def as_csv(self) -> bytes:
        csv.writer(text := io.StringIO()).writerows([self.head, *self.lines])
        return text.getvalue().encode("utf-8-sig")

    def _own_id(self, line: list[str]) -> str:
        return "".join(re.findall(r"\d+", line[0 if self.system == "moodle" else 1])[:1])

    def _find(self, row: Standing, index: defaultdict[str, set[int]]) -> set[int]:
        sender = (row.marked and row.marked.submission.sender) or Sender("", "")
        name = "".join(words_of(sender.name))
        if sender.system == self.system:
            # For a group, Moodle's number is the group's, and may be some other student's too.
            return index[f"group {name}"] or index[f"own {sender.id}"]
        known = not sender.system or (row.marked and row.marked.submission.enrolled)
        keys = [f"id {row.student.key}"] if known else []
        keys += [f"name {''.join(words_of(row.student.name))}", f"name {name}"]
        return next((index[key] for key in keys if len(index[key]) == 1), set())


def read_gradebook(path: Path, names: list[str], column: str | None) -> Gradebook:
    """`names` are what the lab may be called there."""
    head, *lines = _table(path)
    headings = [heading.strip() for heading in head]
    if column and column not in headings:
        raise error(f"There is no column `{column}`. {suggest(column, headings)}", str(path))
    filled = [line for line in lines if any(map(str.strip, line))]
    named = headings.index(column) if column else None
    if [heading.casefold() for heading in headings[1:2]] == ["id"]:
        students = [line for line in filled if line[1].strip()]
        grade = _assignment(path, headings, names, students) if named is None else named
        others = (line[grade].strip() for line in filled if not line[1].strip())
        most = next((cell for cell in others if _NUMBER.fullmatch(cell)), "")
        people = next((n for n, name in enumerate(headings) if _ASSIGNMENT.fullmatch(name)), grade)
        return Gradebook("canvas", head, filled, students, grade, people, most)
    if strays := [line[0] for line in filled if not _PARTICIPANT.fullmatch(line[0].strip())]:
        raise error(
            f"This is neither Canvas's gradebook, whose second column is `ID`, nor Moodle's "
            f"worksheet, whose lines start like “Participant 7”: one starts “{strays[0][:40]}”. "
            f"{_AS_IT_COMES}",
            str(path),
        )
    # Moodle's headings are in the lecturer's language. The grade stands before the highest one.
    for highest in range(len(head) - 1, 1, -1):
        cells = {line[highest].strip() for line in filled}
        before = (line[highest - 1].strip() for line in filled)
        graded = column or all(not cell or _NUMBER.fullmatch(cell) for cell in before)
        if graded and len(cells) == 1 and _NUMBER.fullmatch(most := cells.pop()):
            grade = highest - 1 if named is None else named
            return Gradebook("moodle", head, filled, filled, grade, grade, most)
    raise error(
        "No column of grades is followed by a maximum grade that is the same number for every "
        f"student. The assignment must be graded in points, and not on a scale. {_AS_IT_COMES}",
        str(path),
    )


def _assignment(
    path: Path, headings: list[str], names: list[str], students: list[list[str]]
) -> int:
    """The lab's by its title, or else the only one, if that has no grades to lose."""
    titles = {n: found[1] for n, h in enumerate(headings) if (found := _ASSIGNMENT.fullmatch(h))}
    fitting = [n for n, title in titles.items() if words_of(title) in map(words_of, names)]
    if not fitting and len(titles) == 1:
        fitting = [n for n in titles if not any(_NUMBER.search(line[n]) for line in students)]
    if len(fitting) != 1:
        listed = ", ".join(f"`{headings[n]}`" for n in titles) or "none is headed like `Title (7)`"
        raise error(f"Name the assignment's column with --column: {listed}.", str(path))
    return fitting[0]


def _table(path: Path) -> list[list[str]]:
    """Its lines from the headings down, all equally long."""
    if path.stat().st_size > MOST_BYTES:
        raise error(f"A gradebook is at most {MOST_BYTES // 10**6} MB.", str(path))
    data = path.read_bytes()
    try:
        text = data.decode(chardet.detect(data, include_encodings=_ENCODINGS)["encoding"] or "")
        text = text.removeprefix("\ufeff").removesuffix("\x1a")
        top = re.sub('"[^"]*"', "", text[:20_000]).splitlines()[:6]
        mark = max(",;\t", key=lambda mark: max(line.count(mark) for line in top))
        lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=mark))
    except (LookupError, ValueError, csv.Error):
        raise error(f"This is empty, or is not a CSV file. {_AS_IT_COMES}", str(path)) from None
    start = next((n for n, line in enumerate(lines) if sum(map(bool, line)) > 2), None)
    if start is None:
        raise error(f"This has no line of headings. {_AS_IT_COMES}", str(path))
    width = max(n for n, heading in enumerate(lines[start], 1) if heading)
    for number, line in enumerate(lines[start:], start + 1):
        if any(map(str.strip, line[width:])):
            raise error("This line has more cells than there are headings.", str(path), number)
    return [[*line, *[""] * width][:width] for line in lines[start:]]
