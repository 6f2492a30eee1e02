"""A worksheet as a Jupyter notebook: its prose, and the code that gives its outputs."""

import ast
import html
from collections.abc import Iterator
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labsheet.lab.results import Results, Step
from labsheet.quarto.page import Page
from labsheet.quarto.plain import escaped, plain_markdown
from labsheet.system.dom import find, words_of
from labsheet.worksheet.flow import steps_behind
from labsheet.worksheet.model import Exercise, Hint, Piece, Placed, Shown, Solution

from .sheet import Sheet

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

# Markdown that joins the cell above or opens a new one, and code.
_MORE, _NEW, _CODE = "more", "new", "code"


def notebook(sheet: Sheet, page: Page, solutions: bool) -> bytes:
    cells: list[nbformat.NotebookNode] = []
    is_open = False
    for kind, text in _parts(sheet, page, solutions):
        if kind == _MORE and is_open:
            cells[-1].source += f"\n\n{text}"
        elif text:
            make: Any = new_code_cell if kind == _CODE else new_markdown_cell
            cells.append(make(text, id=f"cell-{len(cells) + 1}"))
        is_open = bool(text) and kind != _CODE
    facts = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return f"{nbformat.writes(new_notebook(cells=cells, metadata=facts))}\n".encode()


def _parts(sheet: Sheet, page: Page, solutions: bool) -> Iterator[tuple[str, str]]:
    worksheet, say = sheet.worksheet, sheet.language.say
    for heading in find(page.main, ".ls-title h1, .ls-title p"):
        yield _MORE, ("# " if heading.tag == "h1" else "") + escaped(words_of(heading))
    if sheet.opening:
        yield _MORE, escaped(sheet.opening)
    if sheet.student:
        yield _MORE, escaped(say("version-for", student=sheet.student))
    shown = [p.step for p in worksheet.pieces(solutions) if isinstance(p, Shown | Placed)]
    waiting = given_steps(sheet.results, shown)
    begun: list[Piece] = []
    for part in plain_markdown(page, sheet.course.root, sheet.site_url, solutions):
        match part:
            case str():
                yield _NEW if part.startswith("#") else _MORE, part
            case Shown(gap=True) if solutions:
                pass
            case Shown() | Placed():
                for step in waiting.pop(part.step, []):
                    own = step.name == part.step and isinstance(part, Shown) and part.code
                    yield _CODE, own or step.source
            case Exercise() | Hint() | Solution() if begun and begun[-1] is part:
                yield from _closing(begun.pop(), solutions, say("write-answer"))
            case Exercise():
                begun.append(part)
                number = words_of(find(page.holder(part), ".ls-exercise-number")[0])
                yield _NEW, "#### " + escaped(". ".join(filter(None, [number, part.title])))
            case Hint():
                [exercise] = [piece for piece in begun if isinstance(piece, Exercise)]
                begun.append(part)
                count = [hint is part for hint in exercise.hints].index(True) + 1
                yield (
                    _MORE,
                    f"<details><summary>{html.escape(say('hint-number', number=count))}</summary>",
                )
            case Solution():
                begun.append(part)
                yield _NEW, f"**{escaped(say('solution'))}**"


def _closing(piece: Piece, solutions: bool, prompt: str) -> Iterator[tuple[str, str]]:
    if isinstance(piece, Hint):
        yield _MORE, "</details>"
    elif isinstance(piece, Exercise):
        has_gap = any(isinstance(inner, Shown) and inner.gap for inner in piece.body)
        if not (solutions or has_gap):
            yield (_CODE, f"# {prompt}") if piece.wants_code else (_NEW, f"*{escaped(prompt)}*")
        yield _NEW, ""


def given_steps(results: Results, shown: list[str]) -> dict[str, list[Step]]:
    """For each shown step, in order: the unshown ones that must run first, and then itself."""
    done = set(shown)
    always = {"setup", *(s.name for s in results.steps if s.name == "line 1" and _has_code(s))}
    plan = {}
    for name in dict.fromkeys(shown):
        wanted = {step.name for step in steps_behind(results, name, done)}
        wanted |= always - done
        plan[name] = [*(step for step in results.steps if step.name in wanted), results.named[name]]
        done |= wanted
    return plan


def _has_code(step: Step) -> bool:
    """More than the docstring and comments that open a script."""
    module = ast.parse(step.source)
    return len(module.body) > (ast.get_docstring(module) is not None)
