"""The joint histogram of two columns, beside what independence would give."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.proj3d import proj_transform
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..describe import Breaks, bin_edges, bin_of
from ..errors import DataError
from ._appearance import COLOURS, INK, new_figure, plain
from ._groups import grouped

_MAX_BARS = 10_000
# The corners of the three faces of a unit cube that the viewer sees, and how light each is.
_FACES = np.array(
    [
        [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    ]
)
_LIGHT = np.array([0.88, 0.7, 1.0])


class _Bars(PolyCollection):
    """Faces painted in the order given. bar3d sorts them by centre, so low bars show through."""

    def __init__(self, faces: Floats, colours: Floats) -> None:
        super().__init__([], facecolors=colours, edgecolors=INK, linewidths=0.15)
        self.faces = faces

    def do_3d_projection(self) -> float:
        axes: Any = self.axes
        across, up, depth = proj_transform(*self.faces.reshape(-1, 3).T, axes.get_proj())
        self.set_verts(list(np.column_stack([across, up]).reshape(-1, 4, 2)))
        return float(depth.min())


def joint_histogram(
    x: ArrayLike, y: ArrayLike, breaks: Breaks = 12, *, product: bool = True
) -> Figure:
    """A 3D histogram of `x` and `y`, and beside it the product of their own histograms.

    Heights are shares of the rows, on one scale. The two panels agree when the columns are
    independent. `breaks` is as for `histogram`; `product=False` leaves out the second panel.
    """
    (across, along), names, _ = grouped(None, x=x, y=y)
    x_edges, y_edges = bin_edges(across, breaks), bin_edges(along, breaks)
    shape = len(x_edges) - 1, len(y_edges) - 1
    if shape[0] * shape[1] > _MAX_BARS:
        raise DataError(f"{shape[0]:,} by {shape[1]:,} bars are too many; use fewer breaks.")
    joint = np.zeros(shape)
    np.add.at(joint, (bin_of(across, x_edges), bin_of(along, y_edges)), 1 / len(across))
    panels = {"Joint histogram": joint}
    if product:
        panels["Product of the marginals"] = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    top = max(heights.max() for heights in panels.values())

    with new_figure(3.0 if product else 3.8, layout="none") as figure:
        for place, (title, heights) in enumerate(panels.items()):
            box = (0.5 * place - 0.01, 0.07, 0.45, 0.88) if product else (0.1, 0.07, 0.75, 0.95)
            ax: Any = figure.add_axes(box, projection="3d", elev=24, azim=-58)
            ax.add_collection(_bars(x_edges, y_edges, heights, top), autolim=False)
            ax.set(xlim=x_edges[[0, -1]], ylim=y_edges[[0, -1]], zlim=(0, top))
            labels = plain(names[0], 22), plain(names[1], 22), "Share of rows"
            for axis, label in zip((ax.xaxis, ax.yaxis, ax.zaxis), labels, strict=True):
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
                axis.set_pane_color("none")
                axis.set_label_text(label, size=8)
                axis.labelpad = -1 if axis is ax.zaxis else -4
                axis.set_tick_params(labelsize=7, pad=0 if axis is ax.zaxis else -2)
            if product:
                ax.set_title(title, y=1, pad=2)
    return figure


def _bars(x_edges: Floats, y_edges: Floats, heights: Floats, top: float) -> _Bars:
    i, j = np.nonzero(heights)
    far_first = np.lexsort((i, -j))
    i, j = i[far_first], j[far_first]
    origin = np.column_stack([x_edges[i], y_edges[j], np.zeros(len(i))])
    size = np.column_stack([np.diff(x_edges)[i], np.diff(y_edges)[j], heights[i, j]])
    faces = origin[:, None, None] + size[:, None, None] * _FACES
    shades = LinearSegmentedColormap.from_list("height", ["#E6F1F8", COLOURS[0]])
    colours = shades(np.sqrt(heights[i, j] / top) * 0.85)[:, None, :3] * _LIGHT[:, None]
    return _Bars(faces.reshape(-1, 4, 3), colours.reshape(-1, 3))
