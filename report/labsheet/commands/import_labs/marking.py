"""Writing solution markers round lines of a cell. They are comments, which Jupyter passes over."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import groupby

from labsheet.course import answers
from labsheet.course.outline.code import BEGIN, END

from .twin import OPEN_ENDED, gist, has_blank, is_picked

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
        own = lines[run]
        if not hides:
            marked += own
            continue
        indent = min((line[: -len(line.lstrip())] for line in own if line.strip()), key=len)
        old = [line for row in range(run.start, run.stop) for line in added.get(row, ())]
        marked += [indent + line for line in _prompts(old) if indent + line not in marked]
        if len(own) == 1 and _is_named(own[0], old):
            marked.append(f"{own[0].rstrip()}  # SOLUTION")
        else:
            marked += [indent + BEGIN, *own, indent + END]
    return "\n".join(marked)


def with_prose_marked(lines: list[str], added: Added) -> str:
    """Students keep their own wording of a line. If ours fills it in, ours is a solution.

    That goes to the end of the cell, since its place in a list of choices would tell.
    """
    lines, rows, filled = list(lines), set(added), list[str]()
    for row, old in added.items():
        if _can_cut(lines, row) and _can_cut(lines, row + 1):
            for theirs in get_close_matches(ours := lines[row], old, 1):
                rows.remove(row)
                if _fills_in(ours, theirs):
                    lines[row], filled = theirs, [*filled, ours, ""]
                else:
                    lines[row] = f"<!-- Reworded: {ours.replace('--', '- -')} -->\n{theirs}"
    for row in sorted(rows):
        first = next(n for n in range(row, -1, -1) if _can_cut(lines, n))
        last = next(n for n in range(row + 1, len(lines) + 1) if _can_cut(lines, n))
        rows.update(range(first, last))
    marked: list[str] = []
    for hides, run in _runs(lines, rows):
        marked += _as_solution(lines[run]) if hides else lines[run]
    return "\n".join([*marked, *(filled and _as_solution(filled[:-1]))]).strip("\n")


def _fills_in(ours: str, theirs: str) -> bool:
    ours, theirs = _ADDRESS.sub("", ours), _ADDRESS.sub("", theirs)
    if ours.startswith("#") or ours == theirs:
        return False
    has_more = {*re.findall(r"\d+", ours)} - {*re.findall(r"\d+", theirs)}
    is_open = OPEN_ENDED.search(theirs) or is_picked(ours) or "?" in theirs
    return bool(has_more or is_open or gist(ours).startswith(gist(theirs)))


def _as_solution(lines: list[str]) -> list[str]:
    return ["", "<!-- BEGIN SOLUTION -->", "", *lines, "", "<!-- END SOLUTION -->", ""]


def _runs(lines: list[str], rows: set[int]) -> Iterator[tuple[bool, slice]]:
    """Stretches of these rows, with the blank lines among them, and of the others."""
    written = [row for row, line in enumerate(lines) if line.strip()]
    start = 0
    for hides, group in groupby(written, rows.__contains__):
        if hides and (run := list(group)):
            yield False, slice(start, run[0])
            yield True, slice(run[0], start := run[-1] + 1)
    yield False, slice(start, len(lines))


def _statements(lines: list[str]) -> list[range]:
    """The rows of each, the innermost last. Code that cannot be read is one statement."""
    try:
        tree = ast.parse("\n".join(re.sub(r"^(\s*)[%!].*", r"\1pass", line) for line in lines))
    except (SyntaxError, ValueError):
        return [range(len(lines))]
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
