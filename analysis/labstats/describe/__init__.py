"""A first look at data: summaries, histograms and densities."""

from ._distributions import (
    Breaks,
    Density,
    Histogram,
    bandwidth,
    bin_edges,
    bin_of,
    density,
    histogram,
)
from ._summary import Summary, correlated_pairs, summarise

__all__ = [
    "Breaks",
    "Density",
    "Histogram",
    "Summary",
    "bandwidth",
    "bin_edges",
    "bin_of",
    "correlated_pairs",
    "density",
    "histogram",
    "summarise",
]
