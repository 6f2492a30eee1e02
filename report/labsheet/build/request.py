"""What a build is asked for."""

from typing import NamedTuple


class Request(NamedTuple):
    labs: tuple[str, ...] = ()  # None named means all.
    to: str | None = None
    solutions: str | None = None
