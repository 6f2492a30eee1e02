"""A figure in words, from its titles, axes and legend, for when its author gives none."""

from collections.abc import Iterable, Iterator
from typing import Any

from matplotlib import collections, container, contour, patches

from labsheet.course.language import ENGLISH, Language

MOST_NAMED = 6  # Panels, or entries of a legend.
_GGPLOT_LABELS = ("title", "x", "y", "color", "fill")
_language = ENGLISH


def describe_in(language: Language) -> None:
    """For the rest of this process, which runs one lab."""
    global _language
    _language = language


def word(name: str, /, **blanks: object) -> str:
    return _language.say(f"alt-{name}", **blanks).strip()


def sentence(kind: str, title: str, x: str, y: str, legend: Iterable[str] = ()) -> str:
    """Such as “Sales: line plot of income against year, showing North, South.”"""
    said = kind
    if x or y:
        said = word("against" if x and y else "of", kind=kind, x=x, y=y, axis=x or y)
    if entries := _some(legend):
        said = word("showing", figure=said, entries=entries)
    said = f"{title.rstrip('.:')}: {said}" if title else said[:1].upper() + said[1:]
    return " ".join(f"{said}.".split())


def describe(figure: Any) -> str:
    panels = [axes for axes in figure.axes if axes.get_visible() and axes.has_data()]
    panels = [axes for axes in panels if axes.get_label() != "<colorbar>"]
    title = _some(text.get_text() for text in figure.texts)
    legend = [text.get_text() for box in figure.legends for text in box.get_texts()]
    if (labels := getattr(figure, "_labsheet_labels", None)) and panels:
        title, x, y, *keys = (str(getattr(labels, name, "") or "") for name in _GGPLOT_LABELS)
        return sentence(next(_kinds(panels[0])), title, x, y, keys)
    if len(panels) == 1:
        return _panel(panels[0], title, legend)
    if not panels:
        notes = (text.get_text() for axes in figure.axes for text in axes.texts)
        titles = [title, *(axes.get_title() for axes in figure.axes)]
        return sentence(word("figure"), _some(titles), "", "", notes)
    opening = sentence(word("panels", count=len(panels)), title, "", "", legend)
    if len(panels) <= MOST_NAMED:
        return " ".join([opening, *dict.fromkeys(_panel(axes, "", []) for axes in panels)])
    names = _some(n for a in panels for n in (a.get_title(), a.get_xlabel(), a.get_ylabel()))
    return f"{opening.removesuffix('.')}: {names}." if names else opening


def _panel(axes: Any, heading: str, legend: list[str]) -> str:
    titles = [heading, *(axes.get_title(side) for side in ("left", "center", "right"))]
    if box := axes.get_legend():
        legend = [*legend, *(text.get_text() for text in box.get_texts())]
    x, y = _plain(axes.get_xlabel()), _plain(axes.get_ylabel())
    return sentence(next(_kinds(axes)), _some(titles), x, y, legend)


def _kinds(axes: Any) -> Iterator[str]:
    def has(parts: Iterable[Any], kind: Any) -> bool:
        return any(isinstance(part, kind) for part in parts)

    if axes.images or has(axes.collections, collections.QuadMesh):
        yield word("image")
    if has(axes.collections, contour.ContourSet):
        yield word("contour")
    if has(axes.patches, patches.Wedge):
        yield word("pie")
    if has(axes.containers, container.BarContainer):
        yield word("bar")
    dotted = axes.lines and all(line.get_linestyle() == "None" for line in axes.lines)
    if dotted or has(axes.collections, collections.PathCollection):
        yield word("scatter")
    # A box plot is made of many short lines.
    yield word("line" if any(len(line.get_xydata()) > 5 for line in axes.lines) else "plot")


def _some(texts: Iterable[str]) -> str:
    named = list(dict.fromkeys(filter(None, map(_plain, texts))))
    entries = ", ".join(named[:MOST_NAMED])
    return word("more", entries=entries) if len(named) > MOST_NAMED else entries


def _plain(text: str) -> str:
    """Without the marks of matplotlib's mathematics."""
    if text.count("$") - text.count("\\$") >= 2:
        text = text.translate(str.maketrans("\\", " ", "${}"))
    return " ".join(text.split())
