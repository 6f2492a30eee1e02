"""`labsheet check` on a lecturer's course."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from labsheet.commands.check.compare import picture_change, text_changes, value_changes
from labsheet.commands.check.record import recorded_values
from labsheet.lab.freeze import freeze
from labsheet.lab.values import Record, from_json, to_json

RESULTS = "snapshots/one/results.json"


@pytest.fixture
def recorded(built):
    built.run("check", "--update")
    return built


def test_a_check_needs_snapshots_and_then_passes(built):
    assert "no snapshots yet" in built.fails("check")
    built.run("check", "--update")
    assert "as recorded" in built.run("check")
    assert json.loads(built.text(RESULTS))["values"]["secret_average"] == 4.666666667
    assert "\nFind the mean of y.\n" in built.text("snapshots/one/page.txt")


def test_a_change_of_data_shows_the_number_the_sentence_and_the_figure(recorded):
    site = recorded.state()
    recorded.edit("data/numbers.csv", "2,5", "2,3")
    said = recorded.fails("check")
    assert "secret_average: 4.666666667 → 4.0" in said
    assert "- Zebras quietly average every column before breakfast: 4.6667" in said
    assert "+ Zebras quietly average every column before breakfast: 4.0000" in said
    assert "_instructor/check/one/plot.png shows it before, after" in said
    assert "check/one/plot.png" in recorded.state("_instructor") and recorded.state() == site
    recorded.run("check", "--update")
    recorded.run("check")


def test_noise_passes_and_is_not_recorded_again(recorded):
    recorded.edit(RESULTS, "4.666666667", "4.666666669")
    before = recorded.state("snapshots")
    recorded.run("check")
    recorded.run("check", "--update")
    assert recorded.state("snapshots") == before


def test_a_library_that_the_workflow_would_lack_is_named(built):
    built.append("analysis/labs/one.py", "\nimport tqdm\n")
    built.write("requirements.txt", "# Only labsheet\n")
    said = built.run("check", "--update")
    assert "`one` imports tqdm" in said and said.count("warning") == 1
    built.append("requirements.txt", "TQdm>=4\n")
    assert "warning" not in built.run("check")


def test_a_damaged_snapshot_and_a_lost_lab_fail(recorded):
    recorded.write(RESULTS, "<<<<<<< HEAD")
    recorded.write("snapshots/old/results.json", "{}")
    recorded.write("snapshots/old/notes.md", "mine")
    said = recorded.fails("check")
    assert "cannot be read" in said and "no longer in the course" in said
    recorded.run("check", "--update")
    assert set(recorded.state("snapshots/old")) == {"notes.md"}


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [("is 0.4536272.", "is 0.4536273.", False), ("is 0.4536.", "is 0.4537.", True),
     ("at 5%", "at 6%", True), ("by 1.5e-17", "by 2.2e-16", False), ("is 0.5", "is -0.5", True)],
)  # fmt: skip
def test_only_a_last_digit_of_many_is_noise_in_text(old, new, differs):
    assert bool(list(text_changes(old, new))) == differs


def test_a_long_list_reports_its_first_change():
    old = {"folds": list(range(100))}
    assert list(value_changes(old, {"folds": [0, 1, 5, 5, *range(4, 100)]})) == [
        "folds[2]: 2 → 5 (and 1 more of its 100)"
    ]


def changes(old, new):
    def stored(value):
        kept = from_json(json.loads(json.dumps(to_json(freeze(value)))))
        return json.loads(json.dumps(recorded_values(Record([("v", kept)]))))

    assert len(json.dumps(stored(old))) < 2000
    return list(value_changes(stored(old), stored(new)))


def with_items(value, items):
    value = value.copy()
    for place, item in items.items():
        value[place] = item
    return value


@pytest.mark.parametrize("size", [500, 20_000])
def test_any_item_or_key_of_a_long_value_shows(size):
    line = np.linspace(-1000, 1000, size)
    words = np.array(["a", "b"] * (size // 2), dtype=object)
    table = pd.DataFrame({"x": line, "word": words})
    keyed = {f"k{n}": x for n, x in enumerate(line.tolist())}
    middle, day = size // 2, pd.date_range("2020-01-01", periods=size)
    pairs = [
        (line, with_items(line, {100: -line[100]})),
        (line, with_items(line, {60: line[76], 76: line[60]})),
        (line, with_items(line, {middle: line[middle] * (1 + 5e-6)})),
        (line, with_items(line, {100: np.nan})),
        (line, line * (1 + 1e-5)),
        (line.tolist(), with_items(line.tolist(), {100: line[100] + 0.01})),
        (line.reshape(-1, 2), line.reshape(-1, 2)[:, ::-1]),
        (words, with_items(words, {100: "b"})),
        (keyed, {key.replace("k150", "other"): x for key, x in keyed.items()}),
        (table, table.rename(columns={"word": "other"})),
        (table, table.rename(index={100: -1})),
        (table, table.assign(x=with_items(line, {100: 0.5}))),
        (day, day.where(day != day[100], day[0])),
        ([line, line], [line, with_items(line, {100: 0.5})]),
    ]
    assert [n for n, pair in enumerate(pairs) if not changes(*pair)] == []


@pytest.mark.parametrize("size", [400, 50_000])
@pytest.mark.parametrize("noise", [1e-15, 1e-9, 9e-7])
def test_noise_in_every_item_of_a_long_value_passes(size, noise):
    random = np.random.default_rng(1)
    for _ in range(5):
        values = random.normal(size=size) * 10.0 ** random.integers(-8, 8, size)
        assert changes(values, values * (1 + noise * random.uniform(-1, 1, size))) == []
        assert changes(values, values * (1 + noise)) == []
    assert changes(np.zeros(size), random.normal(size=size) * 1e-15) == []


def picture(nudge=0.0, point=2.0, label="Lag1"):
    figure = Figure(figsize=(4, 3), dpi=200)
    axes = figure.add_axes((0.2, 0.2, 0.7, 0.7), xlim=(0, 4), ylim=(0, 4), xlabel=label)
    axes.plot([0.3 + nudge, 3.7 + nudge], [0.5, 3.5])
    axes.scatter([1, 2], [3, point], s=6)
    figure.savefig(png := io.BytesIO(), format="png")
    return png.getvalue()


def test_anti_aliasing_passes_but_one_point_or_letter_does_not():
    assert picture(nudge=0.002) != picture()
    assert picture_change(picture(), picture(nudge=0.002)) is None
    assert picture_change(picture(), picture(point=1.0))
    assert picture_change(picture(), picture(label="Lag2"))
