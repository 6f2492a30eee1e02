"""Gradebooks as Moodle and Canvas write them, the names of submissions, and the limits."""

import tracemalloc
import zipfile
from contextlib import ExitStack

import pytest

from labsheet.commands.class_set.roster import Student
from labsheet.commands.mark import arrivals
from labsheet.commands.mark.arrivals import Arrival, arrivals_in
from labsheet.commands.mark.gradebook import read_gradebook
from labsheet.commands.mark.marking import Marked
from labsheet.commands.mark.reading import notebooks_of
from labsheet.commands.mark.register import Submission
from labsheet.commands.mark.senders import Sender, by_sender
from labsheet.commands.mark.standing import Standing
from labsheet.errors import CourseError

GERMAN = """\
ID;Vollständiger Name;ID-Nummer;Gruppe;Bewertung;Bestwertung;Zuletzt geändert;Feedback als Kommentar
Teilnehmer/in1;Muster Eins;900;Rot;{};10,00;-;"Alt; gut"
Teilnehmer/in2;Muster Zwölf;901;Blau;{};10,00;-;
Teilnehmer/in3;Muster Drei;902;Blau;{};10,00;-;
"""
CANVAS = """\
Student,ID,SIS User ID,Section,Quiz (5),Lab one (6),Current Score
,,,,Manual Posting,,
    Points Possible,,,,3.00,10.00,(read only)
"One, Sample",11,s1,A,2.00,{},66.67
"Two, Sample",12,s2,A,,{},
"Three, Sample",13,s3,A,,EX,
"""


def row(total, name, system="", id_=None):
    student, sender = Student(id_ or name, name), Sender(id_ or name, name, system)
    return Standing(
        student, Marked(Submission(student, False, sender), []), {}, {}, [], total=total
    )


def filled(tmp_path, text, rows, encoding="utf-8", column=None):
    (path := tmp_path / "grades.csv").write_text(text, encoding=encoding)
    book = read_gradebook(path, ["Lab one"], column)
    said = " ".join(book.fill(rows, 10))
    return [line[book.grade] for line in book.students], said, book


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("rows", "grades"),
    [
        ([row(7.5, "Muster Eins", "moodle", "1"), row(None, "M", "moodle", "3")], "7,50||4,00"),
        ([row(0, "zwolf_muster"), row(11, "900")], "10,00|0,00|4,00"),
        ([row(6, "Blau", "moodle", "1")], "|6,00|6,00"),
    ],
)
def test_moodles_worksheet_is_filled_in_its_own_language(tmp_path, encoding, rows, grades):
    got, _, book = filled(tmp_path, GERMAN.format("", "", "4,00"), rows, encoding)
    assert "|".join(got) == grades
    assert "Zwölf" in book.as_csv().decode() and "Alt; gut" in book.as_csv().decode()


def test_canvas_keeps_its_other_rows_and_whoever_is_excused(tmp_path):
    rows = [row(8, "onesample", "canvas", "11"), row(5, "S2"), row(9, "s3"), row(1, "nobody")]
    _, said, book = filled(tmp_path, CANVAS.format("", "1.00"), rows)
    assert (
        book.as_csv().decode("utf-8-sig").splitlines() == CANVAS.format("8.00", "5.00").splitlines()
    )
    assert "is excused" in said and "fits nobody" in said
    grades, said, _ = filled(tmp_path, CANVAS.format("", ""), rows[:1], column="Quiz (5)")
    assert grades[0] == "2.40" and "scaled" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CANVAS.replace("Lab one", "Essay"), "--column: `Quiz .5.`, `Essay .6.`"),
        ("name,mark,year\nSample,3,1\n", "neither Canvas's"),
        ("Student,ID,Section,Quiz (5)\nSample,1,A,3\n", "--column: `Quiz .5.`"),
        (GERMAN.format("gut", "", ""), "not on a scale"),
        ("", "headings|not a CSV"),
        (CANVAS + "a,b,c,d,e,f,g,h\n", "grades.csv:7: This line has more cells"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_says_why(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        filled(tmp_path, text, [])


@pytest.mark.parametrize(
    ("names", "senders"),
    [
        ("A B_1_assignsubmission_file_/x.ipynb|Participant_2_assignsubmission_file/x.ipynb", "1 2"),
        ("ba_LATE_1_8_a_2_3_.ipynb|LATE_anon_Xy7_9_lab.ipynb|ba_LATE_1_10_x.pdf", "1 Xy7"),
        ("hw_2024_1_p.ipynb|hw_2024_1_q.ipynb", "hw_2024_1_p hw_2024_1_q"),
        ("all/p/hw.ipynb|all/q/hw.ipynb|all/q/scratch.ipynb|all/r/hw.pdf|all/s.ipynb", "p q r s"),
        ("p/lab/lab.ipynb|p/lab/labstats/x.py|list.csv|q.ipynb|Q-Copy1.ipynb", "Q p"),
        ("p/hw.ipynb|q/hw.ipynb|r/lab_final.ipynb|late/s.ipynb", "p q r s"),
        ("p/mine.ipynb|q/lab_final.ipynb", "p q"),
        ("one/p.ipynb|one/q.ipynb|two/r.ipynb", "p q r"),
    ],
)
def test_a_student_is_known_by_the_name_of_the_file(names, senders):
    files = [Arrival(tuple(name.split("/")), 0, None) for name in names.split("|")]
    assert " ".join(sorted(sender.id for sender in by_sender(files, "lab"))) == senders


def test_what_is_past_a_limit_is_refused_without_being_read(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("large.ipynb", bytes(arrivals.MOST_FILE + 1), compresslevel=1)
        archive.writestr("packed.ipynb", bytes(1000), zipfile.ZIP_BZIP2)
        archive.writestr("small.ipynb", '{"cells": []}')
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/link.ipynb").symlink_to(path)
    with ExitStack() as stack:
        tracemalloc.start()
        books = notebooks_of(arrivals_in([path, tmp_path / "folder"], stack), str)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert [book.fault for book in books] == [
        "is larger than 50 MB",
        "is compressed in an unusual way",
        "",
        "is a link, and not a file",
    ]
    assert peak < 5_000_000
    for limit, message in [
        ("MOST_FILES", "more than 2 files"),
        ("MOST_UNPACKED", "GB of notebooks"),
        ("MOST_LISTING", "lists too many files"),
    ]:
        with monkeypatch.context() as patched, ExitStack() as stack:
            patched.setattr(arrivals, limit, 2)
            with pytest.raises(CourseError, match=message):
                arrivals_in([path], stack)
