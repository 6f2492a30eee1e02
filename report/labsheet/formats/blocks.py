"""The HTML of a step's code and output, of a figure and of a self-check."""

import json
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype

from labsheet.course.language import Language
from labsheet.system.dom import Element, inside, make
from labsheet.worksheet.model import Check, Picture, Shown
from labsheet.worksheet.wording import Wording
from labstats.answers import Grid

from .outputs import output_element

# Pandoc's class names, so that one style sheet also colours the author's own code blocks.
_CLASSES = (
    (Comment, "co"),
    (String, "st"),
    (Number, "dv"),
    (Keyword, "kw"),
    (Operator.Word, "kw"),
    (Name.Function, "fu"),
    (Name.Class, "fu"),
)


def step_block(shown: Shown, address: Callable[[Picture], str], language: Language) -> Element:
    block = make("div", "ls-step", data_step=shown.step)
    if shown.code:
        code = make("code", "", *_coloured(shown.code))
        block.append(make("div", "ls-code", make("pre", "", code)))
    for pictures, outputs in groupby(shown.outputs, lambda output: isinstance(output, Picture)):
        parts = [
            figure_block(output, address, language)
            if isinstance(output, Picture)
            else output_element(output, language)
            for output in outputs
        ]
        block.extend(parts if pictures else [make("div", "ls-output", *parts)])
    if shown.withheld:
        block.append(make("p", "ls-withheld", language.say("output-withheld")))
    return block


def figure_block(
    picture: Picture | None, address: Callable[[Picture], str], language: Language
) -> Element:
    if not picture:
        return make("p", "ls-withheld", language.say("figure-withheld"))
    figure = picture.figure
    if not figure.png:  # A chart: the site draws it, and paper makes a picture of it.
        named = {"role": "figure", "aria_label": picture.alt, "data_picture": picture.name}
        return make("div", "ls-figure", make("div", "ls-chart", **named))
    size = {"width": str(figure.width), "height": str(figure.height)}
    style = f"--width: {figure.width / figure.dpi:.3f}in"
    image = make("img", "", src=address(picture), alt=picture.alt, style=style, **size)
    return make("div", "ls-figure", image)


def check_block(check: Check, wording: list[Element], name: str, language: Language) -> Element:
    prompt, *choices = map(inside, wording)
    if isinstance(check.answer, Grid):
        said = make("span", "ls-precision", language.say("table-in-notebook"))
        return make("p", "ls-check", make("label", "", *prompt), " ", said)
    if check.choices:
        options = [
            make("label", "", make("input", type="radio", name=name, value=value), " ", *words)
            for value, words in zip(check.choices, choices, strict=True)
        ]
        question = make("fieldset", "", make("legend", "", *prompt), *options)
    else:
        box = make("input", type="text", name=name, id=name, autocomplete="off", size="10")
        box.set("aria-describedby", f"{name}-precision")
        tolerance = Wording(language).plain(check.tolerance)
        said = language.say("within" if check.tolerance else "exactly", tolerance=tolerance)
        precision = make("span", "ls-precision", said, id=f"{name}-precision")
        question = make("span", "", make("label", "", *prompt, for_=name), box, precision)
    return make(
        "form",
        "ls-check",
        question,
        make("button", "", language.say("check"), type="submit"),
        make("span", "ls-verdict", role="status"),
        autocomplete="off",  # Or Firefox puts back a choice beside the mark of another.
        data_check=name,
        data_answer=json.dumps(check.answer),
        data_tolerance=repr(check.tolerance),
        hidden="hidden",  # Until the script that makes it work has run.
    )


@cache
def _class_of(token: Any) -> str:
    return next((name for kind, name in _CLASSES if is_token_subtype(token, kind)), "")


def _coloured(source: str) -> list[str | Element]:
    runs: list[list[str]] = []
    for _, token, text in PythonLexer().get_tokens_unprocessed(f"{source}\n"):
        name = _class_of(token)
        if runs and runs[-1][0] == name:
            runs[-1][1] += text
        else:
            runs.append([name, text])
    runs[-1][1] = runs[-1][1].removesuffix("\n")
    return [make("span", name, text) if name else text for name, text in runs]
