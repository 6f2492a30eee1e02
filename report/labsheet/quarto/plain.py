"""The prose as plain markdown, for readers that know nothing of Quarto's extensions.

Pandoc reads the same manuscript as Quarto did. Numbers and citations are taken from Quarto's page,
so that every format says the same.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from html import escape
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from urllib.parse import unquote, urljoin

from labsheet.course.layout import sheet_named
from labsheet.system.dom import find, words_of
from labsheet.worksheet.model import Piece

from . import conditions, shortcodes
from .diagram_cells import as_pictures
from .equations import REFERENCE
from .inline import for_jupyter, inline_markdown
from .manuscript import BLOCK, TEXT
from .page import Page
from .pandoc import Node, lead, loose, make_node, plain_text, raw, run
from .project import named_files, read_named

_WRITER = "commonmark+pipe_tables+strikeout"
_PIECE = re.compile("(?m)^[> ]*\ue000(\\d*)\ue000[ ]*$")  # Not BLOCK: a value may look like that.
_LABEL = re.compile(r"\{#((?:eq|tbl|lst)-[^\s}]*)[^}]*\}")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = ["x" * (n // 10) + _UNITS[n % 10] for n in range(1, 40)]


def plain_markdown(
    page: Page, root: Path, site_url: str, solutions: bool, pictures: Mapping[str, str]
) -> list[str | Piece]:
    """Markdown, cut at its headings, among the other pieces. One that holds others comes twice.

    `pictures` has the address to use for each diagram, and for each file of the course.
    It is empty for one that must be left out.
    """
    manuscript = page.manuscript
    files = read_named(root, dict(named_files(root, manuscript.markdown)))[0]
    source = shortcodes.expanded(
        manuscript.markdown, files, page.shortcodes, manuscript.placeholder
    )
    source = as_pictures(source, pictures)
    tree = json.loads(run(source, "--from=markdown", "--to=json", "--strip-comments"))
    converter = _Converter(page, site_url, solutions, pictures)
    tree["blocks"], tree["meta"] = [*converter.walk(tree["blocks"]), *converter.ending()], {}
    text = run(json.dumps(tree), "--from=json", f"--to={_WRITER}", "--wrap=none")
    parts: list[str | Piece] = []
    for position, part in enumerate(_PIECE.split(text)):
        if position % 2:
            parts += [manuscript.pieces[int(part)]] if part else []
        elif part := re.sub(r"\A(?:[> ]*\n)+|(?:\n[> ]*)+\Z", "", part):
            parts.append(part)
    return parts


class _Converter:
    def __init__(
        self, page: Page, site_url: str, solutions: bool, pictures: Mapping[str, str]
    ) -> None:
        self._pictures = pictures
        self._page, self._site_url, self._solutions = page, site_url, solutions
        self._letters = _letters(page.as_typeset.text_content())
        self._notes: list[list[Node]] = []
        self._cited: list[str] = []
        self._titles: list[str] = []  # Of the callouts, in their order.
        self._equation: Node | None = None
        # What Quarto wrote for each reference, citation and proof, in their order.
        self._said: defaultdict[str, list[str]] = defaultdict(list)
        for link in find(page.as_typeset, "a.quarto-xref"):
            self._said[link.get("href", "")[1:]].append(words_of(link))
        for citation in find(page.as_typeset, "span.citation"):
            self._said[citation.get("data-cites", "")].append(words_of(citation))
        for callout in find(page.as_typeset, "div.callout"):
            titles = deepcopy(find(callout, ".callout-title-container")[:1])
            for label in (
                label for title in titles for label in find(title, ".screen-reader-only")
            ):
                label.drop_tree()
            fills = page.manuscript.fill, page.filled_tex
            self._titles.append("".join(inline_markdown(title, *fills) for title in titles))
        for proof in find(page.as_typeset, ".proof"):
            self._said[" proof"].append("".join(map(words_of, find(proof, ".proof-title")[:1])))

    def walk(self, tree: Any) -> Any:
        if isinstance(tree, str):
            return self._page.manuscript.fill(tree)
        if not isinstance(tree, list):
            return tree
        made: list[Any] = []
        for item in tree:
            is_node = isinstance(item, dict) and "c" in item
            made += self._convert(item) if is_node else [self.walk(item)]
        return made

    def ending(self) -> list[Node]:
        """The references that are cited, and the footnotes."""
        entries = find(self._page.as_typeset, ".csl-entry")
        cited = [
            words_of(e) for e in entries if e.get("id", "").removeprefix("ref-") in self._cited
        ]
        titles = find(self._page.as_typeset, "#quarto-bibliography > h2") if cited else []
        blocks = [
            make_node("Header", [2, ["", [], []], plain_text(words_of(title))]) for title in titles
        ]
        blocks += [make_node("Para", plain_text(entry)) for entry in cited]
        numbered = [[1, {"t": "Decimal"}, {"t": "Period"}], self._notes]
        return blocks + (
            [{"t": "HorizontalRule"}, make_node("OrderedList", numbered)] if self._notes else []
        )

    def _convert(self, node: Node) -> list[Node]:
        kind, content = node["t"], node["c"]
        match kind, content:
            case "Para", [{"t": "Str", "c": str(word)}] if found := BLOCK.fullmatch(word):
                return [raw(f"\ue000{found[1]}\ue000\n", "RawBlock")]
            case "Str", word:
                return self._word(word)
            case "Math", [style, tex]:
                sign = "$$" if style["t"] == "DisplayMath" else "$"
                tex = for_jupyter(self._page.filled_tex(tex))
                self._equation = raw(f"{sign}{tex}{sign}")
                return [self._equation]
            case (("RawInline" | "RawBlock"), [language, text]):
                return self._raw(kind, language, text)
            case "Header", [level, [name, *_], words]:
                section = self._page.as_typeset.get_element_by_id(name, {})
                number = section.get("data-number", "")
                words = [*plain_text(number and f"{number} "), *self.walk(words)]
                return [
                    raw("\ue000\ue000\n", "RawBlock"),
                    make_node(kind, [level, ["", [], []], words]),
                ]
            case "CodeBlock", [[name, classes, options], code]:
                named = dict(options)
                above = named.get("lst-cap") or named.get("filename") or ""
                caption = self._caption(name, [make_node("Para", plain_text(above))])
                return [*caption, make_node(kind, self.walk([["", classes[:1], []], code]))]
            case "Cite", [citations, _]:
                return self._citation([citation["citationId"] for citation in citations])
            case "Note", blocks:
                self._notes.append(self.walk(blocks))
                return [raw(f"<sup>{len(self._notes)}</sup>")]
            case "Link", [_, words, [address, title]]:
                if self._pictures.get(unquote(address)):  # The pack has it.
                    return [make_node(kind, self.walk([["", [], []], words, [address, title]]))]
                if not re.match(r"\w+:", address) and (
                    address.startswith("#")
                    or not self._site_url
                    or unquote(address) in self._pictures
                    or sheet_named(address) in self._page.absent
                ):
                    return list(self.walk(words))
                address = urljoin(
                    f"{self._site_url.rstrip('/')}/", re.sub(r"^([\w-]+)\.qmd", r"\1.html", address)
                )
                return [make_node(kind, self.walk([["", [], []], words, [address, title]]))]
            case "Image", [[_, _, options], words, target]:
                alt = [make_node("Str", text) for key, text in options if key == "fig-alt"]
                target[0] = self._pictures.get(unquote(target[0]), target[0])
                if not target[0]:
                    return list(self.walk(alt or words))
                return [make_node(kind, self.walk([["", [], []], alt or words, target]))]
            case "Figure", [[name, *_], [_, caption], blocks]:
                return [*map(loose, self.walk(blocks)), *self._caption(name, caption)]
            case "Table", [[name, *_], [_, caption], *rest]:
                name = name or "".join(_LABEL.findall(json.dumps(caption)))
                return [
                    *self._caption(name, caption),
                    make_node(kind, self.walk([["", [], []], [None, []], *rest])),
                ]
            case "OrderedList", [[start, {"t": str(style)}, _], items] if style.startswith(
                ("Lower", "Upper")
            ):
                return [self._lettered(start, style, self.walk(items))]
            case (("Div" | "Span"), [[name, classes, options], inside]):
                if name.startswith("ls-wording-") or not conditions.may_show(
                    classes, dict(options)
                ):
                    return []
                if classes and not self._on_page(inside):
                    return []
                if kind == "Span":
                    return (
                        [make_node("Strong", self.walk(inside))]
                        if "ls-box-title" in classes
                        else list(self.walk(inside))
                    )
                return self._division(name, classes, dict(options), inside)
        return [make_node(kind, self.walk(content))]

    def _division(
        self, name: str, classes: list[str], options: dict[str, str], blocks: list[Node]
    ) -> list[Node]:
        if {"ls-exercise", "ls-part"} & set(classes):
            return list(self.walk(blocks[1:]))  # Without its title.
        if "ls-solution" in classes and not self._solutions:
            notes, cited = len(self._notes), len(self._cited)
            self.walk(blocks)  # To use up what Quarto said in it.
            del self._notes[notes:], self._cited[cited:]
            return []
        if "panel-tabset" in classes:
            level = next((block["c"][0] for block in blocks if block["t"] == "Header"), 0)
            return list(
                self.walk(
                    [
                        lead(b["c"][2]) if b["t"] == "Header" and b["c"][0] == level else b
                        for b in blocks
                    ]
                )
            )
        if re.match("(fig|tbl|lst)-", name) and blocks:
            return [*self.walk(blocks[:-1]), *self._caption(name, blocks[-1:])]
        titled = "title" not in options and blocks and blocks[0]["t"] == "Header"
        if any(kind.startswith("callout") for kind in classes):
            title = self._titles.pop(0) if self._titles else ""
            above = [lead([raw(title)])] if title else []
            return [make_node("BlockQuote", [*above, *self.walk(blocks[1:] if titled else blocks)])]
        if {"proof", "remark"} & set(classes) and (label := self._next(" proof")):
            return [lead(plain_text(label)), *self.walk(blocks[1:] if titled else blocks)]
        if label := self._label(name, ".theorem-title"):
            return [lead(plain_text(label)), *self.walk(blocks[1:] if titled else blocks)]
        return list(self.walk(blocks))

    def _word(self, word: str) -> list[Node]:
        if (found := _LABEL.search(word)) and self._equation and found[1].startswith("eq-"):
            tags = re.findall(r"\\tag\{[^{}]*\}", self._label(found[1], ".math"))
            self._equation["c"][1] = f"{self._equation['c'][1][:-2]} {''.join(tags[-1:])}$$"
        return plain_text(self.walk(_LABEL.sub("", word)))

    def _raw(self, kind: str, language: str, text: str) -> list[Node]:
        manuscript = self._page.manuscript
        if language == "tex" and text.startswith(r"\begin"):
            tex = for_jupyter(self._page.filled_tex(text))
            return [raw(tex + "\n" * (kind == "RawBlock"), kind)]
        if language == "tex" and REFERENCE.fullmatch(text):
            return [raw(f"${self._page.filled_tex(text)}$")]
        if language != "html" or re.match(r"\s*<(script|style)", text):
            return []
        return [raw(TEXT.sub(lambda found: escape(manuscript.fill(found[0])), text), kind)]

    def _citation(self, keys: list[str]) -> list[Node]:
        self._cited += keys
        return plain_text(self._next(" ".join(keys)) or ", ".join(map(self._next, keys)))

    def _caption(self, name: str, blocks: list[Node]) -> list[Node]:
        words = [
            word
            for block in self.walk(blocks)
            if block["t"] in ("Para", "Plain")
            for word in block["c"]
        ]
        if label := self._label(name, "figcaption > .ls-label"):
            words = [make_node("Strong", plain_text(label)), *plain_text(" "), *words]
        return [make_node("Para", words)] if words else []

    def _lettered(self, start: int, style: str, items: list[list[Node]]) -> Node:
        """Jupyter's lists are only ever numbered, and the prose may speak of part (b)."""
        labels = ascii_lowercase if style.endswith("Alpha") else _ROMAN
        for item, label in zip(items, labels[start - 1 :], strict=False):
            if not item or item[0]["t"] not in ("Para", "Plain"):
                item.insert(0, make_node("Plain", []))
            item[0]["c"][:0] = plain_text(
                f"({label.upper() if style.startswith('Upper') else label}) "
            )
        return make_node("BulletList", items)

    def _label(self, name: str, css: str) -> str:
        holder = self._page.as_typeset.get_element_by_id(name, None) if name else None
        return "" if holder is None else self.walk("".join(map(words_of, find(holder, css)[-1:])))

    def _next(self, key: str) -> str:
        said = self._said[key]
        return self._page.manuscript.fill(said.pop(0) if len(said) > 1 else "".join(said))

    def _on_page(self, tree: list[Node]) -> bool:
        """What conditional content or a filter kept off the page stays out of here too."""
        runs = re.findall(
            r'(?:\{"t": "(?:Str", "c": "(?:[^"\\{]|\\.)*|Space|SoftBreak)"\}(?:, )?)+',
            json.dumps(tree),
        )
        words = (
            "".join(n.get("c", "") for n in json.loads(f"[{run.rstrip(', ')}]")) for run in runs
        )
        return (
            _letters(max((w for w in words if "@" not in w), key=len, default="")) in self._letters
        )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", TEXT.sub("", text)).casefold()
