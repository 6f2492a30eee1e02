"""Quarto's cells of Mermaid and Graphviz, as the figures that they stand for."""

import re
from collections.abc import Mapping
from itertools import count

from labsheet.worksheet.markdown import spans

_OPENING = re.compile(r"([ \t>]*)`{3,}\{(mermaid|dot)\b[^\n]*")
_OPTION = re.compile(r"""(?m)^[ \t>]*(?:%%|//)\| *([\w-]+): *(["']?)(.*?)\2 *$""")


def as_pictures(markdown: str, drawn: Mapping[str, str]) -> str:
    """A cell that has no picture in `drawn` stays, as plain code."""
    parts, done, numbers = [], 0, count()
    for cell in spans(markdown, "code"):
        if not (opening := _OPENING.match(cell[0])):
            continue
        options = {name: text for name, _, text in _OPTION.findall(cell[0])}
        if (name := f"drawing-{next(numbers)}") in drawn:
            caption, label = options.get("fig-cap", ""), options.get("label", "")
            source = " ".join(_OPTION.sub("", cell[0][opening.end() :]).strip("` \n").split())
            alt = re.sub(r'["\\]', "", options.get("fig-alt") or caption or source)
            written = f'{opening[1]}![{caption}]({name}){{{label and "#"}{label} fig-alt="{alt}"}}'
        else:
            written = cell[0].replace(f"{{{opening[2]}}}", opening[2], 1)
        parts += [markdown[done : cell.start()], written]
        done = cell.end()
    return "".join([*parts, markdown[done:]])
