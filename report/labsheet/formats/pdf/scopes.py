"""PDF/UA wants each cell tied to its headings, and WeasyPrint fails at those that span others."""

from collections import defaultdict
from typing import Any


def add_scopes(pdf: Any) -> None:
    """Says of each heading of a table whether it is that of a column or of a row."""
    rows = defaultdict(list)
    for element in pdf.objects:
        if isinstance(element, dict) and element.get("S") in ("/TH", "/TD"):
            rows[element["P"]].append(element)
    for cells in rows.values():
        headings = [cell for cell in cells if cell["S"] == "/TH"]
        of_columns = cells[-1]["S"] == "/TH"
        for heading in headings:
            heading["A"]["Scope"] = "/Column" if of_columns else "/Row"
