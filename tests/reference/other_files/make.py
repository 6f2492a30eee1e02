"""Writes one table in the formats that labstats only reads. Needs odfpy, pyarrow and xlwt."""

from datetime import date
from pathlib import Path

import pandas as pd
import xlwt

HERE = Path(__file__).parent
people = pd.DataFrame(
    {
        "name": ["Zoë", "None", None],
        "age": [31, None, 45],
        "visits": [1, 2, 3],
        "height": [1.625, 1.7, None],
        "size": pd.Categorical(["large", None, "small"], ["small", "medium", "large"], True),
        "seen": [date(2024, 3, 15), None, date(1969, 12, 31)],
    }
)
people.set_axis(["a", "b", "c"]).to_parquet(HERE / "people.parquet", row_group_size=2)

rows = people.astype(object).where(people.notna(), None).to_numpy().tolist()
rows = [["A title", *[None] * 5], [None] * 6, list(people), *rows]
pd.DataFrame(rows).to_excel(HERE / "people.ods", header=False, index=False)
book = xlwt.Workbook()
sheet, day = book.add_sheet("Data"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
for i, row in enumerate(rows):
    for j, cell in enumerate(row):
        sheet.write(i, j, cell, *([day] if isinstance(cell, date) else []))
book.save(HERE / "people.xls")
