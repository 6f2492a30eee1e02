"""How many rows go where, so that the lab runs in good time and with any seed."""

from dataclasses import dataclass
from math import ceil

TEST_SHARE = 0.3
FEWEST_ROWS = 20
FEWEST_IN_CLASS = 6
# Searches and neighbours use a sample of a long table: this many rows, or more for a rare class.
SAMPLE_ROWS = 10_000
SAMPLE_OF_CLASS = 30
MOST_NEIGHBOUR_ROWS = 30_000
# The chance, for one seed, that a level of a category misses all folds but one.
RISK = 1e-5


@dataclass(frozen=True)
class Sizes:
    rows: int
    rarer: int  # Rows of the rarest class. For a number, all of them.
    most_folds: int = 10

    @property
    def training(self) -> int:
        return self.rows - ceil(TEST_SHARE * self.rows)

    @property
    def tuning(self) -> int:
        """The training rows that cross-validation uses."""
        wanted = max(SAMPLE_ROWS, ceil(SAMPLE_OF_CLASS * self.rows / self.rarer / 1000) * 1000)
        return wanted if 1.5 * wanted < self.training else self.training

    @property
    def sampled(self) -> bool:
        return self.tuning < self.training

    @property
    def folds(self) -> int:
        """Fewer, if some would otherwise lack the rarest class."""
        return min(self.most_folds, self.rarer * self.tuning // self.rows)

    @property
    def neighbours(self) -> list[int]:
        """The values of k to try; none if that would take too long."""
        if self.tuning > MOST_NEIGHBOUR_ROWS:
            return []
        tried = (1, 3, 5, 9, 15, 25) if self.tuning < 300 else (1, 5, 15, 45, 135)
        return [k for k in tried if k <= self.tuning / 2]

    @property
    def fewest_in_level(self) -> int:
        """A model cannot predict a level that it never saw, so each must reach two folds."""
        return self._never_all_among(self.rows - self.tuning + ceil(self.tuning / self.folds))

    @property
    def fewest_in_training(self) -> int:
        """So many rows are never all test rows."""
        return self._never_all_among(self.rows - self.training)

    @property
    def fewest_in_one_split(self) -> int:
        """The same at ten times the risk, for labs that can do without a level in a fold."""
        return self._never_all_among(self.rows - self.training, 0.1)

    def _never_all_among(self, drawn: int, times: float | None = None) -> int:
        count, risk = 0, times or float(self.folds)
        while risk > RISK:
            risk *= (drawn - count) / (self.rows - count)
            count += 1
        return count
