"""The sentences that several models say alike, in their displays and warnings."""

from collections.abc import Sequence

from ..errors import listing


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
