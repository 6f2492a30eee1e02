"""The language of a course: labsheet's own words, and how numbers, dates and lists are written.

`language.say("hint-of", number=1, count=3)` gives "Hint 1 of 3". The words are in `words/`, a file
to a language. They are text, and never markup.
"""

import copy
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal, localcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from labsheet.errors import suggest

if TYPE_CHECKING:
    from babel import Locale

WORDS = Path(__file__).with_name("words")
_BLANK = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Language:
    tag: str = "en"  # As in `lang:`, such as fr or de-CH.
    own: tuple[tuple[str, str], ...] = ()  # The course's words, in place of ours.

    def say(self, name: str, /, **blanks: object) -> str:
        text = dict(self.own).get(name) or catalogue(self.code).get(name) or catalogue("en")[name]
        one_line = " ".join(text.splitlines())  # It may become a comment in code.
        return _BLANK.sub(lambda blank: str(blanks.get(blank[1], blank[0])), one_line)

    def group(self, *prefixes: str) -> dict[str, str]:
        """The words whose names start so, blanks and all, for a script to fill in."""
        return {name: self.say(name) for name in catalogue("en") if name.startswith(prefixes)}

    @property
    def untranslated(self) -> list[str]:
        """The names of the words that are said in English for want of others."""
        known = {*dict(self.own), *catalogue(self.code)}
        return [name for name in catalogue("en") if name not in known]

    @property
    def code(self) -> str:
        return self.tag.partition("-")[0].lower()

    @property
    def signs(self) -> tuple[str, str]:
        """The decimal sign, and the one between thousands."""
        symbols = _locale(self.tag).number_symbols["latn"]
        return symbols["decimal"], symbols["group"]

    def number(self, value: Decimal | int, decimals: int = 0, percent: bool = False) -> str:
        """`value` is rounded already. As a percentage, 0.5 is 50%."""
        locale = _locale(self.tag)
        pattern = copy.copy((locale.percent_formats if percent else locale.decimal_formats)[None])
        pattern.frac_prec = (decimals, decimals)
        with localcontext(prec=800):
            return str(pattern.apply(value or 0, locale)).replace("-", "−")

    def is_singular(self, count: float) -> bool:
        return _locale(self.tag).plural_form(count) == "one"

    def listing(self, items: Sequence[str]) -> str:
        from babel.lists import format_list

        return format_list(items, locale=_locale(self.tag))

    def day(self, day: date, pattern: str = "long") -> str:
        from babel.dates import format_date

        return format_date(day, pattern, _locale(self.tag))

    def moment(self, when: date) -> str:
        """A day, with its time and zone if it has them."""
        from babel.dates import format_time

        if not isinstance(when, datetime):
            return self.day(when)
        clock = format_time(when.time(), "short", locale=_locale(self.tag))
        return self.say("day-at", day=self.day(when), time=f"{clock} {when:%Z}".rstrip())


ENGLISH = Language()


@cache
def catalogue(code: str) -> dict[str, str]:
    path = WORDS / f"{code}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def check_tag(tag: object) -> str:
    """Raises ValueError unless `tag` names a language."""
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", str(tag)):
        raise ValueError(_no_language(tag))
    _locale(str(tag))
    return str(tag)


def word_faults(words: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each of a course's own words that cannot be used, and why."""
    for name, text in words.items():
        if name not in (english := catalogue("en")):
            by_text = [key for key, said in english.items() if said.lower() == name.lower()]
            hint = f"Did you mean `{by_text[0]}`?" if by_text else suggest(name, english)
            yield name, f"labsheet has no word called `{name}`. {hint}".strip()
        elif not text.strip():
            yield name, f"`{name}` is empty. Give its words, or take the line out."
        elif extra := set(_BLANK.findall(text)) - set(_BLANK.findall(english[name])):
            yield (
                name,
                f"`{name}` has no {{{min(extra)}}}. In English it is “{english[name]}”.",
            )


@cache
def _locale(tag: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    # With no country, English is "1 April" and "a, b and c".
    parts = ("en-GB" if tag.lower() == "en" else tag).split("-")
    for length in range(len(parts), 0, -1):  # A variant that Babel lacks writes as its language.
        try:
            return Locale.parse("_".join(parts[:length]))
        except (ValueError, UnknownLocaleError):
            continue
    raise ValueError(_no_language(tag))


def _no_language(tag: object) -> str:
    return f"`{tag}` is not a language's code, such as en, fr, de-CH or es-MX."
