"""Numbers and footnotes that do not depend on which solutions are on the page."""

import re
from collections import Counter

from labsheet.system.dom import Element, enclosing, find, make

from .equations import labels_of


def renumber(page: Element) -> dict[str, str]:
    """Give what is numbered in a solution a series of its own, so editions agree on the rest.

    Returns the number of each equation, by its label.
    """
    exercises = find(page, ".ls-exercise")
    counts: Counter[tuple[str, str]] = Counter()
    numbers: dict[str, str] = {}
    labelled = {}
    numbered = "main :is(.quarto-float, .quarto-layout-panel, .theorem)[id], main span[id^='eq-']"
    for item in find(page, f"{numbered}, main span.math"):
        if parts := item.xpath("figure/figcaption[contains(@class, 'quarto-subfloat-caption')]"):
            whole = (f"#{above.get('id')}" for above in item.iterancestors())
            if number := next(filter(None, map(numbers.get, whole)), None):
                numbers[f"#{item.get('id')}"] = number
            if letter := re.match(r"\s*(\(\w+\))(.*)", parts[0].text or "", re.S):
                parts[0].text = ""
                parts[0].insert(0, make("span", "ls-label", letter[1]))
                parts[0][0].tail = letter[2]
            continue
        series = ""
        if enclosing(item, "ls-solution") is not None:
            series = f"S{exercises.index(enclosing(item, 'ls-exercise')) + 1}."
        if "math" in item.classes:
            for name, tag in labels_of(item.text or "").items():
                above = item.getparent().get("id", "")  # Quarto may have numbered it already.
                counts["eq", series] += not tag and f"#{above}" not in numbers
                labelled[name] = (
                    numbers.get(f"#{above}") or tag or f"{series}{counts['eq', series]}"
                )
            continue
        if item.tag == "span":
            label, pattern = find(item, ".math")[0], r"(?<=\\tag\{)\d+(?=\}\s*\\\]$)"
        elif "theorem" in item.classes:
            label, pattern = (find(item, ".theorem-title strong") or [item])[0], r"(?<=\s)\d+"
        else:
            label, pattern = (item.xpath("figure/figcaption") or [item])[0], r"(?<=\xa0)\d+"
        if re.search(pattern, label.text or ""):
            kind = item.get("id").partition("-")[0]
            counts[kind, series] += 1
            number = numbers[f"#{item.get('id')}"] = f"{series}{counts[kind, series]}"
            label.text = re.sub(pattern, number, label.text, count=1)
            if label.tag == "figcaption":
                _set_off_label(label, number)
    for link in find(page, "a.quarto-xref"):
        if link.get("href") in numbers:
            for part in link.iter():
                part.text = part.text and re.sub(
                    r"\d+(?=(\s\(\w+\))?$)", numbers[link.get("href")], part.text
                )
    return {name[1:]: n for name, n in numbers.items() if name.startswith("#eq-")} | labelled


def relabel(page: Element, name: str, label: str) -> None:
    for number in find(page, f"[id='{name}'] .ls-exercise-number")[:1]:
        number.text = label
    for link in find(page, f"a.quarto-xref[href='#{name}']"):
        link.text, link[:] = label, []


def _set_off_label(caption: Element, number: str) -> None:
    before, _, after = caption.text.partition(number)
    label = make("span", "ls-label", f"{before.strip()}\xa0{number}")
    label.tail = " " + after.removeprefix(":").lstrip()
    caption.text = ""
    caption.insert(0, label)


def place_footnotes(page: Element) -> None:
    """A solution's notes move into it, where they are hidden and dropped along with it."""
    counts: Counter[Element] = Counter()
    for link in find(page, "a.footnote-ref"):
        solution = enclosing(link, "ls-solution")
        counts[solution] += 1
        note = page.get_element_by_id(link.get("href")[1:], None)
        own_number = [] if note is None or note.tag == "li" else note.xpath("p[1]/*[1][self::sup]")
        if solution is None or note is None:
            for number in (link[0], *own_number):
                number.text = str(counts[solution])
            continue
        link[0].text = "†" * counts[solution]
        link.drop_tag()
        for back in (*find(note, ".footnote-back"), *own_number):
            back.drop_tree()
        note.tag = "div"
        note.attrib.clear()
        note.set("class", "ls-note")
        note[0].text = f"{'†' * counts[solution]} {note[0].text or ''}"
        solution.append(note)
    for section in find(page, "#footnotes"):
        if not find(section, "li"):
            section.drop_tree()
