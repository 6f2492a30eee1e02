"""One letter, number or sign of a formula in Word.

LibreOffice reads these into a language of its own, where | means "or", % starts a comment, and a
sign with nothing beside it is an error. Such signs therefore go in as text, which both show as is.
"""

import re
import unicodedata
from contextlib import suppress
from xml.sax.saxutils import escape

from labsheet.system.dom import Element

NOTHING = "\u200b"
BIG = tuple("∑∏∐∫∬∭∮")
ACCENTS = dict(
    zip("^¯~˙¨ˇ→´`˘", "\u0302\u0305\u0303\u0307\u0308\u030c\u20d7\u0301\u0300\u0306", strict=True)
)

_MISREAD = re.compile(r'[][{}⟨⟩⌊⌋⌈⌉|‖%#&"`~^_\\]')
_ALPHABETS = {"double-struck": "DOUBLE-STRUCK", "script": "SCRIPT", "fraktur": "FRAKTUR"}
_SHAPES = {"normal": "p", "bold": "b", "bold-italic": "bi"}
_ROWS = ("math", "mrow", "mtd", "mstyle", "mpadded", "msqrt", "menclose")


def run_of(token: Element) -> str:
    text, variant = token.text or "", token.get("mathvariant", "")
    if token.tag == "mspace":
        ems = re.match(r"[\d.]+(?=em)", token.get("width", ""))
        return text_run("\u2003" * round(float(ems[0])) or "\u2009") if ems else ""
    if text in ("", "\u2061", "\u2062"):  # Between a function and its argument, say.
        return text_run("\u2009") if text == "\u2061" else ""
    if variant in _ALPHABETS:
        return text_run("".join(_in_alphabet(letter, _ALPHABETS[variant]) for letter in text))
    is_word = token.tag == "mtext" or (len(text) > 1 and text[0].isalpha())
    if is_word or _MISREAD.search(text) or (token.tag == "mo" and _is_stray(token)):
        spaced = token.tag == "mo" and text in "=<>≤≥≈" and len(token.getparent()) > 1
        return text_run(f"\u2005{text}\u2005" if spaced else text)
    shape = f'<m:sty m:val="{_SHAPES[variant]}"/>' if variant in _SHAPES else ""
    return _run(text, shape)


def text_run(text: str) -> str:
    return _run(text.replace('"', "”"), "<m:nor/>")


def _run(text: str, setting: str) -> str:
    font = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
    settings = setting and f"<m:rPr>{setting}</m:rPr>"
    return f'<m:r>{settings}{font}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'


def _is_stray(sign: Element) -> bool:
    """A bracket without its partner, or any other sign without something on each side."""
    row = sign.getparent()
    parts = [part for part in row if part.text_content().strip()]
    if row.tag not in _ROWS or sign not in parts:
        return True
    if sign.text in "()":
        texts = [part.text if part.tag == "mo" else "" for part in parts]
        return texts.count("(") != texts.count(")")
    if sign is parts[-1]:
        return True
    before, after = parts[parts.index(sign) - 1], parts[parts.index(sign) + 1]
    opens = sign is parts[0] or (before.tag == "mo" and before.text not in ")]|!′")
    return (opens and sign.text not in "+−") or (after.tag == "mo" and after.text in "),;")


def _in_alphabet(letter: str, alphabet: str) -> str:
    """Unicode keeps the commonest, such as ℝ, apart from the rest."""
    own = unicodedata.name(letter, "").removeprefix("LATIN ").replace("LETTER ", "")
    for name in (f"MATHEMATICAL {alphabet} {own}", f"{alphabet} {own}", f"BLACK-LETTER {own}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return letter
