"""R's default random stream: Mersenne Twister, rejection sampling and normals by inversion."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import DataError, whole_number

_LARGEST_SEED = 2**31 - 1
# Past this many items R draws a small sample by rejecting repeats instead of shuffling.
_HUGE_POPULATION = 10**7


class RRandom:
    """The numbers that R draws after `set.seed(seed)`. Each call continues the stream.

    >>> RRandom(5).sample(10, 6, replace=True)
    array([2, 9, 9, 9, 5, 7])
    """

    def __init__(self, seed: int) -> None:
        self.seed = whole_number(seed, "seed", -_LARGEST_SEED)
        if self.seed > _LARGEST_SEED:
            raise DataError(f"seed must be at most {_LARGEST_SEED}, as in R; it is {seed}.")
        word, words = self.seed, []
        for _ in range(51 + 624):
            word = (69069 * word + 1) % 2**32
            words.append(word)
        self._twister = np.random.MT19937(0)
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(words[51:], dtype=np.uint32), "pos": 624},
        }
        # Rejection sampling looks ahead; what it did not use waits here.
        self._ahead: NDArray[np.int64] = np.empty(0, dtype=np.int64)

    def __repr__(self) -> str:
        return f"RRandom({self.seed})"

    def uniform(self, n: int, low: float = 0.0, high: float = 1.0) -> NDArray[np.float64]:
        """R's `runif(n, low, high)`."""
        n = whole_number(n, "n", 0)
        if not low <= high:
            raise DataError(f"low ({low}) must not exceed high ({high}).")
        if low == high:
            return np.full(n, float(low))
        words = self._peek(n)
        self._skip(n)
        # R never returns exactly 0.
        return low + (high - low) * np.maximum(words / 2**32, 0.5 / (2**32 - 1))

    def normal(self, n: int, mean: float = 0.0, sd: float = 1.0) -> NDArray[np.float64]:
        """R's `rnorm(n, mean, sd)`."""
        from scipy.special import ndtri

        n = whole_number(n, "n", 0)
        if not sd >= 0:
            raise DataError(f"sd must not be negative; it is {sd}.")
        if sd == 0:
            return np.full(n, float(mean))
        # One uniform is too coarse for the tails, so R joins two.
        coarse, fine = self.uniform(2 * n).reshape(n, 2).T
        return np.asarray(mean + sd * ndtri((np.floor(2**27 * coarse) + fine) / 2**27))

    def sample(
        self, n_or_items: int | ArrayLike, size: int | None = None, replace: bool = False
    ) -> NDArray[Any]:
        """R's `sample`: draws from 1, ..., n or from the items; without `size`, all of them."""
        items = None
        if isinstance(n_or_items, Real):
            n = whole_number(n_or_items, "n", 0)
        else:
            items = np.asarray(n_or_items)
            if items.ndim != 1:
                raise DataError("sample draws from a whole number or from a flat list of items.")
            n = len(items)
        size = n if size is None else whole_number(size, "size", 0)
        if size > n and (n == 0 or not replace):
            remedy = " without replacement; pass replace=True" if n else ""
            raise DataError(f"Cannot draw {size} from {n} items{remedy}.")
        if replace:
            chosen = self._with_replacement(n, size)
        elif n > _HUGE_POPULATION and size <= n / 2:
            chosen = self._rejecting_repeats(n, size)
        else:
            chosen = self._without_replacement(n, size)
        return chosen + 1 if items is None else items[chosen]

    def _peek(self, count: int) -> NDArray[np.int64]:
        if count > len(self._ahead):
            fresh = self._twister.random_raw(count - len(self._ahead) + 256)
            self._ahead = np.concatenate([self._ahead, fresh.astype(np.int64)])
        return self._ahead[:count]

    def _skip(self, count: int) -> None:
        self._ahead = self._ahead[count:]

    def _candidates(self, bound: int, count: int) -> tuple[NDArray[np.int64], int]:
        """The next tries at an index below `bound`, and how many words each one uses up."""
        bits = (bound - 1).bit_length()
        width = bits // 16 + 1
        joined = np.zeros(count, dtype=np.int64)
        for chunk in (self._peek(count * width) >> 16).reshape(count, width).T:
            joined = (joined << 16) | chunk
        return joined & ((1 << bits) - 1), width

    def _with_replacement(self, n: int, size: int) -> NDArray[np.int64]:
        chosen = np.empty(0, dtype=np.int64)
        while wanted := size - len(chosen):
            tries, width = self._candidates(n, wanted)
            self._skip(wanted * width)
            chosen = np.concatenate([chosen, tries[tries < n]])
        return chosen

    def _rejecting_repeats(self, n: int, size: int) -> NDArray[np.int64]:
        chosen: dict[int, None] = {}
        while wanted := size - len(chosen):
            chosen.update(dict.fromkeys(self._with_replacement(n, wanted).tolist()))
        return np.array(list(chosen), dtype=np.int64)

    def _without_replacement(self, n: int, size: int) -> NDArray[np.int64]:
        moved: dict[int, int] = {}  # the last item fills the slot of each one drawn
        chosen: list[int] = []
        while wanted := size - len(chosen):
            # Take no more tries than are sure to be needed at the present number of bits.
            count = min(wanted, n - (1 << (n - 1).bit_length()) // 2)
            tries, width = self._candidates(n, count)
            self._skip(count * width)
            for slot in tries.tolist():
                if slot < n:
                    n -= 1
                    chosen.append(moved.get(slot, slot))
                    moved[slot] = moved.pop(n, n)
        return np.array(chosen, dtype=np.int64)
