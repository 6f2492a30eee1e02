"""Labs in one file, for the tests to bring in."""

import io
import json
from base64 import b64encode

from courses import Course
from PIL import Image

from labsheet.course.settings import load_course
from labsheet.course.sources import read_lab
from labsheet.lab.results import Results, Step
from labsheet.lab.values import Record
from labsheet.worksheet.template import Template


def md(source, attachments=None, **metadata):
    cell = {"cell_type": "markdown", "source": source, "metadata": metadata}
    return cell | ({"attachments": attachments} if attachments else {})


def raw(source):
    return {"cell_type": "raw", "source": source, "metadata": {}}


def code(source, outputs=(), **metadata):
    saved = {"outputs": list(outputs), "execution_count": 1}
    return {"cell_type": "code", "source": source, "metadata": metadata, **saved}


def notebook(*cells, language="python"):
    """A cell that is only text is markdown."""
    cells = [md(cell) if isinstance(cell, str) else cell for cell in cells]
    kernel = {"kernelspec": {"name": language, "display_name": language, "language": language}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells})


def picture(colour="red"):
    Image.new("RGB", (40, 30), colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


def attached(name, colour="red"):
    return {name: {"image/png": b64encode(picture(colour)).decode()}}


def course_with(root, content, file=None, quarto=""):
    """A course whose lab `one` is only listed. `content` is a list of cells, or a file's text."""
    file = file or ("labs/one.qmd" if isinstance(content, str) else "labs/one.ipynb")
    course = Course(root)
    course.write("_quarto.yml", f"{quarto}\nlabsheet:\n  labs:\n    one: {{file: {file}}}\n")
    course.write(file, content if isinstance(content, str | bytes) else notebook(*content))
    return course


def sources(course):
    return read_lab(load_course(course.root), "one")


def unrun_worksheet(course, **values):
    """The whole worksheet, as if each step had run and shown nothing."""
    lab = sources(course)
    steps = tuple(Step(s.name, s.place, s.text, ()) for s in lab.steps)
    results = Results("one", Record(values.items()), steps)
    return Template(course.root, lab, {}).fill(results).worksheet
