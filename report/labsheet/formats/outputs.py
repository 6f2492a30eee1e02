"""The HTML of each kind of output, but for figures."""

import re
from dataclasses import replace
from itertools import groupby

from labsheet.course.language import Language
from labsheet.lab.results import (
    DISPLAY_TEX,
    TEX,
    Box,
    Controls,
    Diagram,
    Failure,
    Html,
    Notice,
    Output,
    Sentence,
    Summary,
    Table,
    text_of,
)
from labsheet.quarto import markup
from labsheet.system.dom import Element, find, inside, make, parse, swap

LONG_CELL = 45  # Characters. A longer one may take several lines.

# Holds an output that says all it has to say in `text_of`, however it is laid out.
RICH = "ls-rich"


def output_element(output: Output, language: Language) -> Element:
    match output:
        case Sentence(text):
            return make("p", "", text)
        case Notice(text):
            return make("p", "ls-notice", make("strong", "", language.say("warning") + " "), text)
        case Controls():
            return make("p", "ls-elsewhere", language.say("controls-in-notebook"))
        case Failure(text):
            return make("pre", "ls-failure", make("samp", "", text))
        case Table():
            return _lit(make("div", "ls-table", table_element(output)))
        case Summary():
            return make("div", f"{RICH} ls-summary", *_summary(output, language))
        case Diagram(_, box):
            return make("div", f"{RICH} ls-diagram", _box(box))
        case Html():
            return _html(output, language)
    return make("pre", "", make("samp", "", text_of(output)))


def table_element(table: Table, columns: range | None = None) -> Element:
    """The table, or its stubs and the `columns` given."""
    width = max(map(len, [*table.head[-1:], *table.rows[:1]]), default=0)
    kept = [c for c in range(width) if c < table.stubs or columns is None or c in columns]
    wordy = {c for c in kept if any(_is_words(row[c]) for row in table.rows)}
    if not table.head:  # Facts, of which some are words and some are numbers.
        wordy = set()
    styles = {(row, column): style for row, column, style in table.styles}
    head = make("thead")
    for cells in table.head:
        row, start = make("tr"), 0
        for cell in cells:
            if span := sum(start <= column < start + cell.columns for column in kept):
                left = start < table.stubs or (start in wordy and cells is table.head[-1])
                kind = "ls-over" if cells is not table.head[-1] else "ls-left" if left else ""
                extra = {"colspan": str(span)} if span > 1 else {}
                named = make("th", kind, cell.text, scope="col", **extra)
                row.append(named if cell.text else make("td", "", **extra))
            start += cell.columns
        head.append(row)
    body = make("tbody")
    for number, texts in enumerate(table.rows):
        row = make("tr")
        for column in kept:
            if column < table.stubs and texts[column]:
                row.append(make("th", "ls-left", texts[column], scope="row"))
            else:
                row.append(make("td", "ls-left" if column in wordy else "", texts[column]))
            if len(texts[column]) > LONG_CELL:
                row[-1].classes.add("ls-wraps")
            if style := styles.get((number, column)):
                row[-1].set("style", style)
        body.append(row)
    first = columns is None or columns.start <= table.stubs
    wraps = "ls-wraps" if len(table.title) > 2 * LONG_CELL else ""
    title = [make("caption", wraps, table.title)] if table.title and first else []
    return make("table", "", *title, *([head] if table.head else []), body)


def _is_words(text: str) -> bool:
    return len(text) > 3 and text[0].isalpha() and text not in ("True", "False", "None", "aliased")


def _summary(summary: Summary, language: Language) -> list[Element]:
    elements: list[Element] = []
    for facts, run in groupby(summary.parts, lambda p: isinstance(p, Table) and not p.head):
        parts = list(run)
        if not facts:
            elements += (output_element(part, language) for part in parts)
            continue
        tables = [part for part in parts if isinstance(part, Table)]
        if tables[0].title:
            elements.append(make("p", "", make("strong", "", tables[0].title)))
        tables[0] = replace(tables[0], title="")
        elements.append(make("div", "ls-facts", *(output_element(t, language) for t in tables)))
    return elements


def _box(box: Box) -> Element:
    role = [make("div", "ls-role", box.role)] if box.role else []
    element = make("div", "ls-estimator", *role, make("div", "ls-name", box.label))
    if box.inside:
        element.classes.add("ls-compound")
        kind = "ls-abreast" if box.abreast else "ls-in-turn"
        element.append(make("div", kind, *map(_box, box.inside)))
    return element


def _html(output: Html, language: Language) -> Element:
    block = make("div", f"{RICH} ls-html", *inside(parse(f"<body>{output.html}</body>").body))
    for span in find(block, f".{TEX}, .{DISPLAY_TEX}"):
        swap(span, markup.formula(span.text_content(), DISPLAY_TEX in span.classes))
    for heading in find(block, "h1, h2, h3, h4, h5, h6"):  # They are no sections of the sheet.
        heading.tag = "p"
        heading.classes.add("ls-heading")
    for image in find(block, "img"):
        image.set("alt", image.get("alt") or language.say("picture"))
    for table in find(block, "table:not([style])"):
        table.classes.add("ls-ruled")
    return _lit(block)


def _lit(block: Element) -> Element:
    """An author's colours were chosen for a white page, so like a figure they bring their own."""
    styles = " ".join(element.get("style") for element in find(block, "[style]"))
    if re.search(r"color|background", styles) or find(block, "img"):
        block.classes.add("ls-lit")
    return block
