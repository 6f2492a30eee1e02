"""The calls that a formula may make, such as log(x), I(x^2), factor(x) and poly(x, 2)."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly

from .errors import DataError, suggestion
from .formula import Variable, is_name, no_such_column, unquote
from .levels import as_category

_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "pi": np.pi}
_OPERATORS = {"^": "**", "%%": "%", "%/%": "//", "!": "~"}
_PREFIXES = ("np.", "numpy.", "as.")


def evaluate(
    variable: Variable, data: Mapping[str, pd.Series], memory: dict[Any, Any]
) -> pd.Series | pd.DataFrame:
    """The variable's values. `memory` holds what poly and scale learnt from the first table."""
    if variable.is_column:
        if variable.label not in data:
            raise no_such_column(variable.label, tuple(data))
        return data[variable.label]
    names: dict[str, Any] = {}
    source, used = [], []
    tokens = variable.tokens
    for place, (token, after) in enumerate(zip(tokens, (*tokens[1:], ""), strict=True)):
        if not is_name(token) or after == "=":
            source.append(_OPERATORS.get(token, token))
            continue
        name = unquote(token)
        if after == "(":
            value: Any = _function(name, memory.setdefault((variable, place), {}))
        elif name in data:
            value = data[name]
            used.append(value)
            if pd.api.types.is_integer_dtype(value) and tokens[0] not in _CATEGORY_CALLS:
                value = value.astype(float)  # powers of integers overflow in silence
        elif name in _CONSTANTS:
            value = _CONSTANTS[name]
        else:
            raise no_such_column(name, tuple(data))
        names[f"v{place}"] = value
        source.append(f"v{place}")
    if not used:
        raise DataError(f"{variable.code} uses no column of the data.")
    try:
        with np.errstate(all="ignore"):
            # Every name was replaced above, so only columns and the functions below are in reach.
            result = eval(" ".join(source), {"__builtins__": {}}, names)
        if not isinstance(result, pd.DataFrame):
            result = pd.Series(result, index=used[0].index)
    except (TypeError, ValueError, SyntaxError, AttributeError, ArithmeticError) as error:
        hint = " Put each comparison in brackets." if {"&", "|"} & set(tokens) else ""
        raise DataError(f"Cannot compute {variable.code}: {error}.{hint}") from None
    if isinstance(result, pd.Series):
        # A comparison with a missing value is missing in R, but False in pandas.
        missing = np.any([column.isna() for column in used], axis=0)
        if missing.any():
            result = result.astype("boolean") if result.dtype == bool else result
            result = result.mask(missing)
    return result


def _function(name: str, learnt: dict[str, Any]) -> Callable[..., Any]:
    for prefix in _PREFIXES:
        name = name.removeprefix(prefix)
    if name in _LEARNING:
        return lambda *args, **options: _LEARNING[name](learnt, *args, **options)
    if name not in _PLAIN:
        known = [*_PLAIN, *_LEARNING]
        raise DataError(f"A formula cannot call {name!r}. {suggestion(name, known)}")
    return _PLAIN[name]


def _log(x: pd.Series, base: float = np.e) -> pd.Series:
    return np.log(x) / np.log(base)


def _relevel(x: pd.Series, ref: object) -> pd.Series:
    x = as_category(x)
    levels = list(x.cat.categories)
    # New data need not hold the reference level.
    return x.cat.reorder_categories(sorted(levels, key=lambda v: ref not in (v, str(v))))


def _checked_relevel(learnt: dict[str, Any], x: pd.Series, ref: object) -> pd.Series:
    x = _relevel(x, ref)
    first = x.cat.categories[0]
    if not learnt and ref not in (first, str(first)):
        raise ValueError(f"it has no level {ref!r}")
    learnt["checked"] = True
    return x


def _scale(learnt: dict[str, Any], x: pd.Series) -> pd.Series:
    if not learnt:
        learnt.update(mean=x.mean(), sd=x.std() or 1.0)
    return (x - learnt["mean"]) / learnt["sd"]


def _poly(learnt: dict[str, Any], x: pd.Series, degree: int = 1, raw: bool = False) -> pd.DataFrame:
    if degree < 1 or degree != int(degree):
        raise ValueError("the degree must be a whole number, 1 or more")
    powers = range(1, int(degree) + 1)
    if raw:
        return pd.DataFrame({power: x**power for power in powers})
    if not learnt and degree >= x.nunique():
        raise ValueError("the degree must be less than the number of distinct values")
    standard = _scale(learnt, x).to_numpy(dtype=float, na_value=np.nan)
    known = ~np.isnan(standard)
    basis = np.full((len(x), len(powers)), np.nan)
    basis[known] = poly(standard[known], len(powers), _state=learnt.setdefault("basis", {}))
    return pd.DataFrame(basis, index=x.index, columns=powers)


_CATEGORY_CALLS = {"factor", "as.factor", "C", "relevel"}
_PLAIN: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "factor": as_category,
    "C": as_category,
    "log": _log,
    "ifelse": np.where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    **{
        name: getattr(np, name)
        for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "floor", "sign")
    },
}
_LEARNING: dict[str, Callable[..., Any]] = {
    "poly": _poly,
    "scale": _scale,
    "relevel": _checked_relevel,
}
