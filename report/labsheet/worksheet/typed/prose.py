"""The numbers that an author typed, less those that are plainly labels, years or addresses."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from labsheet.errors import Place
from labsheet.worksheet.model import Placed, Prose, Shown, Words, Worksheet

_LABELS = (
    r"chap(?:ter|itre)?|kapitel|cap[ií]tulo|sec(?:tion|ci[oó]n)?|abschnitt|pages?|pp?|seiten?|"
    r"p[aá]ginas?|fig(?:ure|ura)?|abb(?:ildung)?|tab(?:le|leau|elle|la)?|eq(?:n|uation)?|équation|"
    r"gleichung|ecuaci[oó]n|exerci[sc]e|aufgabe|übung|ejercicio|ex[ae]mple|beispiel|ejemplo|"
    r"theorem|théorème|satz|teorema|lemma|definition|corollary|proposition|algorithm|problem|"
    r"question|slide|lecture|lab|week|room|version|vol|python|§"
)
_NOT_PROSE = re.compile(
    r"(?s:^ *(`{3,}|~{3,}).*?^ *\1|<!--.*?-->)"
    r"|\]\([^)]*\)|\w+://\S+|doi:\S+|</?[A-Za-z][^<>\n]*>"  # Addresses and tags.
    r"|\[[^\]]*@[^\]]*\]|\{(?:[#.][A-Za-z]|[\w-]+=)[^}]*\}"  # Citations and attributes.
    r"|^ *#+ +[\d.]+|^ *\d+[.)] "  # The numbers of headings and of a list's items.
    rf"|(?<!\w)(?:{_LABELS})s?\.?[ ~\xa0\n]+\(?[\d.]*\d(?:[-–]+[\d.]*\d)?",
    re.M | re.I,
)
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)\-])[-−])?(?<![\w.@#^])(?<!\d[,:])"
    r"(?P<digits>\d{1,3}(?:(?:,|\{,\}|\\,|[\xa0\u202f])\d{3})+(?:[.,]\d+)?"
    r"|\d+(?:(?:[.,]|\{,\})\d+)?|\.\d+)"
    r"(?P<power>[eE][-+]?\d{1,3})?(?!\w|[.,:]\d)(?P<percent>\$?(?:\s|\\,)?\\?%)?"
)
# Typed far more often as themselves than as a result.
_CONSTANTS = {"1.96", "1.645", "2.576", "0.975", "0.025", "97.5", "3.14", "2.718", "0.632", "99"}


@dataclass(frozen=True)
class Typed:
    text: str
    sentence: str
    place: Place
    near: tuple[str, ...]  # The steps that are shown just above it and just below.
    readings: tuple[Decimal, ...]  # 1,250 has two. Each has the precision that was typed.

    @property
    def digits(self) -> int:
        """The significant ones. A whole number's last zeros say little."""
        number = self.readings[0]
        whole = number == number.to_integral() and not re.search(r"\.\d", self.text)
        return len((number.normalize() if whole else number).as_tuple().digits)

    @property
    def is_count(self) -> bool:
        return self.text.isdigit()


def typed_numbers(worksheet: Worksheet) -> Iterator[Typed]:
    pieces = list(worksheet.pieces())
    shown = [(n, p.step) for n, p in enumerate(pieces) if isinstance(p, Shown | Placed)]
    for position, piece in enumerate(pieces):
        prose = piece.caption if isinstance(piece, Placed) else piece
        if isinstance(prose, Prose):
            below = bisect_right(shown, position, key=lambda pair: pair[0])
            yield from _in_prose(prose, tuple(s for _, s in shown[max(below - 1, 0) : below + 1]))


def _in_prose(prose: Prose, near: tuple[str, ...]) -> Iterator[Typed]:
    texts = [run.text if isinstance(run, Words) else "…" for run in prose.runs]
    text, ends = "".join(texts), list(accumulate(map(len, texts)))
    breaks = [0, *(found.end() for found in re.finditer(r"[.?!]\s+|\n\s*\n", text)), len(text)]
    for found in _NUMBER.finditer(_NOT_PROSE.sub(lambda f: " " * len(f[0]), text)):
        is_year = found[0].isdigit() and 1900 < int(found[0][:9]) < 2100 and found[0] != "2000"
        if not is_year and found["digits"] not in _CONSTANTS and len(found["digits"]) < 30:
            after = bisect_right(breaks, found.start())
            sentence = " ".join(text[breaks[after - 1] : breaks[after]].split())
            place = prose.runs[bisect_right(ends, found.start())].place
            shown = re.sub(r"[\\${}\s]", "", found[0])
            yield Typed(shown, sentence, place, near, tuple(_readings(found)))


def _readings(found: re.Match[str]) -> Iterator[Decimal]:
    digits = re.sub(r"\\,|[{}\xa0\u202f]", "", found["digits"])
    spellings = []
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?|[^,]*", digits):
        spellings.append(digits.replace(",", ""))
    if re.fullmatch(r"\d+,\d+", digits):
        spellings.append(digits.replace(",", "."))
    for spelling in spellings or [re.sub(r"\D", "", digits)]:
        number = Decimal(f"{'-' if found['minus'] else ''}{spelling}{found['power'] or ''}")
        yield from [number.scaleb(-2), number] if found["percent"] else [number]
