"""TeX to SVG at build time, by MathJax in an embedded JavaScript engine."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labsheet.errors import Problem, stop_on
from labsheet.quarto import markup
from labsheet.quarto.page import Page
from labsheet.system import programs
from labsheet.system.cache import Cache
from labsheet.system.dom import Element
from labsheet.system.fingerprints import digest, toolkit

_COMPONENTS = ("core", "adaptors/liteDOM", "input/tex-full", "output/svg", "output/svg/fonts/tex")
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|def|let|DeclareMathOperator|newenvironment)\b")
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")


@dataclass(frozen=True)
class Formula:
    element: Element
    display: bool
    tag: str
    svg: str
    speech: str
    width: float  # These three are in em.
    height: float
    depth: float


def typeset(page: Page, root: Element, cache: Cache) -> list[Formula]:
    found = list(markup.formulas(root))
    definitions = [tex for _, tex, _ in found if _DEFINES.search(tex)]
    key = digest("maths", toolkit("formats"), page.manuscript.name, *definitions)
    known = json.loads((cache.get(key) or {}).get("formulas", b"{}"))
    engine, formulas, problems = None, [], []
    for element, tagged, display in found:
        # MathJax sets a tagged formula at the full width of a page it cannot see; we set the tag.
        tag, tex = next(iter(_TAG.findall(tagged)), ""), _TAG.sub("", tagged)
        if (name := f"{display:d}{tex}") not in known:
            engine = engine or _start(definitions)
            known[name] = json.loads(engine(tex, display))
        made = known[name]
        if "error" in made:
            message = f"This TeX cannot be typeset: {made['error']}.\n    {' '.join(tex.split())}"
            problems.append(Problem(page.place_of_formula(element), message))
        else:
            formulas.append(Formula(element, display, tag, **made))
    stop_on(problems)
    if engine:
        recent = dict(list(known.items())[-3 * len(found) - 100 :])
        cache.put(key, {"formulas": json.dumps(recent).encode()})
    return formulas


def _start(definitions: list[str]) -> Any:
    import quickjs

    context = quickjs.Context()
    context.set_max_stack_size(4 << 20)
    context.eval("var global = globalThis, MathJax = {_: {}, loader: {preLoad() {}}, config: {}};")
    folder = programs.mathjax()
    for component in _COMPONENTS:
        context.eval((folder / f"{component}.js").read_text(encoding="utf-8"))
        # Stands in for MathJax's loader, which is for browsers and which we have no use for.
        context.eval("Object.assign(MathJax._.components, {package: {}, loader: {}})")
    context.eval(Path(__file__).with_name("maths.js").read_text(encoding="utf-8"))
    engine = context.get("typeset")
    for tex in definitions:
        engine(tex, True)
    return engine
