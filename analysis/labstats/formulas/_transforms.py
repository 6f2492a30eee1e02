"""The calls that a formula may make, such as log(x), I(x^2), factor(x) and poly(x, 2)."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly

from ..errors import DataError, suggestion
from ._levels import as_category, factorize, level_name
from ._parse import Variable, is_name, no_such_column, unquote

_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "pi": np.pi}
# Python's words for these have the precedence that R's symbols have.
_SPELLING = {"^": "**", "&": "and", "|": "or", "!": "not", "%in%": "in"}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda x, values: x.isin(np.atleast_1d(values)),
}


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
            source.append(_SPELLING.get(token, token))
            continue
        name = unquote(token)
        if after == "(":
            value: Any = _function(name, memory.setdefault((variable, place), {}))
        elif name in data:
            value = data[name]
            used.append(value)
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
            result = _compute(ast.parse(" ".join(source), mode="eval").body, names)
        if not isinstance(result, pd.DataFrame):
            result = pd.Series(result, index=used[0].index)
    except SyntaxError:
        raise DataError(f"Cannot read {variable.code}. Compute it as a column first.") from None
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        text = [repr(c.name) for c in used if c.dtype.kind not in "iufb"]
        hint = f" Note that {text[0]} does not hold numbers." if text else ""
        raise DataError(f"Cannot compute {variable.code}: {error}.{hint}") from None
    # A comparison with a missing value is missing in R, but False in pandas.
    missing = np.any([column.isna() for column in used], axis=0)
    if isinstance(result, pd.Series) and missing.any():
        result = (result.astype("boolean") if result.dtype == bool else result).mask(missing)
    return result


def _compute(node: ast.expr, names: Mapping[str, Any]) -> Any:
    value = partial(_compute, names=names)
    match node:
        case ast.Constant(constant):
            return constant
        case ast.Name(name) if name in names:
            return names[name]
        case ast.Call(ast.Name(name), arguments, options) if name in names:
            named = {str(option.arg): value(option.value) for option in options}
            return names[name](*map(value, arguments), **named)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_real(value(left)), _real(value(right)))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_real(value(operand)))
        case ast.BoolOp(op, operands):
            return reduce(_OPERATORS[type(op)], map(value, operands))
        case ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](value(left), value(right))
    raise SyntaxError


def _real(x: Any) -> Any:
    """Arithmetic is done in floats: integers overflow in silence, and True + True is True."""
    if isinstance(x, pd.Series):
        if x.dtype.kind not in "iufb" and pd.api.types.infer_dtype(x) in ("string", "categorical"):
            raise TypeError("arithmetic needs numbers")
        return x.astype(float)
    return float(x) if isinstance(x, int) else x


def _function(name: str, learnt: dict[str, Any]) -> Callable[..., Any]:
    name = name.removeprefix("np.")
    if name in _LEARNING:
        return partial(_LEARNING[name], learnt)
    if name in _MATHEMATICAL:
        return lambda *arguments, **options: _MATHEMATICAL[name](*map(_real, arguments), **options)
    if name not in _OTHER:
        known = [*_MATHEMATICAL, *_LEARNING, *_OTHER]
        raise DataError(f"A formula cannot call {name!r}. {suggestion(name, known)}")
    return _OTHER[name]


def _log(x: pd.Series, base: float = np.e) -> pd.Series:
    return np.log(x) / np.log(base)


def _factor(x: pd.Series, levels: Sequence[object] | None = None) -> pd.Series:
    if levels is None:
        return as_category(x)
    codes, found = factorize(x)
    names = [level_name(level) for level in levels]
    places = [names.index(name) if name in names else -1 for name in map(level_name, found)]
    return pd.Series(pd.Categorical.from_codes(np.array([*places, -1])[codes], names), x.index)


def _relevel(learnt: dict[str, Any], x: pd.Series, ref: object) -> pd.Series:
    names = [level_name(level) for level in factorize(x)[1]]
    # Only the first table must hold the reference level; new data need not.
    if not learnt and level_name(ref) not in names:
        raise ValueError(f"it has no level {ref!r}")
    learnt["ref"] = ref
    return _factor(x, sorted(names, key=lambda name: name != level_name(ref)))


def _scale(learnt: dict[str, Any], x: pd.Series) -> pd.Series:
    x = _real(x)
    if not learnt:
        learnt.update(mean=x.mean(), sd=x.std() or 1.0)
    return (x - learnt["mean"]) / learnt["sd"]


def _poly(learnt: dict[str, Any], x: pd.Series, degree: int = 1, raw: bool = False) -> pd.DataFrame:
    if not 1 <= degree <= 25 or degree != int(degree):
        raise ValueError("the degree must be a whole number from 1 to 25")
    powers = range(1, int(degree) + 1)
    if raw:
        return pd.DataFrame({power: _real(x) ** power for power in powers})
    if not learnt and degree >= x.nunique():
        raise ValueError("the degree must be less than the number of distinct values")
    if np.isinf(_real(x)).any():
        raise ValueError("it has an infinite value")
    standard = _scale(learnt, x).to_numpy()
    known = ~np.isnan(standard)
    basis = np.full((len(x), len(powers)), np.nan)
    basis[known] = poly(standard[known], len(powers), _state=learnt.setdefault("basis", {}))
    return pd.DataFrame(basis, index=x.index, columns=powers)


_MATHEMATICAL: dict[str, Callable[..., Any]] = {
    "log": _log,
    "pmin": np.minimum,
    "pmax": np.maximum,
    **{
        name: getattr(np, name)
        for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "floor", "sign")
    },
}
_LEARNING: dict[str, Callable[..., Any]] = {"poly": _poly, "scale": _scale, "relevel": _relevel}
_OTHER: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "factor": _factor,
    "as.factor": _factor,
    "C": _factor,
    "c": lambda *values: values,
    "ifelse": np.where,
}
