"""An edition's page with its placeholders filled: the one source of the site, PDF and notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from labsheet.course.release import Release
from labsheet.course.settings import Settings
from labsheet.errors import Place, Problem, stop_on, suggest
from labsheet.lab.results import Results
from labsheet.quarto import markup
from labsheet.quarto.project import SITE_TITLE, find_file
from labsheet.system.cache import Files
from labsheet.system.dom import Element, enclosing, find, printable, swap
from labsheet.worksheet.compiler import locate
from labsheet.worksheet.edition import BLOCK, TEXT, Check, Edge, Edition, Placed, Shown

from .blocks import check_block, figure_block, step_block

_NUMBER = re.compile(r"([=<>] )?[−-]?[\d,]*\.?\d+(%|\xa0×\xa010[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?")
_SOLUTION = re.compile(r"<%-?\s*solution\b.*?endsolution", re.S)
_IN_TEXT = re.compile(r"\\text\w*\s*\{[^{}]*$")


@dataclass(frozen=True)
class Sheet:
    root: Path
    settings: Settings
    site_url: str
    results: Results
    release: Release
    edition: Edition
    html: str
    sources: dict[str, str]  # The templates, in which to find the line of a mistake.

    def problem(self, text: str, message: str) -> Problem:
        return locate(self.sources, text, message)

    def figures(self) -> Files:
        steps = {step.name: step for step in self.results.steps}
        return {
            self._address(block): steps[block.step].figures[block.index].png
            for block in self.edition.blocks
            if isinstance(block, Placed)
        }

    def pictures(self) -> list[str]:
        """The author's own image files that the page shows, by their names in the course."""
        named = (
            unquote(image.get("src", "")) for image in find(markup.read(self.html), "main img")
        )
        paths = (find_file(self.root, name) for name in named)
        return [path.relative_to(self.root).as_posix() for path in paths if path]

    def page(self) -> Element:
        page = markup.read(self.html)
        stop_on(
            [*self._broken_solutions(page), *self._broken_references(page), *self._lost_tex(page)]
        )
        for span, tex, _ in markup.formulas(page):
            span.set("data-source", max(TEXT.split(tex.split(r"\tag{")[0])[::2], key=len))
            span.text = TEXT.sub(self._as_tex, span.text or "")
        blocks = [p for p in page.iter("p") if BLOCK.fullmatch((p.text or "").strip())]
        for element in page.iter():
            element.text = element.text and self._fill(element.text)
            element.tail = element.tail and self._fill(element.tail)
            for name, value in element.items():
                if "Z" in value:
                    element.set(name, self._fill(value))
        self._fill_blocks(blocks)
        stop_on(self._pictures_without_text(page))
        return page

    def _fill(self, text: str) -> str:
        if "Z" not in text:
            return text
        parts = text.split(SITE_TITLE)
        return printable(self.settings.title.join(map(self.edition.fill, parts)))

    def _as_tex(self, found: re.Match[str]) -> str:
        text = self.edition.texts[int(found[1])]
        if _NUMBER.fullmatch(text) and not _IN_TEXT.search(found.string[: found.start()]):
            text = re.sub("\xa0×\xa010(.+)", r"\\times 10^{\1}", text)
            text = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))
            return text.replace(",", "{,}").replace("%", r"\%")
        escaped = {"\\": r"$\backslash$", "^": r"$\hat{}$", "~": r"$\sim$"}
        safe = re.sub(r"[\\^~{}$&#%_]", lambda sign: escaped.get(sign[0], f"\\{sign[0]}"), text)
        inside_text = _IN_TEXT.search(found.string[: found.start()])
        return printable(safe if inside_text else f"\\text{{{safe}}}")

    def _fill_blocks(self, paragraphs: list[Element]) -> None:
        steps = {step.name: step for step in self.results.steps}
        for paragraph in paragraphs:
            match block := self.edition.blocks[int(paragraph.text.strip()[2:-2])]:
                case Shown():
                    swap(paragraph, step_block(steps[block.step], block))
                case Placed():
                    figure = steps[block.step].figures[block.index]
                    swap(
                        paragraph, figure_block(figure, block.step, self._address(block), block.alt)
                    )
                case Check():
                    exercise: Element = enclosing(paragraph, "ls-exercise")
                    name = f"{exercise.get('id')}-check-{len(find(exercise, '.ls-check')) + 1}"
                    swap(paragraph, check_block(block, name))
                case Edge():
                    paragraph.drop_tree()

    def _address(self, figure: Placed) -> str:
        return f"{self.edition.page}_files/{figure.name}.png"

    def _broken_solutions(self, page: Element) -> Iterator[Problem]:
        """Stray markdown can end a solution early, and so put its rest in the student's PDF."""
        placed = {
            int(found[1]): paragraph
            for paragraph in page.iter("p")
            if (found := BLOCK.fullmatch((paragraph.text or "").strip()))
        }
        file = next(iter(self.sources), "")
        stray = (
            "Look for a stray `:::`, an unclosed code fence or an unclosed `<!--` in or above it."
        )
        for number, block in enumerate(self.edition.blocks):
            holder = placed[number].getparent() if number in placed else None
            if isinstance(block, Edge):
                name = f"The solution of `{block.exercise}`"
                whole = holder is not None and "ls-solution" in holder.classes
                if not whole or enclosing(holder, "ls-exercise") is None:
                    yield Problem(
                        Place(file, block.line), f"{name} does not stay in one piece. {stray}"
                    )
                elif find(holder, "h1, h2, h3, h4, h5, h6"):
                    yield Problem(
                        Place(file, block.line), f"{name} holds a heading. Use bold text there."
                    )
            elif holder is None and isinstance(block, Shown | Placed):
                yield self.problem(
                    f'"{block.step}"',
                    f"Step `{block.step}` did not reach the page. To leave it out, put it in "
                    f"<# … #>. {stray}",
                )
        for text in markup.content(page).xpath(".//text()[not(ancestor::code)]"):
            if found := re.search(r"<%\s*solution|^\s*:::+ *\{", text):
                remedy = "Include templates with <% include %>, and close every `:::`."
                yield self.problem(found[0], f"`{found[0].strip()}` is on the page. {remedy}")

    def _broken_references(self, page: Element) -> Iterator[Problem]:
        known = {element.get("id"): element for element in find(page, "[id]")}
        for label in markup.unresolved(page):
            near = (f"@{name.removeprefix('ref-')}" for name in known if "-caption-" not in name)
            hint = suggest(label, near) or "For a plain @ sign, write \\@."
            yield self.problem(label, f"{label} refers to nothing. {hint}")
        for link in find(markup.content(page), "a[href^='#']"):
            name = unquote(link.get("href")[1:])
            if name and name not in known and enclosing(link, "citation") is None:
                hint = suggest(name, known)
                yield self.problem(f"#{name}", f"The link to #{name} leads nowhere. {hint}")
            elif name in known and _in_solution(known[name]) and not _in_solution(link):
                message = f"@{name} is in a solution, so only a solution can refer to it."
                outside = {
                    file: _SOLUTION.sub(lambda found: "\n" * found[0].count("\n"), source)
                    for file, source in self.sources.items()
                }
                yield locate(outside, f"@{name}", message)

    def _lost_tex(self, page: Element) -> Iterator[Problem]:
        for mark in find(page, ".ls-raw-tex"):
            tex = TEXT.split(mark.text_content().partition("\n")[0])[0][:60]
            remedy = "Use markdown there, $…$ for mathematics, or \\\\ for a plain backslash."
            yield self.problem(tex, f"`{tex}` is TeX outside mathematics. {remedy}")

    def _pictures_without_text(self, page: Element) -> Iterator[Problem]:
        for image in find(markup.content(page), "img"):
            source = image.get("src", "")
            if urlsplit(source).netloc:
                remedy = "Save it in the course folder, so that the site needs no network."
                yield self.problem(source, f"The image {source} is on another site. {remedy}")
            elif not image.get("alt", "").strip():
                remedy = 'Add {fig-alt="…"} after it.'
                yield self.problem(unquote(source), f"The image {source} has no alt text. {remedy}")


def _in_solution(element: Element) -> bool:
    return enclosing(element, "ls-solution") is not None
