"""The immutable values that templates read, and their form in JSON."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

# A decimal that moves by less than either is taken as unchanged: machines differ by that much.
RELATIVE, ABSOLUTE = 1e-6, 1e-12


_EXACT = {int, str, bool, type(None)}  # JSON has these as they are.
_NESTED = (list, dict)


class Record(Mapping[Any, Any]):
    """A result, dictionary or Series, frozen."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = ()) -> None:
        self._fields = dict(pairs)

    def __getitem__(self, key: Any) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Record):  # Mapping's own copies both, an item at a time.
            return self._fields == other._fields
        return super().__eq__(other)

    def __repr__(self) -> str:
        return repr(self._fields)


class Frame(Record):
    """A frozen DataFrame. As in pandas, it iterates over its columns and its length is its rows."""

    def __len__(self) -> int:
        return max(map(len, self._fields.values()), default=0)


class Fit(Record):
    """A frozen model of statsmodels or scikit-learn. `kind` is the name of its class."""

    def __init__(self, kind: str, pairs: Iterable[tuple[Any, Any]]) -> None:
        super().__init__(pairs)
        self._kind = kind

    def __getitem__(self, key: Any) -> Any:
        steps = self._fields.get("named_steps")
        if key in self._fields or not isinstance(steps, Record):
            return self._fields[key]
        # As a pipeline is indexed: by a step's name or position.
        return list(steps.values())[key] if isinstance(key, int) else steps[key]


def kind_of(fit: Fit) -> str:
    """Not an attribute, since a template would take that for the model's own."""
    return fit._kind


@dataclass(frozen=True)
class Method:
    """What a fit's method returns when it is given no arguments."""

    returns: Any

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if arguments or named:
            raise ValueError(
                "A fit's method is kept only without arguments. Call it in the code, and give "
                "the result a name."
            )
        return self.returns


class Items(tuple[Any, ...]):
    """A frozen list, equal to the lists that an author writes in a claim."""

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, list | tuple) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return Items(part) if isinstance(index, slice) else part

    def __add__(self, other: Iterable[Any]) -> "Items":
        return Items((*self, *other))

    def __radd__(self, other: Iterable[Any]) -> "Items":
        return Items((*other, *self))

    def __repr__(self) -> str:
        return repr(list(self))


class Outline(NamedTuple):
    """Enough of a large value to tell whether it has changed. See `outline.py`."""

    digest: str
    decimals: int
    sums: tuple[float, ...]


@dataclass(frozen=True)
class Omitted:
    """Stands for a value that was not kept, so that using it can say why."""

    what: str
    outline: Outline | None = None


def differs(old: Any, new: Any) -> bool:
    return bool(old != new and repr(old) != repr(new))  # NaN is not equal to itself.


def overwrites(old: Any, new: Any) -> bool:
    """Whether a change did more than add a column or a key."""
    if isinstance(old, Record) and isinstance(new, Record):
        grew = isinstance(old, Frame) and len(old) != len(new)
        return grew or any(key not in new or overwrites(old[key], new[key]) for key in old)
    return differs(old, new)


def to_json(value: Any) -> Any:
    """Plain JSON where that is faithful, and an object with a `$` key where it is not."""
    if (kind := type(value)) in _EXACT or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, Fit):
        return {"$fit": kind_of(value), **to_json(Record(value.items()))}
    if isinstance(value, Method):
        return {"$method": to_json(value.returns)}
    if isinstance(value, Frame):
        return {"$frame": to_json(Record(value.items()))}
    if isinstance(value, Record):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: to_json(item) for key, item in value.items()}
        return {"$pairs": [[to_json(key), to_json(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        if set(map(type, value)) == {float} and math.isfinite(sum(value)):
            return list(value)
        return list(map(to_json, value))
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": repr(value)}
    if isinstance(value, date):
        return {f"${type(value).__name__}": value.isoformat()}
    if isinstance(value, Omitted):
        return {"$omitted": value.what} | (
            {"outline": to_json(value.outline)} if value.outline else {}
        )
    return value


def from_json(tree: Any) -> Any:
    if not isinstance(tree, _NESTED):
        return tree
    match tree:
        case list():
            is_flat = set(map(type, tree)).isdisjoint(_NESTED)
            return Items(tree if is_flat else map(from_json, tree))
        case {"$fit": kind, **fields}:
            return Fit(kind, from_json(fields).items())
        case {"$method": returns}:
            return Method(from_json(returns))
        case {"$pairs": pairs}:
            return Record((from_json(key), from_json(item)) for key, item in pairs)
        case {"$frame": columns}:
            return Frame(from_json(columns).items())
        case {"$float": text}:
            return float(text)
        case {"$date": text}:
            return date.fromisoformat(text)
        case {"$datetime": text}:
            return datetime.fromisoformat(text)
        case {"$omitted": what, "outline": [digest, decimals, sums]}:
            return Omitted(what, Outline(digest, decimals, tuple(sums)))
        case {"$omitted": what}:
            return Omitted(what)
    return Record((key, from_json(item)) for key, item in tree.items())
