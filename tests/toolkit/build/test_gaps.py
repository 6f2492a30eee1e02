"""Code to fill in, and answer cells: what waits for the solution, and what the rehearsal proves."""

import pytest
from courses import Course

from labsheet.course.release import HIDDEN, OPEN
from labsheet.errors import CourseError
from labsheet.formats.blocks import step_block
from labsheet.lab.results import text_of
from labsheet.worksheet.model import Check, Placed, Shown

SCRIPT = """\
# %% unshown
factor = 7
# %% scale
def scale(x):
    ### BEGIN SOLUTION
    return x * {factor}
    ### END SOLUTION
print("own", scale(1))
# %% trial
result = scale(6)
print("trial", result)
# %% plot
import matplotlib.pyplot as plt
plt.figure(figsize=(1, 1)).text(0, 0, str(result));
"""


def packed(tmp_path, *body, factor="7", release=HIDDEN):
    template = ['<% exercise "e" %>', '<% part "p" %>', *body, "<% endpart %>", "<% endexercise %>"]
    course = Course.tiny(tmp_path, SCRIPT.format(factor=factor), "\n".join(template))
    return course.draft(release, pack=True, rehearse=True)


def steps(reveal=""):
    def option(name):
        return ", reveal=true" * (name in reveal)

    return (
        f'<% step "scale"{option("scale")} %>',
        f'<% step "trial"{option("trial")} %>',
        f'<% figure "plot", alt="A number"{option("plot")} %>The result.<% endfigure %>',
    )


@pytest.mark.parametrize(
    ("reveal", "printed", "drawn"),
    [("", [], False), ("trial", ["trial 42"], False), ("scale plot", ["own 7"], True)],
)
def test_what_depends_on_a_gap_waits_unless_it_is_revealed(tmp_path, reveal, printed, drawn):
    draft = packed(tmp_path, *steps(reveal))
    scale, trial = (piece for piece in draft.public.pieces() if isinstance(piece, Shown))
    assert [text_of(output).strip() for s in (scale, trial) for output in s.outputs] == printed
    assert [bool(p.picture) for p in draft.public.pieces() if isinstance(p, Placed)] == [drawn]
    assert "* 7" not in repr([scale, draft.packing.starter.cells]) and "def scale" in scale.code
    words = step_block(trial, str, draft.public.language).text_content()
    assert ("This output comes with the solutions." in words) == (reveal != "trial")
    everything = [o for p in draft.whole.pieces() if isinstance(p, Shown) for o in p.outputs]
    assert [text_of(output).strip() for output in everything] == ["own 7", "trial 42"]


@pytest.mark.parametrize(
    "printing", ["<< result >>", '<% check 1, prompt="Is it " ~ result %>', "<% check 1, result %>"]
)
def test_a_value_that_depends_on_a_gap_cannot_be_printed_or_asked(tmp_path, printing):
    with pytest.raises(CourseError, match="solution of exercise `e`"):
        packed(tmp_path, *steps(), printing)


def test_a_hidden_check_keeps_nothing_that_follows_its_answer(tmp_path):
    checks = "<% check result, tolerance=result / 100 %>", "<% check [result, 1] %>"
    hidden = [
        [
            p
            for p in packed(tmp_path, *steps(), *checks, factor=f).public.pieces()
            if type(p) is Check
        ]
        for f in ("7", "0.001")
    ]
    assert len(hidden[0]) == 2 and hidden[0] == hidden[1]


@pytest.mark.parametrize("release", [HIDDEN, OPEN])
def test_a_gap_must_do_with_what_the_starter_has(tmp_path, release):
    with pytest.raises(CourseError, match="with its gaps filled stops here with NameError"):
        packed(tmp_path, *steps(), factor="factor", release=release)


def test_a_gap_may_import_anything_but_read_only_the_files_of_the_pack(tmp_path):
    script = """\
        # %% unshown
        import math
        # %% size
        size = math.sqrt(len(open("data/numbers.csv").read()))  # SOLUTION
    """
    course = Course.tiny(tmp_path, script, '<% step "size" %>')
    with pytest.raises(CourseError, match="with its gaps filled stops here with FileNotFound"):
        course.draft(HIDDEN, pack=True, rehearse=True)
    course.configure("gives: [data]")
    starter = course.draft(HIDDEN, pack=True, rehearse=True).packing.starter
    assert "data/numbers.csv" in starter.files and starter.cells == {"size": ("size = ...",)}
