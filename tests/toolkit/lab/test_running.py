"""A lab's run: its steps, its values, its errors, and when it runs again."""

import dataclasses
import math
from datetime import date

import pytest
from courses import Course
from hypothesis import given, settings
from hypothesis import strategies as st

from labsheet.errors import CourseError
from labsheet.lab.freeze import freeze
from labsheet.lab.results import Figure, Notice, Results, Table, Text
from labsheet.lab.values import Omitted, Record
from labsheet.system.cache import Cache


def run(tmp_path, script, lab=""):
    return Course.tiny(tmp_path, script, lab=lab).lab().run().results


def failure(tmp_path, script, lab=""):
    with pytest.raises(CourseError) as raised:
        run(tmp_path, script, lab)
    return str(raised.value)


def test_a_step_holds_its_source_and_what_that_produced_in_order(tmp_path):
    results = run(
        tmp_path,
        """\
        import warnings, pandas as pd, matplotlib.pyplot as plt
        # %% all

        print("first")
        warnings.warn("careful")
        plt.plot([1, 2]); plt.show()
        plt.plot([2, 1]); plt.show()
        pd.DataFrame({"a": [1.5, 2.25]}, index=pd.Index(["p", "q"], name="row"))
        # %% quiet
        text = '''
        # %% not a step
        '''
        1 + 1;
        """,
    )
    assert [step.name for step in results.steps] == ["line 1", "all", "quiet"]
    step = results.steps[1]
    assert (step.place.line, step.source.split("\n")[0]) == (4, 'print("first")')
    assert [type(output) for output in step.outputs] == [Text, Notice, Figure, Figure, Table]
    assert step.outputs[:2] == (Text("first"), Notice("careful"))
    assert [cell.text for cell in step.outputs[4].head[0]] == ["row", "a"]
    assert step.outputs[4].rows == (("p", "1.50"), ("q", "2.25"))
    assert results.steps[2].outputs == ()
    assert Results.from_json(results.to_json()) == results
    with pytest.raises(dataclasses.FrozenInstanceError):
        step.source = ""


def test_values_are_kept_unrounded_and_read_like_the_originals(tmp_path):
    values = run(
        tmp_path,
        """\
        import dataclasses, numpy as np, pandas as pd
        @dataclasses.dataclass
        class Fit:
            slope: float
            _work: int = 0
            @property
            def double(self): return 2 * self.slope
        fit = Fit(np.float64(1) / 3)
        counts = pd.Series([7, 7, 9]).value_counts()
        frame = pd.DataFrame({"a": [1, 2]})
        day = pd.Timestamp("2027-03-01")
        nothing, big, other, _private = float("nan"), np.zeros(5001), object(), 1
        """,
    ).values
    assert dict(values["fit"]) == {"slope": 1 / 3, "double": 2 / 3}
    assert dict(values["counts"]) == {7: 2, 9: 1}
    assert values["frame"]["a"] == [1, 2]
    assert values["day"] == date(2027, 3, 1)
    assert math.isnan(values["nothing"])
    assert isinstance(values["big"], Omitted) and isinstance(values["other"], Omitted)
    assert "_private" not in values and "np" not in values


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
KEYS = st.text() | st.integers() | st.sampled_from(["$pairs", "$float"]) | st.dates()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.recursive(
        SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8
    )
)
def test_any_plain_value_survives_json(value):
    results = Results("lab", Record([("value", freeze(value))]), ())
    assert Results.from_json(results.to_json()).values["value"] == value


def test_a_printout_holds_no_clock_address_or_local_path(tmp_path):
    results = run(
        tmp_path,
        """\
        import os, statsmodels.api as sm
        print(object(), os.path.abspath("data/numbers.csv"))
        sm.OLS([1, 3, 2, 5, 4, 7, 8, 8], sm.add_constant(range(8))).fit().summary()
        """,
    )
    text = "\n".join(output.text for output in results.steps[0].outputs)
    assert "<object object> data/numbers.csv" in text
    assert "R-squared" in text and "Time:" not in text and "Date:" not in text


def test_a_warning_that_a_result_also_displays_is_shown_once(tmp_path):
    script = """\
        import labstats, pandas as pd
        labstats.logistic("y ~ x", pd.DataFrame({"x": range(8), "y": [0] * 4 + [1] * 4}))
        """
    outputs = run(tmp_path, script).steps[0].outputs
    assert [type(o) for o in outputs if "separates" in getattr(o, "text", "")] == [Notice]


def test_a_styled_table_keeps_its_formats_and_an_earlier_figure_can_be_shown_again(tmp_path):
    script = """\
        # %% styled
        import pandas as pd, matplotlib.pyplot as plt
        figure, axes = plt.subplots()
        frame = pd.DataFrame({"p": [0.256], "q": [1]}, index=pd.Index(["a"], name="row"))
        frame.style.format("{:.0%}").hide(["q"], axis="columns").background_gradient()
        # %% more
        axes.axhline(0.5)
        figure
        """
    styled, more = run(tmp_path, script).steps
    assert styled.outputs[0].rows == (("a", "26%"),)
    assert [[cell.text for cell in row] for row in styled.outputs[0].head] == [["row", "p"]]
    assert len(more.figures) == 1 and more.figures != styled.figures


def test_a_legend_outside_the_figure_is_not_cut_off(tmp_path):
    script = """\
        import matplotlib.pyplot as plt
        plt.figure(figsize=(2, 2)); plt.plot([1, 2], label="a long label")
        plt.legend(loc="upper left", bbox_to_anchor=(1.5, 1))
        """
    [figure] = run(tmp_path, script).steps[0].figures
    assert figure.width > 3 * figure.dpi


def test_parameters_are_written_into_the_code_that_is_shown(tmp_path):
    script = '# %% parameters\nname = "é"; seed = 1  # for the folds\n# %% use\ntwice = 2 * seed\n'
    results = run(tmp_path, script, "parameters: {seed: 21}")
    assert results.steps[0].source == 'name = "é"; seed = 21  # for the folds'
    assert results.values["twice"] == 42
    assert "Did you mean `seed`?" in failure(tmp_path, script, "parameters: {sede: 2}")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("# %% a\nx = 1\n\n# %% b\ny = x / 0\n", "one.py:5: ZeroDivisionError"),
        ("x = (\n", "one.py:1: SyntaxError"),
        ("import pandas\npandas.read_csv('data/number.csv')\n", "Did you mean `numbers.csv`?"),
        ("import labstats\nlabstats.read_table('data/gone.csv')\n", "one.py:2: DataError"),
        ("# %% a\n1\n# %% a\n2\n", "one.py:3: Another step is called `a`"),
        ("import sys\nsys.exit(0)\n", "one.py:2: SystemExit"),
        ("# %% crash\nimport os\nos._exit(3)\n", "stopped in step `crash`, with exit code 3"),
        ("while True:\n    print('more')\n", "one.py:2: ValueError: This step prints over"),
    ],
)
def test_an_error_names_the_authors_line_and_nothing_else(tmp_path, script, expected):
    message = failure(tmp_path, script)
    assert expected in message
    assert "site-packages" not in message and str(tmp_path) not in message


def test_an_error_in_a_local_module_shows_the_way_there(tmp_path):
    Course(tmp_path).write("analysis/labs/helper.py", "def f():\n    raise KeyError('k')\n")
    message = failure(tmp_path, "import helper\n\nhelper.f()\n")
    assert message.startswith("analysis/labs/helper.py:2: KeyError")
    assert "called from analysis/labs/one.py:3" in message


def test_a_lab_that_hangs_meets_its_time_limit(tmp_path):
    message = failure(tmp_path, "# %% a\n1\n# %% spin\nwhile True: pass\n", "time-limit: 1.5")
    assert "one.py:4: The lab was still in step `spin` at its time limit of 1.5 seconds" in message


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 255), st.booleans())
def test_a_damaged_cache_entry_is_whole_or_missing(tmp_path_factory, place, flip, cut):
    cache, files = Cache(tmp_path_factory.mktemp("cache")), {"a": b"first" * 9, "b": b"second"}
    cache.put("key", files)
    data = bytearray((cache.folder / "key").read_bytes())
    data[place % len(data)] ^= flip
    (cache.folder / "key").write_bytes(data[: place % len(data)] if cut else data)
    assert cache.get("key") in (None, files)
