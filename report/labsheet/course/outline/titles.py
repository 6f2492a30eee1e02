"""Answers that only a heading or a few bold words announce, and how far each reaches."""

import re
from dataclasses import replace
from functools import partial
from itertools import takewhile

from labsheet.course import answers

from .boxes import is_folded
from .nodes import Box, Heading, Line, Node, Prose, is_box, solves, text_of, walk

_NUMBERED = re.compile(r" ?[*_]*\(?(?:\d+|[a-z])[.)][*_]*\s")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,}\s*")
_RULED = re.compile(r"[\\_.… ]+")


def with_titled_answers(nodes: list[Node]) -> list[Node]:
    """`nodes`, with each stretch that a title announces as an answer put in a box."""
    rest = [_inside(node) if isinstance(node, Box) else node for node in nodes]
    done: list[Node] = []
    while rest:
        node = rest.pop(0)
        if not _announces(node):
            done.append(node)
            continue
        if isinstance(node, Heading):
            end = _before_question(rest, _section_end(rest, node))
            marker, first = f"the heading “{answers.plain(node.text)}”", _subtitle(node)
        else:
            assert isinstance(node, Prose)
            question, marker, first = _split(node)
            typed = text_of((first or [node])[0].lines)
            if _RULED.fullmatch(typed.strip()) or answers.is_placeholder(typed):
                done.append(node)  # Room for an answer. In a notebook, its cell may go on with one.
                below = [*takewhile(partial(_in_cell_of, node), rest)]
                if below and node.place.cell and answers.is_placeholder(typed):
                    done.append(Box("answer", below[0].place, marker, below, titled=True))
                    del rest[: len(below)]
                continue
            done += question
            end = _before_question(rest, _lead_in_end(rest, node, bare=not first))
        body: list[Node] = [*first, *rest[:end]]
        del rest[:end]
        if all(solves(part) for part in body) and any(is_box(part, "answer") for part in body):
            done += body
        else:
            done.append(Box("answer", node.place, marker, body, titled=True) if body else node)
    return done


def label_of(node: Node) -> tuple[str, str] | None:
    """The label and the rest, if a heading or a paragraph starts an exercise."""
    if isinstance(node, Heading):
        return answers.question_label(node.text)
    if isinstance(node, Prose) and not node.fenced:
        text = node.lines[0].text
        stressed = re.match(r"[\s>]*([*_]|<(b|strong|font|span)\b)", text)
        if stressed or re.match(r"[^\W\d]+\.? ?\d[\w.]*[:.)](\s|$)", text):
            return answers.question_label(text)
    return None


def _inside(box: Box) -> Box:
    if box.role == "answer" and not box.own and box.children and _announces(box.children[0]):
        first, *others = box.children  # Its title would only repeat ours.
        if isinstance(first, Heading):
            return replace(box, children=[*_subtitle(first), *others])
        if isinstance(first, Prose):
            before, _, after = _split(first)
            return replace(box, children=[*before, *after, *others])
    if box.role in ("answer", "private"):
        return box
    # A box is an answer if its own title is one. In a tabset, that is the first tab's title only.
    if box.role == "plain" and box.children and "tabset" not in box.attributes:
        first, *others = box.children
        if isinstance(first, Heading) and answers.titles_answer(first.text, is_folded(box)):
            marker = f"the box “{answers.plain(first.text)}”"
            return Box("answer", box.place, marker, [*_subtitle(first), *others])
        if isinstance(first, Prose) and _announces(first) and not (parts := _split(first))[0]:
            return Box("answer", box.place, parts[1], [*parts[2], *others])
    return replace(box, children=with_titled_answers(box.children))


def _announces(node: Node) -> bool:
    if isinstance(node, Heading):
        return answers.titles_answer(node.text)
    return isinstance(node, Prose) and not node.fenced and bool(answers.lead_in(node.lines[0].text))


def _in_cell_of(prose: Prose, node: Node) -> bool:
    return isinstance(node, Prose) and node.run == prose.run and not label_of(node)


def _subtitle(heading: Heading) -> list[Prose]:
    """A heading that says more than "Solution" stays, as the first words of the answer."""
    if len(answers.plain(heading.text).split()) < 3:
        return []
    return [Prose([Line(f"**{answers.plain(heading.text)}**", heading.place)], -1)]


def _split(prose: Prose) -> tuple[list[Prose], str, list[Prose]]:
    """What comes before the announcing words, a name for them, and what comes after."""
    (text, place), *below = prose.lines
    start, end = answers.lead_in(text) or (0, 0)
    title = answers.plain(text[start:end]).strip("> ")
    before = [Prose([Line(text[:start], place)], prose.run)] if start else []
    # Words such as "**Answer: 42**" are the answer too.
    says_more = re.search(r"[:：]\s*\w", title)
    lines = [Line(text[start if says_more else end :], place), *below]
    if text.lstrip().startswith(">"):
        lines = [Line(re.sub(r"^\s*> ?", "", text), place) for text, place in lines]
    after = (
        [Prose(lines, prose.run)] if re.sub(r"</\w+>|<br ?/?>", "", text_of(lines)).strip() else []
    )
    return before, f"“{title}”", after


def _section_end(rest: list[Node], heading: Heading) -> int:
    for number, node in enumerate(rest):
        if isinstance(node, Heading) and node.level <= heading.level:
            return number
        asks = isinstance(node, Box) and node.role == "exercise"
        if asks and any(solves(inner) or getattr(inner, "own", False) for inner in walk([node])):
            return number  # It says itself what its answer is, and so is no part of this one.
    return len(rest)


def _lead_in_end(rest: list[Node], lead: Prose, bare: bool) -> int:
    """The end of its cell, if it is answered there and no code follows; else the next question."""
    goes_on = bare
    for number, node in enumerate(rest):
        if isinstance(node, Heading) or is_box(node, "exercise") or label_of(node):
            return number
        if isinstance(node, Prose):
            ended = node.run != lead.run and not goes_on
            if ended or _announces(node) or _RULE.fullmatch(node.lines[0].text):
                return number
            goes_on = goes_on and node.run != lead.run
        else:
            goes_on = True
    return len(rest)


def _before_question(rest: list[Node], end: int) -> int:
    """When one answer runs up to the next, the next one's question lies between them."""
    if end == len(rest) or not _announces(rest[end]):
        return end
    following = rest[end]
    if isinstance(following, Prose) and _split(following)[0]:
        return end  # Its question is on its own line.
    labelled = [n for n in range(1, end) if label_of(rest[n]) or is_box(rest[n], "exercise")]
    if labelled:
        return labelled[-1]
    for number in reversed(range(end)):
        if isinstance(node := rest[number], Prose) and not node.fenced:
            asks = (
                _NUMBERED.match(node.lines[0].text)
                or "?" in text_of(node.lines).rstrip("*_ \n")[-1:]
            )
            return number if asks else end
    return end
