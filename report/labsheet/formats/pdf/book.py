"""The labs as one PDF, with a cover, contents and page numbers that run through."""

from collections.abc import Sequence
from copy import deepcopy
from urllib.parse import unquote

from labsheet.formats.sheet import Made, Sheet
from labsheet.system.dom import Element, find, inside, make

from .paper import Paper, paper
from .printer import printed


def produce(sheets: Sequence[Sheet], solutions: bool) -> Made:
    first, papers = sheets[0], [paper(sheet, solutions) for sheet in sheets]
    settings, say = first.course.settings, first.course.language.say
    cover = make("div", "ls-cover", *find(papers[0].main, ".ls-logo"))
    cover.append(make("h1", "", settings.title, data_label=settings.title))
    cover.extend(make("p", "", line) for line in (settings.code, settings.lecturer) if line)
    if solutions:
        cover.append(make("p", "ls-edition", say("solutions")))
    heading = make("h1", "", say("contents"), data_label=say("contents"))
    contents = make("nav", "ls-book-contents", heading)
    for sheet, each in zip(sheets, papers, strict=True):
        number = list(settings.labs).index(sheet.worksheet.name) + 1
        contents.extend(_chapter(sheet, each, say("lab-number", number=number)))
    title = say("title-solutions", title=settings.title) if solutions else settings.title
    body = make("body", "ls-book", cover, contents, *(each.main for each in papers))
    return printed(first, papers, title, body)


def _chapter(sheet: Sheet, each: Paper, number: str) -> list[Element]:
    """Makes a lab one chapter among others, and returns its lines of the contents."""
    main, lab = each.main, sheet.worksheet.name
    for said_once in find(main, ".ls-contents, .ls-logo"):
        said_once.drop_tree()
    find(main, ".ls-byline")[0].text = number
    main.attrib.update({"id": "start", "lang": sheet.language.tag})
    for element in find(main, "[id]"):
        element.set("id", f"{lab}.{element.get('id')}")
    for link in find(main, "a[href^='#']"):
        link.set("href", f"#{lab}.{unquote(link.get('href')[1:])}")
    label = make("span", "ls-number", f"{number} ")
    titles = [part for title in find(main, "h1")[:1] for part in _words(title)]
    lines = [make("p", "ls-chapter", make("a", "", label, *titles, href=f"#{lab}.start"))]
    for heading in find(main, "section[id] > h2"):
        address = f"#{heading.getparent().get('id')}"
        lines.append(make("p", "", make("a", "", *_words(heading), href=address)))
    return lines


def _words(heading: Element) -> list[str | Element]:
    copy = deepcopy(heading)
    for note in find(copy, ".ls-footnote"):
        note.drop_tree()
    for link in find(copy, "a"):
        link.drop_tag()
    return inside(copy)
