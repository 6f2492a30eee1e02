"""From a file's bytes to its text."""

import io
import re
from itertools import islice

import chardet

from .source import Source

# Unicode, and what Excel saves as "CSV" in each language of Windows.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
    *(f"cp{page}" for page in range(1250, 1259)),
]
_FOREIGN_WORDS = re.compile(rb"[A-Za-z ]{0,20}[\x80-\xff][A-Za-z \x80-\xff]*")


def decode(content: bytes, source: Source) -> str:
    """The text, with every kind of line end as a line feed."""
    # The detector goes by language, so it is shown the words: columns of digits mislead it.
    lines = () if content.isascii() else (b for b in io.BytesIO(content) if not b.isascii())
    words = b" ".join(dict.fromkeys(_FOREIGN_WORDS.findall(b"".join(islice(lines, 200)))))
    encoding = source.encoding or chardet.detect(words, include_encodings=_ENCODINGS)["encoding"]
    remedy = "Pass its encoding, such as encoding='cp1252', or save it from Excel as CSV UTF-8."
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8").read()
    except LookupError:
        raise source.error(f"there is no encoding called {encoding!r}. {remedy}") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise source.error(f"this is not {encoding} text. {remedy}", line) from None
    if (place := text.find("\0")) >= 0:
        raise source.error(
            "there is a NUL character, so this is not plain text. If it is UTF-16, pass "
            "encoding='utf-16-le'.",
            text.count("\n", 0, place) + 1,
        )
    guessed = not source.encoding and not str(encoding).lower().startswith("utf")
    if guessed and (word := re.search(r"[^\W\d]{0,20}[^\0-\x7f\xa0€][^\W\d]{0,20}", text)):
        source.warn(
            f"read as {encoding}, which gives {word[0]!r}. Pass encoding={encoding!r} to confirm "
            "that, or another encoding if the word is wrong.",
            text.count("\n", 0, word.start()) + 1,
        )
    return text.removeprefix("\ufeff").removesuffix("\x1a")
