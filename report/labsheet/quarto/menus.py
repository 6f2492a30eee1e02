"""The course's pages in Quarto's menus.

Quarto sees only the few pages that it renders, so it cannot know the others' titles. It is given
marks in their place, which are filled when the site is assembled.
"""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from labsheet.course.layout import SETTINGS
from labsheet.course.settings import Course
from labsheet.course.yaml_text import line_of
from labsheet.errors import error, suggest
from labsheet.system.dom import Element, find, make, swap

ALL_PAGES = {"text": "ZnavigationZ", "href": "index.html"}  # Stands for the whole list.

_LISTS = ("left", "center", "right", "menu", "contents", "tools")
_PAGE = re.compile(r"(?:\.?/|templates/)?([\w-]+)\.(qmd(?:\.jinja)?|ipynb|md|html)(#.*)?")
_WITH_LABS = re.compile("<labsheet-with-labs>(.*?)</labsheet-with-labs>", re.S)
_LIST_MARK = "<labsheet-navigation></labsheet-navigation>"


def marked(course: Course, tree: Any, keys: tuple[str | int, ...] = ("website",)) -> Any:
    """The `website` settings, with each item that names a page of the course made explicit."""
    in_list = len(keys) > 1 and keys[-2] in _LISTS and isinstance(keys[-1], int)
    if keys[-1] == "contents" and not isinstance(tree, list):
        tree = [tree]
    if isinstance(tree, list):
        return [marked(course, item, (*keys, n)) for n, item in enumerate(tree)]
    if in_list and (_is_pattern(tree) or (isinstance(tree, dict) and "auto" in tree)):
        return ALL_PAGES
    if in_list and isinstance(tree, str) and _PAGE.fullmatch(tree):
        tree = {"href": tree}
    if not isinstance(tree, dict):
        return tree
    item = {key: marked(course, value, (*keys, key)) for key, value in tree.items()}
    if in_list and (found := _PAGE.fullmatch(str(item.get("href") or item.get("file")))):
        name, kind, anchor = found.groups("")
        if name in course.sheets and not (kind == "ipynb" and "text" in item):
            item.pop("file", None)
            item["href"] = f"{name}.html{anchor}"
            if not {"text", "section", "icon"} & item.keys():
                item["text"] = _title_mark(name)
        elif kind.startswith("qmd"):
            message = f"There is no lab or page `{name}`. {suggest(name, course.sheets)}"
            raise error(message, SETTINGS, line_of(course.typed, keys))
    return item


def _is_pattern(item: object) -> bool:
    return isinstance(item, str) and bool(re.fullmatch(r"auto|[\w./]*\*+[\w./*]*", item))


def mark_links(page: Element, current: str) -> None:
    """Mark the place of the list of pages, and the links to the page that they are on."""
    for item in find(page, "li.sidebar-item:not(:has(li)), li.nav-item, .nav-page"):
        if ALL_PAGES["text"] in item.text_content():
            swap(item, make("labsheet-navigation" if item.tag == "li" else "span"))
        elif not (find(item, "a, button, hr") or item.text_content().strip()):
            item.drop_tree()  # Its page is not out yet.
    for link in find(page, ".navbar a.nav-link, a.sidebar-link"):
        if link.get("href", "").removeprefix("./") == f"{current}.html":
            link.classes.add("active")
            link.set("aria-current", "page")
        elif link.attrib.pop("aria-current", None):  # Quarto's choice, for sharing a sidebar.
            link.classes.discard("active")


def only_with_labs(element: Element) -> None:
    """Have `element` on the site only while some lab is."""
    swap(element, holder := make("labsheet-with-labs"))
    holder.append(element)


def filled(html: str, course: Course, listed: Mapping[str, str], current: str) -> str:
    """`listed` has the pages that are on the site, with their entries in the list of pages."""
    any_lab = bool(listed.keys() & course.settings.labs.keys())
    html = _WITH_LABS.sub(lambda found: found[1] * any_lab, html)
    for name in course.sheets:
        title = course.language.say("home") if name == "index" else course.title_of(name)
        html = html.replace(_title_mark(name), escape(title))
    here = ' active" aria-current="page'
    items = "".join(
        '<li class="sidebar-item"><div class="sidebar-item-container">'
        f'<a href="{name}.html" class="sidebar-item-text sidebar-link{here * (name == current)}">'
        f'<span class="menu-text">{escape(entry)}</span></a></div></li>'
        for name, entry in listed.items()
    )
    return html.replace(_LIST_MARK, items)


def _title_mark(name: str) -> str:
    return f"Zp{name.encode().hex()}pZ"
