"""Whole builds: what is made again, what is kept, and what a fault leaves behind."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from courses import Course

from labsheet.system import programs

SCRIPT, TEMPLATE = "analysis/labs/one.py", "templates/one.qmd.jinja"


def test_the_outputs_have_their_public_names(tiny_course):
    top = {name for name in tiny_course.state() if "/" not in name}
    lab = {
        "one.html",
        "one.pdf",
        "one.ipynb",
        "one.zip",
        "one-solutions.pdf",
        "one-solutions.ipynb",
    }
    assert top == {"index.html", "search.json", ".nojekyll", *lab}
    kept = {"one-solutions.pdf", "one-solutions.ipynb", "one.results.json", ".gitignore"}
    assert set(tiny_course.state("_instructor")) == {*kept, ".made.json"}
    assert tiny_course.values()["secret_average"] == 14 / 3


def test_only_what_changed_is_done_again(built):
    assert built.run("build").endswith("up to date.\n")
    built.edit(TEMPLATE, "There are", "We have")
    said = built.run("build")
    assert "Running" not in said and "Quarto renders one\n" in said
    assert "We have three rows" in built.text("_site/one.pdf")
    built.append("data/numbers.csv", "4,10\n")
    said = built.run("build")
    assert "Running one" in said and "Quarto" not in said
    for name in ("one.html", "one.pdf", "one.ipynb", "search.json"):
        assert "We have four rows" in built.text(f"_site/{name}")


def test_a_partial_build_never_takes_another_lab_off_the_site(built):
    built.add_second_lab()
    built.run("build", "two", "--to", "html")
    assert {"one.pdf", "two.html"} <= set(built.state()) and "two.pdf" not in built.state()
    assert 'href="two.html"' in built.text("_site/one.html")
    assert 'href="two.pdf"' not in built.text("_site/index.html")
    built.append("data/numbers.csv", "4,10\n")
    built.run("build", "two", "--to", "html")
    assert all("four rows" in built.text(f"_site/one.{form}") for form in ("html", "pdf", "ipynb"))


def test_a_damaged_cache_and_a_damaged_site_are_rebuilt(built):
    good = built.state()
    for path in [*built.root.glob(".labsheet/cache/*"), *built.root.glob(".labsheet/*.json")]:
        data = path.read_bytes()
        path.write_bytes(data[:60] + b"damage" + data[66:-1])
    (built.root / "_site/one.pdf").unlink()
    assert "Running one" in built.run("build")
    assert built.state() == good


def test_two_cold_builds_give_the_same_bytes_and_no_local_path(tiny_course, tmp_path):
    other = Course.tiny(tmp_path / "Cours d'été 2")
    other.run("build", env=os.environ | {"TZ": "Asia/Tokyo", "COLUMNS": "30", "LC_ALL": "C"})
    assert other.state() == tiny_course.state()
    assert other.state("_instructor") == tiny_course.state("_instructor")
    published = other.everything_published() + other.text("_instructor/one.results.json").lower()
    for local in (tmp_path, sys.prefix, programs.assets(), "/labsheet-"):
        assert str(local).lower() not in published


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (SCRIPT, "table['z']", "KeyError"),
        (TEMPLATE, "<< row >>", "Did you mean `rows`?"),
        (TEMPLATE, r"$\alpah + << rows >>$", r"Undefined control sequence \alpah"),
        (TEMPLATE, r"$$\frac{a}$$", "Missing argument"),
        (TEMPLATE, r"It is \textbf{not} so.", "TeX outside mathematics"),
        (TEMPLATE, r"\begin{itemize} \item A \end{itemize}", "TeX outside mathematics"),
        (TEMPLATE, "See @fig-plo.", "Did you mean `@fig-plot`?"),
        (TEMPLATE, "See @fig-plots.", "Did you mean `@fig-plot`?"),
        (TEMPLATE, "See [@nobody2020].", "@nobody2020 refers to nothing"),
        (TEMPLATE, "See [there](#nowhere).", "leads nowhere"),
        (TEMPLATE, "See [there](on.html).", "Did you mean `one.html`?"),
        (TEMPLATE, "See [there](index.html#gone).", "leads nowhere"),
        (TEMPLATE, "Look at @fig-mean-plot again.", "only a solution can refer to it"),
        (TEMPLATE, '![](gone.png){fig-alt="A"}', "gone.png"),
    ],
)
def test_a_fault_names_its_line_and_leaves_the_last_good_output(built, file, text, expected):
    before = built.state(), built.state("_instructor")
    built.append(file, f"\n{text}\n")
    said = built.fails("build")
    assert f"error: {built.line(file, text)}: " in said and expected in said
    assert (built.state(), built.state("_instructor")) == before


def test_deleting_the_cache_sets_nothing_aside(built):
    shutil.rmtree(built.root / ".labsheet")
    built.append(TEMPLATE, "\nOne more sentence.\n")
    assert "set-aside" not in built.run("build")


def test_a_missing_data_file_names_the_line_that_reads_it(built):
    (built.root / "data/numbers.csv").unlink()
    assert f"{built.line(SCRIPT, 'read_csv')}: FileNotFoundError" in built.fails("build")


def test_a_courses_own_filter_runs_and_sees_single_words(built):
    built.write("swap.lua", 'function Str(s) if s.text == "the" then return "THE" end end')
    built.configure(quarto="filters: [swap.lua]")
    built.run("build", "--to", "html")
    assert "Which is THE largest?" in built.text("_site/one.html")


def test_a_file_that_labsheet_did_not_make_is_set_aside_not_deleted(built):
    built.write("_site/notes/mine.txt", "my notes")
    built.write("_instructor/marks.csv", "my marks")
    built.write("_instructor/one-solutions.ipynb", "my edits")
    assert "_instructor/set-aside/notes/mine.txt" in built.run("build")
    assert "notes/mine.txt" not in built.state()
    assert built.text("_instructor/set-aside/notes/mine.txt") == "my notes"
    assert built.text("_instructor/set-aside/one-solutions.ipynb") == "my edits"
    assert built.text("_instructor/marks.csv") == "my marks"


def test_a_killed_build_leaves_the_old_site_or_the_new_and_no_process(built):
    old = built.state()
    built.append("data/numbers.csv", "4,10\n")
    seen = []
    for stage in ("Running", "Printing", "Packing"):
        process = built.start("build")
        next(line for line in process.stdout if stage in line)
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=30)  # Ends only when every child has let go of the pipe.
        seen.append(built.state())
    built.run("build")
    assert built.state() != old and all(state in (old, built.state()) for state in seen)


def test_two_builds_at_once_leave_one_whole_site(built):
    built.edit(TEMPLATE, "There are", "We have")
    processes = [built.start("build", "--solutions", way) for way in ("open", "hidden")]
    while any(process.poll() is None for process in processes):
        assert (built.root / "_site/index.html").exists()
        time.sleep(0.002)
    assert [process.returncode for process in processes] == [0, 0]
    assert "Waiting for another build" in "".join(p.communicate()[0] for p in processes)
    is_open = "Zebras" in built.text("_site/one.html")
    assert ("one-solutions.pdf" in built.state()) == is_open
    assert ("one_files/mean-plot.png" in built.state()) == is_open


def test_plain_quarto_render_gives_the_same_site(tiny_course, tmp_path):
    course = Course.tiny(tmp_path)
    course.write("templates/stray.qmd", "A draft with solutions.")
    command, _, needed = programs.quarto()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": os.environ | needed | {"PATH": path}, "capture_output": True}
    subprocess.run([command, "render"], check=True, **options)
    assert course.state() == tiny_course.state()
    course.append(SCRIPT, "1 / 0\n")
    assert subprocess.run([command, "render"], **options).returncode != 0
    assert course.state() == tiny_course.state()


def test_a_suitable_quarto_on_the_path_is_used_and_an_old_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for version, used in (("1.9.2", True), ("1.3.450", False), ("2.0.0", False)):
        (tmp_path / "quarto").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / "quarto").chmod(0o755)
        assert (programs.quarto.__wrapped__()[0] == shutil.which("quarto")) == used


def test_with_no_pango_and_no_fork_the_course_is_the_same(tiny_course, built, tmp_path):
    """As on Windows and macOS. An empty file found first puts a library out of reach."""
    for name in ("pango-1.0.so.0", "pangoft2-1.0.so.0", "harfbuzz.so.0", "fontconfig.so.1"):
        Course(tmp_path).write(f"broken/lib{name}", "")
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path / "broken")}
    plain = subprocess.run([sys.executable, "-c", "import weasyprint"], env=environment)
    assert plain.returncode != 0
    built.append(SCRIPT, "# Runs again.\n")
    built.run("build", env=environment | {"LABSHEET_NO_FORK": "1"})
    assert built.values() == tiny_course.values()
    assert built.text("_site/one.pdf") == tiny_course.text("_site/one.pdf")


def test_outside_a_course_the_message_says_what_to_do(tmp_path):
    assert "labsheet new" in Course(tmp_path).fails("build")
