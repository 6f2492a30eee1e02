r"""LaTeX's \label and \eqref, numbered in one series with Quarto's own equations."""

import re
from collections.abc import Mapping

LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_NESTING = re.compile(r"\\(begin|end)\{([^{}]*)\}|\\\\")
_ROWS_ARE_NUMBERED = re.compile(r"(align|alignat|flalign|gather|eqnarray|numcases)\*?")


def labels_of(tex: str) -> dict[str, str | None]:
    r"""Each label, with the \tag of its row if that has one."""
    tagged = ((row, next(iter(_TAG.findall(row)), None)) for row in _rows(tex))
    return {label: tag for row, tag in tagged for label in LABEL.findall(row)}


def resolved(tex: str, numbers: Mapping[str, str]) -> str:
    """`tex` with a tag for each label, and a number for each reference that has one."""

    def tag(label: re.Match[str]) -> str:
        if label[1] not in numbers or labels_of(tex).get(label[1]):
            return ""
        return rf"\tag{{{numbers[label[1]]}}}"

    def number(reference: re.Match[str]) -> str:
        if (known := numbers.get(reference[2])) is None:
            return reference[0]
        return rf"\text{{({known})}}" if reference[1] else rf"\text{{{known}}}"

    return REFERENCE.sub(number, LABEL.sub(tag, tex))


def _rows(tex: str) -> list[str]:
    r"""The parts that can each have a number. A \\ in a matrix, say, starts none."""
    inside: list[str] = []
    cuts = [0]
    for found in _NESTING.finditer(tex):
        if found[1] == "begin":
            inside.append(found[2])
        elif found[1]:
            del inside[-1:]
        elif inside and _ROWS_ARE_NUMBERED.fullmatch(inside[-1]):
            cuts.append(found.end())
    return [tex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
