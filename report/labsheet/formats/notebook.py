"""A worksheet as a Jupyter notebook: its prose, and the code that gives its outputs."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator
from mimetypes import guess_type
from typing import Any
from urllib.parse import quote

import nbformat

from labsheet.course.language import Language
from labsheet.lab.results import text_of
from labsheet.quarto.inline import escaped, inline_markdown
from labsheet.quarto.page import Page
from labsheet.quarto.plain import plain_markdown
from labsheet.system.dom import Element, find
from labsheet.worksheet.model import (
    Check,
    Exercise,
    Hint,
    Part,
    Picture,
    Piece,
    Placed,
    Question,
    Shown,
    Solution,
    pictures_of,
)

from .answer_cells import CLOSING, answer_cells, given_digest, opening_cell
from .pictures import gather
from .sheet import Sheet

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_CODE_CELL: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}

# Markdown that joins the cell above or opens a new one, and code.
_MORE, _NEW, _CODE = "more", "new", "code"
_FOLDED = "folded"  # Code that nobody need read.
_QUESTION = "question"  # No cell: the key of the question that the next cells belong to.


def notebook(sheet: Sheet, page: Page, solutions: bool) -> bytes:
    cells: list[nbformat.NotebookNode] = []
    is_open, question = False, ""
    for kind, text in _parts(sheet, page, solutions):
        if kind == _QUESTION:
            question = text
        elif kind == _MORE and is_open:
            cells[-1].source += f"\n\n{text}"
        elif text:
            bare = _CODE_CELL if kind in (_CODE, _FOLDED) else {"cell_type": "markdown"}
            facts: Any = {"labsheet": {"question": question}}
            if kind == _FOLDED:
                facts["jupyter"] = {"source_hidden": True}
            own = {"id": f"cell-{len(cells) + 1}", "source": text, "metadata": facts}
            cells.append(nbformat.from_dict(bare | own))
        is_open = bool(text) and kind in (_MORE, _NEW)
    for cell in cells:
        cell.metadata.labsheet["given"] = given_digest(cell.source)
    facts = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    # nbformat's own constructors validate each cell, which is a third of a notebook's time.
    book = nbformat.from_dict(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": facts, "cells": cells}
    )
    return f"{nbformat.v4.writes(book)}\n".encode()


def _parts(sheet: Sheet, page: Page, solutions: bool) -> Iterator[tuple[str, str]]:
    say = sheet.language.say
    for heading in find(page.main, ".ls-title h1, .ls-title p, .ls-abstract:not(:has(p))"):
        yield _MORE, ("# " if heading.tag == "h1" else "") + inline_markdown(heading)
    if sheet.opening:
        yield _MORE, escaped(sheet.opening)
    if sheet.student:
        yield _MORE, escaped(say("version-for", student=sheet.student))
    if opening := opening_cell(sheet, page):
        yield _MORE, escaped(say("give-how"))
        yield _FOLDED, f"# {say('give-first')}\n{opening}"
    waiting = dict(sheet.kit.cells)
    begun: list[Piece] = []
    root, pictures = sheet.course.root, _embedded(sheet, page, solutions)
    for part in plain_markdown(page, root, sheet.site_url, solutions, pictures):
        match part:
            case str():
                yield _NEW if part.startswith("#") else _MORE, part
            case Shown(gap=True) if solutions:
                pass
            case Shown() | Placed():
                yield from ((_CODE, code) for code in waiting.pop(part.step, ()))
                if part.step not in sheet.kit.coded and (solutions or not part.behind):
                    yield from ((_MORE, text) for text in _as_shown(sheet, part))
            case Exercise() | Part() | Hint() | Solution() if begun and begun[-1] is part:
                yield from _closing(begun.pop(), solutions, sheet.language)
            case Exercise():
                begun.append(part)
                yield _QUESTION, part.key
                head = page.holder(part)[0]
                number, whole = inline_markdown(head[0]), inline_markdown(head)
                stop = "." if part.title else ""
                yield _NEW, f"#### {number}{stop} {whole.removeprefix(number).strip()}".strip()
            case Part():
                begun.append(part)
                yield _QUESTION, part.key
                yield _NEW, f"##### {_part_heading(page.holder(part)[0])}"
            case Check() if part.choices:
                yield _MORE, "  \n".join(map(inline_markdown, page.holder(part)))
            case Hint():
                *_, question = (piece for piece in begun if isinstance(piece, Question))
                begun.append(part)
                count = [hint is part for hint in question.own(Hint)].index(True) + 1
                yield (
                    _MORE,
                    f"<details><summary>{html.escape(say('hint-number', number=count))}</summary>",
                )
            case Solution():
                begun.append(part)
                yield _NEW, f"**{escaped(say('solution'))}**"
    if opening:
        yield _NEW, escaped(say("give-last"))
        yield _CODE, CLOSING


def _part_heading(head: Element) -> str:
    """Without the opening words that the page runs on from it."""
    return " ".join(map(inline_markdown, find(head, ".ls-letter, .ls-part-title, .ls-marks")))


def _embedded(sheet: Sheet, page: Page, solutions: bool) -> dict[str, str]:
    """Where each file is: in the pack, in the notebook itself, or nowhere if it is an answer."""
    pictures, own = gather(sheet, page), sheet.own_pictures(page)
    places = dict.fromkeys(sheet.files.answers, "") | {address: quote(address) for address in own}
    for address, name in own.items() if solutions else ():  # The pack may lack these.
        if (kind := guess_type(name)[0] or "").startswith("image/"):
            data = (sheet.course.root / name).read_bytes()
            places[address] = f"data:{kind};base64,{b64encode(data).decode()}"
    return places | {
        typed: f"data:image/png;base64,{b64encode(pictures.files[address]).decode()}"
        for typed, address in pictures.moved.items()
    }


def _closing(piece: Piece, solutions: bool, language: Language) -> Iterator[tuple[str, str]]:
    if isinstance(piece, Hint):
        yield _MORE, "</details>"
    elif isinstance(piece, Exercise | Part):
        prompt = language.say("write-answer")
        has_gap = any(isinstance(inner, Shown) and inner.gap for inner in piece.body)
        if not (solutions or has_gap or piece.parts):
            yield (_CODE, f"# {prompt}") if piece.wants_code else (_NEW, f"*{escaped(prompt)}*")
        yield from ((_CODE, cell) for cell in answer_cells(piece, solutions, language))
        yield _QUESTION, piece.exercise if isinstance(piece, Part) else ""


def _as_shown(sheet: Sheet, piece: Shown | Placed) -> Iterator[str]:
    """What the page shows of a step whose code students do not get."""
    for output in piece.outputs if isinstance(piece, Shown) else pictures_of(piece):
        if isinstance(output, Picture) and output.figure.png:
            yield f"![{escaped(output.alt)}]({sheet.address(output)})"
        elif isinstance(output, Picture):
            yield escaped(output.alt)
        else:
            text = text_of(output)
            fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
            yield f"{fence}\n{text}\n{fence}"
