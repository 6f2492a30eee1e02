"""A notebook's answers: giving them, keeping them in the saved file, and comparing them."""

from ._records import Given, records_in, stamp_of, stamps_in
from ._sheet import AnswerSheet, sealed, understood
from ._values import Answer, Grid, as_answer, is_right, tolerance_for, written

__all__ = [
    "Answer",
    "AnswerSheet",
    "Given",
    "Grid",
    "as_answer",
    "is_right",
    "records_in",
    "sealed",
    "stamp_of",
    "stamps_in",
    "tolerance_for",
    "understood",
    "written",
]
