"""Writing solution markers round lines of a cell. They are comments, which Jupyter passes over."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import groupby

from labsheet.course import answers
from labsheet.course.outline.code import BEGIN, END

from .twin import has_blank

# Lines of a cell, counted from 0, each with the lines that students have about there.
Added = dict[int, list[str]]

_ADDRESS = re.compile(r"https?://[^\s)\"]+")
_ASSIGNED = re.compile(r"\s*([\w.,\[\]\"' ]+?)\s*=(?!=)")


def with_code_marked(lines: list[str], added: Added, shown: set[int]) -> str:
    """Whole statements become gaps. `shown` are the lines that no marker hides yet."""
    written = {row for row, line in enumerate(lines) if line.strip()}
    if any(map(answers.edge, lines)):
        rows = added.keys() & shown
    else:  # A marker of ours takes the place of any `# Your code here`.
        rows = {*added, *(row for row in written - shown if not _is_comment(lines[row]))}
    spans = _statements(lines)
    for row in sorted(rows):
        span = next((span for span in reversed(spans) if row in span), range(0))
        # A comment between the statements of a function is no reason to hide all of it.
        is_loose = _is_comment(lines[row]) and any(s != span and s.start in span for s in spans)
        rows.update(() if is_loose else span)
    marked: list[str] = []
    for hides, run in _runs(lines, rows):
        own = lines[run.start : run.stop]
        if not hides:
            marked += own
            continue
        indent = min((line[: -len(line.lstrip())] for line in own if line.strip()), key=len)
        old = [line for row in run for line in added.get(row, ())]
        marked += [indent + line for line in _prompts(old) if indent + line not in marked]
        if len(run) == 1 and _is_named(own[0], old):
            marked.append(f"{own[0].rstrip()}  # SOLUTION")
        else:
            marked += [indent + BEGIN, *own, indent + END]
    return "\n".join(marked)


def with_prose_marked(lines: list[str], added: Added) -> str:
    """Where a sentence was filled in, students keep their own, and the solution has the other."""
    before = {row: get_close_matches(lines[row], old, 1) for row, old in added.items()}
    theirs = {row: old[0] for row, old in before.items() if old and _stands_in(old[0], lines[row])}
    lines, rows = [theirs.get(n, line) for n, line in enumerate(lines)], added.keys() - theirs
    for row in sorted(rows):
        first = next(n for n in range(row, -1, -1) if _can_cut(lines, n))
        rows.update(
            range(first, next(n for n in range(row + 1, len(lines) + 1) if _can_cut(lines, n)))
        )
    marked: list[str] = []
    for hides, run in _runs(lines, rows):
        own = lines[run.start : run.stop]
        if hides:
            is_plain = all(_can_cut(lines, row) for row in run)
            kept = dict.fromkeys(old for row in run for old in before.get(row, ()) if is_plain)
            own = [*kept, "", "<!-- BEGIN SOLUTION -->", "", *own, "", "<!-- END SOLUTION -->", ""]
        marked += own
    return "\n".join(marked).strip("\n")


def _stands_in(theirs: str, ours: str) -> bool:
    """For a heading, or for a line that differs only in where it links to."""
    return ours.startswith("#") or _ADDRESS.sub("", theirs) == _ADDRESS.sub("", ours)


def _runs(lines: list[str], rows: set[int]) -> Iterator[tuple[bool, range]]:
    """Stretches of these rows, with the blank lines among them, and of the others."""
    written = [row for row, line in enumerate(lines) if line.strip()]
    start = 0
    for hides, group in groupby(written, rows.__contains__):
        if hides and (run := list(group)):
            yield False, range(start, run[0])
            yield True, range(run[0], start := run[-1] + 1)
    yield False, range(start, len(lines))


def _statements(lines: list[str]) -> list[range]:
    """The rows of each, the innermost last. Code that cannot be read is one statement."""
    try:
        tree = ast.parse("\n".join(re.sub(r"^(\s*)[%!].*", r"\1pass", line) for line in lines))
    except (SyntaxError, ValueError):
        return [range(lines[0].startswith("%%"), len(lines))]
    return [
        range(min(n.lineno for n in [node, *getattr(node, "decorator_list", ())]) - 1, end)
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and (end := node.end_lineno)
    ]


def _prompts(old: list[str]) -> Iterator[str]:
    """What only students were told there: comments, and code with blanks, as a comment."""
    for line in dict.fromkeys(map(str.strip, old)):
        is_bare = re.fullmatch(r"([^=]+=|return)? *(\.\.\.|_+)|raise NotImp.*", line)
        is_marker = answers.edge(line) or answers.comment_marks_answer(line)
        if not (is_bare or is_marker or answers.is_placeholder(line)):
            yield from [line] if _is_comment(line) else [f"# {line}"] * has_blank(line)


def _is_named(line: str, old: list[str]) -> bool:
    """Whether students are given the name that it assigns."""
    names = {found[1] for other in old if (found := _ASSIGNED.match(other))}
    return bool((found := _ASSIGNED.match(line)) and found[1] in names)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _can_cut(lines: list[str], row: int) -> bool:
    """Not within a formula, a block of code or a table."""
    if row in (0, len(lines)):
        return True
    above = "\n".join(lines[:row])
    is_open = above.count("$$") % 2 or above.count("```") % 2
    is_open = is_open or above.count("\\begin{") > above.count("\\end{")
    return not (is_open or all(line.lstrip().startswith("|") for line in lines[row - 1 : row + 1]))
