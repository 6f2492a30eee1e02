"""The page for marking by hand, and each student's feedback. All that a student wrote is text."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from labsheet.course.language import Language
from labsheet.course.release import Release
from labsheet.system.dom import printable
from labsheet.worksheet.wording import Wording
from labstats.answers import written

from .scheme import Item
from .standing import Standing
from .summary import Outcome
from .typeset import Typeset


class Pages:
    def __init__(
        self, title: str, items: list[Item], rows: list[Standing], language: Language
    ) -> None:
        everyone = (own for row in rows if row.marked for own in row.marked.verdicts.values())
        worded = (w for own in everyone for v in own for w in (v.check.prompt, *v.check.choices))
        typeset = Typeset(
            (text for item in items for text in (item.question, item.solution)),
            dict.fromkeys([title, *(item.title for item in items), *worded]),
        )
        plain = Wording(language).plain
        self._templates = templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        templates.filters |= {
            "written": written,
            "marks": lambda marks: plain(round(marks, 2)),
            "markdown": typeset.passage,
            "line": typeset.line,
        }
        most = round(sum(item.marks or 0 for item in items), 6)
        templates.globals |= {"title": title, "items": items, "most": most, "language": language}

    def answers(self, rows: list[Standing], outcomes: Sequence[Outcome]) -> bytes:
        read = [
            (row, book)
            for row in rows
            if row.marked and (book := row.marked.submission.notebook) and not book.fault
        ]
        worked = {key for _, book in read for key in book.work}
        return self._render("answers", rows=rows, read=read, worked=worked, outcomes=outcomes)

    def feedback(self, row: Standing, release: Release) -> bytes:
        """It has a check's answer only where `release` shows that, and names nobody else."""
        return self._render("feedback", row=row, release=release)

    def _render(self, name: str, **values: object) -> bytes:
        return printable(self._templates.get_template(f"{name}.html").render(values)).encode()
