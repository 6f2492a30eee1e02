"""An outline, written out as steps and the template that shows them."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from labsheet.course.outline.code import BEGIN, END
from labsheet.course.outline.nodes import (
    Box,
    Code,
    Heading,
    Line,
    Node,
    Prose,
    is_box,
    text_of,
    walk,
)
from labsheet.course.script import Source
from labsheet.errors import Place, error

from .commonmark import with_pandoc_blocks
from .document import Document
from .html import with_balanced_tags
from .inline import Inline
from .links import Links
from .maths import with_pandoc_maths
from .options import Options, tag

_PLACED = re.compile(r"""<%-?\s*(step|figure)\s+["']([\w-]+)["']""")
_LOGIC = re.compile(r"(?m)^\s*<%-?\s*(?:end)?(?:for|if|set|macro|raw|with|filter)\b")
_TAG_ALONE = re.compile(r"\s*<%(?:(?!%>).)*%>\s*")


class Transcript:
    def __init__(
        self, document: Document, execute: Mapping[str, Any], links: Links, bibliography: str
    ) -> None:
        self.steps: dict[str, Source] = {}
        self._jupyter, self._execute = document.jupyter, execute
        self._links, self._bibliography = links, bibliography
        self._cells = 0

    def write(self, nodes: list[Node]) -> list[Line]:
        code = "\n".join(text_of(n.cell.lines) for n in walk(nodes) if isinstance(n, Code))
        prose = "\n".join(text_of(n.lines) for n in walk(nodes) if isinstance(n, Prose))
        names = set(re.findall(r"[^\W\d]\w*", "\n".join([code, *re.findall("<%.*?%>", prose)])))
        defined = re.findall(r"(?m)^ *\[([^\]^\n]+)\]: +(\S+)", prose)
        self._links.defined = {key.casefold(): address for key, address in defined}
        self._placed = set(_PLACED.findall(prose))
        self._inline = Inline(self._jupyter, names, self._bibliography, self._links, self._evaluate)
        return list(self._body(nodes, solving=False))

    def _body(self, nodes: list[Node], solving: bool, boxed: bool = False) -> Iterator[Line]:
        for _, alike in groupby(nodes, _joins):
            match group := list(alike):
                case [Prose(), *_]:
                    lines = [line for n in group if isinstance(n, Prose) for line in n.lines]
                    yield from self._prose(_dedented(lines) if boxed else lines)
                case [Heading(level, text, place)]:
                    lines = [Line(f"{'#' * level} {text}", place)]
                    if self._jupyter:
                        lines = with_balanced_tags(with_pandoc_maths(lines))
                    yield Line(" ".join(text for text, _ in self._inline(lines)), place)
                case [Code() as code]:
                    yield from self._code(code, solving)
                case [Box() as box, *_]:
                    inside = [child for n in group if isinstance(n, Box) for child in n.children]
                    yield from self._box(box, inside, solving)
            yield Line("", group[-1].place)
            # Beside a box or a cell, an indent shows the nesting, and is no block of code.
            boxed = isinstance(group[0], Box) or (isinstance(group[0], Code) and not self._jupyter)

    def _prose(self, lines: list[Line]) -> Iterator[Line]:
        if not self._jupyter:
            yield from self._inline(lines)
            return
        lines = with_balanced_tags(with_pandoc_maths(lines))
        if _LOGIC.search(text_of(lines)):  # What its blocks are is not known until it is filled.
            yield from self._inline(lines)
            return
        for alone, part in groupby(lines, lambda line: bool(_TAG_ALONE.fullmatch(line.text))):
            block = list(part)
            yield from self._inline(block if alone else with_pandoc_blocks(block))

    def _box(self, box: Box, inside: list[Node], solving: bool) -> Iterator[Line]:
        if box.role == "private":
            for node in walk(inside):
                if isinstance(node, Code):
                    self._step(Options.of(node.cell, self._execute))
            return
        if box.role == "plain":
            opening, closing = f"::: {box.attributes.replace('{}', '{.ls-group}')}", ":::"
        elif solving or box.role == "loose":
            opening = closing = ""
        elif box.role == "answer":
            opening, closing, solving = "<% solution %>", "<% endsolution %>", True
        else:
            given = {"label": box.label, "title": box.title, "marks": box.marks}
            named = {key: value for key, value in given.items() if value}
            opening = box.attributes if box.own else tag("exercise", box.name, **named)
            closing = "<% endexercise %>"
        yield from (Line(opening, box.place), Line("", box.place))
        yield from self._body(inside, solving, boxed=True)
        yield Line(closing, box.place)

    def _code(self, code: Code, solving: bool) -> Iterator[Line]:
        options, place = Options.of(code.cell, self._execute), code.place
        name = self._step(options)
        if not options["include"] or (("step", name) in self._placed and not solving):
            return
        if not name:
            yield from self._unrun(code, solving) if options["echo"] else ()
            return
        captions = options.texts("fig-cap") or options.texts("tbl-cap")
        numbered = name.startswith(("fig-", "tbl-"))
        if ("figure", name) in self._placed:
            yield Line(options.tag(name, figures=False), place)
        elif not (options["output"] and (captions or numbered)):
            yield Line(options.tag(name), place)
        else:
            # Its figures stand apart, over their captions. A gap's are part of its solution.
            hidden = code.gap and not solving
            lines = [options.tag(name, output="text"), "<% solution %>" * hidden]
            for number, caption in enumerate(captions or [""], 1):
                several = len(captions) > 1
                label = f"#{name}" + f"-{number}" * several if numbered else ".ls-captioned"
                shown = options.tag(name, code=False, output=number if several else "figures")
                lines += [
                    "",
                    f"::: {{{label}}}",
                    "",
                    shown,
                    "",
                    self._caption(caption, place),
                    "",
                    ":::",
                ]
            lines += ["", "<% endsolution %>" * hidden]
            yield from (Line(text, place) for text in lines)

    def _caption(self, caption: str, place: Place) -> str:
        lines = [Line(caption, place)]
        return text_of(self._inline(lines)).replace("\n", " ") or "&nbsp;"

    def _unrun(self, code: Code, solving: bool) -> Iterator[Line]:
        lines = [line for line in code.cell.lines if not line.text.strip().startswith((BEGIN, END))]
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text_of(lines)))])
        block = self._inline([Line(f"{fence}python", code.place), *lines, Line(fence, code.place)])
        if code.gap and not solving:
            block = [
                Line("<% solution %>", code.place),
                *block,
                Line("<% endsolution %>", code.place),
            ]
        yield from block

    def _step(self, options: Options) -> str:
        """Its name, or nothing if it is not to run."""
        self._cells += 1
        if not options["eval"]:
            return ""
        name = options.name
        if name in self.steps and options["label"]:
            raise error(f"Another cell has the label `{name}`. Rename one.", *options.cell.place)
        if not name or name in self.steps:
            name = f"code-{self._cells}"  # The same, whatever prose is put before it.
        self.steps[name] = options.source(name)
        return name

    def _evaluate(self, expression: str, place: Place) -> str:
        """An inline expression is a step that is not shown, and so has its value at this point."""
        name = f"inline_{sum(step.startswith('inline-') for step in self.steps) + 1}"
        markup = re.match(r"(\w+\.)*Markdown\(", expression := " ".join(expression.split()))
        text = (
            f"{name} = ({expression}).data" if markup else f'{name} = "{{}}".format(({expression}))'
        )
        self.steps[name.replace("_", "-")] = Source(name.replace("_", "-"), place, text)
        return f"<< {name}{' | safe' * bool(markup)} >>"


def _dedented(lines: list[Line]) -> list[Line]:
    first = next((text for text, _ in lines if text.strip()), "")  # A label may have left it blank.
    margin = first.removesuffix(first.lstrip())
    return [Line(text.removeprefix(margin), place) for text, place in lines]


def _joins(node: Node) -> object:
    """Neighbours with the same key are written as one: a cell's prose, or an answer's parts."""
    if isinstance(node, Prose) and node.run >= 0:
        return "run", node.run
    return "answer" if is_box(node, "answer") else id(node)
