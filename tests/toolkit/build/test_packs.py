"""Students get a list and nothing else, and each notebook gives the page's results by itself."""

import numpy as np
import pytest
from courses import Course
from packs import course_of, packed, refusal, sheet

from labsheet.course.release import OPEN
from labsheet.worksheet.model import Prose, Shown

SCRIPT, TEMPLATE = "analysis/labs/one.py", "templates/one.qmd.jinja"


def code_of(kit):
    return "\n".join(cell for cells in kit.cells.values() for cell in cells)


def test_a_pack_holds_the_files_that_given_code_opens_and_no_other(tmp_path):
    script = """\
        # %% load
        from lxml import etree
        HELD_OUT = "data/labels.csv"
        print(etree.parse("data/" + "d.xml").getroot().text)
        _ = open("out/copy.txt", "w").close()
        # %% mark
        truth = open(HELD_OUT).read()
        """
    names = "labels.csv licensed_drivers.csv drivers_license.txt README.md LICENSE d.licence.txt"
    files = {f"data/{name}": "x" for name in [*names.split(), "labels-licence.txt", "more/a.csv"]}
    files |= {"data/d.xml": "<v>1</v>", "out/keep": ""}
    course = course_of(tmp_path, script, sheet("load", "Not `labels.csv`.", "!mark"), files)
    packing = packed(course).packing
    given = {"data/d.xml", "data/LICENSE", "data/d.licence.txt", "out/"}
    assert set(packing.starter.files) == given
    assert "Only its solutions read data/labels.csv;" in packing.holds
    opened = {"data/labels.csv", "data/labels-licence.txt"}
    assert set(packed(course, OPEN).packing.starter.files) == given | opened
    course.configure("gives: [data/more, data/R*.md]")
    assert set(packed(course).packing.starter.files) == {
        *given,
        "data/more/a.csv",
        "data/README.md",
    }
    course.configure("gives: data/label.csv")
    assert "Did you mean `data/labels.csv`?" in refusal(course)


def test_unshown_code_goes_out_only_as_far_as_given_code_needs_it(tmp_path):
    script = """\
        # %% prepare
        import matplotlib.pyplot as plt
        # SECRET remark
        xs = [1, 2, 2, 5]; best = "SECRET"  # SECRET too
        xs.append(8)
        scale = 2
        def scaled(x):
            return x * scale
        total = sum(xs) + len("SECRET")
        open("data/made.txt", "w").write("7" if "SECRET" else "")
        # %% target
        plt.hist(xs, cumulative=True, label="SECRET");
        # %% given
        print(scaled(xs[-1]), open("data/made.txt").read(), "best")
        # %% answer
        print(best, total)
        """
    figure = '<% figure "target", alt="Stairs" %>The target.<% endfigure %>'
    course = course_of(tmp_path, script, sheet(figure, "given", "!answer"))
    kit = packed(course).packing.starter
    prepared = "xs = [1, 2, 2, 5]\nxs.append(8)\nscale = 2\ndef scaled(x):\n    return x * scale"
    assert code_of(kit).startswith(prepared) and "SECRET" not in code_of(kit)
    assert kit.files == {"data/made.txt": b"7"} and "target" not in kit.coded
    assert "cumulative" in code_of(packed(course, OPEN).packing.starter)
    course.configure("gives: [target]")
    assert "cumulative" in code_of(packed(course).packing.starter)


HELPERS = {
    "analysis/labs/helpers.py": '''\
        """SECRET: the model answer is below."""
        import math
        from tools import twice, secret_tool
        SIZES = {}
        SIZES["a"] = 2

        def load():
            return [twice(math.sqrt(SIZES["a"] ** 2))]

        def variance(xs):  # SECRET
            return secret_tool(xs)
        ''',
    "analysis/labs/tools/__init__.py": "from .inner import *\n",
    "analysis/labs/tools/inner.py": "twice = lambda x: 2 * x\nsecret_tool = lambda xs: 'SECRET'\n",
}


def with_helpers(tmp_path, setup, given, lab=""):
    script = f"# %% setup\n{setup}\n# %% given\n{given}\n# %% answer\nprint(variance([1]))\n"
    if "variance" not in setup:
        script = script.replace("print(v", "from helpers import variance\nprint(v")
    return course_of(tmp_path, script, sheet("given", "!answer"), HELPERS, lab)


@pytest.mark.parametrize(
    ("setup", "given"),
    [
        ("import helpers as h", "print(h.load())"),
        ("from helpers import load", "print(load())"),
        ("from helpers import *", "print(load())"),
    ],
)
def test_a_module_is_cut_to_what_given_code_needs(tmp_path, setup, given):
    files = packed(with_helpers(tmp_path, setup, given)).packing.starter.files
    assert set(files) == {"helpers.py", "tools/__init__.py", "tools/inner.py"}
    assert b"def load" in files["helpers.py"] and b"secret" not in b"".join(files.values()).lower()


@pytest.mark.parametrize(
    ("setup", "given", "expected"),
    [
        ("import helpers", "print(getattr(helpers, 'load')())", "cannot be told which parts"),
        ("from helpers import load, variance", "print(load())", "only a hidden solution uses it"),
    ],
)
def test_where_that_cannot_be_told_the_build_stops_with_a_remedy(tmp_path, setup, given, expected):
    course = with_helpers(tmp_path, setup, given)
    said = refusal(course)
    assert said.startswith(f"{SCRIPT}:2: ") and expected in said
    assert "`gives: [analysis/labs/helpers.py]`" in said
    course.configure("gives: [analysis/labs/helpers.py]")
    assert b"def variance" in packed(course).packing.starter.files["helpers.py"]


@pytest.mark.parametrize(
    ("seeding", "draw", "expected"),
    [
        ("rng = np.random.default_rng(1)", "rng.random()", np.random.default_rng(1).random(2)[1]),
        ("np.random.seed(1)", "np.random.rand()", np.random.RandomState(1).rand(2)[1]),
        ("random.seed(1)", "random.random()", 0.8474337369372327),
    ],
)
def test_a_generator_shared_with_a_solution_is_put_back(
    tmp_path, monkeypatch, capsys, seeding, draw, expected
):
    script = f"# %% start\nimport random, numpy as np\n{seeding}\n"
    script += f"# %% boot\nprint({draw})\n# %% sample\nprint({draw})\n"
    kit = packed(course_of(tmp_path, script, sheet("!boot", "sample"))).packing.starter
    for name, data in kit.files.items():
        Course(tmp_path / "pack").write(name, data)
    monkeypatch.chdir(tmp_path / "pack" if kit.files else tmp_path)
    exec(code_of(kit), {})
    assert float(capsys.readouterr().out) == expected


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [
        ('print(open("../shared.txt").read())', 5, "stops here with FileNotFoundError"),
        ('print(open("{outside}/shared.txt").read())', 5, "a path on your own machine"),
        ('print(open("_instructor/marks.csv").read())', 5, "yours alone"),
        ('print(os.path.exists("data/numbers.csv"))', 5, "gives other results here"),
        ('print(globals()["late"])', 5, "name that file or step under `gives:`"),
    ],
)
def test_a_notebook_that_would_fail_a_student_stops_at_its_line(tmp_path, code, line, expected):
    script = f"# %% start\nimport os\nlate = 1\n# %% load\n{code.format(outside=tmp_path)}\n"
    files = {"../shared.txt": "5", "_instructor/marks.csv": "1"}
    said = refusal(course_of(tmp_path, script, sheet("load"), files), OPEN)
    assert said.startswith(f"{SCRIPT}:{line}: ") and expected in said


def test_a_file_that_only_the_cut_part_of_a_module_opens_stays_out(tmp_path):
    module = 'from pathlib import Path\nDATA = Path(__file__).parents[2] / "data"\n'
    module += 'TRAIN = (DATA / "numbers.csv").read_text()\nTEST = (DATA / "test.csv").read_text()\n'
    script = """\
        # %% given
        import os, helpers
        print(helpers.TRAIN, open(os.path.dirname(__file__) + "/../../data/more.csv").read())
        # %% answer
        print(helpers.TEST)
        """
    files = {"analysis/labs/helpers.py": module, "data/test.csv": "1", "data/more.csv": "2"}
    kit = packed(course_of(tmp_path, script, sheet("given", "!answer"), files)).packing.starter
    given = {"data/numbers.csv", "data/more.csv", "analysis/labs/", "analysis/labs/helpers.py"}
    assert set(kit.files) == given


@pytest.mark.parametrize(
    ("unshown", "given", "answer", "expected"),
    [
        ("", "%run analysis/labs/tools/inner.py", "secret_tool(1)", "whose `secret_tool` only"),
        (
            "open('log', 'w').write('a')",
            "open('log').read(1)",
            "open('log', 'a').write('b')",
            "also writes",
        ),
        ("", "!grep -rc print analysis", "1", "reads analysis/labs/one.py, which is yours alone"),
    ],
)
def test_a_file_that_may_hold_an_answer_is_not_given(tmp_path, unshown, given, answer, expected):
    script = f"# %% start\n{unshown}\n# %% given\n{given}\n# %% answer\n{answer}\n"
    said = refusal(course_of(tmp_path, script, sheet("given", "!answer"), HELPERS))
    assert said.startswith(f"{SCRIPT}:4: ") and expected in said


ADDS_A_COLUMN = """\
# %% load
import pandas as pd
table = pd.read_csv("data/numbers.csv")
# %% answer
same = table
same["z"] = table["x"] * 1.2345
table.drop(index=[{dropped}], inplace=True)
# %% mean
print(table["y"].mean())
# %% head
table.head()
# %% facts
rows = len(table)
"""


def test_what_a_solution_adds_to_a_table_stops_only_what_would_show_it(tmp_path):
    template = sheet("load", "!answer", "mean", "<< rows >> rows and << len(table) >>.")
    course = course_of(tmp_path, ADDS_A_COLUMN.format(dropped=""), template)
    assert "3 rows and 3." in [p.text for p in packed(course).public.body if type(p) is Prose]
    for more, expected in [
        ('<% step "head" %>', "Step `head` would show something else"),
        ('<< table["z"][0] >>', "`table` comes from step `answer`"),
    ]:
        course.write(TEMPLATE, f"{template}\n{more}")
        said = refusal(course)
        assert said.startswith(course.line(TEMPLATE, more)) and expected in said
    course.write(SCRIPT, ADDS_A_COLUMN.format(dropped=0))
    course.write(TEMPLATE, sheet("load", "!answer", "There are << rows >>."))
    assert "`rows` depends on `table` from step `answer`" in refusal(course)


def test_given_code_that_builds_on_an_answer_keeps_only_the_outputs_that_do_not(tmp_path):
    script = """\
        # %% define
        import math
        def root(x):
            ### BEGIN SOLUTION
            return math.sqrt(x) + 0 * len("SECRET")
            ### END SOLUTION
        # %% test
        print(root(2))
        # %% other
        print(math.pi)
        """
    course = course_of(tmp_path, script, sheet("define", "test", "other"))
    draft = packed(course)
    shown = {p.step: p for p in draft.public.pieces() if isinstance(p, Shown)}
    assert [name for name, piece in shown.items() if piece.outputs] == ["other"]
    assert "SECRET" not in repr(draft.public) + code_of(draft.packing.starter)
    assert "print(root(2))" in code_of(draft.packing.starter)
    assert "1.414" in repr(draft.whole) and "SECRET" in code_of(draft.packing.solved)


UNSEEDED = """\
# %% draw
import time, numpy as np
x = np.random.default_rng().normal()
print(x)
# %% timed
fit = {"score": 0.5, "seconds": time.perf_counter()}
# %% luck
print(np.random.rand() < 2)
"""


@pytest.mark.parametrize(
    "use",
    [
        "<< x | number(0) >>",
        "<< fit.seconds | number(6) >>",
        '<% exercise "e" %>Q <% check x %><% endexercise %>',
    ],
)
def test_prose_and_checks_cannot_rest_on_what_does_not_repeat(tmp_path, use):
    said = refusal(course_of(tmp_path, UNSEEDED, sheet("draw", "timed", use)), OPEN)
    assert said.startswith(f"{TEMPLATE}:3: This comes out differently")


def test_what_is_only_shown_is_warned_of_once_and_left_out_of_snapshots(tmp_path):
    template = sheet("draw", "timed", "luck", "It is << fit.score >>.")
    course = course_of(tmp_path, UNSEEDED, template)
    [warning] = packed(course, OPEN).warnings
    assert str(warning).startswith(f"{SCRIPT}:2: The output of this step differs")
    course.run("check", "--update")
    recorded = course.text("snapshots/one/results.json")
    assert "fit.score" in recorded and "seconds" not in recorded and '"x"' not in recorded
    assert "True" not in course.text("snapshots/one/page.txt")
    course.run("check")


def test_a_seed_that_a_library_draws_and_never_uses_is_no_cause_for_a_warning(tmp_path):
    script = "# %% a\nfrom sklearn.linear_model import Lasso\n"
    script += "Lasso(0.1).fit([[0], [1], [3]], [1, 2, 5]).coef_"
    assert packed(course_of(tmp_path, script, sheet("a")), OPEN).warnings == ()


def test_a_name_has_the_value_of_the_last_step_shown_and_a_check_that_of_its_solution(tmp_path):
    script = "# %% a\nerror = 1\n# %% b\nerror = 2\n# %% c\nerror = 3\n"
    checked = sheet("!c").replace("Q\n", "Q\n<% check error %>\n")
    course = course_of(tmp_path, script, sheet("a", "<< error >>", "b", "<< error >>", checked))
    whole = course.draft().whole
    assert [piece.text for piece in whole.body if isinstance(piece, Prose)] == ["1", "2"]
    assert whole.exercises[0].checks[0].answer == 3
    course.append(TEMPLATE, "\nIt was << error >>.")
    assert "`error` comes from step `c`, which is the solution" in refusal(course)
