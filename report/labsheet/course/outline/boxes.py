"""What kind of box a line opens: Quarto's, MyST's or HTML's."""

import re
from html import unescape

from labsheet.course import answers
from labsheet.errors import Place

from .nodes import Box, Role

# MyST's admonitions and Bootstrap's alerts, as Quarto's callouts.
_CALLOUTS = {
    "tip": ("tip", "hint", "success"),
    "warning": ("warning", "attention"),
    "caution": ("caution",),
    "important": ("important", "danger", "error"),
    "note": ("note", "admonition", "seealso", "dropdown", "toggle", "margin", "sidebar", "alert"),
}
HINT_TITLE = "ZhintZ"  # Stands for the word, in the language that the template is filled in.
_PAIR = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s}>]+))""")


def division(attributes: str, place: Place) -> Box:
    """`::: {.callout-tip title="…"}` or `::: solution`."""
    pairs = _pairs(attributes)
    bare = _PAIR.sub("", attributes)
    ids = re.findall(r"#([\w.:-]+)", bare)
    classes = [*re.findall(r"[\w-]+", re.sub(r"#[\w.:-]+", "", bare)), pairs.get("class", "")]
    title = pairs.get("title") or pairs.get("name") or pairs.get("summary", "")
    role = _role(classes, ids, title, "collapse" in pairs)
    if (readers := answers.audience(attributes)) and role != "answer":
        role = "answer" if readers == "answer" else "loose"
    elif role != "answer" and {"content-hidden", "hidden"} & {*classes} and not pairs:
        role = "private"
    kept = attributes if attributes.startswith("{") else f"{{.{' .'.join(filter(None, classes))}}}"
    if role == "plain" and {"callout-hint", "hint"} & {*classes}:
        kept = _callout(["hint"], title or HINT_TITLE, folded=True)
    name = "".join(ids[:1]).removeprefix("exr-")
    return Box(role, place, f"`::: {attributes}`", attributes=kept, name=name, title=title)


def directive(name: str, argument: str, options: dict[str, str], place: Place) -> Box:
    """MyST's `{admonition} Title`, with the `:key: value` lines below it."""
    classes = [name.removesuffix("-start"), *options.get("class", "").split()]
    folded = bool({"dropdown", "toggle"} & {*classes})
    role = _role(classes, [], argument, folded)
    attributes = _callout(classes, argument, folded)
    marker = f"`{{{name}}} {argument}".strip() + "`"
    return Box(role, place, marker, [], attributes, options.get("label", ""), title=argument)


def element(tag: str, attributes: str, summary: str, place: Place) -> Box:
    """`<div class="…">`, or `<details>` with its summary."""
    pairs = _pairs(attributes)
    classes, folded = pairs.get("class", "").split(), tag == "details"
    title = answers.plain(unescape(summary))
    role = _role([tag, *classes], [pairs.get("id", "")], title, folded)
    if role == "plain" and re.search(r"display:\s*none", attributes):
        role = "private"
    if folded or "alert" in classes:
        kept = _callout([name.removeprefix("alert-") for name in classes], title, folded)
    else:
        if "align" in pairs:
            pairs["style"] = f"text-align: {pairs['align']}; {pairs.get('style', '')}"
        pairs = {key: pairs[key] for key in ("id", "style") if key in pairs}
        kept = "{" + " ".join(f'{key}="{_quoted(value)}"' for key, value in pairs.items()) + "}"
    marker = f"<{tag}{attributes}>" + (f"<summary>{title}" if title else "")
    return Box(role, place, f"`{marker}`", attributes=kept, title=title)


def is_folded(box: Box) -> bool:
    return "collapse" in box.attributes


def _role(classes: list[str], ids: list[str], title: str, folded: bool) -> Role:
    # A figure's or a section's id says what it is about, and a proof's class is `.proof`.
    kinds = [name for name in ids if not re.match(r"(fig|tbl|eq|sec|exr|exm|thm|def|lst)-", name)]
    if answers.names_answer([*classes, *kinds]) or answers.titles_answer(title, folded):
        return "answer"
    if answers.names_staff(classes):
        return "private"
    asks = any(re.fullmatch(r"(callout-)?(exercise|challenge|question|task)", c) for c in classes)
    return "exercise" if asks or any(name.startswith("exr-") for name in ids) else "plain"


def _callout(classes: list[str], title: str, folded: bool) -> str:
    kind = next((k for k, names in _CALLOUTS.items() if {*names} & {*classes}), "note")
    look = 'collapse="true"' if folded else 'appearance="simple"'
    return f"{{.callout-{kind} {look}" + (f' title="{_quoted(title)}"}}' if title else "}")


def _pairs(attributes: str) -> dict[str, str]:
    return {key.lower(): "".join(value) for key, *value in _PAIR.findall(attributes)}


def _quoted(text: str) -> str:
    return text.replace('"', "'")
