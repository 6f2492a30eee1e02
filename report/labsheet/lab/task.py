"""What a lab's process is asked to do, and what it answers."""

import math
import secrets
from dataclasses import dataclass, field

from labsheet.course.language import ENGLISH, Language
from labsheet.course.script import Source


@dataclass(frozen=True)
class Task:
    name: str
    script: str  # Modules beside it can be imported.
    folder: str  # Where the code runs.
    steps: tuple[Source, ...]
    drawn: frozenset[str] = frozenset()  # The steps whose figures get pixels, which is slow.
    tolerant: frozenset[str] = frozenset()  # The steps in which a failed statement is passed over.
    entropy: int = field(default_factory=lambda: secrets.randbits(32))  # For global generators.
    language: Language = ENGLISH  # In which figures are described.
    # Where it leaves checkpoints: after these numbers of steps, and after each step that ends
    # this many seconds after the last one.
    pause_at: frozenset[int] = frozenset()
    pause_after: float = math.inf


@dataclass(frozen=True)
class Pause:
    """How far a run had come when it left a checkpoint."""

    steps: int
    seconds: float  # That those took.
    gained: float  # How many of them since the checkpoint before.
    depends: frozenset[str]
    modules: dict[str, str]
    libraries: str


@dataclass(frozen=True)
class Outcome:
    stored: bytes  # The results, as JSON.
    depends: frozenset[str]  # Named as in `system.dependence`.
    written: frozenset[str]
    restores: dict[tuple[int, str], tuple[str, str]]  # See `Tracer`.
    modules: dict[str, str]  # The file of each of the course's own modules that was imported.
    libraries: str  # The versions that were in memory.
