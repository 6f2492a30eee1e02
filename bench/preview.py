"""Edits to the Weekly lab in the preview, beside Quarto with knitr's cache on.

Ours is timed until the browser shows the edit, and the peer until its file is written.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from playwright.sync_api import Page, sync_playwright

from .peers import Peers
from .timing import LABSHEET, Row, labsheet, seconds

WORDS = ("first", "second", "third", "fourth", "fifth")
SLOW = 8  # Seconds of the early step.
_CURRENT = "document.querySelector('#labsheet-preview')?.dataset.state === 'current'"


def prose_saved(peers: Peers, ours: Path, theirs: Path) -> Iterator[Row]:
    template, document = ours / "templates" / "weekly.qmd.jinja", theirs / "weekly.qmd"
    shown, settled, peer = [], [], []
    peers.render(document, "--cache")
    with _restored(template) as text, _restored(document) as their_text, _previewed(ours) as page:
        for word in WORDS:  # In turn, so that both meet the same load.
            sentence = f"This is the {word} edit."
            peer.append(_rendered(peers, document, f"{their_text}\n{sentence}\n"))
            times = _shown(page, template, f"{sentence} {text}", sentence)
            shown.append(times[0])
            settled.append(times[1])
    yield Row("Prose saved to page updated, in preview", median(shown), median(peer), 5)
    yield Row("The same, until Quarto's page has followed", median(settled))


def last_step_edited(peers: Peers, ours: Path, theirs: Path) -> Iterator[Row]:
    """Both start from a full cache on disk, and the edit is to the last step that is shown."""
    script, document = ours / "analysis" / "labs" / "weekly.py", theirs / "weekly.qmd"
    shown, peer = [], []
    with _restored(script) as text, _restored(document) as their_text:
        text = text.replace("# %% load\n", f"# %% load\nimport time\ntime.sleep({SLOW})\n")
        their_text = their_text.replace("```{r}\n", f"```{{r}}\nSys.sleep({SLOW})\n", 1)
        script.write_text(text, encoding="utf-8")
        labsheet(ours, "build", "--to", "html")
        _rendered(peers, document, their_text)
        with _previewed(ours) as page:
            sleep(SLOW + 2)  # The preview runs the lab once, for its checkpoints.
            for word in WORDS:
                their_edit = f'{their_text.rstrip().removesuffix("```")}print("{word}")\n```\n'
                peer.append(_rendered(peers, document, their_edit))
                edit = text.replace('"Chosen:"', f'"Chosen", "{word}:"')
                shown.append(_shown(page, script, edit, f"Chosen {word}:")[0])
    work, note = f"Last step edited after one of {SLOW} s, in preview", f"first {shown[0]:.2f} s"
    yield Row(work, median(shown), median(peer), 2, note)


def _rendered(peers: Peers, document: Path, text: str) -> float:
    sleep(2)  # The preview gets ready for the next save, and must not slow the peer.
    document.write_text(text, encoding="utf-8")
    return seconds(lambda: peers.render(document, "--cache"))


def _shown(page: Page, file: Path, text: str, words: str) -> tuple[float, float]:
    """The seconds until the page has these words, and until the preview has finished."""
    started = perf_counter()
    file.write_text(text, encoding="utf-8")
    page.wait_for_function(
        f"document.querySelector('main')?.textContent.includes('{words}')", polling=20
    )
    shown = perf_counter() - started
    page.wait_for_function(_CURRENT, polling=20)
    return shown, perf_counter() - started


@contextmanager
def _restored(file: Path) -> Iterator[str]:
    text = file.read_text(encoding="utf-8")
    try:
        yield text
    finally:
        file.write_text(text, encoding="utf-8")


@contextmanager
def _previewed(course: Path) -> Iterator[Page]:
    command = [*LABSHEET, "preview", "--no-browser"]
    with (
        subprocess.Popen(
            command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            address = re.findall(r"http://\S+", server.stdout.readline())[0]
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            quiet = ["--disable-background-networking", "--disable-component-update"]
            page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
            page.set_default_timeout(60_000)
            page.goto(f"{address}weekly.html")
            page.wait_for_function(_CURRENT, polling=100)
            yield page
        finally:
            server.terminate()
