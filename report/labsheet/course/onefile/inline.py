"""Within a paragraph: Jinja and Pandoc should make what its author saw in their own tool."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from html import escape, unescape

from labsheet.course.outline.comments import CODE
from labsheet.course.outline.fences import R_REFUSED
from labsheet.course.outline.nodes import Line, lines_of, rewritten, text_of
from labsheet.errors import Place, error

from .constructs import CONSTRUCT, in_code, is_construct
from .links import Links

_RUNNING = r"`\{python\}\s+(?P<python>[^`]+)`"
_LABEL = r"(?:[^\[\]\n]|\n(?!\s*\n)|\[[^\[\]]*\])*"
_TARGET = (
    r"\(\s*(?:<(?P<angled>[^<>\n]*)>|(?P<to>(?:[^()\n]|\([^()\n]*\))*?))"
    r"(?:\s+[\"'].*?[\"'])?\s*\)"
)
_INLINE = re.compile(
    rf"(?P<code>{CODE})|{CONSTRUCT}"
    r"|(?P<maths>\$\$(?s:.+?)\$\$|\$(?!\s)(?:\\.|[^$\\\n]|\n(?!\s*\n))+?(?<!\s)\$(?!\d))"
    rf"|(?P<image>!)?\[(?P<label>{_LABEL})\]{_TARGET}(?:\{{(?P<attributes>[^{{}}\n]*)\}})?"
    rf"|(?P<referring>!?\[{_LABEL}\])\[(?P<key>[^\[\]]*)\]"
    r"|^ *\[(?P<defined>[^\]^\n]+)\]: +(?P<as>\S+)"
    r"|<(?P<img>(?i:img))\s[^<>]*>|(?P<a><(?i:a)\s[^<>]*>)(?P<linked>(?s:.*?))</(?i:a)>"
    r"|(?P<frame><(?i:iframe|video|audio)\b[^<>]*>(?s:.*?)</(?i:iframe|video|audio)>)"
    r"|(?P<kept>\\[^\w\s<]|</?[A-Za-z][^<>]*>|\{\{<.*?>\}\}|\[\^[^\]\s]+\])"
    r"|(?P<url>\bhttps?://[^\s<>\[\]]*[^\s<>\[\].,;:!?)*_'\"])"
    r"|(?<![^\W_])@(?P<cited>\w(?:[\w:./-]*\w)?|\{)|(?P<braces>\{(?=\{ |%))"
    r"|(?P<sign>~~|[\^~]|\\(?=[A-Za-z])|-(?=-+[A-Za-z])(?<![\w-]-))",
    re.M,
)
_IN_CODE = re.compile(CONSTRUCT)
_IN_MATHS = re.compile(rf"{_RUNNING}|{CONSTRUCT}")
_REFERENCE = re.compile(
    r"(fig|tbl|eq|sec|lst|exr|exm|thm|lem|cor|prp|cnj|def|rem|nte|tip|wrn)-", re.I
)


@dataclass(frozen=True)
class Inline:
    jupyter: bool
    names: Collection[str]  # That the lab's code uses.
    bibliography: str
    links: Links
    evaluate: Callable[[str, Place], str]  # Gives what prints an inline `{python}` expression.

    def __call__(self, lines: list[Line]) -> list[Line]:
        return rewritten(lines, _INLINE, self._change)

    def text(self, text: str, place: Place) -> str:
        return text_of(self(lines_of(text, place)))

    def _change(self, found: re.Match[str], place: Place) -> str | None:
        whole = found[0]
        if found["code"]:
            return self._code(found, place)
        if found["maths"]:
            return _IN_MATHS.sub(lambda inner: self._in_maths(inner, place), whole)
        if found["label"] is not None:
            return self._bracketed(found, place)
        if found["referring"]:
            key = (found["key"] or found["referring"].strip("![]")).casefold()
            if target := self.links.defined.get(key):
                return self.text(f"{found['referring']}({target})", place)
            return whole[0] + self.text(whole[1:].replace("][", "]&#91;", 1), place)
        if found["defined"]:
            return whole if "//" in found["as"] else ""
        if found["img"]:
            return self._img(whole, place)
        if found["a"]:
            return self._anchor(found["a"], self.text(found["linked"], place).strip(), place)
        if found["frame"]:
            source = _attribute(whole, "src")
            return f"<{source}>" if "//" in source else whole
        if found["url"]:
            return f"<{whole}>" if self.jupyter else whole
        if key := found["cited"]:
            known = _REFERENCE.match(key) or re.search(rf"\b{re.escape(key)}\b", self.bibliography)
            cites = self.bibliography and found.string[: found.start()].endswith("[")
            return whole if known or cites else None
        if found["braces"]:
            return (
                whole
                if re.match(r"\{%\W*(end)?solution", found.string[found.start() :])
                else "&#123;"
            )
        if named := re.match(r"\{\{<\s*([\w-]+)", whole):
            self.links.shortcode(named[1], place)
        if found["kept"] or found["sign"]:
            return None if found["sign"] and self.jupyter and whole != "~~" else whole
        if is_construct(found, self.names):
            return whole
        return f"&#{ord(whole[0])};&#{ord(whole[1])};{self.text(whole[2:], place)}"

    def _code(self, found: re.Match[str], place: Place) -> str:
        if running := re.fullmatch(_RUNNING, found[0]):
            return self.evaluate(running["python"], place)
        if not self.jupyter and re.match(r"`(\{r\}|r) [^=~<+*/-]", found[0]):
            raise error(R_REFUSED, *place)
        # Quarto shows a cell that is not to run with doubled braces.
        text = re.sub(r"\A([ \t>]*```+) ?\{\{?(python|r)\b.*\}", r"\1\2", found[0])
        return _IN_CODE.sub(lambda inner: in_code(inner, self.names), text)

    def _in_maths(self, found: re.Match[str], place: Place) -> str:
        if found["python"]:
            return self.evaluate(found["python"], place)
        return in_code(found, self.names)

    def _bracketed(self, found: re.Match[str], place: Place) -> str:
        target, attributes = found["angled"] or found["to"] or "", found["attributes"] or ""
        if not found["image"]:
            words = self.text(found["label"], place)
            if not words.strip() or "](http" in words:  # A badge, or a picture that is now a link.
                return words
            address = self.links.address(target, place)
            words = re.sub(r"<(https?://[^<>]*)>", r"\1", words)
            kept = f"{{{attributes}}}" if attributes else ""
            return f"[{words}]({address.replace(' ', '%20')}){kept}" if address else words
        described = _attribute(f" {attributes}", "fig-alt")
        picture = self.links.picture(target, described or found["label"], place)
        if isinstance(picture, str):
            if named := re.search(r"#fig-[\w-]+", attributes):  # References to it still hold.
                caption = self.text(found["label"], place)
                return f"\n::: {{{named[0]}}}\n\n{picture or '…'}\n\n{caption}\n:::\n"
            return picture
        # Jupyter shows no caption, and Quarto makes one of the words in the brackets.
        captioned = not self.jupyter or "#fig-" in attributes
        caption = self.text(found["label"], place) if captioned else ""
        alt = re.sub(r'["\\<]', "'", picture[1])
        added = "" if described else f' fig-alt="{alt}"'
        return f"![{caption}]({picture[0]}){{{(attributes + added).strip()}}}"

    def _img(self, tag: str, place: Place) -> str:
        picture = self.links.picture(_attribute(tag, "src"), _attribute(tag, "alt"), place)
        if isinstance(picture, str):
            return picture
        styled = re.search(r"(?<!-)width:\s*([\d.]+\w*%?)", _attribute(tag, "style"))
        width = _attribute(tag, "width") or (styled[1] if styled else "")
        style = f' style="width: {escape(width)}{"px" * width.isdigit()}; max-width: 100%"' * bool(
            width
        )
        return f'<img src="{escape(picture[0])}" alt="{escape(picture[1])}"{style}>'

    def _anchor(self, opening: str, words: str, place: Place) -> str:
        name, href = (
            _attribute(opening, "id") or _attribute(opening, "name"),
            _attribute(opening, "href"),
        )
        target = f'<span id="{escape(name)}"></span>' if name else ""
        address = (
            self.links.address(href, place) if href and words and "](http" not in words else None
        )
        words = re.sub(r"<(https?://[^<>]*)>", r"\1", words)
        return target + (f'<a href="{escape(address)}">{words}</a>' if address else words)


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.I)
    return unescape("".join(found.groups(""))) if found else ""
