"""The last guard against a leak: searching the finished site for traces of withheld solutions.

A trace is a run of words from a solution's prose, code or output, the answer of its check, or the
pixels of its figure. What the author also wrote outside every withheld solution is not secret.
"""

import base64
import gzip
import html
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from labsheet.errors import Place, Problem
from labsheet.formats.kit import Kit
from labsheet.lab.results import Figure, Table, embedded_pictures, text_of
from labsheet.system.fingerprints import bytes_state, digest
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
MOST_NESTING = 4

_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+")
_IMPORT = re.compile(r"(?m)^\s*(?:import|from [\w.]+ import) (?:\([^)]*\)|.*)")  # No secret.
# With a point; or with a comma, unless that may stand between thousands.
_DECIMAL = r"[\d,]*\.\d+|(?![1-9]\d{0,2},\d{3}$)[\d.]*,\d+"
_MARKUP = re.compile(r"\{[#.][^}]*\}")
_EMBEDDED = re.compile(r"(?:iVBORw0KGgo|/9j/|UEsDB|JVBERi0)[A-Za-z0-9+/=\n]{60,}")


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
        traces += filter(None, map(_picture_trace, _images(pieces)))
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
    sizes = _sizes(secrets)
    for png in (png for traces in released for png in traces.figures if sizes):
        secrets.pop(_picture_trace(png, sizes) or "", None)
    return secrets


def public_code(kits: Iterable[Kit]) -> Traces:
    code = (cell for kit in kits for cells in kit.cells.values() for cell in cells)
    return Traces({}, words_in(" ".join(code)), {})


def leaks(
    site: Mapping[str, bytes],
    secrets: Mapping[str, str],
    public: list[str],
    trusted: set[str],
    ours: Container[str] = (),
    places: Mapping[str, Place] | None = None,
) -> Iterator[Problem]:
    """`trusted` holds the states of files that are public as a whole, such as given data.

    The files in `ours` were made from the students' editions, where public words meet in new runs.
    `places` says where the author publishes a file, or else wrote a solution.
    """
    if not secrets:
        return
    search, places = _Search(secrets, public, trusted), places or {}
    for name, data in site.items():
        for inner, trace in search.first_in(name, data, name in ours):
            lab, _, exercise = secrets[trace].partition("/")
            what = "a figure" if trace.startswith("picture ") else f"“{trace}”"
            yield Problem(
                places.get(name) or places.get(secrets[trace], Place()),
                f"_site/{inner} would give away {what}, from the hidden solution of exercise "
                f"`{exercise}` in `{lab}`. Remove the link, resource or include that publishes it. "
                "The site was left as it was.",
            )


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


def _sizes(secrets: Iterable[str]) -> set[str]:
    return {trace.split()[1] for trace in secrets if re.match(r"picture \d+x\d+ ", trace)}


def _picture_trace(picture: Any, sizes: set[str] | None = None) -> str | None:
    from PIL import Image

    if picture == b"":  # A chart, whose traces are its words.
        return None
    image = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
    size = f"{image.width}x{image.height}"
    if sizes is None or size in sizes:
        return f"picture {size} {digest(image.convert('RGB').tobytes())}"
    return None


class _Search:
    def __init__(self, secrets: Mapping[str, str], public: list[str], trusted: set[str]) -> None:
        self._secrets, self._public, self._trusted = secrets, public, trusted
        self._starts = {trace.partition(" ")[0] for trace in secrets}
        self._sizes = _sizes(secrets)
        self._vocabulary = {word for words in public for word in words.split()}

    def first_in(self, name: str, data: bytes, is_ours: bool) -> Iterator[tuple[str, str]]:
        for place, trace in self._candidates(name, data, 0):
            secret = trace in self._secrets
            if not (trace and secret) or any(f" {trace} " in words for words in self._public):
                continue
            # Our own pages number their parts, and set one passage beside the next.
            if not (is_ours and all(w in self._vocabulary or w.isdigit() for w in trace.split())):
                yield place, trace
                return

    def _candidates(self, name: str, data: bytes, depth: int) -> Iterator[tuple[str, str | None]]:
        """Goes by a file's content, not its name."""
        if depth > MOST_NESTING or bytes_state(data) in self._trusted:
            return
        if (members := _members(data)) is not None:
            for inner, content in members:
                yield from self._candidates(f"{name}/{inner}".rstrip("/"), content, depth + 1)
        elif data.startswith(b"%PDF"):
            yield from ((name, trace) for trace in self._in_pdf(data))
        elif data.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")):
            if self._sizes and not data.startswith(b"RIFF"):
                yield name, _picture_trace(data, self._sizes)
        else:
            text = _readable(data)
            for embedded in _EMBEDDED.findall(text):
                content = base64.b64decode(embedded + "==")
                yield from self._candidates(name, content, depth + 1)
            text = re.sub(
                r' d="[^"]*"| viewBox="[^"]*"| (?:style|data-tolerance)="[^"]*"',
                "",
                _EMBEDDED.sub("", text),
            )
            for view in dict.fromkeys([text, re.sub(r"</?[A-Za-z][^>]*>", " ", text)]):
                yield from ((name, trace) for trace in self._in_text(html.unescape(view)))

    def _in_text(self, text: str) -> Iterator[str]:
        words = words_in(text).split()
        for start, word in enumerate(words):
            if word in self._starts:
                yield from (" ".join(words[start : start + size]) for size in range(RUN, 0, -1))

    def _in_pdf(self, data: bytes) -> Iterator[str | None]:
        import pypdfium2

        document = pypdfium2.PdfDocument(data)
        yield from self._in_text(pdf_text(document))
        for page in document if self._sizes else ():
            for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                if "{}x{}".format(*image.get_px_size()) in self._sizes:
                    yield _picture_trace(image.get_bitmap().to_pil())


def pdf_text(document: Any) -> str:
    pages = (page.get_textpage().get_text_range() for page in document)
    return re.sub("[\x02\ufffe]|‐\r\n", "", "\n".join(pages))  # Words hyphenated at a line's end.


def _members(data: bytes) -> list[tuple[str, bytes]] | None:
    """What an archive holds, or None for any other file."""
    try:
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                return [(name, zipped.read(name)) for name in zipped.namelist()]
        if data.startswith(b"\x1f\x8b"):
            return [("", gzip.decompress(data))]
        if data.startswith((b"BZh", b"\xfd7zXZ")):
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                return [(m.name, file.read()) for m in tar if (file := tar.extractfile(m))]
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError):
        pass  # Damaged or locked with a password: searched as it stands.
    return None


def _readable(data: bytes) -> str:
    """Text, with JSON's escapes undone so that notebooks and indexes read as they display."""
    text = data.decode(errors="replace").replace("\0", "")  # Without them, UTF-16 reads too.
    try:
        return "\n".join(_strings(json.loads(text))) if text.lstrip()[:1] in "[{" else text
    except ValueError:
        return text


def _strings(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _strings(item)
    else:
        yield str(tree)
