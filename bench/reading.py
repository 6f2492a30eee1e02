"""read_table beside pandas' own readers, on the credit table."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import process_time

import pandas as pd

import labstats

from .timing import DATA, Row, seconds


def measure(scratch: Path) -> Iterator[Row]:
    credit = pd.read_csv(DATA / "credit_default.csv")
    credit.to_excel(book := scratch / "credit.xlsx", index=False)
    jobs: list[tuple[Path, Callable[[Path], object], float | None]] = [
        (book, partial(pd.read_excel, engine="openpyxl"), 5),  # The default of pandas 2 and 3.
        (DATA / "credit_default.csv", pd.read_csv, None),
    ]
    for path, peer, target in jobs:
        both = [partial(reader, path) for reader in (labstats.read_table, peer)]
        ours, theirs = (seconds(job, 3) for job in both)
        our_cpu, their_cpu = (seconds(job, 3, clock=process_time) for job in both)
        note = f"CPU time {our_cpu:.3f} s and {their_cpu:.3f} s, {their_cpu / our_cpu:.2f}x"
        yield Row(f"read_table, {len(credit):,} rows as {path.suffix}", ours, theirs, target, note)
