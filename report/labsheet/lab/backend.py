"""The matplotlib backend of a lab: `plt.show()` hands the figures to the running step."""

from collections.abc import Callable

from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg

listeners: list[Callable[[], None]] = []


def show(*, block: bool | None = None) -> None:
    for listener in listeners:
        listener()
