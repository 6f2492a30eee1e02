"""Logistic regression: one fit with R's digits, or many fits of one table at once."""

from ._irls import IrlsFit, fit_logistic, log_odds, probability
from ._logistic import LogisticFit, fit_and_report, logistic, separating_terms
from ._newton import MAX_STEPS, Likelihood, NewtonFits, restrict

__all__ = [
    "MAX_STEPS",
    "IrlsFit",
    "Likelihood",
    "LogisticFit",
    "NewtonFits",
    "fit_and_report",
    "fit_logistic",
    "log_odds",
    "logistic",
    "probability",
    "restrict",
    "separating_terms",
]
