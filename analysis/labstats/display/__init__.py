"""How results show themselves."""

from ._digits import aligned, as_text, narrow, p_value, shorten, significant
from ._displayed import Displayed, Part
from ._notes import aliased_note, dropped_note, fold_names, separated_folds_note

__all__ = [
    "Displayed",
    "Part",
    "aliased_note",
    "aligned",
    "as_text",
    "dropped_note",
    "fold_names",
    "narrow",
    "p_value",
    "separated_folds_note",
    "shorten",
    "significant",
]
