"""Which results a typed number stands for, if their agreement is unlikely to be chance."""

from collections.abc import Iterator
from decimal import Decimal

from .prose import Typed
from .results import Found

# Chance is judged by how many other results lie within this many units of the last digit.
WINDOW = 25
MOST_NEIGHBOURS = 5

_LEVELS = set(map(Decimal, ("0.01", "0.05", "0.1", "0.25", "0.5", "0.75", "0.9", "0.95", "1")))


def agrees(typed: Typed, value: float) -> bool:
    """Whether `value` rounds to it. Prose may leave out a minus: "it falls by 0.4"."""
    if typed.is_count and typed.digits < 3:
        return abs(value) == float(typed.readings[0])
    return any(_units_away(reading, value) <= 0.500001 for reading in typed.readings)


def sources_of(typed: Typed, numbers: list[Found]) -> list[Found]:
    """The fewer digits a number has, the closer to hand its result must be."""
    for pool in _pools(typed, numbers):
        if matches := [number for number in pool if agrees(typed, number.value)]:
            # One result is often there several times, to more or fewer digits.
            neighbours = {
                round(abs(number.value) / _unit(reading))
                for reading in typed.readings
                for number in pool
                if 0.500001 < _units_away(reading, number.value) <= WINDOW
            }
            if len(neighbours) <= MOST_NEIGHBOURS:
                return matches
    return []


def _pools(typed: Typed, numbers: list[Found]) -> Iterator[list[Found]]:
    number = abs(typed.readings[0])
    variables = [found for found in numbers if found.simple and found.row is None]
    is_round = typed.digits < 2 or (typed.digits == 2 and number.as_tuple().digits[-1] in (0, 5))
    if typed.is_count and typed.digits < 3 and (is_round or number < 13):
        if number > 100:  # "We draw 500 samples" follows `draws = 500`.
            yield variables
    elif typed.digits > 1 and number not in _LEVELS:
        for step in typed.near:
            yield [found for found in numbers if found.simple and found.step == step]
        if typed.digits > 2 or not (typed.is_count or (is_round and _is_common(number))):
            yield variables
        if typed.digits > 2:
            yield [found for found in numbers if found.simple]
            yield numbers


def _is_common(number: Decimal) -> bool:
    """Of the round numbers, only shares such as 85% are more often results than not."""
    return number >= 1 or number.as_tuple().digits[-1] == 0


def _unit(reading: Decimal) -> float:
    return 10.0 ** max(min(int(reading.as_tuple().exponent), 300), -300)


def _units_away(reading: Decimal, value: float) -> float:
    return abs((value if reading < 0 else abs(value)) - float(reading)) / _unit(reading)
