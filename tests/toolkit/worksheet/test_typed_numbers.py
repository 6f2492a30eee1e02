"""Numbers typed into prose: watched once they agree with a result, and otherwise left alone."""

import numpy as np
import pytest
from courses import Course

from labsheet.errors import Place
from labsheet.lab.freeze import freeze
from labsheet.lab.results import Results, Step, Text
from labsheet.worksheet.model import Prose, Shown, Words, Worksheet
from labsheet.worksheet.typed.watch import stale_numbers, to_remember


def lab(prose, printed="", first=1, **values):
    """Prose under the step that printed, with a step between it and the top."""
    names, texts = [f"cell-{first}", f"cell-{first + 1}"], ["", printed]
    steps = tuple(
        Step(name, Place(), "", (Text(text),)) for name, text in zip(names, texts, strict=True)
    )
    lines = prose.splitlines(keepends=True)
    words = Prose(tuple(Words(text, Place("lab", n)) for n, text in enumerate(lines, 1)))
    body = (*(Shown(name, "", (), Place()) for name in names), words)
    return Worksheet("one", "lab", (), Prose(), body), Results("one", freeze(values), steps)


def stops(before, after):
    return "\n".join(map(str, stale_numbers(*after, to_remember(*before, []))))


@pytest.mark.parametrize(
    ("typed", "old", "new"),
    [
        ("0.436", 0.43618, 0.4411),
        ("**43.6%**", 0.43618, 0.4411),
        ("$43.6\\%$", 43.618, 44.11),
        ("44 %", 0.43618, 0.4611),
        ("85%", 0.85, 0.9),
        ("`.4362`", 0.43618, 0.4363),
        ("0,436", 0.43618, 0.4411),
        ("1,089", 1089, 1090),
        ("$1{,}089$", 1089, 1090),
        ("−0.073", -0.0731, 0.0731),
        ("0.073", -0.0731, 0.0731),
        ("2.6e-05", 2.61e-5, 0.00031),
        ("$R^2=0.54$", 0.5441, 0.61),
    ],
)
@pytest.mark.parametrize("printed", [False, True])
def test_a_number_whose_result_moves_stops_at_its_line(typed, old, new, printed):
    def at(value):
        prose = f"A first line.\nIt comes to {typed}, we find.\n"
        return lab(prose, f"rate: {value}") if printed else lab(prose, rate=value)

    said = stops(at(old), at(new))
    assert said.startswith("lab:2: ") and "rate" in said
    assert f"and is now {new:g}." in said and f"was {f'{old:g}'[:4]}" in said
    assert stops(at(old), at(old * (1 + 1e-9))) == ""


def test_rewording_and_renumbering_hide_nothing_but_a_correction_passes():
    before = lab("The slope is 0.436.", "x   0.4362  0.021\nz   1.9000  0.500")
    after = "x   1.9000  0.021\nz   0.4362  0.500"
    assert "was 0.4362 and is now 1.9" in stops(before, lab("So we get 0.436!", after, first=2))
    assert stops(before, lab("The slope is 1.900.", after)) == ""
    assert stops(before, lab("The slope is 0.436.", "z 1.9 0.5\nx 0.4361 0.02", first=7)) == ""
    assert stops(before, lab("The slope is 0.436.", slope=0.4362)) == ""
    assert "was 0.4362 and is gone" in stops(before, lab("The slope is 0.436.", "slope 0.5"))


def test_a_part_of_a_value_a_count_and_a_setting_are_watched():
    prose = "Of 500 draws, 37 fail. The slope is 1.234."
    before = lab(prose, "failed 37", draws=500, fit={"params": {"x": 1.2341}})
    said = stops(before, lab(prose, "failed 38", draws=800, fit={"params": {"x": 1.3}}))
    assert all(name in said for name in ("`draws`", "failed", "`fit.params.x`"))


def test_labels_levels_and_addresses_are_not_results():
    prose = (
        "## 4.12 Ridge\n\nSee Exercise 4.12, Theorem 3.17 and pp. 130-137 [@book, 4.12], in 2019.\n"
        "We meet at 14:37 in room 2.17, with pandas 2.17.3 from <https://example.org/4.12>.\n"
        "![](a.png){width=137} At the 95% level, 0.05 or 5%, use 1.96, 10 folds and 2 classes.\n"
        "<!-- 4.12 -->\n```\n4.12\n```\nA share of 0.5 or 0.25, out of 100.\n"
    )
    values = [4.12, 3.17, 130, 137, 2019, 37, 14, 2.17, 0.95, 0.05, 1.96, 10, 2, 0.5, 0.25, 100]
    for value in values:
        assert to_remember(*lab(prose, f"result {value}", result=value), []) == []


def test_chance_is_seldom_taken_for_agreement():
    random, watched = np.random.default_rng(1), 0
    for _ in range(40):
        table = "\n".join(" ".join(f"{x:.4f}" for x in row) for row in random.random((20, 6)))
        unrelated = [f"{random.random():.{digits}f}" for digits in (1, 2, 2, 3, 4)]
        values = {f"v{n}": random.random() for n in range(30)}
        watched += len(to_remember(*lab(" or ".join(unrelated), table, **values), []))
    assert watched <= 10  # Of 200. Every number of one or two digits agrees with something.


def test_a_stale_sentence_stops_the_build_and_is_not_recorded_over(tmp_path):
    template = "templates/one.qmd.jinja"
    script = "# %% a\nrate = 0.43618\n# %% b\nrate = 2.0\n"
    course = Course.tiny(tmp_path, script, '<% step "a" %>\nWe get 0.436. A fever is 37.8.\n')
    assert "warning" not in course.run("check", "--update")
    course.edit("analysis/labs/one.py", "0.43618", "0.5123")
    recorded = course.state("snapshots")
    for command in (["build", "--to", "html"], ["check", "--update"]):
        said = course.fails(*command)
        assert f"{template}:2: 0.436 is out of date: `rate` was 0.43618 and is now 0.5123" in said
    assert course.state("snapshots") == recorded and not course.state()
    course.run("check", "--update", "--unwatch", "0.436")
    assert "one/typed.json" not in course.state("snapshots")
