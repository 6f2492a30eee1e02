"""The files that solutions write, and who else would show them.

Whoever runs a notebook leaves such files in the course, so the copy on disk is suspect too.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from labsheet.course.layout import SETTINGS
from labsheet.course.release import Release
from labsheet.course.settings import Course
from labsheet.errors import Place, Problem
from labsheet.lab.runner import Run
from labsheet.system.fingerprints import bytes_state, path_state
from labsheet.worksheet.flow import Flow


@dataclass(frozen=True)
class Written:
    kept_back: dict[str, str] = field(default_factory=dict)  # With a withheld exercise of each.
    answers: frozenset[str] = frozenset()  # Solutions' files, unless the disk has an original.
    borrowed: dict[str, Place] = field(default_factory=dict)  # Other labs', for published code.

    @property
    def withheld(self) -> frozenset[str]:
        """Students may have no copy of these."""
        return self.answers.intersection(self.kept_back)


def written_by(course: Course, run: Run, flow: Flow, release: Release) -> Written:
    behind = flow.written_behind()
    hidden = ((n, e) for n, all_ in behind.items() for e in sorted(all_) if not release.shows(e))
    answers = (
        name
        for name in behind
        if name in flow.products
        or path_state(course.root / name) == bytes_state(run.made.get(name, b""))
    )
    borrowed = {
        name: step.place.below(act.first - 1)
        for number, (step, act) in reversed(list(enumerate(flow.acts)))
        if number not in flow.solved or release.shows(flow.solved[number])
        for name in act.reads
        if name in run.supplied and name not in flow.products
    }
    return Written(dict(hidden), frozenset(answers), borrowed)


def passed_on(
    course: Course, writers: Mapping[str, Written], page: str, linked: Mapping[str, Place]
) -> Iterator[Problem]:
    """Where a released page would publish the file of another's withheld solution."""
    lab = course.settings.labs.get(page)
    for other, written in writers.items():
        used = {n: at for n, at in linked.items() if n in written.withheld} | writers[page].borrowed
        for name in sorted(used.keys() & written.kept_back.keys() - set(lab.gives if lab else ())):
            remedy = f", or add `gives: [{name}]` to `{page}` in {SETTINGS}" if lab else ""
            if other != page:
                yield Problem(
                    used[name],
                    f"This would give students {name}, which is written by the hidden solution of "
                    f"exercise `{written.kept_back[name]}` in `{other}`. Open that one{remedy}.",
                )
