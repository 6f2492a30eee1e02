"""Names that a formula or a figure cannot take as they stand."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count

LONGEST_LABEL = 28
# Names to which a formula gives a meaning of its own.
_TAKEN = {"Intercept", "C", "I", "Q", "__debug__", *keyword.kwlist}


def formula_names(columns: list[str]) -> dict[str, str]:
    """A Python name, unlike any other, for each column whose own is not one."""
    renamed: dict[str, str] = {}
    for name in columns:
        plain = name.isidentifier() and all(map(_in_a_name, name))
        if plain and name not in _TAKEN and unicodedata.is_normalized("NFKC", name):
            continue
        spelt = unicodedata.normalize("NFKC", name).replace("%", " percent ")
        letters = "".join(c if _in_a_name(c) else " " for c in spelt)
        stem = "_".join(letters.split())
        stem = stem if stem.isidentifier() else f"x{stem}"
        tried = chain([stem, f"{stem}_"], (f"{stem}_{n}" for n in count(2)))
        used = {*_TAKEN, *columns, *renamed.values()}
        renamed[name] = next(new for new in tried if new not in used)
    return renamed


def _in_a_name(character: str) -> bool:
    """A formula is read by a tokenizer that, before Python 3.12, knew no combining marks."""
    return bool(re.match(r"\w", character)) and f"x{character}".isidentifier()


def spoil_a_figure(labels: Iterable[object]) -> bool:
    """matplotlib takes dollars for mathematics, and gives up its layout if labels leave no room."""
    return any(len(text) > LONGEST_LABEL or {"$", "\n"} & {*text} for text in map(str, labels))
