"""A document's title and headings. The page has one title, and sections that skip no level."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from labsheet.course import answers
from labsheet.course.outline.nodes import (
    Box,
    Heading,
    Line,
    Node,
    Prose,
    outside_answers,
    text_of,
    walk,
)

from .links import anchor_key, ids_in

ATTRIBUTES = re.compile(r"\s*\{(?:[#.-][^{}]*)\}\s*$")


def title_among(nodes: list[Node]) -> Heading | None:
    """The first heading, if it is one such as "Lab 7"; or a `#` heading in that one's cell."""
    for number, node in enumerate(nodes):
        if isinstance(node, Heading):
            opening = takewhile(lambda n: isinstance(n, Heading | Prose), nodes[number:])
            in_cell = (n for n in opening if node.place.cell and n.place.cell == node.place.cell)
            tops = (n for n in in_cell if isinstance(n, Heading) and n.level == 1)
            top = next(takewhile(lambda n: not answers.titles_answer(n.text), tops), node)
            is_title = top.level == 1 or _names_the_whole(top, nodes)
            return top if is_title and not re.search(r"<<|\{python", top.text) else None
        if isinstance(node, Box) and node.role == "plain" and len(node.children) == 1:
            if found := title_among(node.children):
                return found
        elif isinstance(node, Box) and node.role == "exercise":
            return None
    return None


def banner_above(title: Heading | None, nodes: list[Node]) -> Prose | None:
    """A word such as "Solutions" just above the title, which speaks of the whole file."""
    for node, below in pairwise(nodes):
        if below is title and isinstance(node, Prose) and not node.fenced:
            words = answers.plain(text_of(node.lines))
            if len(words.split()) < 5 and ":" not in words and answers.titles_answer(words):
                return node
    return None


def _names_the_whole(first: Heading, nodes: list[Node]) -> bool:
    found = re.match(r"[^\W\d]+ \d", answers.plain(first.text))
    if not found or answers.question_label(first.text) or answers.titles_answer(first.text):
        return False
    others = (node for node in walk(nodes) if isinstance(node, Heading) and node is not first)
    return not any(answers.plain(other.text).startswith(found[0][:-1]) for other in others)


def with_sections(nodes: list[Node], title: Heading | None) -> list[Node]:
    return list(_levelled(nodes, title, []))


def anchors_of(nodes: list[Node]) -> dict[str, str]:
    """Each place that a link can lead to, by its key. A heading that a link names gets an id."""
    shown = list(outside_answers(nodes))
    everything = "\n".join(map(_typed, walk(nodes)))
    wanted = {
        anchor_key(re.sub(r"%\w\w", "", name))
        for name in re.findall(r"""[("'\s]#([^\s"'>]+)""", everything)
    }
    anchors = {anchor_key(name): name for node in shown for name in ids_in(_typed(node))}
    for number, node in enumerate(shown):
        if isinstance(node, Box) and node.role == "exercise" and node.name:
            names = (f"exr-{node.name}", f"{node.label} {node.title}")
            anchors |= dict.fromkeys(map(anchor_key, names), f"exr-{node.name}")
        elif isinstance(node, Heading) and (key := anchor_key(node.text)) not in anchors:
            if own := next(ids_in(node.text), None):
                anchors[key] = own
            elif (key in wanted or not key.isascii()) and not ATTRIBUTES.search(node.text):
                anchors[key] = (
                    "-".join(re.findall(r"[^\W_]+", answers.plain(node.text).lower()))
                    or f"section-{number}"
                )
                node.text += f" {{#{anchors[key]}}}"
    return anchors


def is_numbered(nodes: list[Node]) -> bool:
    """Whether its author numbered the sections by hand."""
    headings = (answers.plain(node.text) for node in nodes if isinstance(node, Heading))
    return any(
        re.match(r"\d+(\.\d+)*[.):]? ", text) or (answers.question_label(text) or [""])[0]
        for text in headings
    )


def _levelled(nodes: list[Node], title: Heading | None, above: list[int]) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, Heading) and node is not title:
            above[:] = [*(level for level in above if level < node.level), node.level]
            node.level = min(len(above) + 1, 6)
        elif isinstance(node, Box) and node.role == "plain" and not _titles_itself(node):
            node.children = list(_levelled(node.children, title, above))
        elif isinstance(node, Box):
            node.children = list(_without_sections(node))
        if node is not title:
            yield node


def _without_sections(box: Box) -> Iterator[Node]:
    """In a box a heading is a bold line, unless Quarto makes it a title or a tab."""
    levels = [node.level for node in box.children if isinstance(node, Heading)]
    for number, node in enumerate(box.children):
        if isinstance(node, Box):
            node.children = list(_without_sections(node))
        if not isinstance(node, Heading):
            yield node
        elif _titles_itself(box) and (
            node.level == levels[0] if "tabset" in box.attributes else not number
        ):
            yield Heading(2, node.text, node.place)
        elif words := ATTRIBUTES.sub("", node.text).replace("**", "").strip():
            target = "".join(f"[]{{#{name}}}" for name in ids_in(node.text.removeprefix(words)))
            yield Prose([Line(f"{target}**{words}**", node.place)], -2 - number)


def _titles_itself(box: Box) -> bool:
    kinds = r"callout|tabset|#(thm|lem|cor|prp|cnj|def|exm|rem)-|\.(proof|remark)"
    return box.role == "plain" and bool(re.search(kinds, box.attributes))


def _typed(node: Node) -> str:
    if isinstance(node, Prose):
        return text_of(node.lines)
    return (
        node.text if isinstance(node, Heading) else node.attributes if isinstance(node, Box) else ""
    )
