"""The object through which a notebook's cells give their answers."""

import base64
import json
import math
import re
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from ._records import Given, as_html
from ._values import Answer, Grid, as_answer, is_right, written


def sealed(answers: Mapping[str, tuple[Answer, float | None]]) -> str:
    """Open answers with their tolerances, so that they are not read by chance. It is no secret."""
    plain = {k: [a.plain() if isinstance(a, Grid) else a, t] for k, (a, t) in answers.items()}
    return base64.b64encode(json.dumps(plain).encode()).decode()


class AnswerSheet:
    """`checks` gives each check's label, and what it wants: "number", "table" or its choices."""

    def __init__(
        self,
        lab: str,
        checks: Mapping[str, Sequence[Any]],
        words: Mapping[str, str],
        version: str = "",
        open_answers: str = "",
    ) -> None:
        self._lab, self._version, self._checks, self._words = lab, version, checks, words
        self._open = json.loads(base64.b64decode(open_answers) or "{}")
        # Running the notebook's first cell again loses nothing.
        self._given = _kept.setdefault((lab, version), {})

    def give(self, check: str, value: Any = ...) -> None:
        """Record an answer in this cell's output, and mark it if its solution is open."""
        if check not in self._checks:
            raise KeyError(f"{check!r} is not one of {list(self._checks)}")
        wanted, last = self._checks[check][1], self._given.pop(check, None)
        if value is ...:
            _show([self._say("blank")])
            return
        if (answer := understood(value, wanted)) is None:
            name = wanted if isinstance(wanted, str) else "choice"
            _show(["✗ " + self._say(f"wants-{name}", choices=", ".join(map(repr, wanted)))])
            return
        now = max(time.time(), last.time + 1e-6 if last else 0)  # Some clocks tick slowly.
        self._given[check] = given = Given(self._lab, self._version, check, answer, now)
        lines = [self._say("recorded", value=written(answer))]
        if check in self._open:
            key, tolerance = self._open[check]
            right = is_right(answer, as_answer(key), tolerance)
            lines.append("✓ " + self._say("right") if right else "✗ " + self._say("wrong"))
        _show(lines, [given], check)

    def summary(self) -> None:
        """List what is still unanswered. This cell's output keeps a copy of every answer."""
        missing = [label for check, (label, _) in self._checks.items() if check not in self._given]
        lines = [self._say("missing"), *missing] if missing else [self._say("complete")]
        _show(lines, list(self._given.values()))

    def _say(self, name: str, **blanks: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda blank: blanks.get(blank[1], ""), self._words[name])


_kept: dict[tuple[str, str], dict[str, Given]] = {}


def understood(value: Any, wanted: str | Sequence[str]) -> Answer | None:
    """The answer that `value` gives to a check, if it is of the kind that is wanted."""
    try:
        answer = as_answer(value)
    except (ValueError, TypeError):
        return None
    if wanted == "table":
        return answer if isinstance(answer, Grid) else None
    if isinstance(answer, Grid):
        return None
    if wanted == "number":
        return next(map(float, _numbers(answer)), None) if isinstance(answer, str) else answer
    return _chosen(answer, wanted)


def _chosen(answer: float | str, choices: Sequence[str]) -> str | None:
    """A choice may be typed loosely, or be the number that it shows rounded."""
    if isinstance(answer, str):
        found = [choice for choice in choices if choice == answer]
        found = found or [choice for choice in choices if _loose(choice) == _loose(answer)]
    else:
        near = {
            c: abs(float(n) - answer)
            for c in choices
            for n in _numbers(c)
            if (math.isclose(n, answer) if "/" in c else _shows(n, answer))
        }
        found = sorted(near, key=near.__getitem__)[:1]
    return found[0] if len(found) == 1 else None


def _loose(text: str) -> str:
    return re.sub(r"[\s`*$]", "", text.replace("−", "-")).casefold()


def _shows(shown: Decimal, number: float) -> bool:
    digits = int(shown.as_tuple().exponent)
    return bool(abs(float(shown) - number) <= (0.5000001 * 10**digits if digits < 0 else 0))


def _numbers(text: str) -> list[Decimal]:
    """What a text may mean. Only 1,234 is in doubt, and a thousand comes first."""
    text, found = _loose(text), []
    if text.count("/") == 1:
        above, below = (_numbers(side) for side in text.split("/"))
        fractions = [a / b for a in above[:1] for b in below[:1] if b]
        return [fraction for fraction in fractions if abs(fraction.adjusted()) < 300]
    forms = [text.replace(",", "")] if re.match(r"-?[1-9]\d{0,2}(,\d{3})+(?!\d)", text) else []
    for form in (*forms, text.replace(",", ".")):
        with suppress(ArithmeticError):
            number = Decimal(form.removesuffix("%")).scaleb(-2 * form.endswith("%"))
            found += [number] if number.is_finite() and abs(number.adjusted()) < 300 else []
    return found


def _show(lines: Sequence[str], records: Sequence[Given] = (), check: str = "") -> None:
    ipython = sys.modules.get("IPython.display")
    if ipython and (shell := sys.modules["IPython"].get_ipython()):
        code = shell.history_manager.input_hist_raw[-1]
        markup = as_html(lines, records, code if check and check in code else "")
        ipython.display({"text/plain": "\n".join(lines), "text/html": markup}, raw=True)
    else:
        print(*lines, sep="\n")
