"""In a file that is named as solutions, an answer may have no marker."""

import re
from collections.abc import Iterator
from itertools import pairwise

from labsheet.course import answers
from labsheet.course.outline.nodes import (
    Box,
    Code,
    Heading,
    Node,
    Prose,
    is_box,
    solves,
    text_of,
    walk,
)
from labsheet.course.outline.titles import label_of
from labsheet.errors import Place, Problem

from .document import Document

# Whoever says exactly where answers are, as `import` does, has marked them all.
_EXACT = re.compile(r"BEGIN SOLUTION|\S +# SOLUTION$", re.M)


def with_unmarked_answers(
    nodes: list[Node], name: str, document: Document
) -> tuple[list[Node], list[Problem]]:
    """All of it, if nothing is marked; or what follows each question, if most have no marker."""
    marker, file = f"the name “{name}”", document.file
    if not any(map(solves, walk(nodes))):
        message = f"“{name}” speaks of solutions and none is marked, so all of it is taken for one."
        note = Problem(Place(file), f"{message} Mark each, to give students the rest.")
        return [Box("answer", Place(file), marker, nodes)], [note]
    if any(_EXACT.search(text_of(cell.lines)) for cell in document.cells):
        return nodes, []
    asked = [*_questions(nodes)]
    open_ = [span for span in asked if not any(map(solves, walk(nodes[span])))]
    done = list(nodes)
    # An author who marks most answers has left the other questions to students, with given code.
    for span in reversed(open_) if 2 * len(open_) > len(asked) else ():
        start = span.start + _question_end(nodes[span])
        if rest := nodes[start : span.stop]:
            done[start : span.stop] = [Box("answer", rest[0].place, marker, rest, titled=True)]
    return done, []


def unanswered(nodes: list[Node]) -> Iterator[Place]:
    """The questions with no solution."""
    stretches = (nodes[span] for span in _questions(nodes))
    return (stretch[0].place for stretch in stretches if not any(map(solves, walk(stretch))))


def _questions(nodes: list[Node]) -> Iterator[slice]:
    """Each reaches to the next, or to a heading."""
    cuts = [n for n, node in enumerate(nodes) if isinstance(node, Heading) or _label(node)]
    for start, end in pairwise([*cuts, len(nodes)]):
        label, following = _label(nodes[start]), "".join(map(_label, nodes[end : end + 1]))
        # "Part 1" is mostly a section, and "Question 1" may only set the scene for "Question 1a".
        has_parts = re.match(rf"{re.escape(label)}\D", following)
        if label and not (has_parts or re.match("(?i)part|teil", label)):
            yield slice(start, end)


def _label(node: Node) -> str:
    """Not empty for what starts a question."""
    if isinstance(node, Box) and node.role == "exercise":
        return node.label or next(filter(None, map(_label, node.children[:1])), "?")
    first = node.children[0] if isinstance(node, Box) and node.children else node
    found = None if is_box(node, "answer", "private") else label_of(first)
    return found[0] or "?" if found else ""


def _question_end(stretch: list[Node]) -> int:
    """At the first code, or after the first cell that has more than the label."""
    words, cell = 0, None
    for number, node in enumerate(stretch):
        if isinstance(node, Code) or (words >= 8 and node.place.cell != cell):
            return number
        texts = (text_of(n.lines) for n in walk([node]) if isinstance(n, Prose))
        words, cell = words + len(answers.plain(" ".join(texts)).split()), node.place.cell
    return len(stretch)
