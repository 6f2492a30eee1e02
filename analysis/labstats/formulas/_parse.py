"""Reading an R formula: its response, its variables and its terms, in R's order."""

import re
from dataclasses import dataclass
from functools import lru_cache

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser

from ..errors import DataError, suggestion

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""`(?:[^`\\]|\\.)*` | "[^"]*" | '[^']*' | {_NAME} | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?
    | %in% | \*\* | [<>=!]= | \S""",
    re.VERBOSE | re.DOTALL,
)
_SPACED = {"+", "-", "*", "<", ">", "<=", ">=", "==", "!=", "=", "&", "|", "%in%"}
_ALGEBRA = {"+", "-", "*", "/", ":", "^", "**", "(", ")", "%in%"}


@dataclass(frozen=True)
class Variable:
    """A column, or a call such as log(x), as the tokens that spell it."""

    tokens: tuple[str, ...]

    @property
    def is_column(self) -> bool:
        return len(self.tokens) == 1

    @property
    def code(self) -> str:
        """How a formula spells it, with R's spacing."""
        text = ""
        for before, token in zip(("(", *self.tokens), self.tokens, strict=False):
            is_sign = before in _SPACED or before in {"(", ",", "^", "/"}
            if token == ",":
                text += ", "
            else:
                text += f" {token} " if token in _SPACED and not is_sign else token
        return text

    @property
    def label(self) -> str:
        """How a table prints it."""
        return unquote(self.tokens[0]) if self.is_column else self.code


@dataclass(frozen=True)
class Formula:
    response: Variable
    # All that the right-hand side mentions, removed ones too: R drops rows where any is missing.
    variables: tuple[Variable, ...]
    terms: tuple[tuple[Variable, ...], ...]
    intercept: bool


def is_name(token: str) -> bool:
    return (len(token) > 1 and token[0] == "`") or re.fullmatch(_NAME, token) is not None


def quote(name: str) -> str:
    """A column's name as a formula must spell it: in backticks unless it is a plain word."""
    if name != "." and re.fullmatch(_NAME, name):
        return name
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def unquote(token: str) -> str:
    return re.sub(r"\\([`\\])", r"\1", token[1:-1]) if token[0] == "`" else token


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    """Parse a formula for a table that has these columns.

    formulaic does the algebra of terms. It reads calls as Python, where ^ and dotted names mean
    something else, so it sees each variable only as a placeholder.
    """
    tokens = [quote(unquote(t)) if is_name(t) and t != "." else t for t in _TOKEN.findall(text)]
    if tokens.count("~") != 1 or "~" in (tokens[0], tokens[-1]):
        raise DataError(f"The formula {text!r} must have the form 'response ~ predictors'.")
    tilde = tokens.index("~")
    try:
        left, right = _group(tokens[:tilde], text), _group(tokens[tilde + 1 :], text)
        response = left[0]
        if len(left) > 1 or not isinstance(response, Variable):
            raise DataError(f"The formula {text!r} must have one response to the left of ~.")
        for item in (response, *right):
            if isinstance(item, Variable) and item.is_column and item.label not in columns:
                raise no_such_column(item.label, columns)
        return _expand(response, right, columns, text)
    except DataError as error:
        bare = re.sub(r"`[^`]*`", "", text)
        unquoted = [c for c in columns if quote(c) != c and c in bare and re.search(r"[^\d.]", c)]
        if not unquoted:
            raise
        name = max(unquoted, key=len)
        raise DataError(f"{error} Write the column {name!r} in backticks: {quote(name)}.") from None


def no_such_column(name: str, columns: tuple[str, ...]) -> DataError:
    return DataError(f"The data have no column {name!r}. {suggestion(name, columns)}".strip())


def _group(tokens: list[str], text: str) -> list[Variable | str]:
    """Gather each column or call into a Variable, leaving the operators between them."""
    items: list[Variable | str] = []
    start = 0
    while start < len(tokens):
        token, end = tokens[start], start + 1
        if token == "." or not is_name(token):
            if token != "." and token not in _ALGEBRA and not token.isdigit():
                raise DataError(
                    f"The formula {text!r} has {token!r} where a term or an operator should be. "
                    "Put arithmetic and comparisons inside I(...)."
                )
            items.append(token)
        else:
            if tokens[end : end + 1] == ["("]:
                end += 1
                while tokens[start:end].count("(") > tokens[start:end].count(")"):
                    end += 1
                    if end > len(tokens):
                        raise DataError(f"The formula {text!r} never closes '{token}('.")
            items.append(Variable(tuple(tokens[start:end])))
        start = end
    return items


def _expand(
    response: Variable, right: list[Variable | str], columns: tuple[str, ...], text: str
) -> Formula:
    numbers: dict[Variable, int] = {}

    def placeholder(variable: Variable) -> str:
        return f"v{numbers.setdefault(variable, len(numbers))}"

    algebra = []
    for item in right:
        if isinstance(item, Variable):
            algebra.append(placeholder(item))
        elif item == ".":
            rest = [
                Variable((name,)) for name in map(quote, columns) if name not in response.tokens
            ]
            algebra.append(f"({' + '.join(map(placeholder, rest))})" if rest else "1")
        else:
            algebra.append(":" if item == "%in%" else item)  # formulaic reads it as nesting
    try:
        parsed = DefaultFormulaParser().get_terms(" ".join(algebra)).root
        factors = [[factor.expr for factor in term.factors] for term in parsed]
        # R orders the parts of an interaction by their first mention, and terms by their degree.
        terms = [sorted(int(f.removeprefix("v")) for f in fs) for fs in factors if fs != ["1"]]
        if any(f[0] != "v" for fs in factors if fs != ["1"] for f in fs):
            raise ValueError("a number as a term")
    except (FormulaicError, ValueError, TypeError, IndexError, StopIteration):
        raise DataError(
            f"The formula {text!r} cannot be read. Join terms with +, -, :, * or ^, "
            "and put arithmetic inside I(...)."
        ) from None
    variables = tuple(numbers)
    ordered = [tuple(variables[i] for i in term) for term in sorted(terms, key=len)]
    if (response,) in ordered:
        raise DataError(f"{response.label!r} is the response, so it cannot be a predictor too.")
    return Formula(response, variables, tuple(ordered), intercept=["1"] in factors)
