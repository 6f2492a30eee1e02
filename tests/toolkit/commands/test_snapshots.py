"""`labsheet check` on a lecturer's course."""

import io
import json

import pytest
from matplotlib.figure import Figure

from labsheet.commands.check.compare import picture_change, text_changes, value_changes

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
    built.append("analysis/labs/one.py", "\nimport psutil\n")
    built.write("requirements.txt", "# Only labsheet\n")
    said = built.run("check", "--update")
    assert "`one` imports psutil" in said and said.count("warning") == 1
    built.append("requirements.txt", "PSutil>=5\n")
    assert "warning" not in built.run("check")


def test_a_damaged_snapshot_a_lost_lab_and_a_typed_result_fail(recorded):
    recorded.write(RESULTS, "<<<<<<< HEAD")
    recorded.write("snapshots/old/results.json", "{}")
    recorded.write("snapshots/old/notes.md", "mine")
    recorded.append("templates/one.qmd.jinja", "\nThe error is 0.4362.\n")
    said = recorded.fails("check")
    assert "cannot be read" in said and "no longer in the course" in said
    assert (
        f"{recorded.line('templates/one.qmd.jinja', '0.4362')}: 0.4362 looks like a result" in said
    )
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


def test_a_long_column_is_summarised_and_a_change_to_one_item_still_shows(built):
    script = "analysis/labs/one.py"
    built.append(script, "\n# %% long\nsines = pd.Series(range(900)) / 7\nmarks = ['a'] * 900\n")
    built.run("check", "--update")
    assert len(built.text(RESULTS)) < 1500
    built.append(script, "sines[500] += 0.5\nmarks[700] = 'b'\n")
    said = built.fails("check")
    assert "sines (norm of each eighth): " in said and "marks (digest): " in said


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
