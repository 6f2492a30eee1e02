"""Collecting what a step prints, warns, draws and returns."""

import io
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from pprint import pformat
from typing import Any

import pandas as pd

from .results import Figure, Notice, Output, Sentence, Text
from .tables import table_of

DPI = 200
MOST_CHARACTERS = 200_000

# Parts of a printout that would differ from one run to the next.
_CLOCK = re.compile(r"\bDate: +\w{3}, \d\d \w{3} \d{4}|\bTime: +\d\d:\d\d:\d\d")
_NOISE = re.compile(r" at 0x[0-9a-fA-F]{6,}|\x1b\[[0-9;]*[A-Za-z]|[^\n]*\r(?!\n)|[\0-\b\v-\x1f]")
_PLOTTING = ("matplotlib", "mpl_toolkits", "seaborn")


class Capture:
    def __init__(self, folder: Path) -> None:
        self.outputs: list[Output] = []
        self._folder = folder
        self._printed = _Printout()

    @contextmanager
    def listening(self) -> Iterator[None]:
        from . import backend

        backend.listeners[:] = [self._take_figures]
        with (
            redirect_stdout(self._printed),
            redirect_stderr(self._printed),
            warnings.catch_warnings(),
        ):
            warnings.showwarning = self._warn
            yield
            self._take_figures()
            filters = list(warnings.filters)
        warnings.filters = filters  # A filter that the lab set holds for its later steps.

    def show(self, value: Any) -> None:
        """Add the value of a step's last expression."""
        self._take_text()
        if value is None:
            return
        if _is_plot(value):
            self._show_plot(value)
        elif isinstance(value, pd.DataFrame | pd.Series) or type(value).__name__ == "Styler":
            self.outputs.append(table_of(value))
        elif hasattr(type(value), "_repr_parts_"):
            # A result may display the very warning that making it raised.
            warned = {output.text for output in self.outputs if isinstance(output, Notice)}
            self.outputs += [
                Sentence(part) if isinstance(part, str) else table_of(part[1], part[0], whole=True)
                for part in value._repr_parts_()
                if not (isinstance(part, str) and part in warned)
            ]
        elif hasattr(type(value), "as_text"):  # statsmodels' summaries
            self._printed.write(value.as_text())
        elif type(value) in (list, tuple, dict, set):
            self._printed.write(pformat(value, width=84, compact=True, sort_dicts=False))
        else:
            self._printed.write(repr(value))

    def _show_plot(self, value: Any) -> None:
        """Most plots are pyplot's, and are taken at the end of the step. These two are not."""
        from matplotlib import figure, pyplot

        if type(value).__name__ == "Plot":  # Of seaborn.objects.
            value.plot(pyplot=True)
        elif isinstance(value, figure.Figure) and value not in _open_figures(pyplot):
            self.outputs.append(_picture(value))

    def _warn(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self._take_text()
        notice = Notice(self._steady(str(message)))
        if notice not in self.outputs:
            self.outputs.append(notice)

    def _take_text(self) -> None:
        if text := self._steady(self._printed.getvalue()):
            self.outputs.append(Text(text))
        self._printed.seek(0)
        self._printed.truncate()

    def _take_figures(self) -> None:
        self._take_text()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            self.outputs += map(_picture, _open_figures(pyplot))
            pyplot.close("all")

    def _steady(self, text: str) -> str:
        text = _CLOCK.sub(lambda found: " " * len(found[0]), _NOISE.sub("", text))
        text = text.replace(f"{self._folder}/", "").replace(str(self._folder), ".")
        text = text.replace(sys.prefix, "…").replace(sys.base_prefix, "…")
        return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


class _Printout(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_CHARACTERS:
            raise ValueError(f"This step prints over {MOST_CHARACTERS:,} characters. Print less.")
        return super().write(text)


def _open_figures(pyplot: Any) -> list[Any]:
    return [pyplot.figure(number) for number in pyplot.get_fignums()]


def _is_plot(value: Any) -> bool:
    """Whether this is only the handle that a plotting call returns."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_is_plot, value[:50]))
    if getattr(value, "dtype", None) == "O" and hasattr(value, "flat"):
        return _is_plot(list(value.flat[:1]))
    return type(value).__module__.startswith(_PLOTTING) or hasattr(value, "figure_")


def _picture(figure: Any) -> Figure:
    """Draw once, and crop the pixels: `bbox_inches="tight"` draws everything twice."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image, ImageChops

    figure.set_dpi(DPI)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    drawn = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    if _runs_off(figure, drawn):
        whole = io.BytesIO()
        figure.savefig(whole, format="tiff", dpi=DPI, bbox_inches="tight")
        drawn = Image.open(whole).convert("RGBA")
    white = Image.new("RGB", drawn.size, "white")
    image = white.copy()
    image.paste(drawn, mask=drawn)
    if box := ImageChops.difference(image, white).getbbox():
        left, top, right, bottom = box
        margin = DPI // 25
        right, bottom = min(right + margin, image.width), min(bottom + margin, image.height)
        image = image.crop((max(left - margin, 0), max(top - margin, 0), right, bottom))
    png = io.BytesIO()
    image.save(png, "png", compress_level=3)
    return Figure(png.getvalue(), image.width, image.height, DPI)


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
