"""What the figures show, and that it stays on the page and does not rest on colour."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

from labstats import DataError, DataWarning, plots, roc

matplotlib.use("agg")

# As mathematics, this name would not even parse.
NAME = r"from $5 \oops{ to $6"
RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame({NAME: RANDOM.normal(size=90), "b": RANDOM.normal(size=90) * 1e5})
X, Y, BY = DATA[NAME], DATA["b"], pd.Series(["_low", "$a^$", "high"] * 30, name=NAME)
CURVE = roc(BY == "high", X)

FIGURES = {
    "pairs": lambda: plots.pairs(DATA.assign(flat=1), BY),
    "correlations": lambda: plots.correlations(DATA.assign(flat=1)),
    "scatter": lambda: plots.scatter(X, Y, BY),
    "histograms": lambda: plots.histograms(X, BY),
    "densities": lambda: plots.densities(X, BY),
    "scores": lambda: plots.scores(DATA, BY),
    "joint_histogram": lambda: plots.joint_histogram(X, Y),
    "criteria": lambda: plots.criteria({NAME: [3, 1, 2], "BIC": [1, 2, np.nan]}),
    "cost_curve": lambda: plots.cost_curve([0, 0.5, 1], {NAME: [3, 1, 2]}, mark=1 / 6),
    "roc_curves": lambda: plots.roc_curves({NAME: CURVE, "b": CURVE}),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def texts(figure):
    return [" ".join(text.get_text().replace(r"\$", "$").split()) for text in figure.findobj(Text)]


@pytest.mark.parametrize("draw", FIGURES.values(), ids=FIGURES)
def test_names_are_plain_text_and_stay_on_the_page(draw):
    settings = dict(matplotlib.rcParams)
    figure = draw()
    figure.canvas.draw()
    assert figure.get_figwidth() == 6.3
    assert pyplot.fignum_exists(figure.number)
    named = [text for text in figure.findobj(Text) if "oops" in text.get_text()]
    assert named
    for text in named:
        assert all(figure.bbox.padded(1).contains(*at) for at in text.get_window_extent().corners())
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.parametrize(
    ("name", "feature"),
    [("scatter", "get_marker"), ("histograms", "get_hatch"), ("densities", "get_linestyle")],
)
def test_classes_differ_in_more_than_colour(name, feature):
    legend = FIGURES[name]().axes[0].get_legend()
    assert {"_low", "$a^$", "high"} <= set(texts(legend))
    assert len({getattr(handle, feature)() for handle in legend.legend_handles}) == 3


def test_pairs_puts_each_row_in_each_cell():
    figure = plots.pairs(pd.DataFrame({"a": [0, 1, 2], "b": [5, 0, 0], "y": [0, 0, 1]}), "y")
    points = np.concatenate([line.get_xydata() for line in figure.axes[0].lines])
    # The upper right cell has b across and a up.
    across, up = points[(points > 1).all(axis=1)].T
    assert len(points) == 6
    assert across[up.argmin()] == across.max() > across[up.argmax()]


def test_a_long_table_is_sampled_with_its_rare_class():
    x = np.arange(20_000)
    figure = plots.scatter(x, x, x == 12_345, max_points=100)
    drawn = np.concatenate([line.get_xdata() for line in figure.axes[0].lines])
    assert 12_345 in drawn
    assert f"A random {len(drawn)} of 20,000 rows" in texts(figure)
    assert len(drawn) <= 101


def test_minima_are_marked():
    figure = plots.criteria({"AIC": [3, 1, 2], "CV": pd.Series([5, 6, 4], index=[1, 3, 9])})
    assert [ax.lines[1].get_xydata().tolist() for ax in figure.axes] == [[[1, 1]], [[9, 4]]]
    assert "Cost (lowest at 0.5)" in texts(plots.cost_curve([0, 0.5, 1], [3, 1, 2]))


def test_histograms_share_r_s_bins():
    figure = plots.histograms([1, 2, 2, 3, 4], list("aaabb"), breaks=[0, 2, 4])
    assert [patch.get_data().values.tolist() for patch in figure.axes[0].patches] == [
        [3, 0],
        [0, 2],
    ]


def test_the_product_of_the_marginals_differs_from_a_dependent_joint():
    figure = plots.joint_histogram([1, 3], [1, 3], breaks=[0, 2, 4])
    tops = [ax.collections[0].faces[2::3, 0, 2].tolist() for ax in figure.axes]
    assert tops == [[0.5] * 2, [0.25] * 4]


def test_drawing_on_given_axes():
    figure, (left, right) = pyplot.subplots(1, 2)
    assert plots.roc_curves([CURVE] * 3, ax=right) is figure
    assert (len(left.lines), len(right.lines)) == (0, 4)
    np.testing.assert_array_equal(right.lines[0].get_ydata(), CURVE.true_positive_rate)


def test_panels_that_share_an_axis_show_the_tallest_curve():
    _, (left, right) = pyplot.subplots(1, 2, sharey=True)
    plots.densities(X, ax=left)
    plots.densities(X / 10, ax=right)
    bottom, top = left.get_ylim()
    assert bottom == 0
    assert top > right.lines[0].get_ydata().max()


def test_missing_values_are_counted():
    with pytest.warns(DataWarning, match="Dropped 1 of 90 rows for missing values in 'b'"):
        plots.pairs(DATA.assign(b=Y.mask(Y.index == 0)))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.pairs(DATA, "bb"), "Did you mean 'b'"),
        (lambda: plots.pairs(DATA, "b"), "2 to 12 numeric columns"),
        (lambda: plots.scatter(X, Y, X), "10 classes"),
        (lambda: plots.histograms(BY), "must hold numbers"),
        (lambda: plots.criteria({"AIC": [1, 2]}, [0]), "2 values for 1"),
        (lambda: plots.roc_curves({"a": [1]}), "results of roc"),
    ],
)
def test_bad_input_names_its_cause(draw, message):
    with pytest.raises(DataError, match=message):
        draw()
    assert not pyplot.get_fignums()


def test_style_gives_other_figures_the_same_look():
    with matplotlib.rc_context():
        plots.style()
        figure, ax = pyplot.subplots()
        first, second = ax.plot([[0, 1], [1, 0]])
    assert figure.get_size_inches().tolist() == [6.3, 3.4]
    assert first.get_linestyle() != second.get_linestyle()
