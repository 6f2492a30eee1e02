"""The cells of a notebook in which a student gives answers. What is withheld is not in them."""

import json
from collections.abc import Iterator

from labsheet.course.language import Language
from labsheet.quarto.page import Page
from labsheet.system.fingerprints import digest
from labsheet.worksheet.model import Check, Exercise, Part
from labstats.answers import Grid, sealed

from .marks import label_of
from .sheet import Sheet

NAME = "answer_sheet"
CLOSING = f"{NAME}.summary()"


def opening_cell(sheet: Sheet, page: Page) -> str:
    """Empty if nothing is asked."""
    asked = [
        (key, label_of(question, page), check)
        for question in sheet.worksheet.questions
        if page.has(question)
        for key, check in question.asked.items()
    ]
    if not asked:
        return ""
    words = {name.removeprefix("answer-"): t for name, t in sheet.language.group("answer-").items()}
    words |= {name: sheet.language.say(f"check-{name}") for name in ("right", "wrong")}
    known = {key: (check.answer, check.tolerance) for key, _, check in asked if not check.withheld}
    lines = [
        "from labstats.answers import AnswerSheet",
        "",
        f"{NAME} = AnswerSheet(",
        f"    {_literal(sheet.worksheet.name)},",
        "    checks={",
        *(
            f"        {_literal(key)}: {_literal([f'{label}: {c.prompt}', _wanted(c)])},"
            for key, label, c in asked
        ),
        "    },",
        f"    words={_literal(words)},",
        *([f"    version={_literal(sheet.version)},"] if sheet.version else []),
        *([f"    open_answers={_literal(sealed(known))},"] if known else []),
        ")",
    ]
    return "\n".join(lines)


def answer_cells(question: Exercise | Part, solutions: bool, language: Language) -> Iterator[str]:
    for key, check in question.asked.items():
        if check.choices:
            wanted = language.say("give-choice", choices=", ".join(map(_literal, check.choices)))
        else:
            wanted = language.say(f"give-{_wanted(check)}")
        value = "..."
        if solutions and not check.withheld:
            answer = check.answer
            value = repr(answer.plain()) if isinstance(answer, Grid) else _literal(answer)
        yield f"# {check.prompt} ({wanted})\n{NAME}.give({_literal(key)}, {value})"


def given_digest(source: str) -> str:
    """By which a cell that comes back unchanged is told from a student's work."""
    return digest(source.strip().encode(errors="replace").replace(b"\r", b""))[:8]


def _wanted(check: Check) -> str | list[str]:
    return list(check.choices) or ("table" if isinstance(check.answer, Grid) else "number")


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
