"""What would give a withheld solution away.

A trace is a run of words from a solution's prose, code or output, the answer of its check, or the
pixels of its figure. What the author also wrote outside every withheld solution is not secret.
"""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from labsheet.errors import Place
from labsheet.formats.kit import Kit
from labsheet.lab.results import Figure, Table, embedded_pictures, text_of
from labsheet.system.fingerprints import digest
from labsheet.worksheet.model import (
    Check,
    Picture,
    Piece,
    Placed,
    Prose,
    Shown,
    Worksheet,
    pictures_of,
    pieces_in,
)

RUN = 6  # Words. Shorter runs turn up in unrelated text by chance.

_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+")
_IMPORT = re.compile(r"(?m)^\s*(?:import|from [\w.]+ import) (?:\([^)]*\)|.*)")  # No secret.
# With a point; or with a comma, unless that may stand between thousands.
_DECIMAL = r"[\d,]*\.\d+|(?![1-9]\d{0,2},\d{3}$)[\d.]*,\d+"
_MARKUP = re.compile(r"\{[#.][^}]*\}")


@dataclass(frozen=True)
class Traces:
    secrets: dict[str, str]  # Each trace, with the lab and exercise that it would give away.
    public: str  # The words that students may have.
    places: dict[str, Place]  # Of each such exercise's solution.
    figures: tuple[bytes, ...] = ()  # Those that students may have.


def traces_of(whole: Worksheet, public: Worksheet, references: str = "") -> Traces:
    secrets, places = dict[str, str](), {}
    withheld = {exercise.name for exercise in public.exercises if exercise.withheld}
    for exercise in (exercise for exercise in whole.exercises if exercise.name in withheld):
        pieces = list(pieces_in(tuple(exercise.solutions)))
        pieces += [
            p for p in whole.pieces() if isinstance(p, Shown | Placed) and exercise.name in p.behind
        ]
        passages = [
            *_passages(pieces, imports=False),
            *(str(answer) for question in exercise.questions for _, answer in question.answers),
        ]
        traces = [trace for passage in passages for trace in _traces(passage)]
        traces += filter(None, map(picture_trace, _images(pieces)))
        secrets |= dict.fromkeys(traces, name := f"{whole.name}/{exercise.name}")
        places[name] = next((s.place for s in exercise.solutions), exercise.place)
    titles = [*(text for _, text in public.heading), *(e.title for e in public.questions)]
    # A public chart's theme is on the page too.
    charts = [p.figure.live.source for p in public.pictures if p.figure.live and not p.figure.png]
    passages = [*_passages([public.front, *public.pieces()]), *titles, *charts, references]
    words = words_in(" ".join(passages))
    secrets = {trace: name for trace, name in secrets.items() if f" {trace} " not in words}
    return Traces(secrets, words, places, tuple(_images(public.pieces())))


def secrets_among(everyone: Iterable[Traces], released: Iterable[Traces]) -> dict[str, str]:
    """A figure that one lab hides is no secret if any lab shows it."""
    secrets = {trace: name for traces in everyone for trace, name in traces.secrets.items()}
    sizes = picture_sizes(secrets)
    for png in (png for traces in released for png in traces.figures if sizes):
        secrets.pop(picture_trace(png, sizes) or "", None)
    return secrets


def public_code(kits: Iterable[Kit]) -> Traces:
    code = (cell for kit in kits for cells in kit.cells.values() for cell in cells)
    return Traces({}, words_in(" ".join(code)), {})


def words_in(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _images(pieces: Iterable[Piece]) -> Iterator[bytes]:
    for piece in pieces:
        yield from (picture.figure.png for picture in pictures_of(piece))
        for output in piece.outputs if isinstance(piece, Shown) else ():
            yield from embedded_pictures(output)


def _passages(pieces: Iterable[Piece], imports: bool = True) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, Prose):
            yield from re.split(r"\n\s*\n|<!--|-->|\^\[|\[\^\w+\]:", _MARKUP.sub("", piece.text))
        elif isinstance(piece, Check):
            yield " ".join(
                [piece.prompt, *piece.choices, "" if piece.withheld else str(piece.answer)]
            )
        elif isinstance(piece, Placed):
            yield from _passages([piece.caption])
        elif isinstance(piece, Shown):
            code = piece.code if imports else _IMPORT.sub("", piece.code)
            yield from (code, *code.split("\n"))
            for output in piece.outputs:
                if isinstance(output, Table):
                    yield " ".join([output.title, *(c.text for row in output.head for c in row)])
                    yield " ".join(cell for row in output.rows for cell in row)
                elif not isinstance(output, Figure | Picture):
                    yield from (text_of(output), *text_of(output).split("\n"))
        for picture in pictures_of(piece):
            yield from (picture.alt, *picture.figure.words.split("\n"))


def _traces(passage: str) -> Iterator[str]:
    words = words_in(passage).split()
    runs = [words[start : start + RUN] for start in range(max(len(words) - RUN + 1, 1))]
    # A run of short words or small numbers says nothing, and is found everywhere.
    yield from (text for run in runs if len(text := " ".join(run)) >= 16)
    for word in words:
        decimal = re.fullmatch(_DECIMAL, word) and len(re.sub(r"\D", "", word).strip("0")) >= 4
        if decimal:
            yield word


def picture_sizes(secrets: Iterable[str]) -> set[str]:
    return {trace.split()[1] for trace in secrets if re.match(r"picture \d+x\d+ ", trace)}


def picture_trace(picture: Any, sizes: set[str] | None = None) -> str | None:
    from PIL import Image

    if picture == b"":  # A chart, whose traces are its words.
        return None
    image = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
    size = f"{image.width}x{image.height}"
    if sizes is None or size in sizes:
        return f"picture {size} {digest(image.convert('RGB').tobytes())}"
    return None
