"""A few numbers that stand for a value too large to record, and move when any item of it does.

Keys, text and whole numbers go into a digest. A digest of decimals would trip on their last digits,
so they are dealt in turn to a few sums, each with a weight that depends on its position. They are
summed on a logarithmic scale, on which a small item's relative change counts as much as a large
one's.
"""

import dataclasses
import hashlib
import numbers
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from .values import ABSOLUTE, RELATIVE, Omitted, Outline

SUMS = 16
MOST_DEPTH = 8
_CHUNK = SUMS * 4096
_WEIGHTS = np.random.RandomState()  # The one stream that NumPy never changes.
_LABELS = str | bytes | bool | np.bool_ | date | time | timedelta | np.datetime64 | np.timedelta64


def outline(value: Any) -> Outline:
    reader = _Reader()
    reader.read(value, 0)
    reader.flush()
    sums = tuple(round(total, 8) for total in reader.sums.tolist()) if reader.decimals else ()
    return Outline(reader.digest.hexdigest()[:12], reader.decimals, sums)


class _Reader:
    def __init__(self) -> None:
        self.digest, self.decimals, self.sums = hashlib.sha256(), 0, np.zeros(SUMS)
        self._waiting: list[float] = []
        _WEIGHTS.seed(0)

    def read(self, value: Any, depth: int) -> None:
        if value is None or value is pd.NA or value is pd.NaT:
            self._exact(None)
        elif isinstance(value, _LABELS | numbers.Integral | pd.Interval | pd.Period):
            self._exact(value)
        elif isinstance(value, numbers.Real | Decimal):
            self._waiting.append(float(value))
            self.digest.update(b".")
        elif isinstance(value, Omitted):
            if inner := value.outline:
                self._exact(inner.digest)
                self.decimals += inner.decimals
                self.sums += np.array(inner.sums or 0) * _WEIGHTS.uniform(0.7, 1.3)
        elif depth < MOST_DEPTH:
            self._parts(value, depth + 1)

    def _parts(self, value: Any, depth: int) -> None:
        if isinstance(value, pd.DataFrame):
            for part in (value.columns, value.index, *(c.array for _, c in value.items())):
                self.read(part, depth)
        elif isinstance(value, pd.Series):
            self.read([value.index, value.array], depth)
        elif isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
            self._array(np.asarray(value), depth)
        elif isinstance(value, Mapping):
            self.read([list(value.keys()), list(value.values())], depth - 1)
        elif isinstance(value, range):
            self._exact(value)
        elif isinstance(value, list | tuple | set | frozenset):
            self._exact(f"[{len(value)}")
            for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
                self.read(item, depth)
        elif isinstance(value, numbers.Complex):
            self.read([value.real, value.imag], depth)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            self.read([getattr(value, f.name, None) for f in dataclasses.fields(value)], depth)

    def _array(self, array: Any, depth: int) -> None:
        self._exact(array.shape)
        items = array.ravel()
        if items.dtype.kind == "f":
            self._add(items)
        elif items.dtype.kind in "iub":
            self.digest.update(np.ascontiguousarray(items, "<i8").data)
        elif items.dtype.kind in "mM":  # Versions of pandas differ in the unit that they choose.
            self.digest.update(items.astype(f"<{items.dtype.kind}8[us]").tobytes())
        elif pd.api.types.infer_dtype(items) == "string":
            codes, words = pd.factorize(items)
            self._array(codes, depth)
            self._exact("\0".join(words))
        elif depth < MOST_DEPTH and set(map(type, items)) == {pd.Interval}:
            # As `read` would, but `pd.cut` repeats a few objects, which are slow to print.
            bands = dict(zip(map(id, items), items, strict=True))
            names = {key: str(band) for key, band in bands.items()}
            self._exact("\0".join([f"[{len(items)}", *map(names.__getitem__, map(id, items))]))
        else:
            self.read(items.tolist(), depth)

    def flush(self) -> None:
        self._add(np.array(self._waiting))

    def _add(self, items: Any) -> None:
        for start in range(0, len(items), _CHUNK):
            part = items[start : start + _CHUNK].astype(float)
            if len(odd := np.flatnonzero(~np.isfinite(part))):
                self.digest.update((odd + self.decimals).astype("<i8").tobytes())
                self.digest.update(np.nan_to_num(part[odd]).astype("<f8").tobytes())
                part[odd] = 0
            weights = _WEIGHTS.uniform(-0.3, 0.3, len(part))
            weights += np.copysign(1, weights)
            scaled = np.arcsinh(part.clip(-1e300, 1e300) * (RELATIVE / ABSOLUTE))
            turns = (self.decimals + np.arange(len(part))) % SUMS
            self.sums += np.bincount(turns, weights * scaled, SUMS)
            self.decimals += len(part)

    def _exact(self, value: object) -> None:
        self.digest.update(f"{value}\0".encode(errors="backslashreplace"))
