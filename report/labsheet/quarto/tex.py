"""Printing values into mathematics, where a number is a number and all else stays text."""

import re

from labsheet.system.dom import printable

from .manuscript import TEXT, Manuscript

_NUMBER = r"([=<>] )?[−-]?[\d{group}]*{point}?\d+(\s?%|\xa0×\xa010[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?"
# In braces, a comma has no space after it.
_SIGNS = {",": "{,}", "%": r"\%", "\xa0": r"\,", "\u202f": r"\,", "’": r"\text{’}"}
_SIGNS["'"] = _SIGNS["’"]
_IN_TEXT = re.compile(r"\\text\w*\s*\{[^{}]*$")
_ESCAPED = {"\\": r"$\backslash$", "^": r"$\hat{}$", "~": r"$\sim$"}


def fill_tex(manuscript: Manuscript, tex: str) -> str:
    point, group = map(re.escape, manuscript.language.signs)
    number = re.compile(_NUMBER.format(point=point, group=group))

    def as_tex(found: re.Match[str]) -> str:
        text = manuscript.texts[int(found[1])]
        inside_text = _IN_TEXT.search(tex[: found.start()])
        if number.fullmatch(text) and not inside_text:
            text = re.sub("\xa0×\xa010(.+)", r"\\times 10^{\1}", text)
            text = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))
            return text.translate(str.maketrans(_SIGNS))
        safe = re.sub(r"[\\^~{}$&#%_]", lambda sign: _ESCAPED.get(sign[0], f"\\{sign[0]}"), text)
        return printable(safe if inside_text else f"\\text{{{safe}}}")

    return TEXT.sub(as_tex, tex)
