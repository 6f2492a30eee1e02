"""Runs that share their early steps prove as much as runs that do not."""

from contextlib import closing
from dataclasses import replace

import pytest
from packs import course_of, packed, refusal, sheet

from labsheet.commands.class_set.late_seeds import LateSeeds
from labsheet.course.release import HIDDEN, OPEN
from labsheet.course.script import with_parameters
from labsheet.lab.checkpoints import Checkpoints
from labsheet.system.server import FORKS

pytestmark = pytest.mark.skipif(not FORKS, reason="Checkpoints are forks.")


def counted(tmp_path):
    """A slow step that leaves a file for each time that it runs, and a way to count those."""
    (folder := tmp_path / "runs").mkdir()
    # In two parts, or the lab would depend on the folder that it names.
    mark = f"os.mkdir('/' + {str(folder)[1:]!r} + f'/{{os.getpid()}}')"
    step = f"import os, time\ntime.sleep(0.1)\n{mark}"
    return step, lambda: len(list(folder.iterdir()))


@pytest.mark.parametrize("release", [OPEN, HIDDEN])
def test_an_early_step_runs_twice_for_all_notebooks_and_the_second_run(tmp_path, release):
    slow, count = counted(tmp_path)
    script = f"""# %% slow\n{slow}\nx = 2
# %% fact\nhalf = x / 2
# %% gap\n### BEGIN SOLUTION\ny = x + 1\n### END SOLUTION
# %% answer\nz = x * 5
# %% last\nprint(x)"""
    gap = '<% exercise "gap" %>\nQ\n<% step "gap" %>\n<% endexercise %>'
    draft = packed(
        course_of(tmp_path, script, sheet("slow", "<< half >>", gap, "!answer", "last")), release
    )
    assert count() == 2 and not draft.warnings


def test_so_it_does_in_a_lab_of_one_file_with_no_data(tmp_path):
    slow, count = counted(tmp_path)
    course = course_of(tmp_path, "", "", lab="file: labs/one/one.py")
    for name in ("analysis/labs/one.py", "templates/one.qmd.jinja"):
        (course.root / name).unlink()
    course.write(
        "labs/one/one.py", f"# %%\n{slow}\n# %% [markdown]\n# Q\n# %%\n# Solution\nx = 1\n"
    )
    assert "x = 1" not in str(packed(course).packing.starter.cells) and count() == 2


@pytest.mark.parametrize(
    "unshown",
    [
        "fact = np.random.default_rng().normal()",
        "fact = np.random.normal()",
        "np.save('luck.npy', np.random.normal())\nfact = float(np.load('luck.npy'))",
    ],
)
def test_luck_in_a_step_that_no_notebook_has_is_found(tmp_path, unshown):
    script = f"# %% a\nimport numpy as np\n# %% facts\n{unshown}\n# %% b\nprint(1)"
    said = refusal(course_of(tmp_path, script, sheet("a", "b", "<< fact | number(9) >>")), OPEN)
    assert "This comes out differently" in said


def test_a_step_that_gives_otherwise_out_of_its_turn_is_not_taken_for_luck(tmp_path):
    script = "# %% a\nx = 1\n# %% facts\nfact = x + 1\n# %% b\nx = 5\nprint(x)"
    draft = packed(course_of(tmp_path, script, sheet("a", "b", "<< fact >>")), OPEN)
    assert not draft.repeat.names and not draft.warnings


SEEDED = """# %% setup\nimport numpy as np
# %% parameters\nseed = 1\nk = 3\n{parameters}
# %% early\n{slow}\nrng = np.random.default_rng(0)\nbase = rng.normal()\n{early}
# %% use\ndrawn = np.random.default_rng(seed).normal(size=k) + rng.normal()\nprint(drawn)"""


@pytest.mark.parametrize(
    ("parameters", "early", "runs"),
    [
        ("", "", 0),
        ("np.random.seed(seed)", "other = np.random.normal()", 3),
        ("", "other = globals()['seed']", 3),
        ("", "other = globals().get('seed', 1)", 3),
        ("", "print('seed' in dir())", 3),
        ("", "seed = 7", 3),
    ],
)
def test_a_students_version_is_what_a_whole_run_gives(tmp_path, parameters, early, runs):
    slow, count = counted(tmp_path)
    lab = course_of(
        tmp_path, SEEDED.format(parameters=parameters, slow=slow, early=early), ""
    ).lab()
    with closing(Checkpoints()) as checkpoints:
        late = LateSeeds(lab, lab.run(), checkpoints)
        steps = (with_parameters(list(lab.sources.steps), {"seed": n}, "") for n in (2, 3, 4))
        labs = [replace(lab, sources=replace(lab.sources, steps=tuple(each))) for each in steps]
        before, quick = count(), [late.run(each) for each in labs]
        assert count() - before == runs
    for got, whole in zip(quick, (each.run() for each in labs), strict=True):
        assert (got.stored, got.restores) == (whole.stored, whole.restores)
