"""What only a browser can show: charts, animations, and HTML that runs scripts."""

from base64 import b64decode
from importlib.resources import files

from labsheet.errors import Place, error
from labsheet.lab.results import Html
from labsheet.quarto.page import Page
from labsheet.system.cache import Cache, Files
from labsheet.system.dom import Element, find, make, parse
from labsheet.system.fingerprints import PACKAGE, digest, libraries

from .sheet import Sheet
from .styles import ASSETS

# Inside a frame: tells the page how tall to make it.
_MEASURE = (
    "<style>body { margin: 0; font: 14px sans-serif }</style><script>{ const tell = () => "
    "parent.postMessage({height: document.documentElement.offsetHeight}, '*'); "
    "new ResizeObserver(tell).observe(document.documentElement); "
    "addEventListener('message', tell) }</script>"
)


def enliven(sheet: Sheet, page: Page) -> Files:
    """Returns the files that they need. None comes from the network."""
    beside, scripts = {}, {}
    for picture in sheet.worksheet.pictures:
        if (live := picture.figure.live) and live.kind == "gif":
            still = sheet.address(picture)
            beside[moving := f"{still.removesuffix('.png')}.gif"] = b64decode(live.source)
            for image in page.main.xpath(".//img[@src=$still]", still=still):
                image.set("src", moving)
    for holder, picture, place in sheet.charts(page):
        assert picture.figure.live
        kind, source = picture.figure.live
        library = "plotly" if kind == "plotly" else "vega"
        address = f"{ASSETS}/{library}.js"
        if address not in beside:
            beside[address] = _plotly() if kind == "plotly" else _vega(sheet.cache, place)
        holder.attrib.update({"data-kind": kind, "data-chart": source, "data-script": address})
        holder.set("data-failed", sheet.language.say("chart-failed"))
        if picture.figure.height:  # So that the page does not jump when it is drawn.
            holder.set("style", f"min-height: {picture.figure.height}px")
        holder.append(make("noscript", "", picture.alt))
    for element, output in list(sheet.rich_outputs(page)):
        if isinstance(output, Html) and output.page:
            element.text, element[:] = (
                None,
                [_frame(output.page, sheet.language.say("interactive"))],
            )
            element.classes.add("ls-lit")
    if find(page.main, ".ls-chart, .ls-html iframe"):
        scripts[f"{ASSETS}/live.js"] = (PACKAGE / "formats/theme/live.js").read_bytes()
        page.root.head.append(make("script", src=f"{ASSETS}/live.js", defer="defer"))
    return beside | scripts


def framed_address(html: str) -> Element | None:
    """The `<iframe>`, if all that this shows is a page of another site."""
    match list(parse(html).body):
        case [frame] if frame.tag == "iframe" and frame.get("src", "").startswith("http"):
            return frame
    return None


def _frame(html: str, title: str) -> Element:
    """A sandbox keeps its scripts and styles from the page, and from the student's answers."""
    common = {"title": title, "loading": "lazy"}
    if (other := framed_address(html)) is not None:
        height = other.get("height", "400")
        return make("iframe", src=other.get("src"), height=height, allow="fullscreen", **common)
    document = f"<!DOCTYPE html>{html}{_MEASURE}"
    return make("iframe", srcdoc=document, sandbox="allow-scripts allow-popups", **common)


def _plotly() -> bytes:
    return (files("plotly") / "package_data/plotly.min.js").read_bytes()


def _vega(cache: Cache, place: Place) -> bytes:
    key = digest("vega", str(libraries()))
    if not (entry := cache.get(key)):
        try:
            import vl_convert
        except ImportError:
            message = "Altair's charts need `pip install vl-convert-python`."
            raise error(message, *place) from None
        cache.put(key, entry := {"script": vl_convert.javascript_bundle().encode()})  # type: ignore[call-arg]
    return entry["script"]
