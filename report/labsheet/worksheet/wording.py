"""The filters that put numbers and names into words."""

import math
from collections.abc import Iterable, Sized
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any

from jinja2 import Undefined

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)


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


def plain(value: Any) -> str:
    """A value printed with no format."""
    if isinstance(value, str | Undefined):
        return str(value)
    if isinstance(value, bool | date):
        return str(value)
    if isinstance(value, Rounded):
        return number(value, value.decimals)
    if isinstance(value, int | float):
        if _decimal(value) == round(value) and abs(value) < 1e15:
            return number(value, 0) if abs(value) > 9999 else _signed(str(round(value)))
        text = significant(value, 4)
        exact = Decimal(f"{value:.4g}") == _decimal(value)
        return text.rstrip("0") if exact and "×" not in text else text
    if isinstance(value, Iterable):
        raise TypeError("This is several values. Pick one, or join them with `| listing`.")
    raise TypeError(f"This value is {value}, which cannot be printed.")


def number(value: float, decimals: int = 0) -> str:
    return _fixed(_decimal(value), decimals)


def percent(value: float, decimals: int = 1) -> str:
    return _fixed(_decimal(value) * 100, decimals) + "%"


def significant(value: float, digits: int = 3) -> str:
    short = Context(digits, ROUND_HALF_UP).plus(_decimal(value))
    power = short.adjusted() if short else 0
    if -5 < power < 15:
        decimals = digits - 1 - power
        return _fixed(short, decimals) if decimals > 0 else number(value)
    raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{_fixed(short.scaleb(-power), digits - 1)}\xa0×\xa010{raised}"


def pvalue(value: float) -> str:
    if _decimal(value) < Decimal("0.001"):
        return "< 0.001"
    # "p = 0.050" would hide which side of a customary level the value is on.
    digits = next((d for d in range(2, 7) if float(f"{value:.{d}g}") not in (0.1, 0.05, 0.01)), 2)
    return f"= {significant(value, digits)}"


def words(value: float) -> str:
    if _decimal(value) != round(value):
        raise ValueError(f"`words` needs a whole number, and this is {value}.")
    return _WORDS.split()[round(value)] if 0 <= value <= 20 else number(value)


def plural(count: float | Sized, one: str, many: str | None = None) -> str:
    return one if _count(count) == 1 else f"{one}s" if many is None else many


def counted(count: int | Sized, one: str, many: str | None = None) -> str:
    total = _count(count)
    return f"{words(total) if total else 'no'} {plural(total, one, many)}"


def code(value: Any) -> Phrase | list[Phrase]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [Phrase.of([(str(item), True)]) for item in value]
    return Phrase.of([(str(value), True)])


def listing(items: Iterable[Any], last: str = "and", empty: str = "none") -> Phrase:
    items = [items] if isinstance(items, str) else list(items)
    parts: list[tuple[str, bool]] = []
    for position, item in enumerate(items):
        if position:
            parts.append((f" {last} " if position == len(items) - 1 else ", ", False))
        parts += item.parts if isinstance(item, Phrase) else [(plain(item), False)]
    return Phrase.of(parts or [(empty, False)])


def compare(
    value: float,
    other: float,
    above: str = "higher than",
    below: str = "lower than",
    equal: str = "the same as",
) -> str:
    if math.isclose(_decimal(value), _decimal(other), rel_tol=1e-9):
        return equal
    return above if value > other else below


def reveal(value: Any) -> Any:
    """Only marks the value: the template's compiler looks for this filter."""
    return value


def _count(count: Any) -> Any:
    return len(count) if isinstance(count, Sized) else count


def _decimal(value: Any) -> Decimal:
    if not isinstance(value, int | float):
        raise TypeError(f"A number is needed here, and this is `{str(value)[:60]}`.")
    if not math.isfinite(value):
        raise ValueError(f"This value is {value}. Say so in words, under an `if`.")
    # Twelve digits drop the noise of summation, so an exact half rounds alike on every machine.
    return Decimal(value) if isinstance(value, int) else Decimal(f"{value:.12g}")


def _to_decimals(value: Decimal, decimals: int, way: str = ROUND_HALF_UP) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimals), way, Context(400))


def _fixed(value: Decimal, decimals: int) -> str:
    return _signed(f"{_to_decimals(value, decimals):z,f}")


def _signed(text: str) -> str:
    return text.replace("-", "−")


FILTERS = (
    number,
    percent,
    significant,
    pvalue,
    words,
    plural,
    counted,
    code,
    listing,
    compare,
    reveal,
)
FUNCTIONS = (min, max, abs, len, sum, zip, math.exp)
