"""labsheet's commands on the three labs, beside Quarto with knitr."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from . import preview
from .peers import Peers
from .timing import DATA, Row, labsheet, largest_process, seconds

ROUNDS = 3


def measure(peers: Peers, knitr: Path, scratch: Path) -> Iterator[Row]:
    # Round 0 is not counted: it lets both sides fill what they keep per user.
    site, html, full = [], [], []
    for round in range(ROUNDS + 1):
        theirs = shutil.copytree(knitr, scratch / f"knitr-{round}")
        shutil.copytree(DATA, theirs, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.md"))
        site.append(seconds(partial(peers.render, theirs)))
        ours = new_course(scratch / f"html-{round}")
        html.append(seconds(partial(labsheet, ours, "build", "--to", "html")))
        ours = new_course(scratch / f"full-{round}")
        if round:
            full.append(seconds(partial(labsheet, ours, "build")))
        else:
            with largest_process() as memory:
                labsheet(ours, "build")
    peer = median(site[1:])
    yield Row("Cold build --to html", median(html[1:]), peer, 3)
    yield Row("Cold build: site, six PDFs, notebooks", median(full), peer, 1.5, memory())
    yield Row("Build with nothing changed", seconds(lambda: labsheet(ours, "build"), 5), peer, 50)
    yield Row("--help", seconds(lambda: labsheet(ours, "--help"), 5), peer, 50)

    yield from preview.prose_saved(peers, ours, theirs)
    yield from preview.last_step_edited(peers, ours, theirs)
    printed = seconds(lambda: peers.render(theirs / "weekly.qmd", "--to", "typst"), ROUNDS)
    yield Row("Class set of 40, per sheet", class_set(ours, 40) / 40, printed, 8)


def new_course(folder: Path, *options: str) -> Path:
    labsheet(folder.parent, "new", folder.name, *options)
    return folder


def class_set(course: Path, students: int) -> float:
    rows = [f"{number:05},Sample student {number}" for number in range(1, students + 1)]
    (course / "roster.csv").write_text("\n".join(["id,name", *rows]))
    return seconds(lambda: labsheet(course, "class-set", "weekly", "--roster", "roster.csv"))
