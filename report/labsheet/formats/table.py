"""The formats, and the names of their files. A new format is one module and one row here."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

from .sheet import Made, Sheet


class Product(NamedTuple):
    pattern: str  # Of its file's name.
    label: str = ""  # The name of the words on its download button.

    def of(self, page: str) -> str:
        return self.pattern.format(page)


@dataclass(frozen=True)
class Format:
    """`module` has a function `produce(sheet, solutions)`, which gives the products in order."""

    name: str
    module: str  # By name, so that only a worker imports its libraries.
    doing: str
    called: str
    for_students: tuple[Product, ...]
    with_solutions: tuple[Product, ...] = ()
    needs_code: bool = False
    binds: bool = False  # Its `produce` takes several sheets, and makes one file of them.
    prints: bool = False  # It needs Pango.

    def products(self, solutions: bool) -> tuple[Product, ...]:
        return self.with_solutions if solutions else self.for_students

    def make(self, sheet: Sheet, solutions: bool) -> Made:
        made: Made = import_module(self.module).produce(sheet, solutions)
        return made

    def bind(self, sheets: Sequence[Sheet], solutions: bool) -> Made:
        made: Made = import_module(self.module).produce(sheets, solutions)
        return made


WEB = Format("html", "labsheet.formats.web", "Finishing", "pages", (Product("{}.html"),))
PDF = Format(
    "pdf",
    "labsheet.formats.pdf.printer",
    "Printing",
    "PDFs",
    (Product("{}.pdf", "download-pdf"),),
    (Product("{}-solutions.pdf", "download-solutions-pdf"),),
    prints=True,
)
PACK = Format(
    "notebook",
    "labsheet.formats.pack",
    "Packing",
    "notebooks",
    (Product("{}.ipynb", "download-notebook"), Product("{}.zip", "download-pack")),
    (Product("{}-solutions.ipynb", "download-solutions-notebook"),),
    needs_code=True,
)
WORD = Format(
    "docx",
    "labsheet.formats.word.document",
    "Writing",
    "Word files",
    (Product("{}.docx"),),
    (Product("{}-solutions.docx"),),
)
BOOK = Format(
    "book",
    "labsheet.formats.pdf.book",
    "Printing",
    "books",
    (Product("book.pdf"),),
    (Product("book-solutions.pdf"),),
    binds=True,
    prints=True,
)

# In the order of their making: the PDFs reuse the pages' formulas, and packs fill the gaps.
FORMATS = (WEB, PDF, PACK)
EXPORTS = (WORD, BOOK)  # Made only when asked for, and never put on the site.


def downloads(page: str, solutions: bool = True, code: bool = True) -> dict[str, str]:
    """The name of the label of each file that a lab's page can offer."""
    return {
        product.of(page): product.label
        for side in ((False, True) if solutions else (False,))
        for format_ in FORMATS
        for product in format_.products(side)
        if product.label and (code or not format_.needs_code)
    }
