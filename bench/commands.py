"""labsheet's commands on the three labs, beside Quarto with knitr."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from playwright.sync_api import sync_playwright

from .peers import Peers
from .timing import DATA, LABSHEET, Row, labsheet, largest_process, seconds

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
    yield Row("Cold build --to html", median(html[1:]), peer, 2)
    yield Row("Cold build: site, six PDFs, notebooks", median(full), peer, 4 / 3, memory())
    yield Row("Build with nothing changed", seconds(lambda: labsheet(ours, "build"), 5), peer, 50)
    yield Row("--help", seconds(lambda: labsheet(ours, "--help"), 5), peer, 50)

    page = seconds(lambda: peers.render(theirs / "weekly.qmd"), ROUNDS)
    yield Row("Prose saved to page updated, in preview", _preview(ours), page, 6)
    printed = seconds(lambda: peers.render(theirs / "weekly.qmd", "--to", "typst"), ROUNDS)
    yield Row("Class set of 100, per sheet", class_set(ours, 100) / 100, printed, 5)


def new_course(folder: Path, *options: str) -> Path:
    labsheet(folder.parent, "new", folder.name, *options)
    return folder


def class_set(course: Path, students: int) -> float:
    rows = [f"{number:05},Sample student {number}" for number in range(1, students + 1)]
    (course / "roster.csv").write_text("\n".join(["id,name", *rows]))
    return seconds(lambda: labsheet(course, "class-set", "weekly", "--roster", "roster.csv"))


def _preview(course: Path) -> float:
    """From writing the template until the browser shows the new sentence."""
    template = course / "templates" / "weekly.qmd.jinja"
    text, taken = template.read_text(encoding="utf-8"), []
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
            page.goto(f"{address}weekly.html")
            page.wait_for_selector("h1")
            for word in ("first", "second", "third", "fourth", "fifth"):
                sleep(4)  # The time that it takes to write a sentence.
                started = perf_counter()
                template.write_text(f"This is the {word} edit. {text}", encoding="utf-8")
                shown = f"document.querySelector('main')?.textContent.includes('{word} edit')"
                page.wait_for_function(shown, polling=20)
                taken.append(perf_counter() - started)
        finally:
            server.terminate()
            template.write_text(text, encoding="utf-8")
    return median(taken)
