"""Searching files for traces, inside archives, PDFs and notebooks too."""

import base64
import html
import re
from collections.abc import Container, Iterator, Mapping

from labsheet.errors import Place, Problem
from labsheet.system.fingerprints import bytes_state

from .contents import members_of, pdf_text, readable
from .traces import RUN, picture_sizes, picture_trace, words_in

MOST_NESTING = 4

_EMBEDDED = re.compile(r"(?:iVBORw0KGgo|/9j/|UEsDB|JVBERi0)[A-Za-z0-9+/=\n]{60,}")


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


class _Search:
    def __init__(self, secrets: Mapping[str, str], public: list[str], trusted: set[str]) -> None:
        self._secrets, self._public, self._trusted = secrets, public, trusted
        self._starts = {trace.partition(" ")[0] for trace in secrets}
        self._sizes = picture_sizes(secrets)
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
        if (members := members_of(data)) is not None:
            for inner, content in members:
                yield from self._candidates(f"{name}/{inner}".rstrip("/"), content, depth + 1)
        elif data.startswith(b"%PDF"):
            yield from ((name, trace) for trace in self._in_pdf(data))
        elif data.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")):
            if self._sizes and not data.startswith(b"RIFF"):
                yield name, picture_trace(data, self._sizes)
        else:
            text = readable(data)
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
                    yield picture_trace(image.get_bitmap().to_pil())
