"""A chart as a picture, for the formats that cannot run it."""

import io
import json
from importlib.util import find_spec
from typing import Any

from PIL import Image

from labsheet.errors import Place, error
from labsheet.lab.results import Figure
from labsheet.system.cache import Cache
from labsheet.system.fingerprints import digest, libraries
from labsheet.system.pixels import plot_png

SCALE = 2


def still_of(chart: Figure, cache: Cache, place: Place) -> Figure | str:
    """The picture, or what the author must do to get one."""
    assert chart.live
    kind, source = chart.live
    if kind == "plotly" and not find_spec("kaleido"):
        return "To print Plotly's charts, run `pip install kaleido`. It needs Chrome or Chromium."
    if kind != "plotly" and _fetches(json.loads(source)):
        return "Its data are on the network. To print it, give it a DataFrame or a file."
    key = digest("still", kind, source, str(libraries()))
    if not (entry := cache.get(key)):
        try:
            drawn = _plotly(json.loads(source)) if kind == "plotly" else _vega(kind, source)
        except (ValueError, RuntimeError, ImportError) as fault:
            said = " ".join(str(fault).split())[:400]
            raise error(f"This chart cannot be made into a picture. {said}", *place) from None
        entry = {"png": plot_png(Image.open(io.BytesIO(drawn)))[0]}
        cache.put(key, entry)
    size = Image.open(io.BytesIO(entry["png"])).size
    return Figure(entry["png"], *size, 112 * SCALE, chart.description)


def _plotly(chart: dict[str, Any]) -> bytes:
    import plotly.io

    plotly.io.defaults.mathjax = False  # It would come from the network.
    return bytes(plotly.io.to_image(chart, "png", scale=SCALE, validate=False))


def _vega(kind: str, source: str) -> bytes:
    import vl_convert

    convert: Any = vl_convert.vega_to_png if kind == "vega" else vl_convert.vegalite_to_png
    return bytes(convert(source, scale=SCALE, allowed_base_urls=[]))


def _fetches(tree: Any) -> bool:
    if isinstance(tree, list):
        return any(map(_fetches, tree))
    if not isinstance(tree, dict):
        return False
    data = tree.get("data")
    if any(
        isinstance(d, dict) and "url" in d for d in (data if isinstance(data, list) else [data])
    ):
        return True
    return any(_fetches(part) for key, part in tree.items() if key not in ("datasets", "values"))
