"""What an answer can be, and when two agree. Notebook and marker go by these same rules."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

MOST_CELLS = 400
MOST_LETTERS = 2_000

Cell = int | float | str | None


@dataclass(frozen=True)
class Grid:
    """A small table. A list is one column, and so is a table of one row."""

    cells: tuple[tuple[Cell, ...], ...]
    rows: tuple[str, ...] = ()  # The labels, if there are any.
    columns: tuple[str, ...] = ()

    def __str__(self) -> str:
        return written(self)

    def plain(self) -> Any:
        """As lists and dictionaries, from which `as_answer` makes it again."""

        def column(cells: Iterable[Cell]) -> Any:
            return dict(zip(self.rows, cells, strict=True)) if self.rows else list(cells)

        down = [column(cells) for cells in zip(*self.cells, strict=True)]
        if self.columns:
            return dict(zip(self.columns, down, strict=True))
        if len(down) == 1:
            return down[0]
        return [list(row) for row in self.cells]


Answer = int | float | str | Grid


def as_answer(value: Any) -> Answer:
    """Raises ValueError for what is no number, text, or small array or table of them."""
    if not _is_several(value):
        if (cell := _cell(value)) is None:
            raise ValueError("it is missing")
        return cell
    labels, items = _labelled(value)
    if not any(map(_is_several, items)):
        grid = Grid(tuple((_cell(item),) for item in items), labels)
    else:
        inner = [_labelled(item) for item in items]
        if len({(names, len(cells)) for names, cells in inner}) > 1:
            raise ValueError("its rows or columns do not match each other")
        grid = Grid(tuple(tuple(map(_cell, cells)) for _, cells in inner), labels, inner[0][0])
        grid = _turned(grid) if labels else grid  # As in pandas, a mapping is of columns.
    if not 0 < sum(map(len, grid.cells)) <= MOST_CELLS:
        raise ValueError(f"it must have from 1 to {MOST_CELLS} cells")
    grid = _turned(grid) if len(grid.cells) == 1 else grid
    if len(grid.cells[0]) > 1:
        return grid
    return Grid(grid.cells, grid.rows) if len(grid.cells) > 1 else as_answer(grid.cells[0][0])


def tolerance_for(answer: float) -> float:
    """A whole number must be exact, and any other right to three significant digits."""
    if isinstance(answer, int) or not answer:
        return 0
    return float(0.5 * 10 ** (math.floor(math.log10(abs(answer))) - 2))


def is_right(given: Answer, answer: Answer, tolerance: float | None) -> bool:
    """Labels that both have may be in any order. Otherwise cells are compared by position."""
    if not (isinstance(given, Grid) and isinstance(answer, Grid)):
        return _agrees(given, answer, tolerance, 0)
    if len(given.cells) != len(answer.cells) or len(given.cells[0]) != len(answer.cells[0]):
        return False
    down = _order(given.rows, answer.rows, len(answer.cells))
    across = _order(given.columns, answer.columns, len(answer.cells[0]))
    sizes = [abs(cell) for row in answer.cells for cell in row if isinstance(cell, float)]
    noise = 1e-12 * max(sizes, default=0)  # What should be zero differs from machine to machine.
    return all(
        _agrees(given.cells[row][column], cell, tolerance, noise)
        for row, cells in zip(down, answer.cells, strict=True)
        for column, cell in zip(across, cells, strict=True)
    )


def written(answer: Any) -> str:
    """On one line, to seven significant digits."""
    if isinstance(answer, Grid):
        return written(answer.plain())
    if isinstance(answer, dict):
        return "{" + ", ".join(f"{key}: {written(item)}" for key, item in answer.items()) + "}"
    if isinstance(answer, list):
        return "[" + ", ".join(map(written, answer)) + "]"
    return f"{answer + 0:.7g}" if isinstance(answer, float) else str(answer)


def _agrees(given: object, answer: object, tolerance: float | None, noise: float) -> bool:
    if not (isinstance(given, int | float) and isinstance(answer, int | float)):
        return given == answer
    allowed = tolerance_for(answer) if tolerance is None else tolerance
    return abs(given - answer) <= allowed + max(noise, 1e-12 * abs(answer))


def _order(given: Sequence[str], wanted: Sequence[str], count: int) -> Sequence[int]:
    if wanted and sorted(given) == sorted(wanted):
        return [given.index(label) for label in wanted]
    return range(count)


def _turned(grid: Grid) -> Grid:
    return Grid(tuple(zip(*grid.cells, strict=True)), grid.columns, grid.rows)


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    )


def _labelled(value: Any) -> tuple[tuple[str, ...], list[Any]]:
    if not _is_several(value):
        raise ValueError("its rows or columns do not match each other")
    if hasattr(value, "to_pandas"):  # polars and Arrow
        value = value.to_dict(as_series=False) if hasattr(value, "columns") else value.to_list()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if not (isinstance(value, Mapping) or hasattr(value, "items")):
        return (), list(islice(value, MOST_CELLS + 1))
    pairs = list(islice(value.items(), MOST_CELLS + 1))
    labels = tuple(str(label)[:MOST_LETTERS] for label, _ in pairs)
    return labels if len(set(labels)) == len(labels) else (), [item for _, item in pairs]


def _cell(value: Any) -> Cell:
    if _is_several(value):
        raise ValueError("it has more than two dimensions")
    value = value.item() if getattr(value, "ndim", 1) == 0 else value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, str | bool):
        return str(value)[:MOST_LETTERS]
    if not isinstance(value, numbers.Real | Decimal):
        raise ValueError(f"it is of type {type(value).__name__}")
    if isinstance(value, numbers.Integral):
        if abs(int(value)) > 10**300:
            raise ValueError("it is too large")
        return int(value)
    number = float(value)
    return None if math.isnan(number) else number if math.isfinite(number) else str(number)
