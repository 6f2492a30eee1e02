"""Text that cannot be seen, to lie over a formula and be found, selected and copied in its place.

Its fonts have one empty glyph, and a table that says which character each code stands for. So they
can spell any character at all.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import pydyf

from labsheet.formats.maths import Formula

_CODES = 100  # To a font: the most that one block of its table may list.
_BOX = (0, -250, 500, 750)  # Of the glyph, in thousandths of an em.
_TABLE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <00> <ff> endcodespacerange
{count} beginbfchar
{pairs}
endbfchar endcmap CMapName currentdict /CMap defineresource pop end end"""


class TextLayer:
    def __init__(self, pdf: Any, formulas: Iterable[Formula]) -> None:
        letters = sorted({letter for formula in formulas for letter in formula.text})
        self._codes = {letter: divmod(number, _CODES) for number, letter in enumerate(letters)}
        self.fonts = pydyf.Dictionary(
            (f"T{start // _CODES}", _font(pdf, letters[start : start + _CODES]))
            for start in range(0, len(letters), _CODES)
        )

    def operators(self, formula: Formula) -> str:
        """The formula's text on its baseline, stretched across the unit square."""
        if not formula.text:
            return ""
        across, up = 1000 / _BOX[2] / len(formula.text), 1 / formula.height
        shown = (
            f"/T{font} 1 Tf <{bytes(code + 1 for _, code in run).hex()}> Tj"
            for font, run in groupby(map(self._codes.__getitem__, formula.text), lambda at: at[0])
        )
        return f"BT {across:.6f} 0 0 {up:.6f} 0 {formula.depth * up:.6f} Tm {' '.join(shown)} ET"


def _font(pdf: Any, letters: list[str]) -> bytes:
    codes = range(1, len(letters) + 1)
    pairs = (f"<{n:02x}> <{letters[n - 1].encode('utf-16-be').hex()}>" for n in codes)
    table = pydyf.Stream([_TABLE.format(count=len(letters), pairs="\n".join(pairs))])
    glyph = pydyf.Stream([f"{_BOX[2]} 0 {' '.join(map(str, _BOX))} d1"])
    pdf.add_object(table)
    pdf.add_object(glyph)
    font = pydyf.Dictionary(
        {
            "Type": "/Font",
            "Subtype": "/Type3",
            "BaseFont": "/Labsheet-Formulas",
            "FontBBox": pydyf.Array(_BOX),
            "FontMatrix": pydyf.Array([0.001, 0, 0, 0.001, 0, 0]),
            "CharProcs": pydyf.Dictionary({"blank": glyph.reference}),
            "Encoding": pydyf.Dictionary(
                {"Differences": pydyf.Array([1, *("/blank" for _ in codes)])}
            ),
            "FirstChar": 1,
            "LastChar": len(letters),
            "Widths": pydyf.Array(_BOX[2] for _ in codes),
            "Resources": pydyf.Dictionary(),
            "ToUnicode": table.reference,
        }
    )
    pdf.add_object(font)
    return bytes(font.reference)
