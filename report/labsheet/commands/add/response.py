"""What is to be predicted: a number, one of two classes, or one of several."""

from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal

import numpy as np
import pandas as pd

from labsheet.errors import error
from labstats.formulas import factorize

from .columns import is_date
from .sizes import FEWEST_IN_CLASS
from .table import as_numbers, as_seen, quoted

# Each names a folder of texts.
Kind = Literal["number", "two-classes", "several-classes"]
NUMBER: Final = "number"
TWO: Final = "two-classes"
SEVERAL: Final = "several-classes"

MOST_CLASSES = 30
# So few whole numbers are taken for classes. Those lose only an order, where codes taken for
# numbers would make nonsense.
MOST_CODES = 10
# The classes that are too rare to keep may hold this share of the rows.
RARE_SHARE = 0.2


@dataclass(frozen=True)
class Response:
    name: str
    kind: Kind
    classes: list[Any] = field(default_factory=list)  # Of two, the event is the second.
    rare: list[Any] = field(default_factory=list)  # Classes whose rows are left out.
    guessed: bool = False  # Whether the user may have meant the other event, or another kind.

    def without_rare(self, codes: pd.Series) -> "Response":
        """Without the classes that have too few of these rows, if several remain."""
        if self.kind != SEVERAL:
            return self
        counts = np.bincount(codes, minlength=len(self.classes))
        kept = [c for c, n in zip(self.classes, counts, strict=True) if n >= FEWEST_IN_CLASS]
        rare = [*self.rare, *(level for level in self.classes if level not in kept)]
        return replace(self, classes=kept, rare=rare) if len(kept) > 2 else self


def response_of(column: pd.Series, event: str | None, number: bool, category: bool) -> Response:
    """`number` and `category` are whether the user named it as one."""
    name, column = str(column.name), column.dropna()
    codes, levels = factorize(column.astype(str) if needs_text(column) else column)
    classes = [int(v) if isinstance(v, float) and v.is_integer() else v for v in levels]
    if len(classes) < 2:
        found = f"has only one value, {quoted(classes)}" if classes else "is empty"
        raise error(f"`{name}` {found}, so there is nothing to predict. Choose another --response.")
    if len(classes) == 2 and not number:
        return Response(name, TWO, _event_last(name, classes, event), guessed=event is None)
    if event is not None:
        raise error(
            f"--event is for two classes, and `{name}` has {len(classes):,} values: "
            f"{quoted(classes, 6)}. If some mean a missing value, name them with --missing."
        )
    if column.dtype.kind in "mM" or (column.dtype.kind == "O" and not category and is_date(column)):
        raise error(f"`{name}` holds dates or times. Make a column of numbers or classes from it.")
    counts, numeric = np.bincount(codes), column.dtype.kind in "iuf"
    fault = _fault_as_classes(classes, counts)
    whole = numeric and bool((column % 1 == 0).all())
    like_codes = whole and len(classes) <= MOST_CODES and not fault
    if number or (numeric and not category and not like_codes):
        as_numbers(column)
        return Response(name, NUMBER, guessed=not number and len(classes) <= 2 * MOST_CODES)
    if fault:
        raise error(f"`{name}` cannot be predicted as classes. {fault}")
    return Response(name, SEVERAL, classes, guessed=numeric and not category).without_rare(
        pd.Series(codes)
    )


def needs_text(column: pd.Series) -> bool:
    """Whether classes must become text to be labels: True would be a mask, and 0.5 a measure."""
    values = column.dropna().astype(object)
    kind = pd.api.types.infer_dtype(values)
    if kind == "floating":
        return values.nunique() > 2 and not all(value.is_integer() for value in values.unique())
    return kind not in ("string", "integer")


def _fault_as_classes(classes: list[Any], counts: Any) -> str:
    common = counts >= FEWEST_IN_CLASS
    rare = [level for level, kept in zip(classes, common, strict=True) if not kept]
    spellings = pd.Series([as_seen(str(level)).casefold() for level in classes])
    twins = np.flatnonzero(spellings.duplicated(keep=False))
    # Short names, such as the genotypes AA and Aa, may well differ by their capitals alone.
    if len(twins) and (spellings.nunique() == 2 or spellings[twins].str.len().max() > 2):
        found = quoted([classes[place] for place in twins], 6)
        return f"{found} differ only in capitals or spaces: spell each class one way in the file."
    if common.sum() > MOST_CLASSES or counts[~common].sum() > RARE_SHARE * counts.sum():
        return (
            f"It has {len(classes):,} values: {quoted(classes, 6)}. A lab takes up to "
            f"{MOST_CLASSES} classes, each with {FEWEST_IN_CLASS} rows or more. Merge some in the "
            "file or, if they are numbers, name the column with --number."
        )
    if common.sum() < 3:
        return (
            f"There are fewer than {FEWEST_IN_CLASS} rows of {quoted(rare)}. To leave out the rows "
            "of such a value, name it with --missing."
        )
    return ""


def _event_last(name: str, classes: list[Any], event: str | None) -> list[Any]:
    if event is None:
        return classes
    for spelt in (str, lambda value: as_seen(str(value)).casefold().removesuffix(".0")):
        named = [spelt(level) == spelt(event) for level in classes]
        if sum(named) == 1:
            return classes if named[1] else classes[::-1]
    raise error(f"`{event}` is not a value of `{name}`. Its values are {quoted(classes)}.")
