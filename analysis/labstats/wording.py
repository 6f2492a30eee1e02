"""Numbers and notes as the models' displays write them."""

from collections.abc import Sequence
from math import isnan

from .errors import listing


def figure(value: float, digits: int = 5) -> str:
    """`value` to so many significant digits."""
    if isnan(value):
        return "undefined"
    return f"{value:#.{digits}g}".rstrip(".") if value else "0"


def p_value(p: float) -> str:
    if p < 2e-16:
        return "< 2e-16"
    return f"{p:.4f}" if p >= 0.001 else f"{p:.1e}"


def shorten(names: Sequence[str], width: int) -> list[str]:
    """Names cut in the middle to fit a table, unless that would make two of them alike."""
    half = (width - 1) // 2
    short = [name if len(name) <= width else f"{name[:half]}…{name[-half:]}" for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)


def dropped_note(dropped: int) -> str:
    if not dropped:
        return ""
    return f" Dropped {dropped:,} {'row' if dropped == 1 else 'rows'} with missing values."


def aliased_note(names: Sequence[str]) -> str:
    verb = "is" if len(names) == 1 else "are"
    return (
        f"{listing(names)} {verb} aliased (constant, or determined by earlier columns) "
        f"and {verb} left out."
    )


def fold_names(labels: Sequence[object]) -> str:
    return f"{'fold' if len(labels) == 1 else 'folds'} {listing(labels)}"


def separated_folds_note(terms: Sequence[str], labels: Sequence[object]) -> str:
    return (
        f"No finite estimate exists without {fold_names(labels)}: the training rows are separated "
        f"by {listing(terms)}, so some predicted probabilities are all but 0 or 1."
    )
