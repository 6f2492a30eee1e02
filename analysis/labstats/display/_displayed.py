"""How a result shows itself in a terminal, a notebook and a worksheet."""

from html import escape
from textwrap import fill

import pandas as pd

# A sentence, or a titled table whose cells are already rounded to text.
Part = str | tuple[str, pd.DataFrame]


class Displayed:
    """Base of the result types: each lists its parts once, and every display is made from them."""

    def _repr_parts_(self) -> list[Part]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            fill(part, 85, break_on_hyphens=False)
            if isinstance(part, str)
            else f"{part[0]}\n{part[1].to_string()}".lstrip("\n")
            for part in self._repr_parts_()
        )

    def _repr_html_(self) -> str:
        return "\n".join(
            f"<p>{escape(part)}</p>"
            if isinstance(part, str)
            else f"<p><strong>{escape(part[0])}</strong></p>{part[1].to_html(border=0)}"
            for part in self._repr_parts_()
        )
