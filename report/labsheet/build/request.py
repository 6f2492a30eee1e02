"""What a build is asked for."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `--help` must not wait for the settings' libraries.
    from labsheet.course.release import Override


class Request(NamedTuple):
    labs: tuple[str, ...] = ()  # None named means all.
    to: str | None = None
    solutions: "Override" = None
