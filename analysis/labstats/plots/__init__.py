"""The figures of a classification course, sized for a page and legible without colour.

Each function takes plain columns or tables and returns its Figure. Those with one panel draw on
`ax` when it is given. A Series' name becomes its axis label, and stays plain text.
"""

from ._appearance import COLOURS, HATCHES, LINE_STYLES, MARKERS, style
from ._by_class import densities, histograms, scatter, scores
from ._curves import cost_curve, criteria, roc_curves
from ._joint import joint_histogram
from ._matrices import correlations, pairs

__all__ = [
    "COLOURS",
    "HATCHES",
    "LINE_STYLES",
    "MARKERS",
    "correlations",
    "cost_curve",
    "criteria",
    "densities",
    "histograms",
    "joint_histogram",
    "pairs",
    "roc_curves",
    "scatter",
    "scores",
    "style",
]
