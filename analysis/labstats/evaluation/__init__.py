"""Judging predictions: confusion matrices, costs, ROC curves and cross-validation."""

from ._confusion import Confusion, confusion
from ._costs import CostFunction, as_cost, asymmetric_cost, auc, squared_error, symmetric_cost
from ._cross_validate import CrossValidation, Split, cross_validate, folds
from ._cv_glm import CrossValidatedCost, cv_glm
from ._roc import Roc, roc

__all__ = [
    "Confusion",
    "CostFunction",
    "CrossValidatedCost",
    "CrossValidation",
    "Roc",
    "Split",
    "as_cost",
    "asymmetric_cost",
    "auc",
    "confusion",
    "cross_validate",
    "cv_glm",
    "folds",
    "roc",
    "squared_error",
    "symmetric_cost",
]
