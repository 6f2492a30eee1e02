"""A sheet as a Jupyter notebook: its prose, and the code that gives its outputs."""

import ast
import json
import re
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from markdownify import MarkdownConverter

from labsheet.formats.pdf.paper import without_solutions
from labsheet.lab.results import Results, Step
from labsheet.quarto import markup
from labsheet.system.dom import (
    Element,
    find,
    inside,
    items_skipped,
    make,
    serialise,
    swap,
    words_of,
)
from labsheet.worksheet.flow import steps_behind

from .page import Sheet

_CELL = "\ue000"  # Private-use characters, which mark places in the converted text.
_KEPT = "\ue001"
_STUB = "# Write your answer here."
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_LABELS = {"a": ascii_lowercase, "i": ["x" * (n // 10) + _UNITS[n % 10] for n in range(1, 40)]}


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        escaped: str = super().escape(text, parent_tags)  # type: ignore[misc]
        return escaped.replace("$", "\\$")  # Jupyter would start a formula.


def notebook(sheet: Sheet, solutions: bool, student: str = "") -> bytes:
    main = markup.content(sheet.page())
    if not solutions:
        without_solutions(main)
        _add_stubs(sheet, main)
    if student:
        find(main, "h1, p")[0].addnext(make("p", "", f"The version for {student}."))
    shown = [block.get("data-step") for block in find(main, "[data-step]")]
    waiting = given_steps(sheet.results, shown)
    cells = []
    for position, part in enumerate(re.split(f"(?m)^[> ]*{_CELL}(.*?){_CELL}", _markdown(main))):
        if position % 2 == 0:
            if text := part.strip("\n> ") and part.strip("\n"):
                cells.append(_cell("markdown", text))
        elif part == "stub":
            cells.append(_cell("code", _STUB))
        else:
            steps = waiting.pop(bytes.fromhex(part).decode(), [])
            cells += [_cell("code", step.source) for step in steps if step.source]
    book = {
        "cells": [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(book, indent=1, ensure_ascii=False) + "\n").encode()


def given_steps(results: Results, shown: list[str]) -> dict[str, list[Step]]:
    """For each shown step, in order: the unshown ones that must run first, and then itself."""
    steps = {step.name: step for step in results.steps}
    done = set(shown)
    always = {"setup", *(s.name for s in results.steps if s.name == "line 1" and _has_code(s))}
    plan = {}
    for name in dict.fromkeys(shown):
        wanted = {step.name for step in steps_behind(results, name, done)}
        wanted |= always - done
        plan[name] = [*(step for step in results.steps if step.name in wanted), steps[name]]
        done |= wanted
    return plan


def _has_code(step: Step) -> bool:
    """More than the docstring and comments that open a script."""
    module = ast.parse(step.source)
    return len(module.body) > (ast.get_docstring(module) is not None)


def _cell(kind: str, source: str) -> dict[str, Any]:
    running: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source.splitlines(True), **running}


def _add_stubs(sheet: Sheet, main: Element) -> None:
    for exercise in sheet.edition.exercises:
        answer = f"{_CELL}stub{_CELL}" if exercise.wants_code else f"{_CELL}{_CELL}"
        element = main.get_element_by_id(f"exr-{exercise.name}")
        element.append(make("p", "", answer))
        if not exercise.wants_code:
            element.extend([make("p", "", make("em", "", "Write your answer here.")), _break()])


def _break() -> Element:
    return make("p", "", _CELL * 2)


def _markdown(main: Element) -> str:
    markup.unfold_tabs(main)
    _letter_items(main)
    kept: list[str] = []
    for element, text in list(_verbatim(main)):
        swap(element, make(element.tag, "", f"{_KEPT}{len(kept)}{_KEPT}"))
        kept.append(text)
    for block in find(main, "[data-step]"):
        swap(block, make("p", "", f"{_CELL}{block.get('data-step').encode().hex()}{_CELL}"))
    for unwanted in find(main, ".ls-check, script, style, .footnote-back"):
        unwanted.drop_tree()
    for link in find(main, "a"):
        if "://" not in link.get("href", ""):
            link.drop_tag()
    for callout, _, titles, bodies in markup.callouts(main):
        heads = [make("p", "", make("strong", "", words_of(title))) for title in titles]
        swap(
            callout, make("blockquote", "", *heads, *(make("div", "", *inside(b)) for b in bodies))
        )
    for label in find(main, ".ls-label, .ls-box-title"):
        label.tag = "strong"
    for head in find(main, ".ls-exercise-head"):
        head.tag = "h4"
        head[0].text += "." if (head[0].tail or "").strip() else ""
    for solution in find(main, ".ls-solution"):
        solution.insert(0, make("p", "", make("strong", "", "Solution")))
    for start in find(main, "section, .ls-exercise, .ls-solution"):
        start.addprevious(_break())
    for exercise in find(main, ".ls-exercise"):
        exercise.addnext(_break())
    converter = _Converter(
        heading_style="atx", bullets="-", escape_misc=True, sup_symbol="<sup>", sub_symbol="<sub>"
    )
    text = converter.convert(
        re.sub(r"(?s)<pre.*?</pre>|(\n)", lambda m: " " if m[1] else m[0], serialise(main))
    )
    return re.sub(f"{_KEPT}(\\d+){_KEPT}", lambda found: kept[int(found[1])], text)


def _letter_items(main: Element) -> None:
    """Jupyter's lists are only ever numbered, and the prose may speak of part (b)."""
    for listing in find(main, "ol[type]"):
        kind = listing.get("type")
        if labels := _LABELS.get(kind.lower()):
            listing.tag = "ul"
            for item, label in zip(listing, labels[items_skipped(listing) :], strict=False):
                loose = len(item) and item[0].tag == "p" and not (item.text or "").strip()
                first = item[0] if loose else item
                first.text = f"({label.upper() if kind.isupper() else label}) {first.text or ''}"


def _verbatim(main: Element) -> Iterator[tuple[Element, str]]:
    """What goes into the markdown as it stands: formulas, and the tags that fold a hint away."""
    for element, tex, display in markup.formulas(main):
        tex = " ".join(tex.split())
        yield element, f"$${tex}$$" if display else f"${tex}$"
    for exercise in find(main, ".ls-exercise"):
        for number, hint in enumerate(find(exercise, ".ls-hint"), 1):
            hint.insert(0, start := make("p"))
            hint.append(end := make("p"))
            yield start, f"<details><summary>Hint {number}</summary>"
            yield end, "</details>"
