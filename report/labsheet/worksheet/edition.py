"""The students' edition of a worksheet: the same value, with things removed."""

from collections.abc import Iterator
from dataclasses import replace

from labsheet.course.release import Release

from .model import Check, Exercise, Hint, Piece, Placed, Shown, Solution, Worksheet


def released(whole: Worksheet, release: Release) -> Worksheet:
    return replace(whole, body=tuple(_kept(whole.body, release, withheld=False)))


def _kept(body: tuple[Piece, ...], release: Release, withheld: bool) -> Iterator[Piece]:
    for piece in body:
        match piece:
            case Solution() | Check() if withheld:  # A check holds its answer.
                pass
            case Exercise():
                hidden = not release.shows(piece.name)
                yield replace(
                    piece, body=tuple(_kept(piece.body, release, hidden)), withheld=hidden
                )
            case Hint() | Solution():
                yield replace(piece, body=tuple(_kept(piece.body, release, withheld)))
            case Shown() if not all(map(release.shows, piece.behind)):
                yield replace(piece, outputs=())
            case Placed() if not all(map(release.shows, piece.behind)):
                yield replace(piece, picture=None)
            case _:
                yield piece
