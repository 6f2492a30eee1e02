"""Statistics for teaching, with R's conventions and R's digits.

Each name is imported on first use, so that a script pays only for the libraries it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import plots as plots
    from .classifiers import KnnFit as KnnFit
    from .classifiers import LdaFit as LdaFit
    from .classifiers import QdaFit as QdaFit
    from .classifiers import knn as knn
    from .classifiers import lda as lda
    from .classifiers import qda as qda
    from .classifiers._estimators import LDA as LDA
    from .classifiers._estimators import QDA as QDA
    from .describe import Density as Density
    from .describe import Histogram as Histogram
    from .describe import Summary as Summary
    from .describe import bandwidth as bandwidth
    from .describe import correlated_pairs as correlated_pairs
    from .describe import density as density
    from .describe import histogram as histogram
    from .describe import summarise as summarise
    from .errors import DataError as DataError
    from .errors import DataWarning as DataWarning
    from .evaluation import Confusion as Confusion
    from .evaluation import CrossValidatedCost as CrossValidatedCost
    from .evaluation import CrossValidation as CrossValidation
    from .evaluation import Roc as Roc
    from .evaluation import asymmetric_cost as asymmetric_cost
    from .evaluation import auc as auc
    from .evaluation import confusion as confusion
    from .evaluation import cross_validate as cross_validate
    from .evaluation import cv_glm as cv_glm
    from .evaluation import folds as folds
    from .evaluation import roc as roc
    from .evaluation import squared_error as squared_error
    from .evaluation import symmetric_cost as symmetric_cost
    from .glm import LogisticFit as LogisticFit
    from .glm import logistic as logistic
    from .reading import read_table as read_table
    from .rrandom import RRandom as RRandom
    from .selection import CrossValidatedSubsets as CrossValidatedSubsets
    from .selection import Subsets as Subsets
    from .selection import best_subset as best_subset
    from .selection import cv_subsets as cv_subsets
    from .selection import stepwise as stepwise

# No module may share a name with an export: importing it would replace the export.
_EXPORTS = {
    "classifiers": ["KnnFit", "LdaFit", "QdaFit", "knn", "lda", "qda"],
    "classifiers._estimators": ["LDA", "QDA"],  # Apart, since scikit-learn is slow to import.
    "describe": [
        "Density",
        "Histogram",
        "Summary",
        "bandwidth",
        "correlated_pairs",
        "density",
        "histogram",
        "summarise",
    ],
    "errors": ["DataError", "DataWarning"],
    "evaluation": [
        "Confusion",
        "CrossValidatedCost",
        "CrossValidation",
        "Roc",
        "asymmetric_cost",
        "auc",
        "confusion",
        "cross_validate",
        "cv_glm",
        "folds",
        "roc",
        "squared_error",
        "symmetric_cost",
    ],
    "glm": ["LogisticFit", "logistic"],
    "reading": ["read_table"],
    "rrandom": ["RRandom"],
    "selection": ["CrossValidatedSubsets", "Subsets", "best_subset", "cv_subsets", "stepwise"],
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
