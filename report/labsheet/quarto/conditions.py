"""Quarto's conditional content, settled for each of our formats."""

from collections.abc import Mapping

from labsheet.system.dom import Element, find

# What `when-format` may call each.
_NAMES = {
    "html": ("html", "html:js", "html5"),
    "pdf": ("pdf", "latex", "typst"),
    "ipynb": ("ipynb",),
    "docx": ("docx",),
}


def is_for(medium: str, when: str | None, unless: str | None) -> bool:
    return (when is None or when in _NAMES[medium]) and unless not in _NAMES[medium]


def may_show(classes: list[str], options: Mapping[str, str]) -> bool:
    """Whether a notebook has this division or span, as far as the format decides that."""
    met = is_for("ipynb", options.get("when-format"), options.get("unless-format"))
    if "content-visible" in classes:
        return met
    by_format = options.keys() <= {"when-format", "unless-format"}
    return "hidden" not in classes and not ("content-hidden" in classes and met and by_format)


def settle(root: Element, medium: str) -> None:
    """Leaves only what is for `medium`, with the notes and contents that belong to that."""
    for part in reversed(find(root, ".ls-conditional")):
        probes = find(part, ".ls-holds")
        met = bool(probes) and is_for(medium, part.get("data-when"), part.get("data-unless"))
        for ours in (*probes, *find(part, ".ls-spacer")):
            ours.drop_tree()
        if met == ("ls-shows" in part.classes):
            part.drop_tag()
            continue
        for call in find(part, "a.footnote-ref"):
            for note in root.xpath("//*[@id = $name]", name=call.get("href")[1:]):
                note.drop_tree()
        gone = {f"#{element.get('id')}" for element in find(part, "[id]")}
        part.drop_tree()
        for entry in find(root, "#TOC a"):
            if entry.get("href") in gone:
                entry.getparent().drop_tree()
