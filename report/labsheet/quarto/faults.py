"""Mistakes in the prose that show only once Quarto has typeset it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

from labsheet.errors import Problem, suggest
from labsheet.system.dom import Element, enclosing, find
from labsheet.worksheet.model import Check, Exercise, Hint, Part, Placed, Shown, Solution

from .manuscript import Manuscript

_STRAY = "Look for a stray `:::`, an unclosed code fence or an unclosed `<!--` in or above it."


def lost_pieces(manuscript: Manuscript, marks: Mapping[int, list[Element]]) -> Iterator[Problem]:
    """Stray markdown can end a solution early, and so put its rest in the student's PDF."""
    exercise, broken = "", False
    for number, piece in enumerate(manuscript.pieces):
        found = marks.get(number, [])
        if isinstance(piece, Exercise):
            exercise, broken = piece.name, False
        match piece:
            case Exercise() | Part() | Hint() | Solution():
                kind = type(piece).__name__.lower()
                holders = [mark.getparent() for mark in found]
                if (
                    len(holders) != 2
                    or holders[0] is not holders[1]
                    or f"ls-{kind}" not in holders[0].classes
                ):
                    name = "Exercise" if kind == "exercise" else f"The {kind} of"
                    message = f"{name} `{exercise}` does not stay in one piece. {_STRAY}"
                    yield Problem(piece.place, message)
                    broken = True
                elif (
                    kind == "solution" and not broken and find(holders[0], "h1, h2, h3, h4, h5, h6")
                ):
                    message = f"The solution of `{exercise}` holds a heading. Use bold text there."
                    yield Problem(piece.place, message)
            case Shown() | Placed() | Check() if not found:
                name = "This check" if isinstance(piece, Check) else f"Step `{piece.step}`"
                remedy = f"To leave it out, put it in <# … #>. {_STRAY}"
                yield Problem(piece.place, f"{name} did not reach the page. {remedy}")


def in_prose(manuscript: Manuscript, root: Element) -> Iterator[Problem]:
    main = find(root, "main")[0]
    for text in main.xpath(".//text()[not(ancestor::code)]"):
        if found := re.search(r"<%\s*solution|^\s*:::+ *\{[^}]*", text):
            remedy = "Include templates with <% include %>, and close every `:::`."
            typed = found[0].strip()
            yield Problem(manuscript.place_of(typed), f"`{typed}` is on the page. {remedy}")
    yield from _broken_references(manuscript, root, main)
    seen: Counter[str] = Counter()
    for mark in find(root, ".ls-raw-tex"):
        tex = mark.text_content().partition("\n")[0].strip()
        remedy = "Use markdown there, $…$ for mathematics, or \\\\ for a plain backslash."
        if any("$" in text for text in mark.xpath("../text()")):
            remedy = "Is a $ missing in this paragraph, or is there a space just inside one?"
        message = f"`{manuscript.fill(tex)[:60]}` is TeX outside mathematics. {remedy}"
        yield Problem(manuscript.place_of(tex, seen[tex]), message)
        seen[tex] += 1


def for_other_writers(manuscript: Manuscript, root: Element) -> Iterator[Problem]:
    """Takes out the author's raw LaTeX, Typst and Word XML, which none of our formats reads."""
    for mark in find(root, ".ls-raw-other"):
        place = manuscript.place_of_raw(re.escape(mark.text_content().strip().partition("\n")[0]))
        message = "This raw block is left out: no handout is made by LaTeX, Typst or raw XML."
        yield Problem(place, f"{message} Write it in markdown.")
        alone = mark.getparent().tag == "p" and mark.getparent().text_content() == mark.text
        (mark.getparent() if alone else mark).drop_tree()


def in_pictures(manuscript: Manuscript, main: Element) -> Iterator[Problem]:
    seen: Counter[str] = Counter()
    for image in find(main, "img"):
        source = image.get("src", "")
        message = ""
        if urlsplit(source).netloc:
            message = "is on another site. Save it in the course folder, so that the site needs "
            message += "no network."
        elif not image.get("alt", "").strip():
            message = 'has no alt text. Add {fig-alt="…"} after it.'
        if message:
            place = manuscript.place_of(unquote(source), seen[source])
            yield Problem(place, f"The image {source} {message}")
        seen[source] += 1


def _broken_references(manuscript: Manuscript, root: Element, main: Element) -> Iterator[Problem]:
    known = {element.get("id"): element for element in find(root, "[id]")}
    for label in _unresolved(root):
        own = (name for name in known if not re.search("-caption-|^quarto-|^title-block", name))
        near = (f"@{name.removeprefix('ref-')}" for name in own)
        hint = suggest(label, near) or "For a plain @ sign, write \\@."
        yield Problem(manuscript.place_of(label), f"{label} refers to nothing. {hint}")
    for link in find(main, "a[href^='#']"):
        name = unquote(link.get("href")[1:])
        if name and name not in known and enclosing(link, "citation") is None:
            message = f"The link to #{name} leads nowhere. {suggest(name, known)}"
            yield Problem(manuscript.place_of(f"#{name}"), message)
        elif name in known and _in_solution(known[name]) and not _in_solution(link):
            typed = f"@{name}" if "quarto-xref" in link.classes else f"(#{name}"
            message = f"@{name} is in a solution, so only a solution can refer to it."
            yield Problem(manuscript.place_of(typed, solutions=False), message)


def _unresolved(root: Element) -> Iterator[str]:
    """Cross-references and citations that point at nothing, as their author typed them."""
    for reference in find(root, ".quarto-unresolved-ref"):
        yield "@" + reference.text_content().lstrip("?@")
    for strong in find(root, "main strong"):
        if (strong.text or "").startswith("?@"):
            yield strong.text[1:]
    for citation in find(root, "span.citation"):
        for key in citation.get("data-cites", "").split():
            if root.get_element_by_id(f"ref-{key}", None) is None:
                yield f"@{key}"


def _in_solution(element: Element) -> bool:
    return enclosing(element, "ls-solution") is not None
