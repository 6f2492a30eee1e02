"""The students' edition of a worksheet: the same value, with things removed."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from labsheet.course.release import Release
from labsheet.errors import Place
from labstats.answers import Grid

from .model import (
    Check,
    Exercise,
    Hint,
    Holder,
    Part,
    Piece,
    Placed,
    Prose,
    Shown,
    Solution,
    Worksheet,
)


def released(whole: Worksheet, release: Release) -> Worksheet:
    return replace(whole, body=tuple(_kept(whole.body, release, withheld=False)))


def _kept(body: tuple[Piece, ...], release: Release, withheld: bool) -> Iterator[Piece]:
    for piece in body:
        match piece:
            case Check() if withheld:  # A tolerance tells the answer's size, or more.
                blank = Grid(()) if isinstance(piece.answer, Grid) else ""
                yield replace(piece, answer=blank, tolerance=0, withheld=True)
            case Solution() if withheld:
                pass
            case Exercise():
                hidden = not release.shows(piece.name)
                yield replace(
                    piece, body=tuple(_kept(piece.body, release, hidden)), withheld=hidden
                )
            case Hint() | Solution() | Part():
                yield replace(piece, body=tuple(_kept(piece.body, release, withheld)))
            case Shown() | Placed() if not all(map(release.shows, piece.behind)):
                yield waiting(piece) if isinstance(piece, Shown) else _emptied(piece)
            case _:
                yield piece


def marked(whole: Worksheet, behind: Mapping[str, tuple[str, ...]]) -> Worksheet:
    """With the exercises whose solutions each step's output would give away."""
    return _with_steps(
        whole, behind, lambda p: p if p.revealed else replace(p, behind=behind[p.step])
    )


def waiting(step: Shown) -> Shown:
    """As it stands until the solutions that it is behind are open."""
    return replace(step, outputs=(), withheld=step.withheld or bool(step.outputs))


def without_outputs(whole: Worksheet, steps: Container[str]) -> Worksheet:
    return _with_steps(whole, steps, _emptied)


def _emptied(piece: Shown | Placed) -> Piece:
    return replace(piece, outputs=()) if isinstance(piece, Shown) else replace(piece, picture=None)


def _with_steps(
    whole: Worksheet, steps: Container[str], change: Callable[[Shown | Placed], Piece]
) -> Worksheet:
    def changed(piece: Piece) -> Piece:
        if isinstance(piece, Holder):
            return replace(piece, body=tuple(map(changed, piece.body)))
        return change(piece) if isinstance(piece, Shown | Placed) and piece.step in steps else piece

    return replace(whole, body=tuple(map(changed, whole.body)))


def first_difference(one: Worksheet, other: Worksheet) -> Place | None:
    """Between the prose and checks of two fillings of one template."""
    pairs = zip_longest(_said(one), _said(other))
    return next(((first or second)[0] for first, second in pairs if first != second), None)


def _said(worksheet: Worksheet) -> Iterator[tuple[Place, object]]:
    for piece in (worksheet.front, *worksheet.pieces()):
        prose = piece.caption if isinstance(piece, Placed) else piece
        if isinstance(prose, Prose):
            yield from ((run.place, run.text) for run in prose.runs)
        elif isinstance(piece, Check):
            yield piece.place, piece
