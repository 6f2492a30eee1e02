"""The file being read, the caller's options, and messages that name the place."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import DataError, warn

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MISSING = ("NA", "#N/A")


@dataclass(frozen=True)
class Source:
    path: Path
    as_text: bool
    text: frozenset[str]
    missing: frozenset[str]
    header: int | None
    """A line number; 0 for no header; None to find it."""
    skip: frozenset[int]
    separator: str | None
    decimal: str | None
    dayfirst: bool | None
    last_year: int | None
    encoding: str | None
    sheet: str | None

    def reads_cells_of(self, column: str) -> bool:
        """Whether even numbers need their spelling: as text, or as missing values such as -999."""
        return self.as_text or column in self.text or not self.missing <= {"", *MISSING}

    def error(self, message: str, line: int | None = None) -> DataError:
        return DataError(self._placed(message, line))

    def warn(self, message: str, line: int | None = None) -> None:
        warn(self._placed(message, line))

    def check_size(self, size: int, limit: int = MAX_BYTES) -> None:
        if size > limit:
            raise self.error(
                f"it holds {size / 1e9:,.1f} GB; the limit is {limit / 1e9:g} GB. "
                "Use a sample of the rows, or fewer columns."
            )

    def check_rows(self, rows: int) -> None:
        if rows > MAX_ROWS:
            raise self.error(f"it has {rows:,} rows; the limit is {MAX_ROWS:,}. Use a sample.")

    def _placed(self, message: str, line: int | None) -> str:
        return f"{self.path}{'' if line is None else f', line {line}'}: {message}"
