"""A worksheet as the markdown that Quarto is given.

Values, code and figures stand in it as placeholders, which are filled once Quarto has made HTML.
So no value is ever read as markup, and new numbers need no new render.
"""

import json
import re
from bisect import bisect_right
from itertools import islice

from labsheet.course.layout import SETTINGS
from labsheet.errors import Place
from labsheet.worksheet import markdown
from labsheet.worksheet.model import (
    Check,
    Exercise,
    Hint,
    Part,
    Piece,
    Placed,
    Prose,
    Question,
    Solution,
    Value,
    Words,
    Worksheet,
)

# Letters and digits only, so that they pass through markdown, YAML and TeX untouched.
TEXT = re.compile(r"Zt(\d+)tZ")
BLOCK = re.compile(r"Zb(\d+)bZ")


class Manuscript:
    def __init__(self, worksheet: Worksheet) -> None:
        self.name, self.file = worksheet.name, worksheet.file
        self.language = worksheet.language
        self.texts: list[str] = []
        # By the number in its placeholder. One that holds others has a placeholder at each end.
        self.pieces: list[Piece] = []
        self._parts: list[str] = []
        self._starts: list[int] = [0]
        self._places: list[Place] = []
        self._solutions: list[range] = []
        top = Place(worksheet.file)
        self._write("---\n", top)
        self._prose(worksheet.front)
        for key, text in worksheet.heading:
            # The home page has the course's title, which stands in many places as plain text.
            marked = key == "title" and self.name != "index" and markdown.has_markup(text)
            written = json.dumps(text, ensure_ascii=False) if marked else self.placeholder(text)
            self._write(f"{key}: {written}\n", Place(SETTINGS) if marked else top)
        self._write("---\n\n", top)
        self._body(worksheet.body)
        self.markdown = "".join(self._parts)

    def placeholder(self, text: str) -> str:
        self.texts.append(text)
        return f"Zt{len(self.texts) - 1}tZ"

    def fill(self, text: str) -> str:
        return TEXT.sub(lambda found: self.texts[int(found[1])], text)

    def place_of_line(self, line: int) -> Place:
        return self._place_at(len("\n".join(self.markdown.split("\n")[:line]).rstrip()) - 1)

    def place_of_formula(self, tex: str) -> Place:
        """The first formula that reads so. TeX that cannot be typeset is wrong wherever it is."""
        wanted = _bare(tex)
        formulas = markdown.spans(self.markdown, "maths")
        start = next((found.start() for found in formulas if _bare(found[0]) == wanted), None)
        # Quarto rewrites a formula that uses the author's macros, or that stands in no dollars.
        return self.place_of(tex, maths=True) if start is None else self._place_at(start)

    def place_of(
        self, typed: str, skip: int = 0, solutions: bool = True, maths: bool = False
    ) -> Place:
        """Where the prose says `typed`, leaving aside code, comments and the first `skip` times."""
        prose = markdown.without(self.markdown, "code", "comment", *([] if maths else ["maths"]))
        words = typed.split()
        while words:  # Pandoc may have changed its end.
            end = "(?![a-zA-Z])" if re.search(r"\\[a-zA-Z]+$", words[-1]) else r"(?![\w-])"
            pattern = r"[\s>]*".join(map(re.escape, words)) + end * words[-1][-1].isalnum()
            starts = (found.start() for found in re.finditer(pattern, prose))
            allowed = (s for s in starts if solutions or not any(s in r for r in self._solutions))
            if found := list(islice(allowed, skip + 1)):
                return self._place_at(found[-1])
            words = words[: len(words) // 2]
        return Place(self.file)

    def place_of_raw(self, typed: str, skip: int = 0) -> Place:
        """The same for a pattern, anywhere: in code and mathematics too."""
        starts = [found.start() for found in re.finditer(typed, self.markdown)]
        return self._place_at(starts[min(skip, len(starts) - 1)]) if starts else Place(self.file)

    def _place_at(self, offset: int) -> Place:
        return self._places[min(bisect_right(self._starts, max(offset, 0)), len(self._places)) - 1]

    def _write(self, text: str, place: Place) -> None:
        self._parts.append(text)
        self._places.append(place)
        self._starts.append(self._starts[-1] + len(text))

    def _prose(self, prose: Prose) -> None:
        for run in prose.runs:
            self._write(
                self.placeholder(run.text) if isinstance(run, Value) else run.text, run.place
            )

    def _line(self, prose: Prose) -> None:
        """As one paragraph, whatever it starts with."""
        self._write(f"{self.placeholder('')} ", prose.place)
        runs = (
            Words(r.text.replace("\n", " "), r.place) if isinstance(r, Words) else r
            for r in prose.runs
        )
        self._prose(Prose(tuple(runs)))
        self._write("\n\n", prose.place)

    def _body(self, body: tuple[Piece, ...]) -> None:
        for piece in body:
            if isinstance(piece, Prose):
                self._prose(piece)
                self._write("\n" if piece.text.endswith("\n") else "\n\n", piece.runs[-1].place)
            else:
                self._block(piece)

    def _block(self, piece: Piece) -> None:
        self.pieces.append(piece)
        mark, start = f"Zb{len(self.pieces) - 1}bZ\n\n", self._starts[-1]
        match piece:
            case Placed():
                self._write(f"::: {{#fig-{piece.name}}}\n\n{mark}", piece.place)
                self._body((piece.caption,))
                self._write(":::\n\n", piece.place)
            case Check() if piece.wording:
                self._write(f"{mark}::: {{#ls-wording-{len(self.pieces) - 1}}}\n\n", piece.place)
                for line in piece.wording:
                    self._line(line)
                self._write(":::\n\n", piece.place)
            case Exercise() | Part() | Hint() | Solution():
                name = f"#exr-{piece.name} " if isinstance(piece, Exercise) else ""
                name = f"#part-{piece.exercise}-{piece.name} " if isinstance(piece, Part) else name
                self._write(f"::: {{{name}.ls-{type(piece).__name__.lower()}}}\n\n", piece.place)
                # Quarto puts an exercise's number into its first paragraph.
                if isinstance(piece, Question) and piece.heading.runs:
                    self._line(piece.heading)
                elif isinstance(piece, Question):
                    self._write(f"{self.placeholder(piece.title or ' ')}\n\n", piece.place)
                self._write(mark, piece.place)
                self._body(piece.body)
                self._write(f"{mark}:::\n\n", piece.place)
            case _:
                self._write(mark, piece.place)
        if isinstance(piece, Solution):
            self._solutions.append(range(start, self._starts[-1]))


def _bare(tex: str) -> str:
    return re.sub(r"\\tag\{[^{}]*\}|[\s>$]", "", tex)
