"""matplotlib's figures, whichever library drew on them."""

import io
import sys
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from labsheet.system.pixels import DPI, plot_png

from ..results import Figure
from .descriptions import describe


def open_figures() -> list[Any]:
    if "matplotlib.pyplot" not in sys.modules:
        return []
    from matplotlib._pylab_helpers import Gcf  # `pyplot.figure` would make each the current one.

    return [manager.canvas.figure for _, manager in sorted(Gcf.figs.items())]


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def is_blank(figure: Any) -> bool:
    """A bare `plt.figure()`, of which Jupyter shows no picture."""
    return len(figure.get_children()) == 1


def figure_of(figure: Any, draw: bool) -> Figure:
    made = Figure(b"", 0, 0, DPI, describe(figure))
    if draw:
        made = Figure(*plot_png(_pixels(figure)), DPI, made.description)
    figure._labsheet_shown, figure.stale = True, False
    return made


def _pixels(figure: Any) -> Image.Image:
    """Draw once, and crop the pixels: `bbox_inches="tight"` draws everything twice."""
    figure.set_dpi(DPI)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    drawn = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    if _runs_off(figure, drawn):
        whole = io.BytesIO()
        figure.savefig(whole, format="tiff", dpi=DPI, bbox_inches="tight")
        return Image.open(whole)
    return drawn


def _runs_off(figure: Any, drawn: Any) -> bool:
    """Whether a label or legend lies beyond the figure's edge, where a notebook would show it."""
    width, height = drawn.size
    edges = [(0, 0, width, 1), (0, height - 1, width, height)]
    edges += [(0, 0, 1, height), (width - 1, 0, width, height)]
    if any(len(drawn.crop(edge).getcolors(1) or "many") > 1 for edge in edges):
        return True
    parts = [*figure.legends, *figure.texts]
    for axes in figure.axes:
        parts += [axes.get_legend(), axes.title, axes.xaxis.label, axes.yaxis.label]
    boxes = [part.get_window_extent() for part in parts if part and part.get_visible()]
    return any(
        box.width and (min(box.x0, box.y0) < -1 or box.x1 > width + 1 or box.y1 > height + 1)
        for box in boxes
    )
