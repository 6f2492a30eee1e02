"""Every answer gets an exercise: the one that its author drew round it, or the question above."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from labsheet.course import answers
from labsheet.course.outline.nodes import (
    Box,
    Code,
    Heading,
    Line,
    Node,
    Prose,
    is_box,
    solves,
    text_of,
    walk,
)
from labsheet.course.outline.titles import label_of


def with_exercises(nodes: list[Node]) -> list[Node]:
    grouped = _grouped(list(_lifted(_with_distant_answers(nodes), False)))
    exercises = [n for n in walk(grouped) if isinstance(n, Box) and n.role == "exercise"]
    own = (re.search(r"""["']([\w-]+)["']""", box.attributes) for box in exercises if box.own)
    taken = {found[1] for found in own if found}
    for number, box in enumerate(exercises, 1):
        if not box.own:
            stem = box.name = _slug(box.name) or _slug(box.label) or str(number)
            while box.name in taken:
                stem = box.name = f"{stem}-{number}"
            taken.add(box.name)
    return grouped


def _with_distant_answers(nodes: list[Node]) -> list[Node]:
    """Prose that names its exercise, as `#sol-mean` or `{solution} mean`, joins it from afar."""
    named = {n.name: n for n in nodes if isinstance(n, Box) and n.role == "exercise" and n.name}
    kept = []
    for node in nodes:
        if isinstance(node, Box) and node.role == "answer":
            exercise = named.get(node.name.removeprefix("sol-")) or named.get(node.title)
            if exercise and all(isinstance(n, Prose | Heading) for n in node.children):
                exercise.children.append(node)
                continue
        kept.append(node)
    return kept


def _lifted(nodes: list[Node], asking: bool) -> Iterator[Node]:
    """`nodes` with each answer directly in its exercise, or beside its question."""
    for node in nodes:
        if not isinstance(node, Box) or node.role == "private":
            yield node
            continue
        nested = any(is_box(inner, "exercise") for inner in walk(node.children))
        answered = any(map(solves, walk(node.children)))
        if node.role == "answer":
            yield from _by_line(node) if node.by_line else [node]
        elif node.role == "loose" or (
            node.role == "exercise" and not node.own and (asking or nested)
        ):
            yield from _lifted(node.children, asking)
        elif node.role == "exercise":
            yield replace(node, children=list(_lifted(node.children, True)))
        elif not answered or nested or "content-" in node.attributes:
            inner = list(_lifted(node.children, asking))
            yield replace(node, children=inner if asking else _grouped(inner))
        elif asking or solves(node.children[0]):
            yield from _lifted(node.children, asking)
        else:
            yield replace(node, role="exercise", children=list(_lifted(node.children, True)))


def _by_line(answer: Box) -> Iterator[Node]:
    for node in answer.children:
        gapped = solves(node) and not isinstance(node, Box)
        yield node if gapped else replace(answer, children=[node])


def _grouped(nodes: list[Node]) -> list[Node]:
    done: list[Node] = []
    for node in _with_banners_filled(_without_rooms(nodes)):
        if isinstance(node, Box) and node.role == "exercise":
            done.append(node if node.own else _labelled(node))
        elif not solves(node):
            done.append(node)
        elif done and isinstance(last := done[-1], Box) and last.role == "exercise":
            last.children.append(node)
        elif done and isinstance(last := done[-1], Box) and _is_question(last):
            done[-1] = _labelled(Box("exercise", last.place, "", [*last.children, node]))
        else:
            _ask(done, node)
    return _with_unsolved(done)


def _without_rooms(nodes: list[Node]) -> list[Node]:
    """An empty `# your code here` above an answer would give students a second such cell."""

    def is_room(node: Node, below: Node | None) -> bool:
        typed = text_of(node.cell.lines).strip() if isinstance(node, Code) else ""
        is_empty = typed.startswith("#") and "\n" not in typed and answers.is_placeholder(typed)
        first = below.children[:1] if isinstance(below, Box) and below.role == "answer" else []
        return is_empty and any(isinstance(part, Code) for part in first)

    return [node for node, below in zip_longest(nodes, nodes[1:]) if not is_room(node, below)]


def _with_banners_filled(nodes: list[Node]) -> list[Node]:
    """A box that says only "Exercise" takes in the prose below it, which is its question."""
    done: list[Node] = []
    taken: list[Node] = []
    for node in nodes:
        run = node.run if isinstance(node, Prose) and not label_of(node) else None
        if taken and run is not None and (len(taken) == 1 or run == getattr(taken[-1], "run", 0)):
            taken.append(node)
        else:
            done.append(node)
            taken = node.children if isinstance(node, Box) and _is_banner(node) else []
    return done


def _is_banner(box: Box) -> bool:
    if box.role != "exercise" or box.own or len(box.children) != 1:
        return False
    only = box.children[0]
    title = answers.plain(text_of(only.lines)) if isinstance(only, Prose) else ""
    return bool(label_of(only)) and len(title.split()) < 8 and not re.search(r"\w\w[.?!]$", title)


def _is_question(box: Box) -> bool:
    """A coloured box that starts with "Exercise" gives way to ours."""
    plain = box.role == "plain" and "content-" not in box.attributes and not _divides(box)
    return plain and any(map(label_of, box.children[:1]))


def _ask(done: list[Node], answer: Node) -> None:
    """Take the question from the end of `done`, and put there an exercise with this answer."""
    start = len(done)
    while start and not _divides(done[start - 1]) and not (done[start:] and label_of(done[start])):
        start -= 1
    above = done[start - 1] if start else None
    if not (done[start:] and label_of(done[start])):
        if isinstance(above, Heading) and label_of(above) and "{#" not in above.text:
            start -= 1
        elif isinstance(above, Box) and _goes_on(above):
            above.children += [*done[start:], answer]
            del done[start:]
            return
        else:
            start += _question_start(done[start:])
    question = done[start:]
    done[start:] = [
        _labelled(Box("exercise", (question or [answer])[0].place, "", [*question, answer]))
    ]


def _goes_on(box: Box) -> bool:
    """Whether an answer below it is that of a further part, or the one that it still lacks."""
    unanswered = box.role == "exercise" and not (box.own or any(map(solves, walk([box]))))
    return bool(box.label and not box.marker) or (unanswered and not box.by_line)


def _question_start(nodes: list[Node]) -> int:
    """Where the last cell of prose starts that is more than a hint."""
    firsts: dict[int, tuple[int, str]] = {}
    for number, node in enumerate(nodes):
        if isinstance(node, Prose) and text_of(node.lines).strip("-_* \n"):  # Not only a rule.
            firsts.setdefault(node.run, (number, node.lines[0].text))
    asking = [
        n for n, text in firsts.values() if not re.match(r"\W*(hint|check\b.*%>)", text, re.I)
    ]
    return (asking or [number for number, _ in firsts.values()][:1] or [len(nodes)])[-1]


def _divides(node: Node) -> bool:
    return isinstance(node, Heading) or any(is_box(inner, "exercise") for inner in walk([node]))


def _labelled(box: Box) -> Box:
    """The author's own "Question 2.1" stands in for our number, so that their references hold."""
    first = box.children[0] if box.children else None
    if isinstance(first, Heading) and "{#" not in first.text:
        box.label, title = label_of(first) or ("", answers.plain(first.text))
        if re.search(r"[$`<]", first.text):  # A title is plain text.
            words = f"**{_without(first.text, box.label).strip('* ')}**"
            box.children[0] = Prose([Line(words, first.place)], -1)
        else:
            box.title = title
            del box.children[0]
    elif isinstance(first, Prose) and (found := label_of(first)):
        (text, place), box.label = first.lines[0], found[0]
        word = re.findall(r"[^\W_]+", answers.plain(text))[0]
        first.lines[0] = Line(_without(text, box.label or word), place)
    elif found := answers.question_label(box.title):
        box.label, box.title = found
    return box


def _without(text: str, label: str) -> str:
    text = re.sub(rf"{re.escape(label)}[:：.)\s–—-]*", "", text, count=1) if label else text
    return re.sub(r"^[\s>]*(\*{4}|_{4}|\*\*(?=\s|$)|__(?=\s|$)|<(\w+)>\s*</\2>)[:.]?\s*", "", text)


def _with_unsolved(nodes: list[Node]) -> list[Node]:
    """Among exercises made of headings, one with no answer should look like the others."""
    kinds = {_kind(n.label) for n in nodes if isinstance(n, Box) and n.label and not n.marker}
    done: list[Node] = []
    start = None
    for node in [*nodes, None]:
        if node is None or _divides(node):
            if (
                start is not None
                and done[start + 1 :]
                and not (node and is_box(node, "exercise") and not getattr(node, "label", ""))
            ):
                done[start:] = [_labelled(Box("exercise", done[start].place, "", done[start:]))]
            found = label_of(node) if isinstance(node, Heading) and "{#" not in node.text else None
            start = len(done) if found and found[0] and _kind(found[0]) in kinds else None
        done += [node] if node else []
    return done


def _kind(label: str) -> str:
    return re.split(r"[\W\d]", label)[0].casefold()


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"\W+", "-", letters).strip("-_").lower()
