"""read_table beside the usual reader of each kind of file, on the credit table and ten times it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars
import pyreadstat
import rdata

import labstats

from .timing import DATA, Row, seconds

# How each is written, and the peer. openpyxl is the default engine of pandas 2 and 3.
KINDS: dict[str, tuple[Callable[[pd.DataFrame, Path], object], Callable[[Any], object]]] = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "xlsx": (
        partial(pd.DataFrame.to_excel, index=False),
        partial(pd.read_excel, engine="openpyxl"),
    ),
    "sav": (pyreadstat.write_sav, pd.read_spss),
    "dta": (partial(pd.DataFrame.to_stata, write_index=False), pd.read_stata),
    "rds": (lambda table, path: rdata.write_rds(path, table), rdata.read_rds),
    "parquet": (
        lambda table, path: polars.DataFrame(
            {n: c.to_numpy() for n, c in table.items()}
        ).write_parquet(path),
        polars.read_parquet,
    ),
}


def measure(scratch: Path) -> Iterator[Row]:
    credit = pd.read_csv(DATA / "credit_default.csv").rename(columns=lambda n: n.replace(".", "_"))
    for kind, (write, peer) in KINDS.items():
        for copies, times in ((1, 3), (10, 1)):
            table = pd.concat([credit] * copies, ignore_index=True)
            write(table, path := scratch / f"credit.{kind}")
            ours, theirs = (
                seconds(partial(read, path), times) for read in (labstats.read_table, peer)
            )
            target = 5 if kind == "xlsx" else None
            yield Row(f"read_table, {len(table):,} rows as .{kind}", ours, theirs, target)
