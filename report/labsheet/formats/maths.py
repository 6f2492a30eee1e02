"""TeX at build time, by MathJax: each formula as a drawing, as words, as text and as MathML."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labsheet.errors import Problem, error, stop_on
from labsheet.quarto import markup
from labsheet.quarto.page import Page
from labsheet.system import programs
from labsheet.system.cache import Cache
from labsheet.system.dom import Element, make
from labsheet.system.fingerprints import digest, toolkit

SCALE = 1.04  # TeX's letters are a little smaller than the text's.

_DEFINES = re.compile(
    r"\\(?:(?:re)?newcommand|def|let|DeclareMathOperator|DeclarePairedDelimiters?"
    r"|(?:re)?newenvironment|definecolor|require)\b"
)
_TAG_LINE, _TAG_ASCENT = 1.2, 0.93  # In em, as common.css sets a tag.


@dataclass(frozen=True)
class Formula:
    element: Element
    display: bool
    svg: str
    speech: str
    text: str  # On one line, to be copied and searched.
    mathml: str
    tags: Sequence[tuple[str, float]]  # Each with its baseline's distance from the top.
    width: float  # All lengths are in em.
    height: float
    depth: float

    def tag_column(self, scale: float = SCALE) -> list[Element]:
        """An element as tall as the formula, with each tag level with its row; if it has any."""
        column, filled = make("span", "ls-tags", style=f"height:{self.height * scale:.2f}em"), 0.0
        for tag, baseline in self.tags:
            top = baseline * scale - _TAG_ASCENT
            column.append(
                make("span", "ls-tag", f" {tag}", style=f"margin-top:{top - filled:.2f}em")
            )
            filled = top + _TAG_LINE
        return [column] if self.tags else []


def typeset(page: Page, root: Element, cache: Cache) -> list[Formula]:
    found = list(markup.formulas(root))
    definitions = [tex for _, tex, _ in found if _DEFINES.search(tex)]
    words = page.manuscript.language.group("spoken-")
    key = digest("maths", toolkit("formats"), page.manuscript.name, str(words), *definitions)
    known = json.loads((cache.get(key) or {}).get("formulas", b"{}")) if found else {}
    new = {f"{d:d}{tex}": (tex, d) for _, tex, d in found if f"{d:d}{tex}" not in known}
    if new:
        known.update(zip(new, _run(definitions, list(new.values()), words), strict=True))
        recent = dict(list(known.items())[-3 * len(found) - 100 :])
        cache.put(key, {"formulas": json.dumps(recent).encode()})
    formulas, problems = [], []
    for element, tex, display in found:
        if "error" in (made := known[f"{display:d}{tex}"]):
            message = f"This TeX cannot be typeset: {made['error']}.\n    {' '.join(tex.split())}"
            problems.append(Problem(page.place_of_formula(element), message))
        else:
            formulas.append(Formula(element, display, **made))
    stop_on(problems)
    return formulas


def _run(definitions: list[str], formulas: list[tuple[str, bool]], words: dict[str, str]) -> Any:
    script, folder = Path(__file__).with_name("maths.js"), programs.mathjax()
    asked = {"definitions": definitions, "formulas": formulas, "vocabulary": words}
    done = subprocess.run(
        [
            programs.quartos_own("deno"),
            "run",
            "--no-config",
            "--no-remote",
            "--allow-read",
            script,
            folder,
        ],
        input=json.dumps(asked).encode(),
        env={**os.environ, "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"},
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise error(f"MathJax stopped, and said:\n{done.stderr.decode(errors='replace').strip()}")
    return json.loads(done.stdout)
