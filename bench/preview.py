"""A sentence saved in the Weekly lab, beside Quarto with knitr's cache on."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from playwright.sync_api import sync_playwright

from .peers import Peers
from .timing import LABSHEET, Row, seconds

WORDS = ("first", "second", "third", "fourth", "fifth")
_CURRENT = "document.querySelector('#labsheet-preview')?.dataset.state === 'current'"


def prose_saved(peers: Peers, ours: Path, theirs: Path) -> Iterator[Row]:
    """Ours is timed until the browser shows it, and the peer until its file is written."""
    template, document = ours / "templates" / "weekly.qmd.jinja", theirs / "weekly.qmd"
    text, their_text = template.read_text(encoding="utf-8"), document.read_text(encoding="utf-8")
    shown, settled, peer = [], [], []
    peers.render(document, "--cache")
    command = [*LABSHEET, "preview", "--no-browser"]
    with (
        subprocess.Popen(
            command, cwd=ours, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            address = re.findall(r"http://\S+", server.stdout.readline())[0]
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            quiet = ["--disable-background-networking", "--disable-component-update"]
            page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
            page.set_default_timeout(600_000)
            page.goto(f"{address}weekly.html")
            page.wait_for_function(_CURRENT, polling=100)
            for word in WORDS:  # In turn, so that both meet the same load.
                sentence = f"This is the {word} edit."
                sleep(2)  # The preview gets ready for the next save, and must not slow the peer.
                document.write_text(f"{their_text}\n{sentence}\n", encoding="utf-8")
                peer.append(seconds(lambda: peers.render(document, "--cache")))
                started = perf_counter()
                template.write_text(f"{sentence} {text}", encoding="utf-8")
                holds = f"document.querySelector('main')?.textContent.includes('{sentence}')"
                page.wait_for_function(holds, polling=20)
                shown.append(perf_counter() - started)
                page.wait_for_function(_CURRENT, polling=20)
                settled.append(perf_counter() - started)
        finally:
            server.terminate()
            template.write_text(text, encoding="utf-8")
            document.write_text(their_text, encoding="utf-8")
    yield Row("Prose saved to page updated, in preview", median(shown), median(peer), 5)
    yield Row("The same, until Quarto's page has followed", median(settled))
