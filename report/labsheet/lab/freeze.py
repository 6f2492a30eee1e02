"""Turning a lab's variables into values that can be kept."""

import dataclasses
import numbers
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from . import fits
from .outline import outline
from .values import Fit, Frame, Items, Method, Omitted, Record

MOST_CELLS = 5_000
MOST_DEPTH = 8
MOST_FITS = 50  # In one variable. A bootstrap's thousand would take seconds.

_PLAIN = {float, int, str, bool}
_settled: WeakKeyDictionary[Any, Fit] = WeakKeyDictionary()


@dataclasses.dataclass
class _Allowance:
    fits: int = MOST_FITS


def freeze(value: Any) -> Any:
    return _freeze(value, 0, _Allowance())


def _freeze(value: Any, depth: int, left: _Allowance) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Omitted):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | datetime):
        moment = datetime.fromisoformat(pd.Timestamp(value).isoformat())
        return moment.date() if moment.time() == time() else moment
    if isinstance(value, str | np.timedelta64 | pd.Timedelta | pd.Interval | pd.Period):
        return str(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, date):
        return value
    if isinstance(value, PurePath) and not value.is_absolute():
        return value.as_posix()
    if depth < MOST_DEPTH and not isinstance(value, type):
        return _freeze_parts(value, depth + 1, left)
    return _omitted(value)


def _freeze_parts(value: Any, depth: int, left: _Allowance) -> Any:
    arrays = np.ndarray | pd.Index | pd.api.extensions.ExtensionArray
    if isinstance(value, arrays | pd.Series | pd.DataFrame):
        cells = value.size
    elif isinstance(value, list | tuple | set | frozenset | range | Mapping):
        cells = len(value)
    elif dataclasses.is_dataclass(value):
        return Record((name, _attribute(value, name, depth, left)) for name in _public_names(value))
    elif fits.is_fit(value):
        return _freeze_fit(value, depth, left)
    else:
        return _omitted(value)
    if cells > MOST_CELLS:
        return Omitted(
            f"a {type(value).__name__} of more than {MOST_CELLS:,} cells", outline(value)
        )

    if isinstance(value, pd.DataFrame) and depth == MOST_DEPTH:
        return _omitted(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _freeze(value[()], depth, left)
    if isinstance(value, pd.Series) and _is_list(value.index):
        return _freeze_items(value, depth, left)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, pd.Series | pd.DataFrame | Mapping):
        kind = Frame if isinstance(value, pd.DataFrame) else Record
        return kind(
            (_key(key, depth, left), _freeze(item, depth, left)) for key, item in value.items()
        )
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return _freeze_items(value, depth, left)


def _freeze_items(value: Any, depth: int, left: _Allowance) -> Items:
    numeric = type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "biuf"
    items = value.tolist() if numeric else list(value)
    if _PLAIN.issuperset(map(type, items)):
        return Items(items)
    return Items(_freeze(item, depth, left) for item in items)


def _freeze_fit(fit: Any, depth: int, left: _Allowance) -> Any:
    if left.fits <= 0:
        return _omitted(fit)
    left.fits -= 1
    if fits.is_final(fit) and fit in _settled:
        return _settled[fit]
    with fits.undisturbed():
        attributes, methods = fits.parts_of(fit)
    frozen = Fit(
        type(fit).__name__,
        [
            *((name, _freeze(part, depth, left)) for name, part in attributes.items()),
            *((name, Method(_freeze(part, depth, left))) for name, part in methods.items()),
        ],
    )
    if fits.is_final(fit):
        _settled[fit] = frozen
    return frozen


def _is_list(index: pd.Index) -> bool:
    """Whether the labels say nothing: positions that nobody named, or labels that repeat."""
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return bool(index.start == 0 and index.step == 1)
    return not index.is_unique


def _key(key: Any, depth: int, left: _Allowance) -> Any:
    if type(key) in _PLAIN:
        return key
    frozen = _freeze(key, depth, left)
    return str(key) if isinstance(frozen, Omitted | Record) else frozen


def _public_names(value: Any) -> list[str]:
    names = [field.name for field in dataclasses.fields(value)]
    kind = type(value)
    names += [n for n in dir(kind) if isinstance(getattr(kind, n, 0), property | cached_property)]
    return [name for name in names if not name.startswith("_")]


def _attribute(value: Any, name: str, depth: int, left: _Allowance) -> Any:
    try:
        return _freeze(getattr(value, name), depth, left)
    except Exception as fault:  # The lab never asked for this property, so it must not fail on it.
        return Omitted(f"a property that raised {type(fault).__name__}")


def _omitted(value: Any) -> Omitted:
    return Omitted(f"an object of type {type(value).__name__}")
