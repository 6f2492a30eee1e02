"""From a file's bytes to its text."""

import io
import re

import chardet

from ._source import Source

# Unicode, and what Excel saves as "CSV" in each language of Windows.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
    *(f"cp{page}" for page in range(1250, 1259)),
]
_FOREIGN_WORD = re.compile(rb"[A-Za-z ]{0,20}[\x80-\xff][A-Za-z \x80-\xff]*")
_NOT_A_TABLE = {
    rb"%PDF": "a PDF",
    rb"\x1f\x8b": "a compressed file",
    rb"\$FL[23]": "an SPSS file, whose name must end in .sav",
    rb"<stata|[\x66-\x73][\x01\x02]\x01\x00": "a Stata file, whose name must end in .dta",
    rb"\s*<(?i:!doctype|html|table)": "a web page",
    rb"\s*<\?xml": "XML",
    rb'\s*(\{\s*"|\[\s*\{)': "JSON",
}


def decode(content: bytes, source: Source) -> str:
    """The text, with every kind of line end as a line feed."""
    for start, kind in _NOT_A_TABLE.items():
        if re.match(start, content):
            raise source.error(f"this is {kind}. Save the table as CSV or as a plain .xlsx.")
    # chardet goes by language, so it gets the file's words: it takes columns of digits for Thai.
    words = _FOREIGN_WORD.findall(b"".join(b for b in io.BytesIO(content) if not b.isascii()))
    encoding = source.encoding or str(
        chardet.detect(b" ".join(dict.fromkeys(words)), include_encodings=_ENCODINGS)["encoding"]
    )
    remedy = "Pass its encoding, such as encoding='cp1252', or save it from Excel as CSV UTF-8."
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except (LookupError, UnicodeError):
        raise source.error(f"this cannot be read as {encoding} text. {remedy}") from None
    if "\0" in text:
        raise source.error(
            "it has a NUL, so it is not plain text. If it is UTF-16, pass encoding='utf-16-le'.",
            text.count("\n", 0, text.find("\0")) + 1,
        )
    guessed = not source.encoding and not encoding.lower().startswith("utf")
    if guessed and (word := re.search(r"[^\W\d]{0,20}[^\0-\x7f\xa0€][^\W\d]{0,20}", text)):
        source.warn(
            f"read as {encoding}, which gives {word[0]!r}. Pass encoding={encoding!r} to confirm "
            "that, or another encoding if the word is wrong.",
            text.count("\n", 0, word.start()) + 1,
        )
    return text.removeprefix("\ufeff").removesuffix("\x1a")
