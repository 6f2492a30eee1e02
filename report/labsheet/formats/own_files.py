"""The files that a page shows or links to: the course's, and those that its lab wrote."""

from dataclasses import dataclass
from pathlib import Path
from posixpath import normpath
from urllib.parse import unquote

from labsheet.course.language import Language
from labsheet.course.layout import find_file
from labsheet.system.dom import Element, find, make, swap


@dataclass(frozen=True)
class OwnFiles:
    root: Path
    made: Path  # Holds those that the lab wrote.
    answers: frozenset[str] = frozenset()  # Those that its solutions wrote.
    withheld: frozenset[str] = frozenset()  # Of these, what this edition may not have.

    def find(self, name: str) -> Path | None:
        if normpath(name) in self.withheld:
            return None
        return find_file(self.made, name) or find_file(self.root, name)

    def hold_back(self, main: Element, solutions: bool, language: Language) -> None:
        """Words stand in for each answer that the page may not show."""
        hidden = self.withheld if solutions else self.answers
        for element in find(main, "img[src], a[href]") if hidden else ():
            if name_in(element) not in hidden:
                continue
            if element.tag == "a":
                element.drop_tag()
            else:
                swap(element, make("span", "ls-withheld", language.say("figure-withheld")))


def name_in(element: Element) -> str:
    address = element.get("src") or element.get("href", "")
    return normpath(unquote(address.partition("#")[0])).lstrip("/")
