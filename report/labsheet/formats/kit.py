"""The code and files of a notebook. Students get this list, and nothing else."""

from dataclasses import dataclass, field

from labsheet.system.cache import Files


@dataclass(frozen=True)
class Kit:
    cells: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Where each step is shown.
    coded: frozenset[str] = frozenset()  # The shown steps whose own code is among those.
    files: Files = field(default_factory=dict)  # By their names in the pack.
    folder: str = ""  # Of the notebook, within the pack.
