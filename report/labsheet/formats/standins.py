"""What stands on paper and in Word for the outputs that need a browser."""

import re
from dataclasses import replace

from labsheet.errors import Problem
from labsheet.lab.results import Diagram, Html, text_of
from labsheet.quarto.page import Page
from labsheet.system.cache import Files
from labsheet.system.dom import Element, find, make, swap

from .blocks import figure_block
from .live import framed_address
from .sheet import Sheet
from .stills import still_of

_POINTS_TO_A_PIXEL = 0.56  # So that a browser's usual 16 pixels become our tables' size.


def add_standins(sheet: Sheet, page: Page) -> tuple[Files, tuple[Problem, ...]]:
    """Returns the pictures of the charts, and a note on each that has none."""
    pictures, notes, say = {}, [], sheet.language.say
    for holder, picture, place in sheet.charts(page):
        still = still_of(picture.figure, sheet.cache, place)
        if isinstance(still, str):
            file = "Word file" if page.medium == "docx" else "PDF"
            notes.append(
                Problem(place, f"The {file} only points to this chart on the site. {still}")
            )
            swap(holder, make("p", "ls-elsewhere", f"{picture.alt} {say('chart-on-site')}"))
        else:
            pictures[sheet.address(picture)] = still.png
            swap(
                holder,
                figure_block(replace(picture, figure=still), sheet.address, sheet.language)[0],
            )
    for element, output in sheet.rich_outputs(page):
        if isinstance(output, Html):
            _print_html(element, output, say("interactive-on-site"))
        elif isinstance(output, Diagram) and page.medium == "docx":  # It has no boxes in boxes.
            element[:] = [make("pre", "", make("samp", "", text_of(output)))]
    return pictures, tuple(notes)


def _print_html(block: Element, output: Html, pointer: str) -> None:
    if output.page and (frame := framed_address(output.page)) is not None:
        block.append(make("p", "", make("a", "", frame.get("src"), href=frame.get("src"))))
    elif output.page:
        block.append(make("p", "ls-elsewhere", pointer))
    for image in find(block, "img:not([src^='data:'])"):  # Printing never uses the network.
        link = make("a", "", f"{image.get('alt')}: {image.get('src')}", href=image.get("src", ""))
        swap(image, link)
    for folded in find(block, "details, summary"):
        folded.tag = "div"
    for styled in find(block, "[style]:not(img)"):
        styled.set("style", re.sub(r"(\d*\.?\d+)px", _in_points, styled.get("style")))


def _in_points(pixels: re.Match[str]) -> str:
    return f"{float(pixels[1]) * _POINTS_TO_A_PIXEL:.2f}pt"
