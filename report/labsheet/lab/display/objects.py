"""How an object displays: as it tells IPython, unless we can keep more of its structure."""

import random
from pprint import pformat
from typing import Any

import pandas as pd
from IPython.core.formatters import DisplayFormatter
from IPython.display import IFrame
from matplotlib.figure import Figure as Drawing

from ..results import Sentence
from .charts import chart_of
from .diagrams import diagram_of
from .figures import open_figures
from .stylers import styled_table
from .summaries import summary_of
from .tables import polars_table, table_of

# Our own entry in a bundle: a list of outputs, and of matplotlib's figures yet to be drawn.
OURS = "application/vnd.labsheet"

_PLOTTING = ("matplotlib", "mpl_toolkits", "seaborn")


class Formatter(DisplayFormatter):
    unseeded: Any = None  # The state of `random` when the lab began.

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        # great_tables draws an id, which would pass for the lab's own unseeded draw. Once the lab
        # has used `random`, the draw must count, as it will in a student's notebook.
        untouched = random.getstate() == self.unseeded
        formatted = self._format(obj, include, exclude)
        if untouched and type(obj).__module__.startswith("great_tables"):
            random.setstate(self.unseeded)
        return formatted

    def _format(self, obj: Any, include: Any, exclude: Any) -> Any:
        if (known := _known(obj)) is not None:
            return {OURS: known, "text/plain": f"<{type(obj).__name__}>"}, {}
        if isinstance(obj, IFrame):  # A video would fetch its thumbnail.
            include = ["text/html"]
        bundle, metadata = super().format(obj, include, exclude)
        if set(bundle) == {"text/plain"} and _is_handle(obj):
            return {}, {}
        # IPython gives each item of a long list a line, which would fill pages.
        if "text/plain" in bundle and not isinstance(obj, float):
            if type(obj) in (list, tuple, dict, set):
                bundle["text/plain"] = pformat(obj, width=84, compact=True, sort_dicts=False)
            elif not hasattr(type(obj), "_repr_pretty_"):
                bundle["text/plain"] = repr(obj)
        return bundle, metadata


def is_open_figure(value: Any) -> bool:
    return isinstance(value, Drawing) and value in open_figures()


def _known(value: Any) -> list[Any] | None:
    kind = type(value)
    libraries = {parent.__module__.partition(".")[0] for parent in kind.__mro__}
    if isinstance(value, pd.DataFrame | pd.Series):
        return [table_of(value)]
    if isinstance(value, Drawing):
        return [value]
    if hasattr(kind, "_repr_parts_"):
        return [
            Sentence(part) if isinstance(part, str) else table_of(part[1], part[0], whole=True)
            for part in value._repr_parts_()
        ]
    if "pandas" in libraries and hasattr(kind, "background_gradient"):
        return [styled_table(value)]
    if "polars" in libraries and kind.__name__ in ("DataFrame", "Series"):
        return [polars_table(value)]
    if "statsmodels" in libraries and hasattr(kind, "as_text"):
        return [summary_of(value)]
    if "sklearn" in libraries and hasattr(kind, "get_params"):
        return [diagram_of(value)]
    if "plotnine" in libraries and hasattr(kind, "draw") and hasattr(kind, "save"):
        figure = value.draw()
        figure._labsheet_labels = getattr(value, "labels", None)  # Its axes do not have them.
        return [figure]
    if "seaborn" in libraries and kind.__name__ in ("Plot", "Plotter"):
        return [(value.plot() if kind.__name__ == "Plot" else value)._figure]
    if "plotly" in libraries and hasattr(kind, "to_image"):
        return [chart_of("plotly", value.to_json())]
    if "altair" in libraries and hasattr(kind, "save"):
        return [chart_of("vega-lite", value.to_json())]
    return None


def _is_handle(value: Any) -> bool:
    """Whether this is only what a plotting call returns."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_is_handle, value[:50]))
    if getattr(value, "dtype", None) == "O" and hasattr(value, "flat"):
        return _is_handle(list(value.flat[:1]))
    return type(value).__module__.startswith(_PLOTTING) or hasattr(value, "figure_")
