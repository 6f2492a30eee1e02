"""The look that all figures share."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

WIDTH, HEIGHT = 6.3, 3.4
INK, RULE = "#222222", "#999999"

# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#AA4499", "#444444"),
    *("#E69F00", "#332288", "#56B4E9", "#882255", "#999933"),
)
MARKERS = ("o", "+", "^", "x", "s", "D", "v", "1", "p", "*")
LINE_STYLES: tuple[Any, ...] = (
    *("-", "--", "-.", ":"),
    *((0, (8, 2)), (0, (5, 1, 1, 1, 1, 1)), (0, (2, 1)), (0, (8, 1, 2, 1))),
    *((0, (1, 3)), (0, (4, 4))),
)
HATCHES = ("", "////", "\\\\\\\\", "....", "xxx", "||||", "----", "oo", "+++", "**")


def _typefaces() -> list[str]:
    """That of the handouts' captions and tables, where it is installed, before matplotlib's own."""
    spec = find_spec("font_source_sans_pro")
    if not (spec and spec.origin):
        return ["DejaVu Sans"]
    for face in ("Regular", "It", "Bold"):
        fontManager.addfont(Path(spec.origin).parent / "files" / f"SourceSansPro-{face}.ttf")
    return ["Source Sans Pro", "DejaVu Sans"]


_STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, HEIGHT),
    "figure.constrained_layout.use": True,
    "figure.titlesize": 9,
    "figure.labelsize": 9,
    "savefig.dpi": 200,
    "font.family": _typefaces(),
    "font.size": 9,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=LINE_STYLES),
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E2E2E2",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.fontsize": 8.5,
    "legend.title_fontsize": 8.5,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "patch.linewidth": 0.6,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "color": INK,
            "labelsize": 8.5,
            "major.width": 0.6,
            "major.size": 3,
        }.items()
    },
}


def style() -> None:
    """Make your own matplotlib figures match these: 6.3 by 3.4 inches, 9 pt text, same palette."""
    rcParams.update(_STYLE)


@contextmanager
def new_figure(height: float = HEIGHT, layout: str = "constrained") -> Iterator[Figure]:
    """A figure to fill in our style, whatever matplotlib's settings are."""
    # The first figure sets up a notebook's backend, which leaving rc_context would undo.
    figure = plt.figure(figsize=(WIDTH, height), layout=layout)
    with rc_context(_STYLE):
        yield figure


@contextmanager
def panel(ax: Axes | None, height: float = HEIGHT) -> Iterator[tuple[Figure, Axes]]:
    """The caller's axes, or else those of a new figure."""
    if ax is None:
        with new_figure(height) as figure:
            yield figure, figure.add_subplot()
    else:
        with rc_context(_STYLE):
            yield ax.figure.figure, ax


def plain(text: object, width: int = 60, lines: int = 2) -> str:
    """Text that matplotlib will not take for mathematics, wrapped and then cut in the middle."""
    wrapped = textwrap.wrap(str(text), width)
    if len(wrapped) > lines:
        whole, half = " ".join(str(text).split()), (width * lines - 1) // 2
        short = whole if len(whole) <= width * lines else f"{whole[:half]}…{whole[-half:]}"
        wrapped = [short[start : start + width] for start in range(0, len(short), width)]
    return "\n".join(wrapped).replace("$", r"\$")


def label_x(ax: Axes, name: str) -> None:
    """Name the x axis, with few enough ticks that long numbers stay apart."""
    ax.set_xlabel(plain(name))
    if max(map(abs, ax.get_xlim())) >= 1e4:
        ax.locator_params("x", nbins=5)


def line_look(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % 10], "linestyle": LINE_STYLES[(number + number // 10) % 10]}


def add_legend(
    ax: Axes, handles: Sequence[Artist], labels: Sequence[object], title: str = "", **place: Any
) -> None:
    """A legend; without a `place`, beside the axes, where it cannot cover the data."""
    place = place or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    texts = [plain(label, 32) for label in labels]
    ax.legend(handles, texts, title=plain(title, 28) or None, alignment="left", **place)
