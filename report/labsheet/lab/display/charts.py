"""Plotly's and Altair's charts, which a browser draws from their JSON."""

import json
import sys
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
from IPython.display import display

from ..results import Figure, Live
from .descriptions import sentence, word
from .images import SCREEN_DPI

_DATA = (".csv", ".tsv", ".json")
_NOT_CONTENT = ("template", "config", "$schema", "hovertemplate", "domain")


def keep_plotly_inline() -> None:
    """Whichever renderer the lab chooses, `show` must not open a browser or write a frame."""
    if "plotly.io" in sys.modules:
        vars(sys.modules["plotly.io"])["show"] = _show


def chart_of(library: Literal["plotly", "vega-lite", "vega"], written: str) -> Figure:
    chart = json.loads(written, object_hook=_unpacked, parse_constant=lambda _: None)
    if library == "plotly":
        chart.pop("config", None)
        layout = chart.get("layout", {})
        size = (layout.get("width") or 700, layout.get("height") or 450)
        description = _describe_plotly(chart.get("data", []), layout)
    else:
        size, description = (0, 0), _describe_vega(chart)  # Only drawing it tells its size.
    live = Live(library, json.dumps(chart, ensure_ascii=False, separators=(",", ":")))
    words = "\n".join(_lines(chart))
    return Figure(b"", int(size[0]), int(size[1]), SCREEN_DPI, description, words, live)


def _show(figure: Any, *_: Any, **__: Any) -> None:
    from plotly.graph_objects import Figure as Chart

    display(Chart(figure) if isinstance(figure, dict) else figure)


def _unpacked(tree: dict[str, Any]) -> Any:
    """With its data written out. Plotly packs them in base 64, where no search finds a number."""
    if isinstance(url := tree.get("url"), str) and url.endswith(_DATA) and Path(url).is_file():
        # Altair's data in a file beside the lab, which the site does not have.
        kind = {"type": url.rpartition(".")[2], **tree.get("format", {})}
        return {"values": Path(url).read_text(encoding="utf-8-sig"), "format": kind}
    if not {"dtype", "bdata"} <= tree.keys():
        return tree
    numbers = np.frombuffer(b64decode(tree["bdata"]), tree["dtype"])
    if "shape" in tree:
        numbers = numbers.reshape([int(size) for size in str(tree["shape"]).split(",")])
    return np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist()


def _lines(tree: Any) -> Iterator[str]:
    """Its labels and data: a list, or a row of data, to a line."""
    if isinstance(tree, dict):
        tree = [item for key, item in tree.items() if key not in _NOT_CONTENT]
    items = tree if isinstance(tree, list) else [tree]
    leaves = [item for item in items if not isinstance(item, dict | list | bool)]
    # Altair names a table after a digest of it, which would change with its last digit.
    if line := " ".join(w for w in map(str, leaves) if not w.startswith("data-")).strip():
        yield line
    for item in items:
        if isinstance(item, dict | list):
            yield from _lines(item)


def _title(owner: Any) -> str:
    title = owner.get("title") if isinstance(owner, dict) else None
    text = title.get("text") if isinstance(title, dict) else title
    return " ".join(text) if isinstance(text, list) else str(text or "")


def _describe_plotly(traces: list[dict[str, Any]], layout: dict[str, Any]) -> str:
    first = traces[0] if traces else {}
    kind = "line" if first.get("mode") == "lines" else first.get("type", "scatter")
    x, y = _title(layout.get("xaxis")), _title(layout.get("yaxis"))
    return sentence(
        word("chart", kind=kind), _title(layout), x, y, (t.get("name", "") for t in traces)
    )


def _describe_vega(chart: dict[str, Any]) -> str:
    view = chart
    while inner := next((view[k] for k in ("layer", "hconcat", "vconcat") if view.get(k)), None):
        view = {**inner[0], "encoding": view.get("encoding", {}) | inner[0].get("encoding", {})}
    view = view.get("spec", view)
    mark = view.get("mark", "")
    channels = (view.get("encoding", {}).get(name, {}) for name in ("x", "y", "color"))
    x, y, colour = (_title(c) or str(c.get("field") or c.get("aggregate", "")) for c in channels)
    kind = word("chart", kind=mark.get("type") if isinstance(mark, dict) else mark)
    return str(chart.get("description") or sentence(kind, _title(chart), x, y, [colour]))
