"""Choosing a logistic regression's predictors, exactly or a step at a time."""

from ._cv_subsets import CrossValidatedSubsets, cv_subsets
from ._subsets import Subsets, best_subset, stepwise

__all__ = ["CrossValidatedSubsets", "Subsets", "best_subset", "cv_subsets", "stepwise"]
