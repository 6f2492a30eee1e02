"""The richest of the forms in which something is displayed, in JupyterLab's order."""

import json
import re
from base64 import b64decode
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure as Drawing

from ..results import Controls, Output, Text
from ..steady import steady_markup, without_addresses
from .charts import chart_of
from .figures import figure_of
from .images import image_of, svg_of
from .markup import html_of, latex_of, markdown_of
from .objects import OURS

_CHART = re.compile(r"application/vnd\.(plotly|vegalite|vega)\.v[\d.]+[+.]json")
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_WIDGET = "application/vnd.jupyter.widget-view+json"


def outputs_of(
    bundle: dict[str, Any], metadata: dict[str, Any], folder: Path, draw: bool
) -> list[Output]:
    if OURS in bundle:
        return [figure_of(one, draw) if isinstance(one, Drawing) else one for one in bundle[OURS]]
    plain = without_addresses(str(bundle.get("text/plain", "")))
    # Such as `<IPython.core.display.HTML object>`, which says nothing.
    told = "" if re.fullmatch(r"<[^\n]*>", plain) else plain
    for kind, data in bundle.items():
        if chart := _CHART.fullmatch(kind):
            library: Any = chart[1].replace("vegalite", "vega-lite")
            return [chart_of(library, json.dumps(data))]
    if _WIDGET in bundle:
        is_progress = re.search(r"%\||it \[", plain)
        return [] if is_progress else [Controls()]
    if any(kind.endswith("_exec.v0+json") for kind in bundle):  # Bokeh's and HoloViews'.
        return [Controls()]
    if any(kind.endswith("_load.v0+json") for kind in bundle):
        return []
    if "text/html" in bundle:
        return html_of(steady_markup(bundle["text/html"], folder), told, draw)
    if "text/markdown" in bundle:
        return markdown_of(steady_markup(bundle["text/markdown"], folder), draw)
    if "text/latex" in bundle:
        return [latex_of(bundle["text/latex"], told)]
    if "image/svg+xml" in bundle:
        svg = bundle["image/svg+xml"]
        if "<foreignObject" in str(svg):  # HTML within it, which only a browser can lay out.
            return html_of(steady_markup(svg, folder), "", draw)
        return [svg_of(svg, draw)]
    for kind in _IMAGES:
        if data := bundle.get(kind):
            content = b64decode(data) if isinstance(data, str) else data
            return [image_of(content, {**metadata, **metadata.get(kind, {})}, draw)]
    if "application/json" in bundle:
        return [Text(json.dumps(bundle["application/json"], indent=2, ensure_ascii=False))]
    if "application/javascript" in bundle:  # It is for Jupyter's own page.
        return []
    return [Text(plain)]
