"""How the class did on each question."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from labstats.answers import written

from .scheme import Item
from .standing import Standing


@dataclass(frozen=True)
class Tally:
    """Of one check."""

    prompt: str
    right: int
    wrong: int
    blank: int
    commonest: str  # Wrong answer, if several gave it.
    times: int


@dataclass(frozen=True)
class Outcome:
    item: Item
    marked: int
    mean: float | None
    full: int  # How many got full marks.
    tallies: list[Tally]


def outcomes(items: list[Item], rows: list[Standing]) -> Iterator[Outcome]:
    for item in items:
        marks = [mark for row in rows if (mark := row.marks.get(item.key)) is not None]
        if item.marks or item.has_checks:
            full = sum(mark >= (item.marks or 0) for mark in marks)
            mean = round(fmean(marks), 2) if marks else None
            yield Outcome(item, len(marks), mean, full, list(_tallies(item, rows)))


def _tallies(item: Item, rows: list[Standing]) -> Iterator[Tally]:
    everyone = [row.marked.verdicts.get(item.key, []) for row in rows if row.marked]
    for index in range(max(map(len, everyone), default=0)):
        verdicts = [own[index] for own in everyone if index < len(own)]
        wrong = Counter(
            written(v.given)[:200] for v in verdicts if not v.right and v.given is not None
        )
        usual = next((pair for pair in wrong.most_common(1) if pair[1] > 1), ("", 0))
        right, blank = sum(v.right for v in verdicts), sum(v.given is None for v in verdicts)
        yield Tally(verdicts[0].check.prompt, right, wrong.total(), blank, *usual)
