"""A folder of notebooks, imported and built, beside Quarto with Jupyter."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from .commands import new_course
from .peers import Peers
from .timing import Row, labsheet, seconds

ROUNDS = 3


def measure(peers: Peers, folder: Path, scratch: Path) -> Iterator[Row]:
    books = sorted(folder.resolve().glob("*.ipynb"))
    site, imported, html = [], [], []
    for round in range(ROUNDS):
        theirs = shutil.copytree(folder, scratch / f"jupyter-{round}")
        (theirs / "_quarto.yml").write_text("project: {type: website}\n")
        site.append(seconds(partial(peers.render, theirs, "--execute")))
        ours = new_course(scratch / f"ours-{round}", "--empty")
        imported.append(seconds(partial(labsheet, ours, "import", *books)))
        html.append(seconds(partial(labsheet, ours, "build", "--to", "html")))
    yield Row(f"import of {len(books)} notebooks", median(imported))
    yield Row(f"Cold build --to html of {len(books)} notebooks", median(html), median(site), 4)
    shutil.rmtree(ours / ".labsheet")
    yield Row(
        "Cold build of those, with PDFs and rehearsals", seconds(partial(labsheet, ours, "build"))
    )
