"""What has become of a student's notebook since the last run, which the workbook remembers.

Each of these flags stays until its cause is gone, or the lecturer clears the cell that holds it.
"""

from dataclasses import dataclass, field
from typing import Any

from .register import Submission
from .typed import TOTAL, Cells, number_in


@dataclass
class History:
    memory: dict[str, Any] = field(default_factory=dict)  # For the next run.
    stale: list[str] = field(default_factory=list)  # Columns typed for another notebook.
    missing: str = ""  # A later notebook, which was marked before and is not given now.


def history_of(
    submission: Submission, lab: str, typed: Cells, memory: dict[str, Any], cleared: bool
) -> History:
    book, history = submission.notebook, History()
    now: dict[str, Any] = {"digest": "", "file": "", "time": 0.0}
    if book:
        now = {"digest": book.digest, "file": book.file, "time": book.last_run(lab)}
    pile = [other.digest for other in submission.pile]
    shown = memory.get("marked", now)

    kept: dict[str, Any] = {}
    for column in (c for c in typed if c == TOTAL or c.startswith("mark ")):
        mark, (before, digest) = number_in(typed[column]), memory.get(column, (None, ""))
        if cleared or column not in memory or mark != before:
            digest = shown["digest"]
        kept[column] = mark, digest
        if book and digest != book.digest:
            history.stale.append(column)

    latest = memory.get("latest") if not cleared else None
    latest = latest or shown | {"pile": memory.get("pile", [])}
    older = now["time"] < latest["time"] or now["digest"] in latest["pile"]
    if latest["digest"] and latest["digest"] not in pile and (older or not now["digest"]):
        history.missing, kept["latest"] = latest["file"], latest
    history.memory = {"marked": now, "pile": pile, **kept}
    return history
