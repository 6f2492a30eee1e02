"""What prose may quote of a model from statsmodels or scikit-learn.

Most of their results are worked out on first use, and some of those refit the model once for each
row. So only what is stored, and the lazy results that are known to be quick, are read.
"""

import copy
import inspect
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from .values import Omitted

_QUICK = re.compile(
    r"""params | bse(_[fr]e)? | [tzp]values? | f_?p?value | HC\d_se | scale | nobs\w* | df_\w+
    | p?rsquared\w* | llf | llnull | llr(_pvalue)? | aicc? | bic(_llf)? | hqic | fpe
    | ssr | sse | ess | mae | mse\w* | (un)?centered_tss | (null_)?deviance | pearson_chi2
    | condition_number | eigenvals | resid | fittedvalues | converged | random_effects
    | (seasonal)?(ar|ma)params | sigma2 | sigma_u | stderr | lnalpha\w*
    | cooks_distance | hat_matrix_diag | resid_studentized_internal
    | predicted(_mean)? | se(_mean|_obs)? | var_pred_mean | statistic
    | mean | std | var | std_mean | sum | (log_)?(oddsratio|riskratio)(_pooled|_se)?
    | trend | seasonal | anova_table""",
    re.VERBOSE,
)
# An optimiser's notes, copies of the data, and what the clock said.
_WORKINGS = re.compile(
    r"mle_\w+|fit_history|hist|normalized_cov_params|w?e(nd|x)og\w*|pinv_wexog|\w+_time_?"
    r"|results|data|(filter|smoother)_results|mlefit|estimators_samples_|\w+_state(_\w+)?"
)
_METHODS = ("conf_int", "cov_params", "pseudo_rsquared")
_FROM_NULL_MODEL = ("llnull", "llr", "llr_pvalue", "prsquared")
MOST_NULL_ROWS = 1000
_ESTIMATOR_METHODS = ("get_depth", "get_n_leaves", "get_feature_names_out")
MOST_MEMBERS = 10  # A forest's trees are not quoted one by one.

Parts = dict[str, Any]


def is_fit(value: Any) -> bool:
    return _is_estimator(value) or (
        hasattr(value, "__dict__")
        and not hasattr(value, "as_text")
        and any(kind.__module__.startswith("statsmodels.") for kind in type(value).__mro__)
    )


def is_final(fit: Any) -> bool:
    """statsmodels fits once. What its results gain later are only notes for their own use."""
    return not _is_estimator(fit) and hasattr(fit, "_results")


@contextmanager
def undisturbed() -> Iterator[None]:
    """The lab asked for none of this, so it must see no warning and lose no random number."""
    state = np.random.get_state()
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
    np.random.set_state(state)


def parts_of(fit: Any) -> tuple[Parts, Parts]:
    """Its attributes, and what its methods return."""
    return _of_estimator(fit) if _is_estimator(fit) else _of_statsmodels(fit)


def _is_estimator(value: Any) -> bool:
    base = sys.modules.get("sklearn.base")
    return base is not None and isinstance(value, base.BaseEstimator)


def _of_estimator(estimator: Any) -> tuple[Parts, Parts]:
    names = [n for n in dir(type(estimator)) if n.endswith("_") or n.startswith("named_")]
    parts: Parts = {}
    # In this order, what was learnt is kept before the allowance is spent on the settings.
    for name in sorted({*vars(estimator), *names}, key=lambda name: (name[-1] != "_", name)):
        if name[0] != "_" and (name == "random_state" or not _WORKINGS.fullmatch(name)):
            parts |= _tried(name, partial(getattr, estimator, name))
    if isinstance(table := parts.get("cv_results_"), dict):
        parts["cv_results_"] = {
            name: column.tolist() if isinstance(column, np.ma.MaskedArray) else column
            for name, column in table.items()
            if not _WORKINGS.fullmatch(name)
        }
    if isinstance(members := parts.get("estimators_"), list | np.ndarray) and (
        len(members) > MOST_MEMBERS
    ):
        parts["estimators_"] = Omitted(f"a list of more than {MOST_MEMBERS} estimators")
    if (tree := parts.get("tree_")) and hasattr(tree, "node_count"):
        parts["tree_"] = {n: getattr(tree, n) for n in ("node_count", "max_depth", "n_leaves")}
    return parts, _called(estimator, _ESTIMATOR_METHODS)


def _of_statsmodels(fit: Any) -> tuple[Parts, Parts]:
    if hasattr(fit, "fit"):  # A model, which holds little but the data.
        names = ("formula", "endog_names", "exog_names")
        return {k: v for n in names for k, v in _tried(n, partial(getattr, fit, n)).items()}, {}
    bare = _twin(getattr(fit, "_results", fit))
    fit = type(fit)(bare) if is_final(fit) else bare  # The wrapper puts the labels on.
    stored, parts = set(vars(bare)), Parts()
    for name in dir(bare):
        if name[0] == "_" or _WORKINGS.fullmatch(name):
            continue
        found = inspect.getattr_static(bare, name, None)
        slow = name in _FROM_NULL_MODEL and hasattr(bare, "model") and _null_is_slow(bare)
        if name in stored or (_QUICK.fullmatch(name) and not slow):
            parts |= _tried(name, partial(getattr, fit, name))
        elif inspect.isdatadescriptor(found):
            parts[name] = Omitted("a result that statsmodels works out only on request")
    # Only a prediction's table is quick. That of influence refits the model once for each row.
    frames = ("summary_frame",) if "predicted_mean" in parts else ()
    return parts, _called(fit, (*_METHODS, *frames))


def _null_is_slow(results: Any) -> bool:
    """With more than an intercept, statsmodels fits it by up to 10,000 steps of Nelder-Mead."""
    several = getattr(results.model, "k_extra", 0) or getattr(results.model, "J", 2) > 2
    known = "llnull" in getattr(results, "_cache", ())
    return bool(several) and not known and len(results.model.endog) > MOST_NULL_ROWS


def _twin(results: Any) -> Any:
    """A copy to work on, because lazy results are remembered and the lab may yet change one."""
    twin = copy.copy(results)
    if hasattr(twin, "_cache"):
        twin._cache = dict(twin._cache)
    return twin


def _called(fit: Any, names: tuple[str, ...]) -> Parts:
    methods = {name: getattr(fit, name) for name in names if hasattr(fit, name)}
    return {k: v for name, method in methods.items() for k, v in _tried(name, method).items()}


def _tried(name: str, read: Callable[[], Any]) -> Parts:
    try:
        value = read()
    except Exception:  # It does not apply to this model, or the model is not fitted yet.
        return {}
    return {} if inspect.isroutine(value) else {name: value}
