"""A run that goes on from a checkpoint gives what a run from the first step gives."""

import os
import random
import signal
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from courses import Course

from labsheet.errors import CourseError
from labsheet.lab import checkpoints as keeping
from labsheet.lab.checkpoints import Checkpoints
from labsheet.system.server import FORKS

pytestmark = pytest.mark.skipif(not FORKS, reason="Checkpoints are forks.")

# No two runs of this agree, so a token that stays shows that the step did not run again.
TOKEN = "import os\ntoken = os.urandom(8).hex()"


@pytest.fixture
def checkpoints():
    with closing(Checkpoints(interval=0)) as kept:
        yield kept


@pytest.fixture
def course(tmp_path):
    return Course.tiny(tmp_path / "course")


def run(course, checkpoints, *steps, over=None, above=""):
    script = "".join(f"# %% s{number}\n{text}\n" for number, text in enumerate(steps))
    course.write("analysis/labs/one.py", above + script)
    return replace(course.lab(), checkpoints=checkpoints, over=over or {}).run()


def values(*arguments, **options):
    return run(*arguments, **options).results.values


def test_only_the_steps_from_the_edit_on_run_again(course, checkpoints):
    first = values(course, checkpoints, TOKEN, "kept = [1]", "kept.append(2)")
    for last in (3, 4):  # Each starts from the list as step 1 left it.
        again = values(course, checkpoints, TOKEN, "kept = [1]", f"kept.append({last})")
        assert (again["token"], again["kept"]) == (first["token"], [1, last])
    assert values(course, checkpoints, f"{TOKEN}\nmore = 1", "x = 1")["token"] != first["token"]


@pytest.mark.parametrize(
    ("reading", "file", "content"),
    [
        ("x = open('data/numbers.csv').read()", "data/numbers.csv", "x\n9\n"),
        ("import helper\nx = helper.value", "analysis/labs/helper.py", "value = 2\n"),
        ("x = os.path.exists('data/new.csv')", "data/new.csv", "x\n"),
        ("x = sorted(os.listdir('data'))", "data/new.csv", "x\n"),
        ("x = !cat data/numbers.csv", "data/numbers.csv", "x\n9\n"),
        ("x = open('../outside.txt').read()", "../outside.txt", "changed"),
    ],
)
def test_a_change_to_what_an_early_step_read_runs_it_again(
    course, checkpoints, reading, file, content
):
    course.write("analysis/labs/helper.py", "value = 1\n")
    course.write("../outside.txt", "at first")
    steps = (f"{TOKEN}\n{reading}", "y = 1")
    first = values(course, checkpoints, *steps)
    assert values(course, checkpoints, *steps)["token"] == first["token"]
    course.write(file, content)
    assert (
        values(course, checkpoints, *steps)["x"] == values(course, None, *steps)["x"] != first["x"]
    )


def test_a_later_step_reads_its_file_as_it_is_now_and_depends_on_it(course, checkpoints):
    steps = (TOKEN, "import pandas\nrows = len(pandas.read_csv('data/numbers.csv'))")
    first = values(course, checkpoints, *steps)
    course.append("data/numbers.csv", "4,9\n")
    again = run(course, checkpoints, *steps)
    assert dict(again.results.values) == {"token": first["token"], "rows": 4}
    assert again.inputs == run(course, None, *steps).inputs


def test_another_labs_file_counts_as_the_courses_own_do(course, checkpoints):
    steps = ("x = open('made.txt').read()", "y = 1")
    for text in ("one", "two"):
        assert values(course, checkpoints, *steps, over={"made.txt": text.encode()})["x"] == text


@pytest.mark.parametrize(
    ("holding", "use"),
    [
        (
            "import numpy as n\nn.save('a', [1])\nf = n.load('a.npy', 'r')",
            "x = int(f[0])\nn.save('a', [2])",
        ),
        ("f = open('log.txt', 'w')", "f.write('a'); f.close(); x = open('log.txt').read()"),
        (
            "import sqlite3\nf = sqlite3.connect('a.db')\nf.execute('create table t (a)')",
            "f.execute('insert into t values (1)'); f.commit()\n"
            "x = f.execute('select count(*) from t').fetchall()",
        ),
        (
            "import concurrent.futures as c\nf = c.ThreadPoolExecutor(1)\nf.submit(int).result()",
            "x = f.submit(int, '3').result(5)",
        ),
        (
            "from joblib import *\nf = Parallel(2).__enter__()\nf(delayed(abs)(n) for n in (1, 2))",
            "x = f(delayed(abs)(n) for n in (3, 4))",
        ),
        ("import mmap\nf = mmap.mmap(-1, 8)", "f[0] += 1; x = f[0]"),
        ("import subprocess\nf = subprocess.Popen(['sleep', '60'])", "x = f.poll()"),
        ("os.remove('data/numbers.csv')", "x = os.path.exists('data/numbers.csv')"),
    ],
)
def test_what_a_copy_could_not_have_leaves_no_checkpoint(course, checkpoints, holding, use):
    first = values(course, checkpoints, f"{TOKEN}\n{holding}", use)
    again = values(course, checkpoints, f"{TOKEN}\n{holding}", f"{use}\nedited = 1")
    assert again["x"] == first["x"] and again["token"] != first["token"]


def test_work_with_n_jobs_is_not_done_again_while_a_later_step_is_edited(course, checkpoints):
    search = f"{TOKEN}\nfrom joblib import *\nParallel(2)(delayed(print)('hello') for n in [1]);"
    later = "x = Parallel(2)(delayed(abs)(n) for n in (-3, {}))"
    whole, edited, resumed = (
        run(course, checkpoints, search, later.format(n)).results for n in (1, 2, -4)
    )
    assert resumed.values["token"] == edited.values["token"]
    assert list(resumed.values["x"]) == [3, 4]
    assert [step.outputs for step in resumed.steps] == [step.outputs for step in whole.steps]
    assert "hello" in repr(whole.steps[0].outputs)


def test_a_pool_in_use_is_left_alone(course, checkpoints):
    early = (
        "from joblib import *\n"
        "f = Parallel(2, return_as='generator')(delayed(abs)(-n) for n in range(500))"
    )
    for last in ("x = 0", "x = sum(f)"):
        found = values(course, checkpoints, early, last)
    assert found["x"] == sum(range(500))


def test_a_failed_run_keeps_its_checkpoints_and_an_error_has_its_present_line(course, checkpoints):
    early = f"{TOKEN}\ndef half(x):\n    return 1 / x"
    token = values(course, checkpoints, early)["token"]
    for last, said in (("half(0)", "ZeroDivisionError"), ("os._exit(7)", "exit code 7")):
        with pytest.raises(CourseError, match=said) as raised:
            run(course, checkpoints, early, last, above="\n\n\n")
        line = course.line("analysis/labs/one.py", "1 / x" if "half" in last else last)
        assert str(raised.value.problems[0].place) == line
    assert values(course, checkpoints, early, "half(1)")["token"] == token


def test_the_time_limit_counts_the_steps_before_the_checkpoint(course, checkpoints):
    course.configure("time-limit: 3")
    run(course, checkpoints, "import time\ntime.sleep(1.6)")
    with pytest.raises(CourseError, match="in step `s1` at its time limit"):
        run(course, checkpoints, "import time\ntime.sleep(1.6)", "time.sleep(1.6)")


def paused(checkpoints):
    """The processes that stand in the checkpoints' folders."""
    folders = tuple(str(stage.scratch) for stage in checkpoints._stages)
    found = psutil.process_iter(["cwd"])
    return [process for process in found if (process.info["cwd"] or "").startswith(folders)]


def test_checkpoints_are_few_may_be_killed_and_end_when_closed(course, checkpoints, monkeypatch):
    monkeypatch.setattr(keeping, "MOST", 3)
    steps = [TOKEN, *(f"x = {n}" for n in range(7))]
    first = values(course, checkpoints, *steps)
    _, alive = psutil.wait_procs(paused(checkpoints), 1)
    alive = [p for p in alive if p.status() != psutil.STATUS_ZOMBIE]
    assert len(alive) == 3
    for process in alive:
        os.kill(process.pid, signal.SIGKILL)
    again = values(course, checkpoints, *steps)
    assert again["x"] == 6 and again["token"] != first["token"]
    left, folders = paused(checkpoints), [stage.scratch for stage in checkpoints._stages]
    checkpoints.close()
    assert left and not any(folder.exists() for folder in folders)
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(left, 3)[1])


def test_the_copies_that_an_edit_has_left_behind_soon_go(course, checkpoints):
    for edit in range(9):
        run(course, checkpoints, TOKEN, f"x = {edit}")
    kept = [
        c.task.steps[c.pause.steps - 1].text for s in checkpoints._stages for c in s.checkpoints
    ]
    assert kept == [TOKEN, "x = 5", "x = 6", "x = 7", "x = 8"]


@pytest.mark.parametrize("module", ["tqdm", "tqdm.auto"])
def test_a_progress_bar_does_not_stand_in_the_way(course, checkpoints, module):
    slow = f"{TOKEN}\nfrom {module} import tqdm\nx = sum(tqdm(range(4)))"
    first, again = (values(course, checkpoints, slow, f"y = sum(tqdm([1, {n}]))") for n in (2, 3))
    assert (again["token"], again["y"]) == (first["token"], 4)


OPENING = """import os, random, tempfile, warnings
from pathlib import Path
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from IPython.display import display
random.seed(1); np.random.seed(2); rng = np.random.default_rng(3)
table = pd.read_csv("data/numbers.csv")
note = Path(tempfile.mkdtemp(), "note.txt"); note.write_text("")
unclosed, unclosed_note = open("data/numbers.csv", "rb", 0), open(note)
shown = display("nothing yet", display_id="one")"""
STEPS = (
    "print(random.random(), np.random.rand(), rng.random(), N)",
    "table['cN'] = table.sum(axis=1)\ntable",
    "print(unclosed.read(N), unclosed_note.read())",
    "table.loc[0, 'x'] += N",
    "with open('log.txt', 'a') as log:\n    log.write('N')\nprint(Path('log.txt').read_text())",
    "os.makedirs('inN', exist_ok=True)\nos.chdir('inN')\nprint(Path.cwd())",
    "note.write_text(note.read_text() + 'N')",
    "table.to_csv('numbers.csv')\nprint(sorted(os.listdir()))",
    "shown.update('now N')",
    "plt.figure(figsize=(1, 1))\nplt.title('$x_N$ and words')",
    "plt.rcParams['font.size'] = 5 + N\npd.set_option('display.precision', N)",
    "warnings.warn('careful N')\n_",
    "os.environ['LAB'] = os.environ.get('LAB', '') + 'N'\n!echo $LAB",
)


@pytest.mark.parametrize("seed", range(3))
def test_any_edits_give_the_results_of_a_whole_run(course, checkpoints, seed, monkeypatch):
    luck, starts, resume = random.Random(seed), [], keeping.Paused.resume
    monkeypatch.setattr(keeping.Paused, "resume", lambda *given: starts.append(1) or resume(*given))
    steps = [step.replace("N", "1") for step in luck.sample(STEPS, len(STEPS))]
    for edit in range(5):
        resumed, whole = (run(course, kept, OPENING, *steps) for kept in (checkpoints, None))
        assert resumed.stored.decode() == whole.stored.decode()
        assert (resumed.made, resumed.restores) == (whole.made, whole.restores)
        assert resumed.inputs == whole.inputs and len(starts) == edit
        steps[luck.randrange(len(steps))] = luck.choice(STEPS).replace("N", str(edit + 2))
