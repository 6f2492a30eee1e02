"""A flat sheet as plain HTML, of which Quarto's own Pandoc makes the Word file."""

import io
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from labsheet.formats.fitting import PROSE_CHARACTERS, column_widths, fit_outputs, fit_prose
from labsheet.formats.flat import Flat, flat
from labsheet.formats.maths import typeset
from labsheet.formats.pictures import shown
from labsheet.formats.sheet import Made, Sheet
from labsheet.quarto import pandoc
from labsheet.system.cache import write_tree
from labsheet.system.dom import Element, find, inside, make, serialise, swap

from .formulas import omml_of
from .styles import styled

WIDEST, TALLEST = 6.2, 8.0  # Inches, of a picture.

# The style of Word's for each of our elements. styles.py says how they look.
_STYLES = {
    ".ls-box": "Box",
    ".ls-box-title": "Box Title",
    ".ls-subtitle": "Subtitle",
    ".ls-byline, .ls-edition, .ls-opening, .ls-total": "Byline",
    ".ls-lead:not(.ls-choices > *), .ls-solution-head, .ls-hints-for, .ls-title-label": "Lead",
    "figcaption, .ls-captioned > p": "Image Caption",
    ".ls-caption-above": "Table Caption",
    ".ls-choice, .ls-margin, .ls-note:not(.ls-box)": "Indented",
    ".ls-output p": "Table Text",
    ".ls-reference": "Bibliography",
    ".ls-room": "Answer",
}
_LENGTH = re.compile(r"(?:^|[;\s-])(width|height): *([\d.]+)(in|cm|mm|pt|px|%|)")
_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72, "%": WIDEST / 100}


def produce(sheet: Sheet, solutions: bool) -> Made:
    made = flat(sheet, solutions, "docx")
    main = made.page.main
    formulas = typeset(made.page, main, sheet.cache)
    for number, formula in enumerate(formulas):
        formula.element.text = formula.text
        formula.element.set("data-formula", str(number))
    fit_outputs(sheet, made.page, solutions)
    fit_prose(main)
    for table in find(main, "table"):
        _set_widths(table)
    for element in find(main, "[data-formula]"):
        written = omml_of(formulas[int(element.get("data-formula"))])
        swap(element, make("span", "ls-omml", data_xml=written))
    _make_headings(main)
    _make_plain(main)
    pictures = dict(_place_pictures(made))
    for room in find(main, ".ls-room"):
        room[:] = [make("p", "", sheet.language.say("write-answer"))] if len(room) else []
    for selector, style in _STYLES.items():
        for element in find(main, selector):
            element.tag = "div"  # Pandoc keeps the attributes of no paragraph.
            element.set("data-custom-style", style)
    options = ["--from=html", "--to=docx", f"--lua-filter={Path(__file__).with_name('word.lua')}"]
    with tempfile.TemporaryDirectory(prefix="labsheet-") as folder:
        write_tree(Path(folder), pictures)
        file = Path(folder, "sheet.docx")
        options.append(f"--resource-path={folder}")
        pandoc.run(serialise(main), *options, f"-Mlang={sheet.language.tag}", f"--output={file}")
        document = styled(file.read_bytes(), sheet.course.settings)
    return Made((document,), inputs=made.inputs, notes=made.notes)


def _set_widths(table: Element) -> None:
    """Or LibreOffice makes all columns equally wide."""
    widths = column_widths(table)
    line = max(sum(widths), PROSE_CHARACTERS)
    for given in table.findall("colgroup"):
        given.drop_tree()
    table.attrib.pop("style", None)
    columns = (make("col", style=f"width: {100 * width / line:.2f}%") for width in widths)
    table.insert(len(table.findall("caption")), make("colgroup", "", *columns))


def _make_headings(main: Element) -> None:
    """The title is no heading in Word, and an exercise is one, so that it can be jumped to."""
    for pointer in find(main, ".ls-to-hints"):
        question = pointer.getparent().getparent()
        question.insert(len(question) - len(find(question[-1], ".ls-room")), make("p", "", pointer))
    level = 0
    for heading in find(main, "h1, h2, h3, h4, h5, h6, .ls-exercise-head"):
        if heading.tag == "h1":
            title = make("div", "ls-word-title", make("p", "", *inside(heading)))
            swap(heading, title)
        elif heading.tag == "p":
            heading.tag, heading[0].text = f"h{level + 1}", f"{heading[0].text}\u2002"
        else:
            level = int(heading.tag[1]) - 1
            heading.tag = f"h{level}"


def _make_plain(main: Element) -> None:
    for caption in find(main, "figcaption:first-child"):
        caption.classes.add("ls-caption-above")
    for holder in find(main, "header, figure"):  # Pandoc has ideas of its own about these.
        holder.tag = "div"
        holder.attrib.pop("id", None)
    for block in find(main, "pre"):
        in_step = block.getparent().get("class") == "ls-code"
        named = "python" if in_step else block.get("class", "")
        kind = "ls-printed" if find(block, "samp") else re.sub(r"\S*([A-Z]|-)\S*", "", named)
        swap(block, make("pre", kind.strip(), make("code", "", block.text_content())))
    for cell in find(main, ".ls-output td:not(.ls-left), .ls-output th:not(.ls-left)"):
        cell.set("style", f"text-align: {'center' if 'ls-over' in cell.classes else 'right'}")
    for listing in find(main, "ul.task-list"):  # Its boxes are its bullets.
        for part in (listing, *listing):
            part.tag = "div"
    for label in find(main, ".ls-label, .ls-letter"):
        label.tag = "strong"


def _place_pictures(made: Flat) -> Iterator[tuple[str, bytes]]:
    """As files: Pandoc repeats a picture's address in its description."""
    for number, image in enumerate(find(made.page.main, "img"), 1):
        data, kind, dense = shown(made.files[image.get("src")], "docx")
        across, down = Image.open(io.BytesIO(data)).size
        asked = "; ".join(f"{side}: {image.get(side)}" for side in ("width", "height"))
        inches = across / dense / 96
        if found := _LENGTH.search(f"{image.get('style', '')}; {asked}"):
            inches = float(found[2]) * _INCHES.get(found[3], 1 / 96)
            inches *= across / down if found[1] == "height" else 1
        tallest = 0.6 if "ls-logo" in image.classes else TALLEST
        inches = min(inches, WIDEST, tallest * across / down)
        yield (source := f"picture-{number}.{kind}"), data
        swap(image, make("img", src=source, alt=image.get("alt", ""), width=f"{inches:.3f}in"))
