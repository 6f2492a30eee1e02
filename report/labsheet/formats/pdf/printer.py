"""Printing a sheet with WeasyPrint, as a tagged PDF."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from labsheet.course.layout import TEMPLATES, find_file, read_source
from labsheet.formats.sheet import Made, Sheet
from labsheet.formats.styles import style_sheet
from labsheet.system import pango, programs
from labsheet.system.cache import Files
from labsheet.system.dom import Element, find, make, serialise
from labsheet.system.fingerprints import bytes_state
from labsheet.system.portable import media_type

from . import losses
from .emoji import draw_emoji
from .fonts import EMOJI, font_configuration, font_faces, further_fonts
from .inlays import Inlays
from .paper import Paper, paper
from .scopes import add_scopes

with pango.within_reach():
    import weasyprint

_BASE = "file:///sheet/"  # Only a stem for relative addresses: the fetcher never opens it.


def produce(sheet: Sheet, solutions: bool) -> Made:
    gc.disable()  # This process ends soon; collecting would take a sixth of its time.
    only = paper(sheet, solutions)
    title = sheet.language.say("title-solutions", title=only.title) if solutions else only.title
    return printed(sheet, [only], title, make("body", "", only.main))


def printed(sheet: Sheet, papers: Sequence[Paper], title: str, body: Element) -> Made:
    """`body` holds the `papers`, and takes its course and language from `sheet`."""
    root, settings, inlays = sheet.course.root, sheet.course.settings, Inlays()
    formulas = {name: formula for each in papers for name, formula in each.formulas.items()}
    files = {name: inlays.formula(formula) for name, formula in formulas.items()}
    files |= {n: inlays.picture(data) for each in papers for n, data in each.flat.files.items()}
    inputs = {name: state for each in papers for name, state in each.flat.inputs.items()}
    lettering = [body.text_content(), *(f.svg for f in formulas.values())]
    lettering += [data.decode(errors="ignore") for n, data in files.items() if n.endswith(".svg")]
    further, missing = further_fonts("".join(lettering), sheet.language.tag)
    notes = [note for each in papers for note in each.flat.notes]
    notes += losses.without_letters(papers, missing)
    unprintable = {*missing, *(c for font in further if font.name == EMOJI for c in further[font])}
    for heading in find(body, "[data-label]") if unprintable else ():  # For the running heads.
        heading.set(
            "data-label", "".join(c for c in heading.get("data-label") if c not in unprintable)
        )
    for font in [font for font in further if font.name == EMOJI]:
        draw_emoji(body, further.pop(font), font)

    head = make("head", "", make("title", "", title))
    if settings.lecturer:
        head.append(make("meta", name="author", content=settings.lecturer))
    facts = {name: v for name, v in papers[0].flat.page.root.items() if name in ("lang", "dir")}
    html = f"<!DOCTYPE html>{serialise(make('html', '', head, body, **{'lang': 'en'} | facts))}"
    own = f"{TEMPLATES}/print.css"
    fonts = font_configuration(read_source(root, own) if (root / own).is_file() else "")
    paths = programs.fonts() | {path.name: path for path in further}
    source = {"base_url": _BASE, "url_fetcher": _fetcher(root, files, paths, inputs)}
    css = font_faces(further) + style_sheet(root, settings, "print.css")
    options = {"pdf_variant": "pdf/ua-1"}

    def finish(_: Any, pdf: Any) -> None:
        """WeasyPrint calls this with the PDF's objects, before it writes them."""
        inlays.put_into(pdf)
        add_scopes(pdf)

    with losses.undrawn(papers, notes):
        style = weasyprint.CSS(string=css, font_config=fonts, **source)
        document = weasyprint.HTML(string=html, **source).render(
            stylesheets=[style], font_config=fonts, **options
        )
        for leaf in document.pages:
            # Each element inside a link gets a clickable area of its own, which PDF/UA forbids.
            leaf.links = [link for link in leaf.links if link[3].element_tag.split(":")[0] == "a"]
        made = document.write_pdf(finisher=finish, **options)
    notes += losses.past_the_edge(papers, made)
    return Made((made,), inputs=inputs, notes=tuple(dict.fromkeys(notes)))


def _fetcher(root: Path, files: Files, paths: dict[str, Path], inputs: dict[str, str]) -> Any:
    """Serves the pictures, the fonts and what a style sheet names, and never the network."""
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            name = unquote(url.removeprefix(_BASE)).removeprefix("./")
            if name in paths:
                files[name] = paths[name].read_bytes()
            elif name not in files:
                if not (path := find_file(root, name)):
                    raise FileNotFoundError(name)
                files[name] = path.read_bytes()
                inputs[path.relative_to(root).as_posix()] = bytes_state(files[name])
            kind = media_type(name)
            return URLFetcherResponse(url, files[name], {"Content-Type": kind})

    return Fetcher()
