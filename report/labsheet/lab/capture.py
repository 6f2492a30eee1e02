"""Collecting what a step prints, warns, draws and displays, in order."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import backend
from .display.bundles import outputs_of
from .display.figures import close_figures, figure_of, is_blank, open_figures
from .printout import printout
from .results import Diagram, Failure, Figure, Notice, Output, Sentence, Summary, Text
from .steady import steady

# The outputs of each display that has an id. A later step may still update them.
_named: dict[str, list[list[Output]]] = {}


class Capture:
    """With `draw` off, each figure is there with its description, but has no pixels."""

    def __init__(self, folder: Path, draw: bool = True) -> None:
        self.draw = draw
        self._folder = folder
        self._printout = printout()
        self._displays: list[list[Output]] = []
        self._clear_next = False

    @property
    def outputs(self) -> tuple[Output, ...]:
        """Final only when the lab has ended, because of `update_display`."""
        return tuple(output for display in self._displays for output in display)

    @contextmanager
    def listening(self) -> Iterator[None]:
        backend.listeners[:] = [self._take_figures]
        with warnings.catch_warnings():
            warnings.showwarning = self._warn
            yield
            self._take_figures()
            filters = list(warnings.filters)
        warnings.filters = filters  # A filter that the lab set holds for its later steps.

    def display(
        self, bundle: dict[str, Any], metadata: dict[str, Any], name: str | None, update: bool
    ) -> None:
        # A result may display the very warning that making it raised.
        warned = [Sentence(output.text) for output in self.outputs if isinstance(output, Notice)]
        made = map(self._steady, outputs_of(bundle, metadata, self._folder, self.draw))
        outputs = [output for output in made if output not in (*warned, Text(""))]
        for earlier in _named.get(name or "", []):
            earlier[:] = outputs
        if not update:
            self._take_text()
            self._add(outputs)
            if name:
                _named.setdefault(name, []).append(outputs)

    def clear(self, wait: bool) -> None:
        self._take_text()
        self._clear_next = wait
        if not wait:
            self._displays.clear()

    def fail(self, text: str) -> None:
        """Add the exception of a step that may fail."""
        self._take_text()
        self._add([self._steady(Failure(text))])

    def _add(self, outputs: list[Output]) -> None:
        if self._clear_next:
            self._displays.clear()
        self._clear_next = False
        self._displays.append(outputs)

    def _warn(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self._take_text()
        notice = self._steady(Notice(str(message)))
        if notice not in self.outputs:
            self._add([notice])

    def _take_text(self) -> None:
        if text := steady(self._printout.take(), self._folder):
            self._add([Text(text)])

    def _take_figures(self) -> None:
        self._take_text()
        for figure in open_figures():
            displayed = getattr(figure, "_labsheet_shown", False) and not figure.stale
            if not (displayed or is_blank(figure)):
                self._add([self._steady(figure_of(figure, self.draw))])
        close_figures()

    def _steady(self, output: Output) -> Output:
        if isinstance(output, Text | Notice | Failure | Summary | Diagram):
            return replace(output, text=steady(output.text, self._folder))
        if isinstance(output, Figure):
            return replace(output, description=steady(output.description, self._folder))
        return output
