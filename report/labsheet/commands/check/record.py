"""A page's results, text and figures, as files that review well in git."""

import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from PIL import Image

from labsheet.formats.sheet import Sheet
from labsheet.lab.results import embedded_pictures, text_of
from labsheet.lab.values import Fit, Items, Omitted, Outline, Record, kind_of, to_json
from labsheet.quarto import markup
from labsheet.quarto.page import Page
from labsheet.system.cache import Files
from labsheet.system.dom import find, make, swap, words_of
from labsheet.system.fingerprints import digest
from labsheet.system.pixels import on_white, png_of
from labsheet.worksheet.model import Check, Hint, Shown, Solution, Worksheet
from labstats.answers import Grid

FORMAT = 2
RESULTS = "results.json"
TEXT = "page.txt"
OUTLINE = " (outline)"  # Ends the name of a large value's outline, which format 1 lacks.
FITTED = " (fitted)"  # Ends the name of a model's estimate, which format 1 lacks too.
LONG = 200  # Items. Nobody could review more, so a longer column is summarised.

# The rest of a fit follows from these, or differs between versions of its library.
_ESTIMATES = ("params", "bse", "coef_", "intercept_", "best_params_", "best_score_")
_BLOCKS = (
    "h1, h2, h3, h4, h5, h6, p, li, dt, dd, figcaption, caption, tr, pre, img, "
    ".ls-reference, .ls-callout-title"
)


def snapshot(sheet: Sheet) -> Files:
    values = ",\n".join(
        f"  {json.dumps(path, ensure_ascii=False)}: {json.dumps(value, ensure_ascii=False)}"
        for path, value in recorded_values(sheet.results.values).items()
    )
    lines = page_lines(sheet.worksheet, _in_words(sheet))
    return {
        RESULTS: f'{{"format": {FORMAT}, "values": {{\n{values}\n}}}}\n'.encode(),
        TEXT: "".join(f"{line}\n" for line in lines).encode(),
        **{address.rpartition("/")[2]: png for address, png in sheet.figures().items()},
        **dict(_embedded(sheet.worksheet)),
    }


def _embedded(worksheet: Worksheet) -> Iterator[tuple[str, bytes]]:
    outputs = (o for piece in worksheet.pieces() if isinstance(piece, Shown) for o in piece.outputs)
    for number, data in enumerate((d for o in outputs for d in embedded_pictures(o)), 1):
        yield f"embedded.{number}.png", png_of(on_white(Image.open(io.BytesIO(data))))


def _in_words(sheet: Sheet) -> Page:
    """With each rich output and chart as its text, which is also how format 1 has a summary."""
    page = sheet.page()
    for element, output in list(sheet.rich_outputs(page)):
        swap(element, make("pre", "", text_of(output)))
    for holder, picture, _ in sheet.charts(page):
        holder.extend([make("img", alt=picture.alt), make("pre", "", picture.figure.words)])
    return page


def recorded_values(values: Record) -> dict[str, Any]:
    """Each value by its path, as JSON."""
    fitted: dict[str, Any] = {}
    return dict(_flatten("", _without_fits("", values, fitted))) | fitted


def _without_fits(path: str, value: Any, fitted: dict[str, Any]) -> Any:
    """Moves each fit's estimates to `fitted`."""
    if isinstance(value, Fit):
        estimates = Record((name, value[name]) for name in _ESTIMATES if name in value)
        fitted |= {name + FITTED: leaf for name, leaf in _flatten(path, estimates)}
        _without_fits(path, Record(value.items()), fitted)
        return Omitted(f"an object of type {kind_of(value)}")
    if isinstance(value, Record):
        pairs = ((k, _without_fits(_below(path, k), v, fitted)) for k, v in value.items())
        return type(value)(pairs)
    if isinstance(value, tuple) and any(isinstance(item, Record | tuple) for item in value):
        return Items(_without_fits(f"{path}[{n}]", item, fitted) for n, item in enumerate(value))
    return value


def _below(path: str, key: Any) -> str:
    simple = isinstance(key, str) and key.isidentifier()
    return f"{path}.{key}".lstrip(".") if simple else f"{path}[{key!r}]"


def page_lines(worksheet: Worksheet, page: Page) -> Iterator[str]:
    """One sentence, table row or line of code to a line, so that a diff shows just what changed."""
    main = page.main
    for element, tex, _ in markup.formulas(main):
        element.text = f"${tex}$"
    for piece in worksheet.pieces():
        if isinstance(piece, Hint | Solution):
            page.holder(piece).set("data-mark", f"[{type(piece).__name__}]")
        elif isinstance(piece, Check):
            answer = json.dumps(
                _short(str(piece.answer) if isinstance(piece.answer, Grid) else piece.answer),
                ensure_ascii=False,
            )
            labels = " / ".join(" ".join(text.split()) for text in (piece.prompt, *piece.choices))
            page.holder(piece).set(
                "data-mark", f"[Check] {labels}: {answer} ± {piece.tolerance or 0:.3g}"
            )
    for block in find(main, f"{_BLOCKS}, [data-mark]"):
        if mark := block.get("data-mark"):
            yield mark
        elif block.tag == "img":
            yield f"[Picture] {block.get('alt')}"
        elif block.tag == "pre":
            yield from (f"    {line}".rstrip() for line in block.text_content().split("\n"))
        elif block.tag == "tr":
            yield "    " + " | ".join(map(words_of, block))
        elif block.tag[0] == "h":
            yield from ("", f"{'#' * int(block.tag[1])} {words_of(block)}")
        elif not (block.tag in ("li", "dd") and find(block, "p")):
            yield from filter(None, re.split(r"(?<=[.?!]) (?=[A-Z$])", words_of(block)))


def _flatten(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Record | tuple) and len(list(value)) > LONG and path:
        yield from _summary(path, list(value.values() if isinstance(value, Record) else value))
        yield from _flatten(path, Omitted("", _outline(value)))
    elif isinstance(value, Record):
        for key, item in value.items():
            yield from _flatten(_below(path, key), item)
    elif isinstance(value, tuple) and any(isinstance(item, Record | tuple) for item in value):
        for index, item in enumerate(value):
            yield from _flatten(f"{path}[{index}]", item)
    elif isinstance(value, tuple) and any(isinstance(item, Omitted) for item in value):
        bare = (Omitted(item.what) if isinstance(item, Omitted) else item for item in value)
        yield path, _short(to_json(tuple(bare)))
        for index, item in enumerate(value):
            yield from _flatten(f"{path}[{index}]", item) if isinstance(item, Omitted) else ()
    elif not isinstance(value, Omitted):
        yield path, _short(to_json(value))
    elif value.outline:
        yield path + OUTLINE, to_json(value.outline)


def _outline(value: Any) -> Outline:
    from labsheet.lab.outline import outline  # Only a course with a long value waits for pandas.

    return outline(value)


def _summary(path: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
    leaves = [
        leaf for item in items for name, leaf in _flatten(path, item) if not name.endswith(OUTLINE)
    ]
    cells = [cell for leaf in leaves for cell in (leaf if isinstance(leaf, list) else [leaf])]
    yield f"{path} (length)", len(items)
    yield f"{path} (start)", cells[:8]
    if numbers := [cell for cell in cells if isinstance(cell, float)]:
        # A digest would trip on the last digits, and so would a sum that comes to about zero.
        size = math.ceil(len(numbers) / 8)
        parts = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        yield f"{path} (range)", [min(numbers), max(numbers)]
        yield f"{path} (norm of each eighth)", _short([math.hypot(*part) for part in parts])
    exact = [None if isinstance(cell, float) else cell for cell in cells]
    if any(cell is not None for cell in exact):
        yield f"{path} (digest)", digest(json.dumps(exact))[:12]


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_short, value))
    return float(f"{value:.10g}") if isinstance(value, float) else value
