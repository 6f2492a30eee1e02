"""Displayed HTML, Markdown and LaTeX."""

import re
from base64 import b64encode
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from labsheet.system.dom import Element, find, make, parse, serialise, swap
from labsheet.system.portable import media_type

from ..results import DISPLAY_TEX, TEX, Html, Output, embedded_pictures
from .images import image_of, svg_of
from .inert import inert, inlined, text_in

_ACTIVE = (
    "script, iframe, video, audio, canvas, object, embed, input, select, button, foreignobject"
)
# As Pandoc has it, `$5 and $6` are prices.
_MATHS = re.compile(
    r"\$\$(?P<a>.+?)\$\$|\\\[(?P<b>.+?)\\\]|(?P<c>\\begin\{(?P<name>[\w*]+)\}.+?\\end\{(?P=name)\})"
    r"|\\\((?P<d>.+?)\\\)|(?<!\\)\$(?P<e>(?!\s)(?:\\.|[^$\\])+?(?<!\s))\$(?!\d)",
    re.DOTALL,
)
# In a script: a number with decimals, or a quoted phrase.
_DATUM = re.compile(r"""(?<![\w.])\d+\.\d+(?![\w.])|(?<=["'])\w+(?: [\w.,]+)+(?=["'])""")


def html_of(html: str, told: str, draw: bool) -> list[Output]:
    """`told` is what the object says of itself in plain text, if anything."""
    whole = parse(f"<body>{html}</body>")
    if not find(whole, _ACTIVE):
        return _still(html, draw, maths=True)
    bare = not whole.body.xpath("text()[normalize-space()]")
    if bare and all(element.tag in ("script", "style", "link") for element in whole.body):
        return []  # It sets a library up in Jupyter's page, and shows nothing.
    for element in find(whole, "[src]"):
        _embed(element)
    page = serialise(whole)
    shown = Html(told, f"<pre>{escape(told)}</pre>") if told else _without_controls(html)
    hidden = [e.text or e.get("srcdoc") or "" for e in find(whole, "script, iframe")]
    data = " ".join(_DATUM.findall("\n".join(hidden)))
    return [Html(f"{shown.text}\n{data}".strip(), shown.html, page)]


def _without_controls(html: str) -> Html:
    """What is left for paper. Of an animation, that is its first frame."""
    body = inlined(html)
    frame = re.search(r"data:image/(png|jpeg);base64,[\w+/=\\\n]+", html)
    for image in find(body, "img:not([src])")[:1] if frame else ():
        image.set("src", re.sub(r"[\\\n]", "", frame[0] if frame else ""))
    for control in find(body, "form, label, img:not([src]), video, audio, iframe"):
        control.drop_tree()
    for image in find(body, "img"):
        _embed(image)
    return Html(*text_in(inert(body)))


def markdown_of(text: str, draw: bool) -> list[Output]:
    return _still(_markdown().render(text), draw, maths=False)


def latex_of(text: str, told: str) -> Html:
    text = text.strip()
    if alone := re.fullmatch(r"\$+\s*(?:\\displaystyle\b)?([^$]+)\$+", text):
        text = f"$${alone[1]}$$"
    return Html(told or text, serialise(make("p", "", *_with_maths(text))))


def _still(html: str, draw: bool, maths: bool) -> list[Output]:
    drawings = re.findall(
        r"<svg\b.*?</svg>", html, re.DOTALL
    )  # As written: SVG minds its capitals.
    body = inlined(html)
    if len(drawings) == 1 and not body.xpath("//text()[normalize-space()][not(ancestor::svg)]"):
        return [svg_of(drawings[0], draw)]
    for element in body.xpath("//svg[not(ancestor::svg)]"):
        swap(element, _drawing(element))
    for image in find(body, "img"):
        _embed(image) if image.get("src") else image.drop_tree()
    body = inert(body)
    if len(images := find(body, "img")) == 1 and not body.text_content().strip():
        alone = embedded_pictures(Html("", serialise(images[0])))
        if alone and not find(body, "table"):
            return [image_of(alone[0], dict(images[0].attrib), draw)]
    # What a table holds is data, where `$` is money.
    for text in body.xpath("//text()[not(ancestor::table|ancestor::pre|ancestor::code)]"):
        if maths and _MATHS.search(text):
            owner, made = text.getparent(), make("span", "", *_with_maths(text))
            if text.is_tail:
                owner.tail = None
                owner.addnext(made)
            else:
                owner.text = None
                owner.insert(0, made)
    words, kept = text_in(body)
    return [Html(words, kept)] if words or find(body, "img, hr, table, [style]") else []


def _drawing(svg: Element) -> Element:
    written = re.sub(r" viewbox=", " viewBox=", serialise(svg))
    figure = svg_of(written, draw=True)
    source = f"data:image/png;base64,{b64encode(figure.png).decode()}"
    return make("img", src=source, alt=figure.description, width=str(figure.width // 2))


def _embed(element: Element) -> None:
    """Jupyter serves the files beside a notebook. Our page has only what is in it."""
    path = Path(unquote(address := element.get("src")))
    if not re.match(r"\w\w+:|//", address) and address:
        kind = media_type(path)
        element.set("src", f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}")


def _with_maths(text: str) -> list[str | Element]:
    parts: list[str | Element] = []
    at = 0
    for found in _MATHS.finditer(text):
        display, inline = found["a"] or found["b"] or found["c"], found["d"] or found["e"]
        formula = make("span", DISPLAY_TEX if display else TEX, (display or inline).strip())
        parts += [text[at : found.start()].replace("\\$", "$"), formula]
        at = found.end()
    return [*parts, text[at:].replace("\\$", "$")]


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def formula(_: Any, tokens: Any, at: int, *__: Any) -> str:
        kind = TEX if tokens[at].type == "math_inline" else DISPLAY_TEX
        span = serialise(make("span", kind, tokens[at].content.strip()))
        return f"<p>{span}</p>" if tokens[at].block else span

    reader = MarkdownIt().enable(["table", "strikethrough"]).use(amsmath_plugin)
    reader.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    for rule in ("math_inline", "math_inline_double", "math_block", "math_block_label", "amsmath"):
        reader.add_render_rule(rule, formula)
    return reader
