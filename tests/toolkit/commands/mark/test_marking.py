"""The manual's homework, from writing to gradebook, and all that can be wrong with a submission."""

import copy
import csv
import io
import json
import re
import shlex
import shutil
import statistics
import zipfile

import nbformat
import numpy as np
import pytest
from homework import (
    MARKS,
    answered,
    blocks,
    pack_of,
    rows_of,
    saved,
    starter_of,
    type_in,
    zip_of,
)
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from lxml import html
from nbclient import NotebookClient
from openpyxl import load_workbook

from labsheet.commands.mark.command import mark
from labsheet.errors import CourseError
from labsheet.progress import Progress

A, B, C = "Exercise 1 (a) out of 2", "Exercise 1 (b) out of 2", "Exercise 1 (c) out of 1"
ERROR, LIMITS, WIDTH = "mean/function", "mean/interval", "mean/interval#2"
GRADES = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 71,Sample One,Submitted,,5.00,-,
Participant 72,Sample Two,Submitted,,5.00,-,Seen in class
Participant 73,Sample Thrée,No submission,,5.00,-,
"""


@pytest.fixture
def course(homework_course, tmp_path):
    return homework_course.copy(tmp_path / "course")


@pytest.fixture
def unvaried(course):
    shutil.rmtree(course.root / "_instructor/class-sets")
    return course


def right_for(seed):
    waits = np.random.default_rng(seed).exponential(10, size=40).round(1).tolist()
    mean, error = statistics.fmean(waits), statistics.stdev(waits) / 40**0.5
    return {ERROR: error, LIMITS: [mean - 1.96 * error, mean + 1.96 * error], WIDTH: "narrower"}


def right_of(course, id_):
    entries = json.loads(course.text("_instructor/class-sets/waits/ledger.json"))["entries"]
    return right_for(next(e["seeds"]["seed"] for e in entries if e["student"]["id"] == id_))


def public(course, answers=None):
    with zipfile.ZipFile(course.root / "_site/waits.zip") as pack:
        starter = nbformat.reads(pack.read("waits.ipynb").decode(), 4)
    return answered(starter, right_for(1) if answers is None else answers)


def marked(course, files, gradebook=None, late=None):
    folders = [course.root.parent / name for name in ("handed in", "after")[: 1 + bool(late)]]
    for folder, books in zip(folders, (files, late), strict=False):
        shutil.rmtree(folder, ignore_errors=True)
        for name, book in books.items():
            course.write(folder / name, saved(book))
    said = mark(course.root, "waits", folders, gradebook, None, Progress(quiet=True))
    return "\n".join(said), rows_of(course)


def run_in_pack(book, pack, folder, monkeypatch):
    pack.extractall(folder)
    probe = nbformat.v4.new_code_cell("import labstats; print(labstats.__file__)")
    book.cells.append(probe)
    with monkeypatch.context() as student:
        student.delenv("PYTHONPATH", raising=False)
        NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    assert book.cells.pop().outputs[0].text.startswith(str(folder))
    return book


def test_the_manuals_homework_reaches_the_gradebook(course, tmp_path, monkeypatch):
    book = starter_of(course, "s1")
    for old, new in {
        "...  # Write your code here.": "return np.std(x, ddof=1) / len(x) ** 0.5",
        "# Write your answer here.": "half = 1.96 * standard_error(waits)",
        "*Write your answer here.*": "The waits are lopsided.",
        f'"{ERROR}", ...': f'"{ERROR}", standard_error(waits)',
        f'"{LIMITS}", ...': f'"{LIMITS}", (waits.mean() - half, waits.mean() + half)',
    }.items():
        [cell] = [cell for cell in book.cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    run_in_pack(book, pack_of(course, "s1"), tmp_path / "pack", monkeypatch)
    last = book.cells[-1].outputs[0].data["text/plain"]
    assert last == "Still unanswered:\nExercise 1 (b): With more data it would be"
    assert "✓" not in json.dumps(book, ensure_ascii=False)
    files = {
        "Sample One_71_assignsubmission_file/waits.ipynb": book,
        "Sample Two_72_assignsubmission_file_mine.ipynb": answered(
            starter_of(course, "s2"), right_of(course, "s2") | {ERROR: 99}
        ),
    }
    zip_of(course.root / "_instructor/submissions.zip", files)
    course.write("_instructor/grades.csv", GRADES)
    first, second = (shlex.split(line)[1:] for line in blocks("sh")[2:])

    assert "marks by hand are still to come for 2" in course.run(*first)
    rows = rows_of(course)
    assert [[row[c] for c in ("Total", A, B, C)] for row in rows.values()] == [
        [3, 2, 1, None],
        [None] * 4,
        [2, 0, 2, None],
    ]
    assert [row["Flags"] for row in rows.values()] == [None, "Nothing was handed in.", None]
    page = html.fromstring(course.text(f"{MARKS}/answers.html"))
    assert "lopsided" in page.get_element_by_id("q-mean/doubt").text_content()
    assert "len(x) ** 0.5" in page.get_element_by_id("q-mean/function").text_content()
    assert "lopsided" not in page.get_element_by_id("q-mean/function").text_content()

    type_in(
        course, "s1", **{C: 0.5, "Exercise 1 (c) comment": "Say <which> way.", "Comment": "Good."}
    )
    type_in(course, "s2", **{C: 0})
    assert "still to come" not in course.run(*second)
    filled = GRADES.replace("Submitted,,5.00,-,\n", "Submitted,3.50,5.00,-,Good.\n")
    filled = filled.replace("Submitted,,", "Submitted,2.00,")
    assert course.text(f"{MARKS}/gradebook.csv") == "\ufeff" + filled.replace("\n", "\r\n")
    with zipfile.ZipFile(course.root / MARKS / "feedback.zip") as zipped:
        one, two = zipped.namelist()
        assert one == "Sample One_71_assignsubmission_file/feedback.html"
        assert two == "Sample Two_72_assignsubmission_file_feedback.html"
        one, two = (html.fromstring(zipped.read(name)).text_content() for name in (one, two))
    assert "3.5 out of 5" in one and "Say <which> way." in one
    assert "narrower" not in one and f"{right_of(course, 's2')[ERROR]:.7g}"[:4] not in two
    questions = list(load_workbook(course.root / MARKS / "marks.xlsx")["Questions"].values)
    assert questions[1][:10] == (
        "Exercise 1 (a)",
        "The mean wait",
        2,
        2,
        1,
        1,
        "Standard error",
        1,
        1,
        0,
    )


def test_the_solutions_notebook_gets_every_checks_marks(unvaried, tmp_path, monkeypatch):
    book = nbformat.read(unvaried.root / "_instructor/waits-solutions.ipynb", 4)
    with zipfile.ZipFile(unvaried.root / "_site/waits.zip") as pack:
        run_in_pack(book, pack, tmp_path / "pack", monkeypatch)
    assert json.dumps(book, ensure_ascii=False).count("✓ Correct") == 2 * 3  # As text and as HTML.
    row = marked(unvaried, {"model.ipynb": book})[1]["model"]
    assert (row["Total"], row["Flags"], row["Still to mark"]) == (4, None, 1)


def test_the_handouts_show_marks_and_only_the_scheme_has_answers(homework_course):
    for name in ("_site/waits.html", "_site/waits.pdf", "_site/waits.ipynb"):
        text = homework_course.text(name)
        assert all(words in text for words in ("Total: 5 marks", "(c)", "2 marks", "1 mark"))
        assert text.count("Standard error (a number)") == 1
        assert text.count("The two limits (a list, an array or a table)") == 1
    error = right_for(1)[ERROR]
    scheme = " ".join(homework_course.text("_instructor/waits-solutions.pdf").split())
    assert f"Standard error: {error:.4f} (to within ±0.005) [2 marks]" in scheme
    published = homework_course.everything_published()
    assert "1.29099" in published and "ddof=1) / np.sqrt(len(x))" not in published
    assert f"{error:.4f}" not in published
    key = load_workbook(homework_course.root / "_instructor/class-sets/waits/answer-key.xlsx")
    assert "Exercise 1 (b): The two limits" in next(key["Answers"].values)
    assert list(key["Marks"].values)[-2:] == [("Exercise 1 (c)", 1), ("Total", 5)]


def test_cells_may_be_moved_copied_or_deleted(unvaried):
    moved, copied, deleted, stripped = (public(unvaried) for _ in range(4))
    moved.cells.reverse()
    copied.cells *= 2
    deleted.cells = [cell for cell in deleted.cells if ".give(" not in cell.source]
    for cell in stripped.cells:
        cell.metadata = {}
    earlier, later = public(unvaried, {ERROR: 5}), public(unvaried)
    later.cells += earlier.cells
    books = {"moved": moved, "copied": copied, "deleted": deleted, "bare": stripped, "both": later}
    rows = marked(unvaried, {f"{name}.ipynb": book for name, book in books.items()})[1]
    assert {name: row["Total"] for name, row in rows.items()} == dict.fromkeys(books, 4)
    assert [name for name, row in rows.items() if row["Flags"]] == ["both"]


def test_what_cannot_be_marked_is_flagged_with_no_total_and_stops_nobody(unvaried):
    good, half, older = public(unvaried), public(unvaried), public(unvaried, {ERROR: 0})
    half.cells = half.cells[:-1]
    next(cell for cell in half.cells if f'give("{ERROR}"' in cell.source).outputs = []
    whole_pack = io.BytesIO()
    zip_of(whole_pack, {"waits/waits.ipynb": public(unvaried), "waits/README.txt": ""})
    odd = [
        1,
        {"source": 3, "outputs": [4, {"data": []}], "metadata": {"labsheet": {"question": []}}},
    ]
    unmarkable = {
        "cut.ipynb": (saved(good)[:900], "is damaged"),
        "empty.ipynb": ("", "is empty"),
        "deep.ipynb": ("[" * 200_000, "is damaged"),
        "dense.ipynb": ('{"cells": [' + "{}," * 1_100_000 + "{}]}", "holds more than"),
        "list.ipynb": ("[1]", "is damaged"),
        "odd.ipynb": ({"cells": odd}, "No answers are recorded"),
        "unrun.ipynb": (unvaried.text("_site/waits.ipynb"), "No answers are recorded"),
        "other.ipynb": (saved(public(unvaried)).replace("&quot;waits", "&quot;x"), "of `x`"),
        "forged.ipynb": (saved(public(unvaried)).replace("[[&quot;", "[[{"), "answer is damaged"),
        "printed.pdf": ("%PDF", "is no notebook"),
        "broken.zip": ("PK", "is not a zip"),
    }
    files = {name: book for name, (book, _) in unmarkable.items()}
    files |= {"good.ipynb": good, "twin.ipynb": good, "half.ipynb": half, "again (1).ipynb": older}
    files |= {"again.ipynb": public(unvaried), "zipped.zip": whole_pack.getvalue()}
    files |= {
        "own folder/waits.ipynb": public(unvaried),
        "own folder/notes.txt": "",
        ".DS_Store": "",
    }
    files |= {"own folder/.ipynb_checkpoints/waits-checkpoint.ipynb": older}
    files |= {"notepad.ipynb": saved(public(unvaried)).encode("utf-16")}
    rows = marked(unvaried, files)[1]
    for name, (_, flag) in unmarkable.items():
        row = rows.pop(name.partition(".")[0])
        assert row["Total"] is None and flag in row["Flags"], name
    assert {name: (row["Total"], (row["Flags"] or "")[:9]) for name, row in rows.items()} == {
        "good": (4, "Duplicate"),
        "twin": (4, "Duplicate"),
        "again": (4, "Duplicate"),
        "half": (2, "Typed but"),
        "zipped": (4, ""),
        "own folder": (4, ""),
        "notepad": (4, ""),
    }


def test_another_students_version_is_flagged(course):
    theirs = right_of(course, "s1")
    said, rows = marked(
        course,
        {
            "final.ipynb": answered(starter_of(course, "s1"), theirs),
            "twosample_LATE_502_9001_waits.ipynb": answered(starter_of(course, "s1"), theirs),
            "hw sample three.ipynb": answered(starter_of(course, "s3"), theirs),
            "visitor.ipynb": public(course),
        },
    )
    assert {id_: row["Total"] for id_, row in rows.items()} == {
        "s1": 4,
        "s2": None,
        "s3": 1,
        "visitor": 4,
    }
    assert not rows["s1"]["Flags"] and "not a notebook of the class set" in rows["visitor"]["Flags"]
    assert all("version of Sample One (s1)" in rows[id_]["Flags"] for id_ in ("s2", "s3"))
    assert "warning: Sample Two (s2): Has answers from" in said
    with zipfile.ZipFile(course.root / MARKS / "feedback.zip") as zipped:
        assert b"Sample One" not in zipped.read("twosample_LATE_502_9001_feedback.html")


def test_what_is_typed_survives_resubmission_renumbering_and_absence(unvaried):
    files = {f"{name}.ipynb": public(unvaried, {ERROR: 0}) for name in ("p", "q", "r")}
    assert "nobody got “Standard error”" in marked(unvaried, files | {"s.ipynb": "broken"})[0]
    type_in(unvaried, "p", **{A: "1,5", C: 1, "Late": "2 days", "Twice": "=C2*2"})
    type_in(unvaried, "q", **{C: "good"})
    type_in(unvaried, "r", Comment="See me.")
    type_in(unvaried, "s", Total=3, Flags="Sent by post")
    book = load_workbook(path := unvaried.root / MARKS / "marks.xlsx")
    book.create_sheet("Mine").append(["kept"])
    book.save(path)
    template = "templates/waits.qmd.jinja"
    unvaried.edit(
        template, "<% exercise", '<% exercise "new" %>\nQ\n<% endexercise %>\n<% exercise'
    )
    files = {f"{name}.ipynb": public(unvaried) for name in ("a", "p", "q")} | {"s.ipynb": "broken"}
    for _ in range(2):
        rows = marked(unvaried, files)[1]
        totals = {id_: row["Total"] for id_, row in rows.items()}
        assert totals == {"a": 4, "p": 4.5, "q": None, "s": 3, "r": 0}
        assert [rows["p"][c] for c in ("Exercise 2 (c) out of 1", "Late", "Twice")] == [
            1,
            "2 days",
            "=C3*2",
        ]
        assert "not a mark" in rows["q"]["Flags"] and rows["r"]["Comment"] == "See me."
    assert "damaged" in rows["s"]["Flags"] and rows["s"]["Your notes on flags"] == "Sent by post"
    assert load_workbook(path)["Mine"]["A1"].value == "kept"
    type_in(unvaried, "p", **{"Exercise 2 (a) out of 2": None})
    assert marked(unvaried, files)[1]["p"]["Total"] == 5

    path.write_bytes(damaged := path.read_bytes()[:-200])
    with pytest.raises(CourseError, match="may hold marks that you typed"):
        marked(unvaried, files)
    assert path.read_bytes() == damaged


def test_a_submission_is_only_ever_text(unvaried, tmp_path):
    book, trap = public(unvaried, {ERROR: 0}), tmp_path / "ran"
    markup = "<script>alert(1)</script><img src=x>\0\ud800"
    cell = copy.deepcopy(book.cells[-1]) | {"source": f"open({str(trap)!r}, 'w') # {markup}"}
    cell["outputs"] = [{"data": {"text/html": markup, "text/plain": markup, "image/png": markup}}]
    book.cells.append(cell)
    names = ["../../out.ipynb", "/top.ipynb", "..\\..\\back.ipynb", "=1+1.ipynb", "<b>x.ipynb"]
    names += ["../Name_5_assignsubmission_file/../../x.ipynb"]
    zipped = zip_of(tmp_path / "in.zip", dict.fromkeys(names, book))
    before = set(tmp_path.rglob("*"))
    mark(unvaried.root, "waits", [zipped], None, None, Progress(quiet=True))
    ours = (unvaried.root / "_instructor/marks", unvaried.root / ".labsheet")
    assert all(any(map(p.is_relative_to, ours)) for p in set(tmp_path.rglob("*")) - before)
    assert len(rows_of(unvaried)) == len(names) and "=1+1" in rows_of(unvaried)
    sheets = load_workbook(unvaried.root / MARKS / "marks.xlsx")
    assert not [c for sheet in sheets for row in sheet.rows for c in row if c.data_type == "f"]
    for path in (unvaried.root / MARKS).rglob("*.html"):
        assert not html.parse(path).xpath("//script | //img | //h3/b | //p[@class='quiet']/b")
    assert "&lt;script&gt;alert(1)" in unvaried.text(f"{MARKS}/answers.html")
    with zipfile.ZipFile(unvaried.root / MARKS / "feedback.zip") as back:
        assert not [name for name in back.namelist() if ".." in name or name[0] in "/\\"]


def test_feedback_gives_the_answer_once_the_solution_is_open(unvaried):
    files = {"p.ipynb": public(unvaried, {ERROR: 0})}
    unvaried.edit("_quarto.yml", "solutions: hidden", "solutions: open")
    canvas = "Student,ID,Section,Waiting times (7),Quiz (8)\nPoints Possible,,,10.00,1\np,4,A,,1\n"
    unvaried.write("_instructor/canvas.csv", canvas)
    marked(unvaried, files)
    type_in(unvaried, "p", **{C: 0})
    marked(
        unvaried,
        files | {"p (1).ipynb": public(unvaried, {LIMITS: right_for(1)[LIMITS]})},
        unvaried.root / "_instructor/canvas.csv",
    )
    assert f"The answer is {right_for(1)[ERROR]:.7g}." in unvaried.text(f"{MARKS}/feedback/p.html")
    lines = list(csv.reader(io.StringIO(unvaried.text(f"{MARKS}/gradebook.csv"))))
    assert lines[1:] == [["Points Possible", "", "", "10.00", "1"], ["p", "4", "A", "2.00", "1"]]


def rewritten(book, old, new):
    book = copy.deepcopy(book)
    [cell] = [cell for cell in book.cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    return book


def grades_in(course):
    lines = csv.DictReader(io.StringIO(course.text(f"{MARKS}/gradebook.csv")))
    return [line["Grade"] for line in lines]


def test_of_notebooks_run_together_the_one_handed_in_last_is_marked(unvaried):
    p, q = public(unvaried), public(unvaried)
    first, second, third = (
        rewritten(book, "*Write your answer here.*", words)
        for book, words in ((p, "At first."), (p, "On reflection."), (q, "Third copy."))
    )
    files = {"p/waits.ipynb": first, "q.ipynb": q, "q (1).ipynb": rewritten(third, "Third", "2nd")}
    rows = marked(unvaried, files | {"q (2).ipynb": third}, late={"p/waits.ipynb": second})[1]
    page = unvaried.text(f"{MARKS}/answers.html")
    assert "On reflection." in page and "Third copy." in page and "At first." not in page
    assert re.search("after/p/waits.ipynb was marked, and not .*handed in/p/", rows["p"]["Flags"])


def test_a_cell_that_no_longer_gives_its_recorded_answer_is_flagged(unvaried):
    def run(source):
        book = public(unvaried, {ERROR: 7})
        [cell] = [cell for cell in book.cells if f'give("{ERROR}"' in cell.source]
        shell, cell.source = InteractiveShell.instance(), source
        try:
            shell.run_cell(next(c.source for c in book.cells if "AnswerSheet(" in c.source))
            with capture_output() as said:
                shell.run_cell(source, store_history=True)
        finally:
            InteractiveShell.clear_instance()
        cell.outputs = [nbformat.v4.new_output("display_data", o.data) for o in said.outputs]
        return book

    give = f'answer_sheet.give("{ERROR}", '
    right = {ERROR: "5/21", LIMITS: {"low": 1, "high": 2.5}, WIDTH: " Wider"}
    doubted = {
        "retyped": rewritten(public(unvaried, {ERROR: -31}), "-31)", "1.5)"),
        "blanked": rewritten(public(unvaried, {ERROR: -31}), "-31)", "...)"),
        "failed": run(f"{give}oops)"),
        "refused": run(f"{give}[1, 2])"),
        "withdrawn": run(f"{give}...)"),
        "worked": rewritten(run(f"x = 31\n{give}x / 2)"), "x = 31", "x = 32"),
    }
    sound = {
        "loose": public(unvaried, right),
        "respelt": rewritten(run(f"{give}31)"), "31)", "31.0)"),
        "tidied": rewritten(run(f"x=31\n{give}x / 2)"), "x=31", "# Mine\nx = 31"),
    }
    rows = marked(unvaried, {f"{name}.ipynb": b for name, b in (doubted | sound).items()})[1]
    for name in doubted:
        assert re.search(r"changed or failed: [^,]*1 \(a\)\.$", rows[name]["Flags"]), name
    assert not [name for name in sound if rows[name]["Flags"]]


def test_marks_typed_for_another_notebook_are_kept_and_flagged_until_seen_to(unvaried):
    files = {f"{name}.ipynb": public(unvaried) for name in "pqr"}
    marked(unvaried, files)
    for name in "pqr":
        type_in(unvaried, name, **{C: 1})
    files |= {f"{name}.ipynb": public(unvaried) for name in "pq"}
    for _ in range(2):
        rows = marked(unvaried, files)[1]
        assert [row["Total"] for row in rows.values()] == [5, 5, 5] and not rows["r"]["Flags"]
        assert all("changed since you marked" in rows[name]["Flags"] for name in "pq")
    type_in(unvaried, "p", **{C: 0.5})
    type_in(unvaried, "q", Flags=None)
    for _ in range(2):
        assert not [row for row in marked(unvaried, files)[1].values() if row["Flags"]]


def test_late_work_that_is_left_off_a_rerun_is_missed(unvaried):
    unvaried.write(grades := unvaried.root / "_instructor/grades.csv", GRADES)
    files = {"Sample One.ipynb": public(unvaried, {ERROR: 0})}
    late = {"Sample One.ipynb": public(unvaried), "Sample Two.ipynb": public(unvaried)}
    marked(unvaried, files, late=late)
    type_in(unvaried, "Sample One", **{C: 1})
    assert "lost their rows: Sample Two." in marked(unvaried, files)[0]
    assert "after/Sample One.ipynb was marked before" in marked(unvaried, files, grades)[0]
    assert grades_in(unvaried)[0] == ""
    said = marked(unvaried, files, grades, late)[0]
    assert grades_in(unvaried)[0] == "5.00" and "marked before" not in said
    marked(unvaried, files)
    type_in(unvaried, "Sample One", Flags=None)
    marked(unvaried, files, grades)
    assert grades_in(unvaried)[0] == "1.00"


def test_a_doubtful_total_is_not_given_out_unless_it_is_typed(unvaried):
    unvaried.write(grades := unvaried.root / "_instructor/grades.csv", GRADES)
    files = {f"Sample {name}.ipynb": public(unvaried) for name in ("One", "Two", "Thrée")}
    marked(unvaried, files)
    type_in(unvaried, "Sample One", **{C: 10})
    type_in(unvaried, "Sample Thrée", **{A: 3, "Total": 4.5})
    said, rows = marked(unvaried, files, grades)
    assert grades_in(unvaried) == ["", "", "4.50"]
    assert "no grade is filled in for Sample One, Sample Two:" in said
    assert rows["Sample One"]["Total"] is None and rows["Sample One"][C] == 10
    pages = [path.read_text() for path in (unvaried.root / MARKS / "feedback").iterdir()]
    assert sum("out of 5" in page for page in pages) == 1 and "10 out of" not in "".join(pages)


def test_the_lecturers_markdown_is_typeset_and_a_students_is_not(unvaried):
    book = rewritten(public(unvaried, {WIDTH: "wider"}), "*Write your answer here.*", "$y$ <b>")
    template = "templates/waits.qmd.jinja"
    unvaried.edit("_quarto.yml", "solutions: hidden", "solutions: open")
    unvaried.edit("_quarto.yml", "Waiting times", "Waits and $t$")
    unvaried.edit(template, '"Standard error"', r'"1. The error of $\bar x$"')
    unvaried.edit(template, '"The mean wait"', r'"The mean $\mu$"')
    unvaried.edit(template, 'check "narrower"', 'check "$w/2$"')
    unvaried.edit(template, '"narrower"]', '"$w/2$"]')
    note = '::: {.callout-note title="Recall"}\n$$\\hat p < 1$$\n:::\n\nWhy might'
    unvaried.edit(template, "Why might", note)
    marked(unvaried, {"p.ipynb": book})
    answers, feedback = (
        html.fromstring(unvaried.text(f"{MARKS}/{name}.html")) for name in ("answers", "feedback/p")
    )
    for page in (answers, feedback):
        text = page.find(".//main").text_content().replace("$y$ <b>", "")
        assert not re.search(r"[$\\]|:::", text)
        assert "Exercise 1 (a) The mean μ" in text and "1. The error of x" in text
        assert "w/2." in text and page.xpath("//math/semantics/mover")
    assert "Give a 95% interval" not in "".join(answers.xpath("//article//text()"))
    assert answers.xpath("//strong[.='Recall']") and "$y$ <b>" in answers.text_content()
