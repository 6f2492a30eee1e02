"""The filters that put numbers and names into words, in the course's language."""

import datetime
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sized
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any

from jinja2 import Undefined

from labsheet.course.language import ENGLISH, Language
from labsheet.lab.values import Fit, Frame, kind_of

# The nouns whose plural only adds an s. For others, the template gives both forms.
_TAKES_S = {"en": r".*", "fr": r"\S*(?<!au|eu|al|ou)(?<![sxz])", "es": r"\S*[aeiouáéó]"}


class Phrase(str):
    """Text of which some parts are set as code."""

    parts: tuple[tuple[str, bool], ...]

    @classmethod
    def of(cls, parts: Iterable[tuple[str, bool]]) -> "Phrase":
        parts = tuple(parts)
        phrase = cls("".join(text for text, _ in parts))
        phrase.parts = parts
        return phrase


class Rounded(float):
    """A number that prints with the decimals that it was rounded to."""

    decimals: int


def rounded(value: float, decimals: int = 0, method: str = "common") -> float:
    """Stands in for `round`, both Python's function and Jinja's filter."""
    ways = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}
    if method not in ways:
        raise ValueError(f"`round` rounds in one of these ways: {', '.join(ways)}.")
    exact = _to_decimals(_decimal(value), decimals, ways[method])
    if decimals <= 0:
        return int(exact)
    result = Rounded(exact)
    result.decimals = decimals
    return result


class Wording:
    """Its public methods but `plain` are filters."""

    def __init__(self, language: Language = ENGLISH) -> None:
        self._language = language

    @property
    def filters(self) -> dict[str, Callable[..., Any]]:
        names = "number percent significant pvalue date words plural counted listing compare"
        return {name: getattr(self, name) for name in names.split()} | {
            "code": code,
            "reveal": reveal,
        }

    def plain(self, value: Any) -> str:
        """A value printed with no format."""
        if isinstance(value, str | Undefined | bool):
            return str(value)
        if isinstance(value, datetime.date):
            day = self._language.day(value, self._language.say("date-pattern"))
            return f"{day} {value.timetz()}" if isinstance(value, datetime.datetime) else day
        if isinstance(value, Rounded):
            return self.number(value, value.decimals)
        if isinstance(value, int | float):
            if _decimal(value) == round(value) and abs(value) < 1e15:
                ungrouped = str(round(value)).replace("-", "−")  # It may be a year.
                return self.number(value) if abs(value) > 9999 else ungrouped
            text = self.significant(value, 4)
            if (short := Decimal(f"{value:.4g}")) != _decimal(value):
                return text
            digits = len(short.normalize().as_tuple().digits)
            return self.significant(value, digits) if "×" in text else text.rstrip("0")
        if isinstance(value, Mapping) and _is_settings(value):
            return self.listing(f"{name} = {self._setting(item)}" for name, item in value.items())
        if isinstance(value, Iterable):
            raise TypeError("This is several values. Pick one, or join them with `| listing`.")
        raise TypeError(f"This value is {value}, which cannot be printed.")

    def _setting(self, value: Any) -> str:
        if isinstance(value, tuple):
            return f"({', '.join(map(self._setting, value))})"
        return (
            kind_of(value)
            if isinstance(value, Fit)
            else self.plain(str(value) if value is None else value)
        )

    def number(self, value: float, decimals: int = 0) -> str:
        return self._fixed(_decimal(value), decimals)

    def percent(self, value: float, decimals: int = 1) -> str:
        share = _to_decimals(_decimal(value), decimals + 2)
        return self._language.number(share, max(decimals, 0), percent=True)

    def significant(self, value: float, digits: int = 3) -> str:
        short = Context(digits, ROUND_HALF_UP).plus(_decimal(value))
        power = short.adjusted() if short else 0
        if -5 < power < 15:
            decimals = digits - 1 - power
            return self._fixed(short, decimals) if decimals > 0 else self.number(value)
        raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{self._fixed(short.scaleb(-power), digits - 1)}\xa0×\xa010{raised}"

    def pvalue(self, value: float) -> str:
        if _decimal(value) < Decimal("0.001"):
            return f"< {self.number(0.001, 3)}"
        # "p = 0.050" would hide which side of a customary level the value is on.
        levels = (0.1, 0.05, 0.01)
        digits = next((d for d in range(2, 7) if float(f"{value:.{d}g}") not in levels), 2)
        return f"= {self.significant(value, digits)}"

    def date(self, value: Any, pattern: str = "long") -> str:
        if not isinstance(value, datetime.date):
            raise TypeError(f"A date is needed here, and this is `{str(value)[:60]}`.")
        return self._language.day(value, pattern)

    def words(self, value: float) -> str:
        if _decimal(value) != round(value):
            raise ValueError(f"`words` needs a whole number, and this is {value}.")
        names = (
            []
            if "numbers" in self._language.untranslated
            else self._language.say("numbers").split()
        )
        return names[round(value)] if 0 <= value < len(names) else self.number(value)

    def plural(self, count: float | Sized, one: str, many: str | None = None) -> str:
        if many is None and not re.fullmatch(_TAKES_S.get(self._language.code, ""), str(one), re.S):
            raise ValueError(f'Give the plural of “{one}” as well, as in ("{one}", "…").')
        if self._language.is_singular(_count(count)):
            return one
        return f"{one}s" if many is None else many

    def counted(
        self,
        count: int | Sized,
        one: str,
        many: str | None = None,
        none: str = "",
        single: str = "",
    ) -> str:
        """`none` and `single` stand for 0 and 1, which may follow the gender of the noun."""
        total = _count(count)
        said = self.words(total)
        if total in (0, 1):
            name, own = ("counted-one", single) if total else ("counted-none", none)
            said = own or (
                said if name in self._language.untranslated else self._language.say(name)
            )
        return f"{said} {self.plural(total, one, many)}"

    def listing(
        self, items: Iterable[Any], last: str | None = None, empty: str | None = None
    ) -> Phrase:
        items = [items] if isinstance(items, str) else list(items)
        if not items:
            return Phrase.of(
                [(self._language.say("empty-list") if empty is None else empty, False)]
            )
        joints = self._language.listing(["\0"] * len(items)).split("\0")
        if last is not None and len(items) > 1:
            joints[-2] = f" {last} "
        parts = [(joints[0], False)]
        for item, joint in zip(items, joints[1:], strict=True):
            parts += item.parts if isinstance(item, Phrase) else [(self.plain(item), False)]
            parts.append((joint, False))
        return Phrase.of(part for part in parts if part != ("", False))

    def compare(
        self,
        value: float,
        other: float,
        above: str | None = None,
        below: str | None = None,
        equal: str | None = None,
    ) -> str:
        if math.isclose(_decimal(value), _decimal(other), rel_tol=1e-9):
            own, name = equal, "same"
        else:
            own, name = (above, "higher") if value > other else (below, "lower")
        return self._language.say(name) if own is None else own

    def _fixed(self, value: Decimal, decimals: int) -> str:
        return self._language.number(_to_decimals(value, decimals), max(decimals, 0))


def code(value: Any) -> Phrase | list[Phrase]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [Phrase.of([(str(item), True)]) for item in value]
    return Phrase.of([(str(value), True)])


def reveal(value: Any) -> Any:
    """Only marks the value: the template's compiler looks for this filter."""
    return value


def _count(count: Any) -> Any:
    return len(count) if isinstance(count, Sized) else count


def _is_settings(value: Mapping[Any, Any]) -> bool:
    """Whether it is a few named values, such as a search's `best_params_`."""
    named = all(isinstance(name, str) for name in value)
    return named and 0 < len(value) <= 12 and not isinstance(value, Fit | Frame)


def _decimal(value: Any) -> Decimal:
    if not isinstance(value, int | float):
        raise TypeError(f"A number is needed here, and this is `{str(value)[:60]}`.")
    if not math.isfinite(value):
        raise ValueError(f"This value is {value}. Say so in words, under an `if`.")
    # Twelve digits drop the noise of summation, so an exact half rounds alike on every machine.
    return Decimal(value) if isinstance(value, int) else Decimal(f"{value:.12g}")


def _to_decimals(value: Decimal, decimals: int, way: str = ROUND_HALF_UP) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimals), way, Context(400))


FUNCTIONS = (min, max, abs, len, sum, zip, math.exp)
