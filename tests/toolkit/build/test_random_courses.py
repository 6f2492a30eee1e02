"""Seeded random courses: no secret reaches the site, and a cached build equals a cold one.

`COURSE_SEEDS=20 pytest tests/toolkit/build/test_random_courses.py` tries more of them.
"""

import os
import random
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

import pytest
from courses import Course

from labsheet.build.pipeline import build
from labsheet.build.request import Request
from labsheet.progress import Progress

# An expression that reads the number in FILE, and that file's ending.
READERS = [
    ('int(open("data/" + "FILE").read())', "txt"),
    ('int(etree.parse("data/" + "FILE").getroot().text)', "xml"),
    ('sqlite3.connect("data/" + "FILE").execute("select n from t").fetchone()[0]', "db"),
    ('int(subprocess.check_output("cat data/FILE", shell=True))', "txt"),
    ('int(in_worker(pathlib.Path("data/FILE")))', "txt"),
    ('int(np.fromfile("data/" + "FILE", sep=" ")[0])', "txt"),
    ('int(open(glob.glob("data/FILE*")[0]).read())', "txt"),
]
SETUP = """\
import glob, multiprocessing, pathlib, sqlite3, subprocess
import matplotlib.pyplot as plt, numpy as np
from lxml import etree
import {lab}_tools as tools
rng = np.random.default_rng(1)
def in_worker(path):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(pathlib.Path.read_text, [path])"""


@dataclass
class Part:
    """An exercise with a secret in one kind of place. @ stands for the secret, and ~ for a name."""

    solution: str = '<% step "~" %>'
    code: str = "print(1)"
    before: str = ""  # An unshown step above it.
    question: str = ""
    after: str = ""  # Given code below it.
    module: str = ""
    files: dict = field(default_factory=dict)


PARTS = [
    Part("It is plainly @ here."),
    Part("Yes.[^~]\n\n[^~]: A note on @."),
    Part("<!-- @ -->Yes."),
    Part("A [link](data/~.txt).", files={"data/~.txt": "@"}),
    Part(code='print("@"[::-1][::-1])'),
    Part('<% figure "~", alt="@" %>Of @.<% endfigure %>', "plt.plot([1, 3]);"),
    Part(code='print(open("data/~.csv").read())', question="`~.csv`", files={"data/~.csv": "@"}),
    Part(code="print(tools.~())", module='def ~():\n    return "@"'),
    Part(code="print(~_a)", before='~_a = "@"; ~_b = 2  # @', after="print(~_b)"),
    Part(code='rng.random(len("@"))', after="print(rng.random())"),
    Part(code='open("~.txt", "w").write("@")'),
    Part(code='~ = "@"', question='<% check ~ | length + 0.1234, prompt="Length" %>'),
    Part(
        before='plt.plot([1, 2], gid="@");',
        question='<% figure "~-before", alt="Blank" %>Draw it.<% endfigure %>',
    ),
    Part("Done.", "", question='<% step "~-before" %>', after="print(~())",
         before='def ~():\n    ### BEGIN SOLUTION\n    return "@"\n    ### END SOLUTION'),
]  # fmt: skip


def store(course, name, number):
    if name.endswith(".db"):
        (course.root / name).unlink(missing_ok=True)
        with closing(sqlite3.connect(course.root / name)) as base, base:
            base.executescript(f"create table t (n); insert into t values ({number})")
    else:
        course.write(name, f"<v>{number}</v>" if name.endswith(".xml") else str(number))


def write_lab(course, lab, readers, parts):
    """Returns the files that it reads, and each exercise's secret."""
    steps, prose, module = {"setup": SETUP.format(lab=lab)}, ['<% step "setup" %>'], ""
    inputs, secrets = [], {}
    for number, (reading, ending) in enumerate(readers):
        inputs.append(f"data/{lab}-{number}.{ending}")
        store(course, inputs[-1], 111)
        steps[f"read{number}"] = f"v{number} = {reading.replace('FILE', inputs[-1][5:])}"
        prose.append(f'<% step "read{number}" %>\nIt holds V<< v{number} >>V.')
    for number, part in enumerate(parts):
        name = f"{lab}_{number}"
        secrets[name] = f"secret{lab}x{number}x"

        def own(text, name=name):
            return text.replace("@", secrets[name]).replace("~", name)

        for suffix, code in (("-before", part.before), ("", part.code), ("-after", part.after)):
            steps |= {name + suffix: own(code)} if code else {}
        prose.append(
            own(f'<% exercise "~" %>\nWork it out. {part.question}\n<% solution %>\n')
            + own(f"{part.solution}\n<% endsolution %>\n<% endexercise %>")
            + own('\n<% step "~-after" %>' if part.after else "")
        )
        module += own(f"{part.module}\n")
        for file, text in part.files.items():
            course.write(own(file), own(text))
    course.write(f"analysis/labs/{lab}.py", "".join(f"# %% {n}\n{c}\n" for n, c in steps.items()))
    course.write(f"analysis/labs/{lab}_tools.py", module)
    course.write(f"templates/{lab}.qmd.jinja", "\n\n".join(prose))
    return inputs, secrets


def release(course, luck, secrets):
    """Writes settings that hold back something of every lab. Returns the secrets that are out."""
    course.configure()
    labs, out = "", set()
    for lab, own in secrets.items():
        early = luck.sample(sorted(own), luck.choice([0, 1]))
        when = luck.choice(["solutions: hidden", "solutions: 2999-01-01", "release: never"])
        when += ", solutions: open" if "release" in when else f", open: [{', '.join(early)}]"
        out |= {own[name] for name in early if "release" not in when}
        labs += f"    {lab}: {{{when}}}\n"
    course.write("_quarto.yml", re.sub(r"    one: .*\n", labs, course.text("_quarto.yml")))
    return out


def built(course):
    build(course.root, Request(), Progress(quiet=True))
    return course.state(), course.state("_instructor")


@pytest.mark.parametrize("seed", range(int(os.environ.get("COURSE_SEEDS", "1"))))
def test_nothing_leaks_and_nothing_is_stale(tmp_path, seed):
    luck, course = random.Random(seed), Course.tiny(tmp_path / "course")
    readers, parts = luck.sample(READERS, len(READERS)), luck.sample(PARTS, len(PARTS))
    inputs, secrets = {}, {}
    for half, lab in enumerate(("one", "two")):
        inputs[lab], secrets[lab] = write_lab(course, lab, readers[half::2], parts[half::2])
    for turn in range(2):
        out = release(course, luck, secrets)
        changed = {lab: luck.choice(files) for lab, files in inputs.items() if turn}
        for file in changed.values():
            store(course, file, 222)
        state = built(course)
        assert set(re.findall(r"secret\w+?x\d+x", course.everything_published())) <= out
        for lab in changed:
            assert "V222V" in course.text(f"_instructor/{lab}-solutions.pdf")
    marked = "".join(course.text(f"_instructor/{lab}-solutions.ipynb") for lab in secrets)
    assert len(set(re.findall(r"secret\w+?x\d+x", marked))) >= 10
    cold = course.copy(tmp_path / "cold")
    for made in (".labsheet", "_site", "_instructor"):
        shutil.rmtree(cold.root / made)
    assert built(cold) == state
