"""`labsheet preview`, in a real browser. The tests share one preview, and each leaves it sound."""

import io
import json
import os
import re
import signal
import time
import zipfile
from contextlib import closing, contextmanager

import psutil
import pytest
from courses import SECRETS, pdf_text
from playwright.sync_api import expect

from labsheet.build.pipeline import Builder
from labsheet.build.request import Request
from labsheet.commands.preview.sketches import basis_of, sketch
from labsheet.course.settings import load_course
from labsheet.progress import Progress
from labsheet.system.server import FORKS

TEMPLATE, SCRIPT, NOTEBOOK = "templates/one.qmd.jinja", "analysis/labs/one.py", "labs/two.ipynb"
SLOW = {"timeout": 90_000}
FOLDS = """
::: {.callout-note collapse="true"}
## Aside
Folded words.
:::

::: {.panel-tabset}
### Left
Left words.

### Right
Right words.
:::
"""


def notebook(prose="Count the herons.", code="count = 12"):
    def cell(kind, source, **metadata):
        more = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "source": source, "metadata": metadata, **more}

    cells = [cell("markdown", f"# Birds\n\n{prose}"), cell("code", code)]
    cells += [cell("markdown", "## Exercise 1\n\nDouble it.")]
    cells += [cell("code", "doubled_herons = 2 * count", tags=["solution"])]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


class Preview:
    def __init__(self, course, log):
        self.course, self.log = course, log
        with log.open("w") as said:
            self.process = course.start("preview", "--no-browser", stdout=said)
        until(lambda: "http" in log.read_text())
        self.address = re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())[0]

    def open(self, page, name):
        page.goto(self.address + name)
        expect(page.locator("#labsheet-status")).to_have_text("Up to date", **SLOW)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(30) == 0
        assert "Traceback" not in self.log.read_text(), self.log.read_text()


def until(holds):
    for _ in range(1800):
        if holds():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


@contextmanager
def edited(course, name, old, new):
    before = course.text(name)
    course.edit(name, old, new)
    try:
        yield
    finally:
        course.write(name, before)


@pytest.fixture(scope="module")
def preview(tiny_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("preview")
    course = tiny_course.copy(folder / "course")
    course.edit(TEMPLATE, "## Picture\n", f"## Picture\n{FOLDS}")
    course.configure("solutions: hidden, open: [top]")
    course.append("_quarto.yml", f"    two: {{file: {NOTEBOOK}, release: never}}\n")
    course.write(NOTEBOOK, notebook())
    untouched = course.state(), course.state("_instructor")
    yield (started := Preview(course, folder / "said.txt"))
    started.stop()
    assert (course.state(), course.state("_instructor")) == untouched


def test_the_lecturer_sees_everything_and_a_switch_shows_what_students_get(preview, page):
    def label(selector):
        return page.evaluate(
            "s => getComputedStyle(document.querySelector(s), '::after').content", selector
        )

    preview.open(page, "one.html")
    expect(page.locator("#exr-mean .ls-solution")).to_contain_text("Zebras")
    assert "Withheld" in label("#exr-mean .ls-solution") and "Withheld" in label(".ls-check")
    assert label("#exr-top .ls-solution") == "none"
    expect(page.locator("#labsheet-withheld")).to_contain_text("solutions hidden, except top")
    expect(page.locator("#quarto-sidebar")).to_contain_text("(not released)")

    page.get_by_role("switch", name="As students see it").click()
    expect(page.locator("#exr-mean .ls-withheld")).to_be_visible()
    assert not [secret for secret in SECRETS if secret in page.content().lower()]
    for name, why in (("two.html", "not released"), ("one-solutions.pdf", "Students get no")):
        answer = page.request.get(f"{preview.address}as-student/{name}", **SLOW)
        assert answer.status == 404 and why in answer.text()

    # Either view's downloads for students are safe to hand on.
    assert "Zebras" not in pdf_text(page.request.get(f"{preview.address}one.pdf", **SLOW).body())
    assert "Zebras" in pdf_text(page.request.get(f"{preview.address}one-solutions.pdf").body())


def test_a_build_takes_nothing_of_the_lecturers_view_or_of_a_sketch(preview, page, tmp_path):
    preview.open(page, "one.html")
    page.evaluate("window.unreloaded = true")
    preview.course.edit(TEMPLATE, "Which is the largest?", "Which is the *greatest*?\n\nSay why.")
    expect(page.locator("#exr-top em")).to_have_text("greatest", **SLOW)
    expect(page.locator("#labsheet-status")).to_have_text("Up to date", **SLOW)
    assert page.evaluate("window.unreloaded")

    copy = preview.course.copy(tmp_path / "copy")  # With the cache that the preview has filled.
    copy.run("build", "--to", "html")
    published = copy.everything_published()
    for word in (*SECRETS, "herons", "labsheet-preview", "withheld from students"):
        assert word not in published
    theirs = page.request.get(f"{preview.address}as-student/one.html").text()
    varying = r'<div class="ls-downloads">.*?</div>|<style data-preview>.*</script>(?=</body>)'
    built, shown = (
        re.sub(varying, "", t, flags=re.S) for t in (copy.text("_site/one.html"), theirs)
    )
    assert built == shown


def test_a_sketch_is_the_page_that_the_build_then_makes(preview, page, tmp_path):
    preview.open(page, "one.html")
    course = preview.course.copy(tmp_path / "copy")
    with closing(Builder(course.root, Progress(quiet=True))) as builder:

        def pages():
            request = Request(to="html", solutions="open")
            return builder.make(load_course(course.root), request, True, every_sheet=True).site

        old = pages()
        bases = {n: basis_of(builder, load_course(course.root), n, "open") for n in ("one", "two")}
        course.edit(TEMPLATE, "Zebras quietly", "All << rows >> zebras of $z^2$ (@fig-plot)")
        course.write(NOTEBOOK, notebook("Count the *storks*.\n\n- Slowly."))
        sketches = {n: sketch(builder, bases[n], old[f"{n}.html"]) for n in bases}
        new = pages()
        for name, sketched in sketches.items():
            assert sketched.split() == new[f"{name}.html"].split() != old[f"{name}.html"].split()
        course.edit(SCRIPT, "len(table)", "2 * len(table)")
        assert sketch(builder, bases["one"], old["one.html"]) is None


def test_place_folds_and_tabs_outlast_an_edit_above_them(preview, page):
    page.set_viewport_size({"width": 1200, "height": 400})
    preview.open(page, "one.html#sec-data")
    page.locator("#exr-top .ls-solution > summary").click()
    page.locator("#exr-mean .ls-hint > summary").first.click()
    page.locator(".ls-fold").click()
    page.get_by_role("tab", name="Right").click()
    expect(page.locator(".callout-collapse.show")).to_be_visible()
    mark = page.get_by_text("Right words.")
    mark.evaluate("e => e.scrollIntoView({behavior: 'instant'})")
    top = mark.bounding_box()["y"]

    text = preview.course.text(TEMPLATE).replace(
        "Find the mean", "Words.\n\n" * 9 + "Find the mean"
    )
    text = text.replace("<% check largest", "<% hint %>Look.<% endhint %>\n<% check largest")
    other_tabs = "::: {.panel-tabset}\n### Up\nUp.\n\n### Down\nDown.\n:::\n"
    preview.course.write(TEMPLATE, text.replace("## Picture\n", f"## Drawing\n\n{other_tabs}"))
    expect(page.locator("#exr-top .ls-hint")).to_have_count(1, **SLOW)
    page.wait_for_load_state()
    for words in ("Ostriches pick", "Add them up", "Folded words.", "Right words.", "Up."):
        expect(page.locator("p", has_text=re.compile(f"^{words}"))).to_be_visible()
    for words in ("Look.", "Zebras quietly", "Then divide."):
        expect(page.get_by_text(words)).to_be_hidden()
    until(lambda: abs(mark.bounding_box()["y"] - top) < 2)


def test_a_mistake_in_a_hidden_solution_is_shown_and_no_old_download_is_given(preview, page):
    course, banner = preview.course, page.locator("#labsheet-error")
    preview.open(page, "as-student/one.html")
    with edited(course, TEMPLATE, "See @fig-mean-plot.", "See @fig-nope."):
        place = course.line(TEMPLATE, "@fig-nope")
        expect(banner).to_contain_text(f"{place}: @fig-nope refers to nothing", **SLOW)
        expect(page.locator("#labsheet-status")).to_have_text("Not up to date")
        pack = page.request.get(f"{preview.address}two.zip", **SLOW).body()  # Another lab's.
        assert any(n.endswith("two.ipynb") for n in zipfile.ZipFile(io.BytesIO(pack)).namelist())
        page.locator("a[href$='one.ipynb']").click(**SLOW)
        expect(page.locator("h1")).to_have_text("There is no current one.ipynb", **SLOW)
        expect(page.locator("pre")).to_contain_text(place)
        page.go_back()
    expect(page.locator("#labsheet-status")).to_have_text("Up to date", **SLOW)
    expect(banner).to_be_hidden()


def test_data_settings_and_warnings_reach_the_page(preview, page):
    course = preview.course
    preview.open(page, "one.html")
    course.write("scan.tif", "No picture.")
    course.write("files/deep/a.txt", "Given.")
    course.edit("_quarto.yml", "  type: website", "  type: website\n  resources: files/**.txt")
    course.edit("_quarto.yml", "Lab one", "Renamed")
    course.append("data/numbers.csv", "4,10\n")
    course.append(TEMPLATE, "\n![](scan.tif){fig-alt=Scan}\n")
    expect(page.locator("main")).to_contain_text("There are four rows", **SLOW)
    expect(page.locator("h1")).to_have_text("Renamed", **SLOW)
    warnings = page.locator("#labsheet-warnings")
    expect(warnings).to_contain_text(course.line(TEMPLATE, "scan.tif"), **SLOW)
    page.locator("#labsheet-count").click()
    expect(warnings).to_be_hidden()
    assert page.request.get(f"{preview.address}files/deep/a.txt").text() == "Given."


def test_a_save_cancels_an_endless_run_of_a_notebook(preview, page, tmp_path):
    preview.open(page, "two.html")
    started = tmp_path / "pid"
    endless = f"import os\nopen({str(started)!r}, 'w').write(str(os.getpid()))\nwhile True: pass"
    preview.course.write(NOTEBOOK, notebook(code=endless))
    expect(page.locator("#labsheet-status")).to_have_text("Running two…", **SLOW)
    until(lambda: started.exists() and started.read_text())
    preview.course.write(NOTEBOOK, notebook("Count the egrets."))
    expect(page.locator("main")).to_contain_text("Count the egrets.", **SLOW)
    expect(page.locator("#labsheet-error")).to_be_hidden()
    assert not psutil.pid_exists(int(started.read_text()))


@pytest.mark.skipif(not FORKS, reason="Checkpoints are forks.")
def test_an_edit_does_not_wait_for_a_slow_step_even_if_the_results_came_from_the_cache(
    built, page, tmp_path
):
    (runs := tmp_path / "runs").mkdir()
    slow = (
        f"import os, time\ntime.sleep(0.7)\nos.mkdir('/' + {str(runs)[1:]!r} + f'/{{os.getpid()}}')"
    )
    built.edit(SCRIPT, "# %% load\n", f"# %% slow\n{slow}\n# %% load\n")
    built.run("build", "--to", "html", env=os.environ)
    preview = Preview(built, tmp_path / "said.txt")
    try:
        preview.open(page, "one.html")
        until(lambda: len(list(runs.iterdir())) == 2)
        time.sleep(1)  # For the checkpoint that follows.
        built.edit(SCRIPT, "the hidden printout", "the edited printout")
        expect(page.locator("main")).to_contain_text("the edited printout reads 4.6667", **SLOW)
        built.edit("data/numbers.csv", "3,7", "3,8")
        expect(page.locator("main")).to_contain_text("the edited printout reads 5.0000", **SLOW)
        assert len(list(runs.iterdir())) == 2
    finally:
        preview.stop()
    until(
        lambda: (
            not any(tmp_path.name in (p.info["cwd"] or "") for p in psutil.process_iter(["cwd"]))
        )
    )


def test_a_lab_that_writes_into_the_course_and_fails_is_not_run_for_ever(preview, page):
    course, log = preview.course, preview.course.root / "runs.txt"
    preview.open(page, "two.html")
    writes = (
        f"open('near.txt', 'w').close()\nwith open({str(log)!r}, 'a') as f: f.write('x')\n1 / 0"
    )
    course.write(NOTEBOOK, notebook(code=writes))
    expect(page.locator("#labsheet-warnings")).to_contain_text("runs.txt changed while", **SLOW)
    expect(page.locator("#labsheet-error")).to_contain_text(f"{NOTEBOOK}, cell 2, line 3")
    runs = log.read_text()
    page.wait_for_timeout(1000)
    assert log.read_text() == runs and len(runs) <= 2
    course.write(NOTEBOOK, notebook("Count the egrets."))
    expect(page.locator("#labsheet-error")).to_be_hidden(**SLOW)


def test_only_the_site_is_served_and_only_under_a_local_name(preview, page):
    preview.open(page, "")
    expect(page.locator(".ls-card")).to_have_count(2)
    for private in ("_quarto.yml", "%2e%2e/_instructor/one.results.json", "one.results.json"):
        assert page.request.get(preview.address + private).status == 404
    assert page.request.get(preview.address, headers={"Host": "labs.example.org"}).status == 403


def test_a_page_says_that_the_preview_has_stopped(preview, page, tmp_path):
    course = preview.course.copy(tmp_path / "course")
    course.write("_quarto.yml", "labsheet: [")
    other = Preview(course, tmp_path / "said.txt")
    try:
        page.goto(other.address)
        expect(page.locator("#labsheet-error")).to_contain_text("not valid YAML", **SLOW)
    finally:
        other.stop()
    expect(page.locator("#labsheet-status")).to_contain_text("has stopped", **SLOW)
