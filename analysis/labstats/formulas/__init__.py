"""From a formula and a table, or from plain columns, to the numbers that are analysed."""

from ._aliasing import (
    ALIAS_TOLERANCE,
    WELL_CONDITIONED,
    independent_columns,
    orthonormal,
    scale,
    triangle,
)
from ._classes import exceeds, labels, proportion
from ._columns import as_series, complete, name_of, numbers, numeric_columns, sample
from ._design import Design, build_design, complete_rows
from ._levels import factorize
from ._parse import no_such_column, quote

__all__ = [
    "ALIAS_TOLERANCE",
    "WELL_CONDITIONED",
    "Design",
    "as_series",
    "build_design",
    "complete",
    "complete_rows",
    "exceeds",
    "factorize",
    "independent_columns",
    "labels",
    "name_of",
    "no_such_column",
    "numbers",
    "numeric_columns",
    "orthonormal",
    "proportion",
    "quote",
    "sample",
    "scale",
    "triangle",
]
