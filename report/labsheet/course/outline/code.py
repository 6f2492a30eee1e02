"""A code cell's options, and other tools' markers among its lines. Every line keeps its number."""

import re
from dataclasses import replace
from typing import Any

from labsheet.course import answers
from labsheet.course.settings import parse_yaml
from labsheet.errors import CourseError, Problem

from .nodes import Box, Cell, Code, Line, Node, text_of

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"

_OPTION = re.compile(r"#\s?\| ?(.*)")
_TRAILING = re.compile(r"(?<=\S)\s*#+\s*(\w+)( NO PROMPT)?\s*$")
_QUOTED = re.compile(r"""\s*(?:"{3}|'{3});?\s*#\s*(BEGIN|END) (PROMPT|TEST CONFIG)""", re.I)
_NOTHING_YET = re.compile(r"(#.*|pass|raise NotImplementedError.*|(.*[= ])?(\.\.\.|None|__+))?")
_HIDDEN_TEST = re.compile(r"#+\s*hidden test\b", re.I)


def code_node(cell: Cell, among_tests: bool = False) -> Node | None:
    """The cell as code, as an answer, as code that only runs, or as nothing at all."""
    cell = with_options(cell)
    first, text = cell.lines[0].text, text_of(cell.lines)
    hidden = re.fullmatch(r"\s*#+\s*hidden\W*", first, re.I)
    configured = "BEGIN TEST CONFIG" in text and re.search(r"(?mi)^hidden:\s*(true|yes)", text)
    tested = _HIDDEN_TEST.match(first) or any(re.match("hidden-test", tag) for tag in cell.tags)
    if configured or tested or (among_tests and hidden):
        return Box("private", cell.place, "a hidden test")
    if re.fullmatch(r"\s*#+\s*ignore\W*", first, re.I):
        return Box("private", cell.place, f"`{first.strip()}`")
    marker = answers.cell_marker(cell.options, cell.tags)
    if not marker and answers.comment_marks_answer(first) and not answers.edge(first):
        marker = f"`{first.strip()}`"
    lines = with_our_markers(cell.lines, comments=not marker)
    if not (marker or answers.has_gap(text_of(lines))):
        marker = answers.written_in_code(text)
    if not text_of(lines).strip():
        return None
    code = Code(replace(cell, lines=lines), gap=answers.has_gap(text_of(lines)))
    if marker:
        return Box("answer", cell.place, marker, [code], by_line="nbgrader" in marker)
    if unshown := unshown_by(cell) or (hidden and f"`{first.strip()}`"):
        return Box("private", cell.place, unshown, [code])
    return code


def unshown_by(cell: Cell) -> str:
    tags = (t for t in cell.tags if t in ("remove-cell", "hide-cell") or answers.names_staff([t]))
    return next((f"the tag `{tag}`" for tag in tags), "")


def with_options(cell: Cell) -> Cell:
    """Quarto's `#|` lines become options, and the cell starts at its first line of code."""
    lines = _from_first_written(cell.lines)
    count = next((n for n, line in enumerate(lines) if not _OPTION.match(line.text)), len(lines))
    typed = "\n".join(_OPTION.sub(r"\1", line.text) for line in lines[:count])
    try:
        options: Any = parse_yaml(typed, "") if count else {}
    except CourseError as fault:
        problem = fault.problems[0]
        place = lines[min(problem.place.line or 1, count) - 1].place
        raise CourseError(Problem(place, problem.message)) from None
    if isinstance(options, str) and ":" in options:
        message = "Write each option as `#| name: value`, with a space after the colon."
        raise CourseError(Problem(lines[0].place, message))
    own = {str(k).replace(".", "-"): v for k, v in options.items()} if type(options) is dict else {}
    rest = _from_first_written(lines[count:] or [Line("", cell.place)])
    return replace(cell, lines=rest, options={**cell.options, **own})


def with_our_markers(lines: list[Line], comments: bool = False) -> list[Line]:
    """Hidden tests become blank. With `comments`, a `# Solution` hides the rest of the cell."""
    written: list[str] = []
    within = ""
    for number, (text, _) in enumerate(lines):
        indent = text[: len(text) - len(text.lstrip())]
        edge = answers.edge(text) if text.lstrip().startswith(("#", "===")) else None
        if quoted := _QUOTED.match(text):
            within, text = quoted[2].upper() if quoted[1].upper() == "BEGIN" else "", ""
        elif within == "PROMPT":  # otter's hint of what to write, which is not code to run.
            text = f"{indent}# {text.strip()}" if text.strip() else ""
        elif within == "TEST CONFIG" or re.match(r"\s*### (HASHED )?AUTOTEST", text):
            text = ""
        elif edge and edge.stretch == "private":
            if not edge.begins and not within.startswith("private"):
                written = [""] * len(written)
            within = f"private {within}" if edge.begins else within.partition(" ")[2]
            text = ""
        elif within.startswith("private"):
            text = ""
        elif edge and edge.stretch == "answer":
            if not edge.begins and not within:  # Where it began is in doubt.
                written, text = [_hidden(line) for line in written], ""
            elif edge.begins and within:
                text = ""
            else:
                unprompted = " NO PROMPT" * ("NO PROMPT" in text.upper())
                text = indent + (BEGIN + unprompted if edge.begins else END)
            within = "answer" if edge.begins else ""
        elif comments and not within and _comment_starts_answer(lines[number:]):
            within, text = "answer", indent + BEGIN
        elif comments and within in ("", "asked") and _comment_asks(lines[number:]):
            within, text = "asked", f"{indent}{BEGIN} ASKING {text.strip()}"
        elif comments and not within and (typed := _typed_in_place(text)):
            text = f"{typed}  # SOLUTION"
        elif (found := _TRAILING.search(text)) and answers.is_answer_word(found[1]):
            marked = f"{text[: found.start()]}  # SOLUTION{found[2] or ''}"
            text = text if found[1].islower() else marked  # In small letters, it only describes.
        written.append(text)
    kept = [Line(text, line.place) for text, line in zip(written, lines, strict=True)]
    if within.endswith(("answer", "asked")):
        kept.append(Line(END, lines[-1].place))
    return _from_first_written(kept)


def _comment_starts_answer(lines: list[Line]) -> bool:
    if not (first := lines[0].text).lstrip().startswith("#"):
        return False
    if answers.is_placeholder(first):
        return _is_filled_in(lines)
    return answers.comment_marks_answer(first)


def _comment_asks(lines: list[Line]) -> bool:
    if not (lines[0].text.lstrip().startswith("#") and answers.asks_for_code(lines[0].text)):
        return False
    below = next((t.strip() for t, _ in lines if t.strip() and t.strip()[0] != "#"), "")
    return not _NOTHING_YET.fullmatch(below) and _is_filled_in(lines)


def _is_filled_in(lines: list[Line]) -> bool:
    filled = any(not _NOTHING_YET.fullmatch(text.strip()) for text, _ in lines[1:])
    return filled and not answers.has_gap(text_of(lines))


def _typed_in_place(text: str) -> str:
    """The code of a line such as `m = x.mean()  # your code here`."""
    code, _, comment = text.rpartition("#")
    is_filled = answers.is_placeholder(comment) and not _NOTHING_YET.fullmatch(code.strip())
    return code.rstrip("# ") if is_filled and not re.search(r"[=(,:]\s*$", code) else ""


def _hidden(line: str) -> str:
    if line.strip().startswith((BEGIN, END)) or not line.strip():
        return ""
    return f"{line}  # SOLUTION NO PROMPT"


def _from_first_written(lines: list[Line]) -> list[Line]:
    return lines[next((n for n, line in enumerate(lines) if line.text.strip()), 0) :]
