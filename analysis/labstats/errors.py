"""What labstats raises and warns."""

import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class DataError(ValueError):
    """The input cannot be analysed; the message names the cause and the remedy."""


class DataWarning(UserWarning):
    """The analysis went ahead, but did something that its reader must know of."""


def warn(message: str) -> None:
    """Issue a DataWarning that points at the caller's line, however deep in labstats it arose."""
    frame, level = sys._getframe(), 1
    while frame.f_back and str(frame.f_globals.get("__package__")).split(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def listing(values: Iterable[object], limit: int = 8) -> str:
    """Values for a message: 'a', 'b' and 'c', cut short when there are many."""
    shown = [repr(value) for value in values]
    if len(shown) > limit:
        shown[limit:] = [f"{len(shown) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else lists the known names."""
    names = {str(item).casefold(): str(item) for item in known}
    if near := get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean {names[near[0]]!r}?"
    return f"The choices are {listing(names.values(), limit=12)}." if names else ""


def whole_number(value: object, name: str, minimum: int) -> int:
    """`value` as an int, or a DataError that names the argument."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise DataError(f"{name} must be a whole number, {minimum} or more; it is {value!r}.")
    return int(value)
