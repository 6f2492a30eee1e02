"""The manual's homework, and notebooks of it as students hand them in."""

import copy
import json
import re
import shlex
import zipfile

import nbformat
from courses import ROOT, Course
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from openpyxl import load_workbook

from labstats.answers import _sheet

MANUAL = (ROOT / "docs/homework.md").read_text(encoding="utf-8")
ROSTER = "ID,Name\ns1,Sample One\ns2,Sample Two\ns3,Sample Thrée\n"
MARKS = "_instructor/marks/waits"


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL)


def lay_out(root):
    """As far as handing out."""
    course = Course(root)
    Course(root.parent).run("new", root, "--empty")
    add, class_set, *_ = (shlex.split(line)[1:] for line in blocks("sh"))
    course.run(*add)
    course.write("analysis/labs/waits.py", blocks("python")[0])
    course.write("templates/waits.qmd.jinja", blocks("markdown")[0])
    course.write("_instructor/roster.csv", ROSTER)
    course.run(*class_set)
    return course


def pack_of(course, id_):
    [path] = (course.root / "_instructor/class-sets/waits/students").glob(f"waits_{id_}_*.zip")
    return zipfile.ZipFile(path)


def starter_of(course, id_):
    with pack_of(course, id_) as pack:
        return nbformat.reads(pack.read("waits.ipynb").decode(), 4)


def answered(starter, answers):
    """With these answers typed in, by their keys, and only the answer cells run."""
    book, names = copy.deepcopy(starter), {}
    _sheet._kept.clear()
    InteractiveShell.instance()
    try:
        for cell in (c for c in book.cells if c.cell_type == "code" and "answer_sheet" in c.source):
            for key, value in answers.items():
                cell.source = cell.source.replace(f'"{key}", ...', f'"{key}", {value!r}')
            with capture_output() as said:
                exec(cell.source, names)
            cell.outputs = [nbformat.v4.new_output("display_data", o.data) for o in said.outputs]
    finally:
        InteractiveShell.clear_instance()
    return book


def saved(book):
    return book if isinstance(book, bytes | str) else json.dumps(book)


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, book in files.items():
            archive.writestr(name, saved(book))
    return path


def rows_of(course, key="ID"):
    head, *lines = load_workbook(course.root / MARKS / "marks.xlsx").worksheets[0].values
    rows = (dict(zip(head, line, strict=True)) for line in lines)
    return {row[key]: row for row in rows}


def type_in(course, id_, **cells):
    """A heading that is not there becomes a new column."""
    book = load_workbook(path := course.root / MARKS / "marks.xlsx")
    sheet = book.worksheets[0]
    [row] = [line[0].row for line in sheet.iter_rows() if line[1].value == id_]
    for heading, value in cells.items():
        headings = [cell.value for cell in sheet[1]]
        column = [*headings, heading].index(heading) + 1
        sheet.cell(1, column).value, sheet.cell(row, column).value = heading, value
    book.save(path)
