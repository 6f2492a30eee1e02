"""The formats besides text, .xlsx and R's: one table in each gives the same values."""

import io
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from labstats import DataError, DataWarning, read_table

pytestmark = pytest.mark.filterwarnings("error")

KEPT = Path(__file__).parents[2] / "reference" / "other_files"
PEOPLE = {
    "name": ["Zoë", "None", None],
    "age": [31, None, 45],
    "visits": [1, 2, 3],
    "height": [1.625, 1.7, None],
    "size": ["large", None, "small"],
    "seen": [datetime(2024, 3, 15), None, datetime(1969, 12, 31)],
}
SIZES = ["small", "medium", "large"]
LABELLED = ["people.sav", "people.zsav", "old.dta", "new.dta"]
NAMES = ["people.xls", "people.ods", "people.parquet", *LABELLED]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    coded = pd.DataFrame(PEOPLE | {"name": ["Zoë", "None", ""], "size": [3, None, 1]})
    labels = {"size": dict(enumerate(SIZES, 1)), "age": {45: "45 or more"}}
    for name in LABELLED[:2]:
        path = str(folder / name)
        pyreadstat.write_sav(coded, path, variable_value_labels=labels, compress="z" in name)
    for name, version in [("old.dta", 114), ("new.dta", 118)]:
        options = {"convert_dates": {"seen": "td"}, "value_labels": labels, "version": version}
        coded.to_stata(folder / name, write_index=False, **options)
    return {name: (folder if name in LABELLED else KEPT) / name for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_values_and_types(files, name):
    people = read_table(files[name])
    assert people.astype(object).where(people.notna(), None).to_dict("list") == PEOPLE
    assert "".join(dtype.kind for dtype in people.dtypes) == "OfifOM"


@pytest.mark.parametrize("name", ["people.parquet", *LABELLED])
def test_categories_keep_the_order_of_their_levels(files, name):
    size = read_table(files[name])["size"]
    assert size.cat.categories.tolist() == SIZES
    assert size.cat.ordered == name.endswith("parquet")


@pytest.mark.parametrize("name", NAMES)
def test_the_options_for_cells_hold_in_every_format(files, name):
    assert read_table(files[name], as_text=True)["age"].tolist() == ["31", "", "45"]
    assert read_table(files[name], text="visits")["visits"].tolist() == ["1", "2", "3"]
    assert read_table(files[name], missing=45)["age"].dropna().tolist() == [31]


@pytest.mark.parametrize("name", NAMES)
def test_a_file_cut_short_is_called_damaged(files, read, name):
    with pytest.raises(DataError, match=f"{name}: .*damaged"):
        read(files[name].read_bytes()[:150], name)


def test_row_names_of_parquet(files):
    assert read_table(files["people.parquet"]).index.tolist() == ["a", "b", "c"]


def test_the_missing_values_that_spss_declares(tmp_path):
    path = str(tmp_path / "t.sav")
    pyreadstat.write_sav(pd.DataFrame({"x": [1.5, 99]}), path, missing_ranges={"x": [99]})
    assert read_table(path)["x"].dropna().tolist() == [1.5]


def test_content_outranks_a_wrong_suffix(files, read):
    assert read("x\ty\n1\t2\n", "export.xls").to_dict("list") == {"x": [1], "y": [2]}
    assert read(files["people.xls"].read_bytes(), "table.csv").shape == (3, 6)
    for name, program in [("old.dta", "Stata"), ("new.dta", "Stata"), ("people.sav", "SPSS")]:
        with pytest.raises(DataError, match=program):
            read(files[name].read_bytes(), "table.dat")


def test_archives_as_careless_exporters_write_them(files, read):
    with (
        zipfile.ZipFile(files["people.ods"]) as whole,
        zipfile.ZipFile(packed := io.BytesIO(), "w") as careless,
    ):
        for name in sorted(set(whole.namelist()) - {"mimetype"}):
            careless.writestr(name, whole.read(name))
            careless.getinfo(name).date_time = (2001, 2, 3, 4, 5, 6)  # Unlike the entry's own.
    assert read(packed.getvalue(), "people.ods").shape == (3, 6)


def test_errors_in_a_workbook_are_missing_aloud(read_book):
    with pytest.warns(DataWarning, match="line 3: .*'#DIV/0!'"):
        table = read_book([["x", "y"], [1.5, 1], ["#DIV/0!", 2], ["#N/A", 5]])
    assert table["x"].dropna().tolist() == [1.5]


def test_a_library_that_is_not_installed_is_named(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    monkeypatch.delitem(sys.modules, "labstats.reading._labelled", raising=False)
    with pytest.raises(DataError, match="pip install pyreadstat"):
        read_table(files["people.sav"])
