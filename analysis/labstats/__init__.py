"""Statistics for teaching, with R's conventions and R's digits.

Each name is imported on first use, so that a script pays only for the libraries it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import plots as plots
    from .confusion_matrix import Confusion as Confusion
    from .confusion_matrix import confusion as confusion
    from .costs import asymmetric_cost as asymmetric_cost
    from .costs import auc as auc
    from .costs import squared_error as squared_error
    from .costs import symmetric_cost as symmetric_cost
    from .cv_logistic import CrossValidatedCost as CrossValidatedCost
    from .cv_logistic import cv_glm as cv_glm
    from .cv_selection import CrossValidatedSubsets as CrossValidatedSubsets
    from .cv_selection import cv_subsets as cv_subsets
    from .discriminant import LdaFit as LdaFit
    from .discriminant import QdaFit as QdaFit
    from .discriminant import lda as lda
    from .discriminant import qda as qda
    from .distributions import Density as Density
    from .distributions import Histogram as Histogram
    from .distributions import bandwidth as bandwidth
    from .distributions import density as density
    from .distributions import histogram as histogram
    from .errors import DataError as DataError
    from .errors import DataWarning as DataWarning
    from .estimators import LDA as LDA
    from .estimators import QDA as QDA
    from .logistic_model import LogisticFit as LogisticFit
    from .logistic_model import logistic as logistic
    from .neighbours import KnnFit as KnnFit
    from .neighbours import knn as knn
    from .reading import read_table as read_table
    from .roc_curve import Roc as Roc
    from .roc_curve import roc as roc
    from .rrandom import RRandom as RRandom
    from .subsets import Subsets as Subsets
    from .subsets import best_subset as best_subset
    from .subsets import stepwise as stepwise
    from .summaries import Summary as Summary
    from .summaries import correlated_pairs as correlated_pairs
    from .summaries import summarise as summarise
    from .validation import CrossValidation as CrossValidation
    from .validation import cross_validate as cross_validate
    from .validation import folds as folds

# No module may share a name with an export: importing it would replace the export.
_EXPORTS = {
    "confusion_matrix": ["Confusion", "confusion"],
    "costs": ["asymmetric_cost", "auc", "squared_error", "symmetric_cost"],
    "cv_logistic": ["CrossValidatedCost", "cv_glm"],
    "cv_selection": ["CrossValidatedSubsets", "cv_subsets"],
    "discriminant": ["LdaFit", "QdaFit", "lda", "qda"],
    "distributions": ["Density", "Histogram", "bandwidth", "density", "histogram"],
    "errors": ["DataError", "DataWarning"],
    "estimators": ["LDA", "QDA"],
    "logistic_model": ["LogisticFit", "logistic"],
    "neighbours": ["KnnFit", "knn"],
    "reading": ["read_table"],
    "roc_curve": ["Roc", "roc"],
    "rrandom": ["RRandom"],
    "subsets": ["Subsets", "best_subset", "stepwise"],
    "summaries": ["Summary", "correlated_pairs", "summarise"],
    "validation": ["CrossValidation", "cross_validate", "folds"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # hidden from type checkers, so that they still catch a misspelt name
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name == "plots":
            return import_module(".plots", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULE_OF})
