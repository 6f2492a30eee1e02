"""Turning columns of cells into numbers, dates, booleans or text."""

import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError
from ._cells import (
    EXACT,
    SPREADSHEET_ERROR,
    Number,
    clean,
    is_blank,
    is_padded,
    number,
    proven_marks,
    text_of,
)
from ._dates import looks_like_a_date, readings, up_to
from ._source import Source

# A column with no more whole numbers than this, such as 0, 1, 2 and "3+", may be codes.
_FEW_CODES = 10
# So many cells, spread over a column, show whether it is worth reading them all as numbers.
_GLANCE = 200
_MOST_LEVELS = 100
_BOOLEANS = ("true", "false")


class Column:
    """A column's cells, which are text or numbers. Each distinct cell is looked at once."""

    def __init__(
        self, name: str, cells: pd.Series, source: Source, line_of: Callable[[int], int]
    ) -> None:
        self.name, self.source, self._line_of = name, source, line_of
        self._index = cells.index
        self.codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
        self.texts = [clean(text_of(c)) for c in distinct]
        self._cells = distinct
        self.present = [i for i, text in enumerate(self.texts) if text not in source.missing]

    @cached_property
    def _valued(self) -> list[int]:
        """The distinct cells, without those that would mean "no value" among numbers."""
        return [i for i in self.present if not is_blank(self.texts[i])]

    def _number(self, place: int) -> Number | None:
        if not isinstance(self._cells[place], str):
            return Number(dict.fromkeys(".,", str(self._cells[place])))
        return number(self.texts[place])

    @cached_property
    def numbers(self) -> dict[int, Number | None]:
        """What each distinct cell reads as; empty for a column that is plainly not numeric."""
        spread = {int(i) for i in self.codes[:: len(self.codes) // _GLANCE + 1] if i >= 0}
        if len(spread) > _GLANCE / 4 and not any(map(self._number, spread)):
            return {}
        return {i: self._number(i) for i in self._valued}

    def marks(self) -> set[str]:
        """The decimal marks that this column proves, if it is one of numbers."""
        return proven_marks(list(self.numbers.values())) if all(self.numbers.values()) else set()

    def as_text(self) -> pd.Series:
        if self.source.as_text:
            return self._spread(pd.Series([*self.texts, ""]))
        return self._spread(self._only(self.present, [self.texts[i] for i in self.present]))

    def typed(self, file_marks: set[str]) -> pd.Series:
        """The column as what it holds. `file_marks` are the decimal marks that others prove."""
        if not self.present:
            return self._spread(self._only([], np.empty(0)))
        words = [i for i, found in self.numbers.items() if found is None]
        if self.numbers and not words:
            return self._as_numbers(file_marks)
        if (other := self._as_booleans_or_dates()) is not None:
            return other
        if words:
            self._report_words(words)
        self._report_spellings()
        return self.as_text()

    def _as_booleans_or_dates(self) -> pd.Series | None:
        first = next((self.texts[i] for i in self.present if not is_blank(self.texts[i])), "")
        if first.lower() not in _BOOLEANS and not looks_like_a_date(first):
            return None
        texts = [self.texts[i] for i in self._valued]
        if all(text.lower() in _BOOLEANS for text in texts):
            flags = pd.array([text.lower() == "true" for text in texts], dtype="boolean")
            column = self._spread(self._only(self._valued, flags))
            return column if column.hasnans else column.astype(bool)
        ways, two_digits = readings(texts, self.source.dayfirst)
        if len(ways) > 1:
            self._warn(
                self._valued[(ways[0] != ways[1]).argmax()],
                "which may have the day or the month first, so it stays text. Pass dayfirst=True "
                "or dayfirst=False.",
            )
        if len(ways) != 1:
            return None
        year = self.source.last_year or date.today().year
        dates = up_to(ways[0], year) if two_digits else ways[0]
        if not self.source.last_year and (moved := dates != ways[0]).any():
            self._warn(
                self._valued[moved.argmax()],
                f"read as in {dates[moved][0].year}, which is not in the future. Pass "
                f"last_year={year} to confirm that, or the latest year that two digits may mean.",
            )
        return self._spread(self._only(self._valued, dates))

    def _as_numbers(self, file_marks: set[str]) -> pd.Series:
        numbers = {i: found for i, found in self.numbers.items() if found}
        texts = [self.texts[i] for i in numbers]
        if any(map(is_padded, texts)) or all(text.startswith("(") for text in texts):
            return self.as_text()
        # Accounting formats show 0 without its unit.
        units = {n.unit: i for i, n in numbers.items() if n.unit or self.texts[i].strip("0.,")}
        if len(units) > 1:
            one, other = list(units.values())[:2]
            raise self._error(
                other,
                f"but also {self.texts[one]!r}. Use one unit, or pass text={[self.name]!r}.",
            )
        mark = self._decimal_mark(numbers, file_marks)
        spelt = [found.readings[mark] for found in numbers.values()]
        values: Any = np.array(spelt, dtype=float)
        whole = all(text.lstrip("-").isdigit() for text in spelt)
        complete = len(numbers) == len(self.texts) and self.codes.min() >= 0
        if whole and complete and np.abs(values).max() < 2**63:
            return self._spread(pd.Series([*map(int, spelt), 0], dtype=np.int64))
        if whole and np.abs(values).max() >= EXACT:
            return self.as_text()  # identifiers, whose last digits a float would lose
        if errors := [i for i in self.present if SPREADSHEET_ERROR.fullmatch(self.texts[i])]:
            self._warn(errors[0], "a spreadsheet error. Such cells are read as missing.")
        return self._spread(self._only(list(numbers), values))

    def _decimal_mark(self, numbers: dict[int, Number], file_marks: set[str]) -> str:
        proven = (min(found.readings) for found in numbers.values() if len(found.readings) == 1)
        if mark := self.source.decimal or next(proven, None):
            for i, found in numbers.items():
                if mark not in found.readings:
                    raise self._error(
                        i,
                        f"but its decimal mark is {mark!r}. Correct the cell, or pass "
                        f"text={[self.name]!r}.",
                    )
            return mark
        unclear = next((i for i, found in numbers.items() if found.ambiguous), None)
        if unclear is None or len(file_marks) == 1:
            return min(file_marks, default=".")
        ways = numbers[unclear].readings
        raise self._error(
            unclear,
            f"which is {ways['.']} if you pass decimal='.', and {ways[',']} with decimal=','.",
        )

    def _report_words(self, words: list[int]) -> None:
        """Words among numbers are more often slips than a sign that the column is text."""
        counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]
        strays, cells = counts[words].sum(), counts[list(self.numbers)].sum()
        if 2 * strays >= cells:
            return
        numbers = [self.texts[i] for i, found in self.numbers.items() if found]
        whole = all(text.isdigit() for text in numbers)
        codes = (whole and len(numbers) <= _FEW_CODES) or any(map(is_padded, numbers))
        markers = [*sorted(self.source.missing - {""}), self.texts[words[0]]]
        remedy = (
            f"Correct the cell, or pass missing={markers!r} to read it as missing, "
            f"skip={self._line(words[0])} to leave out the line, or text={[self.name]!r} for text."
        )
        if strays <= max(1, cells / 10) and not codes:
            raise self._error(words[0], f"among numbers. {remedy}")
        self._warn(words[0], f"among numbers, so it stays text. {remedy}")

    def _report_spellings(self) -> None:
        """In a column of categories, "Up" and "up." are rarely meant as two."""
        if len(self.present) > min(_MOST_LEVELS, len(self.codes) / 2):
            return
        seen: dict[str, str] = {}
        for place in self.present:
            text = self.texts[place]
            key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
            if (first := seen.setdefault(key, text)) != text:
                self._warn(
                    place,
                    f"but also {first!r}; they count as different. Correct the cell, or pass "
                    f"text={[self.name]!r} to confirm that.",
                )
                return

    def _only(self, places: list[int], values: Any) -> pd.Series:
        """A value for each distinct cell and for an empty one: missing, except at `places`."""
        return pd.Series(values, index=places).reindex(range(len(self.texts) + 1))

    def _spread(self, distinct: pd.Series) -> pd.Series:
        return pd.Series(distinct.array.take(self.codes), index=self._index)

    def _line(self, place: int) -> int:
        return self._line_of(self._index[(self.codes == place).argmax()])

    def _error(self, place: int, rest: str) -> DataError:
        return self.source.error(self._about(place, rest), self._line(place))

    def _warn(self, place: int, rest: str) -> None:
        self.source.warn(self._about(place, rest), self._line(place))

    def _about(self, place: int, rest: str) -> str:
        return f"the column {self.name!r} has {self.texts[place]!r}, {rest}"
