"""A lab runs again whenever it could give something else, and not for prose or for other labs."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest
from courses import Course
from notebooks import code, course_with, notebook

from labsheet.lab import view
from labsheet.system.cache import Cache

SCRIPT = "analysis/labs/one.py"
# Each reads `v` in another way, from the file that it is filed under.
READERS = {
    "python": ("data/a.txt", 'v = open("data/" + "a.txt").read()'),
    "compiled": (
        "data/b.xml",
        'from lxml import etree\nv = etree.parse("data/" + "b.xml").getroot().text',
    ),
    "shell": ("data/c.txt", "v = get_ipython().getoutput('cat data/c.*')[0]"),
    "worker": (
        "data/d.txt",
        "import multiprocessing, pathlib\nwith multiprocessing.get_context('fork').Pool(1) as pool:"
        "\n    v = pool.apply(pathlib.Path.read_text, [pathlib.Path('data/d.txt')])",
    ),
    "instructor": ("_instructor/e.txt", 'v = open("_instructor/e.txt").read()'),
    "prose": ("templates/f.md", "v = get_ipython().getoutput('cat templates/f.*')[0]"),
    "neighbour": (
        "../g.xml",
        'from lxml import etree\nv = etree.parse("../g" + ".xml").getroot().text',
    ),
    "neighbour's folder": (
        "../shelf/h.xml",
        'from lxml import etree\nv = etree.parse("../shelf/h" + ".xml").getroot().text',
    ),
    "whole path": (
        "../far/i.xml",
        'from lxml import etree\nFAR = "{far}"\nv = etree.parse(f"{{FAR}}/i.xml").getroot().text',
    ),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_lab_follows_a_file_however_it_is_read(tmp_path, reader):
    file, code = READERS[reader]
    course = Course.tiny(tmp_path / "course", code.format(far=tmp_path / "far"))
    form, cache = "<v>{}</v>" if file.endswith(".xml") else "{}", Cache(tmp_path / "cache")
    course.write(file, form.format(111))
    assert course.lab().run(cache).results.values["v"] == "111"
    assert course.lab().cached(cache)
    course.write(file, form.format(222))
    assert not course.lab().cached(cache)


MANY = """\
import glob, os, sqlite3, sys, pandas as pd
from lxml import etree
sys.path.insert(0, "lib")
import helper
try:
    import local
except ImportError:
    pass
table = pd.read_csv(os.path.join("data", "numbers" + ".csv"))
parts, size = sorted(glob.glob("parts/*")), os.path.getsize("data/sized.bin")
try:
    etree.parse("data/extra" + ".xml")
except OSError:
    pass
store = sqlite3.connect("store" + ".db")
store.execute("insert into t values (2)")
store.commit()
total = store.execute("select sum(n) from t").fetchone()[0]
mode = os.getenv("LAB_MODE")
table.to_csv("out/copy.csv")
# %% parameters
seed = 1
"""


def change_database(course, number=5):
    with closing(sqlite3.connect(course.root / "store.db")) as store, store:
        store.execute("create table if not exists t (n)")
        store.execute("insert into t values (?)", [number])


RERUNS = {
    "code": lambda c, _: c.edit(SCRIPT, "seed = 1", "seed = 2"),
    "module": lambda c, _: c.write("lib/helper.py", "RATE = 2\n"),
    "a module it looked for": lambda c, _: c.write("analysis/labs/local.py", ""),
    "bytes of the same length": lambda c, _: c.edit("data/numbers.csv", "7", "8"),
    "listing": lambda c, _: c.write("parts/b.md", ""),
    "size": lambda c, _: c.write("data/sized.bin", "longer"),
    "a file that compiled code looked for": lambda c, _: c.write("data/extra.xml", "<a/>"),
    "database": lambda c, _: change_database(c),
    "parameter": lambda c, _: c.configure("parameters: {seed: 3}"),
    "variable": lambda _, patch: patch.setenv("LAB_MODE", "other"),
    "library": lambda c, patch: (
        c.write("../newer/pandas-999.0.dist-info/RECORD", ""),
        patch.setattr(sys, "path", [str(c.root.parent / "newer"), *sys.path]),
    ),
}
KEEPS = {
    "prose": lambda c, _: c.append("templates/one.qmd.jinja", "More."),
    "title": lambda c, _: c.configure("summary: New, solutions: hidden"),
    "other data": lambda c, _: c.write("data/other.csv", "a\n2\n"),
    "other labs": lambda c, _: (c.add_second_lab(), c.write("labs/three.ipynb", "{}")),
    "snapshots": lambda c, _: c.write("snapshots/one/page.txt", ""),
    "an editor's files": lambda c, _: c.write("data/.numbers.csv.swp", ""),
    "saved unchanged": lambda c, _: c.write("data/numbers.csv", c.text("data/numbers.csv")),
    "other variable": lambda _, patch: patch.setenv("LAB_OTHER", "1"),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    course = Course.tiny(tmp_path_factory.mktemp("many") / "course", MANY)
    for name in ("parts/a.txt", "out/keep", "data/sized.bin", "data/other.csv"):
        course.write(name, "")
    course.write("lib/helper.py", "RATE = 1\n")
    change_database(course, 1)
    before = course.state(".")
    run = course.lab().run(cache := Cache(course.root.parent / "cache"))
    return course, cache, run, before


def test_what_a_lab_writes_is_kept_apart_from_the_course(ran):
    course, _, run, before = ran
    assert run.results.values["total"] == 3 and course.state(".") == before
    assert set(run.made) == {"store.db", "out/copy.csv"}


@pytest.mark.parametrize("change", [*RERUNS, *KEEPS])
def test_a_lab_reruns_when_it_must_and_not_for_prose(ran, tmp_path, monkeypatch, change):
    course, cache = ran[0].copy(tmp_path / "course"), ran[1]
    assert course.lab().cached(cache)
    (RERUNS | KEEPS)[change](course, monkeypatch)
    assert bool(course.lab().cached(cache)) == (change in KEEPS)


@pytest.mark.parametrize("kind", ["ipynb", "qmd"])
def test_new_prose_in_a_lab_of_one_file_moves_its_steps_and_runs_nothing(tmp_path, kind):
    def saved(*prose):
        if kind == "ipynb":
            return notebook(*prose, code("x = 2"), *prose, code("x * 3"))
        return "\n\n".join([*prose, "```{python}\nx = 2\n```", *prose, "```{python}\nx * 3\n```\n"])

    course = course_with(tmp_path / "course", saved("Old."), f"labs/one.{kind}")
    first = course.lab().run(cache := Cache(tmp_path / "cache"))
    course.write(f"labs/one.{kind}", saved("New.", "Old."))
    kept = course.lab().cached(cache)
    assert first.stored != kept.stored == course.lab().run().stored
    assert kept.key == first.key  # So its rehearsals are kept too.


def test_on_a_disk_that_tells_nothing_every_data_file_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(view, "_tells_reads", lambda _: False)
    course, cache = Course.tiny(tmp_path / "course", "x = 1"), Cache(tmp_path / "cache")
    course.lab().run(cache)
    course.append("templates/one.qmd.jinja", "More.")
    assert course.lab().cached(cache)
    course.append("data/numbers.csv", "4,9\n")
    assert not course.lab().cached(cache)


def test_a_large_file_is_linked_and_still_safe_from_the_lab(tmp_path, monkeypatch):
    monkeypatch.setattr(view, "MOST_COPIED", 0)
    script = 'import os\nlinked = os.path.islink("data/numbers.csv")\n'
    script += 'print("x", file=open("data/numbers.csv", "a"), flush=True)'
    course = Course.tiny(tmp_path, script)
    before, run = course.state("data"), course.lab().run()
    assert run.results.values["linked"] and course.state("data") == before
    assert run.made["data/numbers.csv"].endswith(b"3,7\nx\n")


def test_a_lab_that_uses_the_network_is_kept_only_for_one_command(tmp_path):
    script = """\
        import socket
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
        """
    inputs = Course.tiny(tmp_path, script).lab().run().inputs
    assert inputs["?command"].startswith(str(os.getpid()))


def test_a_lab_that_asks_for_the_date_runs_again_the_next_day(tmp_path, monkeypatch):
    course = Course.tiny(tmp_path / "course", "import datetime\nday = datetime.date.today()")
    course.lab().run(cache := Cache(tmp_path / "cache"))
    assert course.lab().cached(cache)
    monkeypatch.setattr("time.strftime", lambda _: "2999-01-01")
    assert not course.lab().cached(cache)
