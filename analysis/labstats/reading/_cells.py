"""What one cell's text may mean: a number in some locale, or the lack of one."""

import re
import unicodedata
from datetime import date
from typing import NamedTuple

# A float holds every whole number below this.
EXACT = 2**53
# Among numbers these can only mean "no value". Among words they stay words.
_BLANKS = {"", "na", "n/a", "n.a.", "nan", "null", "-", "–", "—", "--", ".", "..", "?"}
SPREADSHEET_ERROR = re.compile(r"#(?:[^\W\d][\w/]*[!?]|N/?[AVDB])")
NOTE = re.compile(r"\s*(?:[#*]|```|(?P<said>(?i:sources?|notes?):))")

_UNIT = r"[$€£¥₹₩₽₺₪%]|[A-Z]{1,2}\$|CHF|EUR|USD|GBP|kr\.?|zł|Kč|Ft"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_UNIT})? ?(?P<inner>-)?"
    r"(?P<digits>[0-9.,][0-9.,' ]*?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<after>{_UNIT})?(?P<trailing>-)?(?(open)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{other}' ])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_LOOKALIKES = str.maketrans("−–’０１２３４５６７８９．，－", "--'0123456789.,-")
_SPACES = str.maketrans({"\xa0": " ", "\u202f": " ", "\u2009": " ", "\ufeff": "", "\u200b": ""})


class Number(NamedTuple):
    """A cell in Python's spelling, as read with each decimal mark that it allows."""

    readings: dict[str, str]
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def clean(text: str) -> str:
    """Without surrounding or invisible spaces, and with accents stored in one way."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_SPACES))
    return text.strip()


def text_of(value: object) -> str:
    """A stored value as a text file would hold it. A workbook's error has a `value`."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value % 1 == 0 and abs(value) < EXACT else f"{value:.15g}"
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(getattr(value, "value", value))


def is_blank(text: str) -> bool:
    return text.lower() in _BLANKS or bool(SPREADSHEET_ERROR.fullmatch(text))


def is_padded(text: str) -> bool:
    """Whether this is a code such as 007, which would lose its zeros as a number."""
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def number(text: str) -> Number | None:
    """Read 1,234.5 and 1.234,5, −3, (3), $3 and 3%; None for anything else."""
    if (text.isascii() and text.isdigit()) or text.lower().lstrip("+-") in ("inf", "infinity"):
        return Number({".": text, ",": text})
    found = _DRESSED.fullmatch(text if text.isascii() else text.translate(_LOOKALIKES))
    if not found or not found["digits"].strip(".,"):
        return None
    minus = [found[part] for part in ("open", "sign", "inner", "trailing") if found[part]]
    unit = (found["before"] or "") + (found["after"] or "")
    # A whole number with a dash after it, such as 3-, is more often a grade than a debt.
    if len(minus) > 1 or (found["trailing"] and found["digits"].isdigit()):
        return None
    sign = "-" if minus and minus != ["+"] else ""
    exponent = found["exponent"] or ""
    if unit == "%":
        exponent = f"e{int(exponent[1:] or 0) - 2}"
    readings = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(found["digits"]):
            bare = digits[0].replace(digits["gap"], "") if digits["gap"] else digits[0]
            readings[mark] = sign + bare.replace(",", ".") + exponent
    return Number(readings, unit) if readings else None


def proven_marks(numbers: list[Number | None]) -> set[str]:
    """The decimal marks shown by numbers that can be read in only one way."""
    return {mark for n in numbers if n and len(n.readings) == 1 for mark in n.readings}
