"""What Quarto leaves to a browser, in the plainer forms that paper and Word need."""

import re

from labsheet.system.dom import Element, find, inside, make, swap, words_of

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"


def flatten(main: Element) -> None:
    """Boxes for callouts, tabs one below another, and each footnote where it is called."""
    for unseen in find(main, ".visually-hidden, .hidden, .dark-content, .code-annotation-gutter"):
        unseen.drop_tree()
    _simplify_callouts(main)
    _unfold(main)
    _make_footnotes(main)
    _annotate_code(main)
    _link_to_players(main)
    for box in find(main, ".task-list input[type=checkbox]"):
        swap(box, make("span", "", "☐ " if box.get("checked") is None else "☑ "))
    for column in find(main, ".columns > .column"):
        column.attrib.pop("style", None)
    for paragraph in main.xpath(".//p[not(*)][not(normalize-space())]"):
        paragraph.drop_tree()


def _simplify_callouts(main: Element) -> None:
    for callout in reversed(find(main, "div.callout")):
        for label in find(callout, ".screen-reader-only"):
            label.drop_tree()
        kind = re.search(r"callout-(note|tip|warning|important|caution)", callout.get("class"))
        titles = find(callout, ".ls-callout-title")[:1]
        bodies = find(callout, ".callout-body-container")[:1]
        parts = [make("p", "ls-box-title", *inside(title)) for title in titles]
        parts += [make("div", "", *inside(body)) for body in bodies]
        box = make("div", f"ls-box ls-{kind[1] if kind else 'note'}", *parts)
        if callout.get("id"):
            box.set("id", callout.get("id"))
        swap(callout, box)


def _unfold(main: Element) -> None:
    for tabs in find(main, ".panel-tabset > .nav-tabs"):
        for label in find(tabs, "a"):
            panel = main.get_element_by_id(label.get("aria-controls"))
            panel.insert(0, make("p", "ls-lead", make("strong", "", *inside(label))))
        tabs.drop_tree()
    for summary in find(main, "details > summary"):
        summary.getparent().tag = "div"
        swap(summary, make("p", "ls-lead", make("strong", "", *inside(summary))))


def _make_footnotes(main: Element) -> None:
    for link in find(main, "a.footnote-ref"):
        note = main.get_element_by_id(link.get("href")[1:])
        for back in find(note, ".footnote-back"):
            back.drop_tree()
        if note.tag != "li":  # It is in the margin, where it says its own number.
            for number in note.xpath("p[1]/*[1][self::sup]"):
                number.tail = (number.tail or "").lstrip("\xa0")
                number.drop_tree()
        for block in find(note, "p, div, pre, blockquote, ul, ol, li"):
            if block is not note:  # A note is a run of words, in the paragraph that calls it.
                block.tail = " "
                block.drop_tag()
        swap(link, make("span", "ls-footnote", *inside(note)))
        note.drop_tree()
    for section in find(main, "#footnotes"):
        section.drop_tree()
    for margin in find(main, ".ls-margin"):
        if not words_of(margin) and not find(margin, "img, svg"):
            margin.drop_tree()


def _annotate_code(main: Element) -> None:
    for anchor in find(main, ".code-annotation-anchor"):
        anchor.getnext().append(make("span", "ls-annotation", f"  {_circled(anchor)}"))
        anchor.drop_tree()
    for notes in find(main, "dl.code-annotation-container-grid"):
        pairs = zip(notes.findall("dt"), notes.findall("dd"), strict=True)
        lines = (
            make("p", "", make("span", "ls-annotation", _circled(number)), " ", *inside(note))
            for number, note in pairs
        )
        swap(notes, make("div", "ls-annotations", *lines))
    for listing in find(main, "pre.number-lines > code"):
        for number, line in enumerate(lines := listing.findall("span"), 1):
            line.insert(0, make("span", "ls-line-number", f"{number:{len(str(len(lines)))}}  "))
    for name in find(main, ".code-with-filename-file"):
        swap(name, make("p", "ls-lead", make("code", "", words_of(name))))


def _circled(number: Element) -> str:
    text = words_of(number)
    return _CIRCLED[int(text) - 1] if text.isdecimal() and 0 < int(text) <= 10 else f"({text})"


def _link_to_players(main: Element) -> None:
    for player in find(main, "iframe, video, audio, object, embed"):
        sources = (source.get("src") or source.get("data") for source in player.iter())
        if address := next(filter(None, sources), ""):
            name = f"{player.get('title')}: " if player.get("title") else ""
            link = make("a", "", address, href=address)
            swap(player, make("span", "ls-player", f"▶ {name}", link))
