"""read_table on files as people, spreadsheets and R write them."""

import csv
import subprocess
import sys
import warnings
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from labstats import DataError, DataWarning, read_table
from labstats.file_formats import FORMATS

ROOT = Path(__file__).parents[3]
R_FILES = ROOT / "tests" / "reference" / "r_files"

pytestmark = pytest.mark.filterwarnings("error::labstats.DataWarning")

PLAIN = "name,age,pay\nAnn,31,1234.5\nBo,45,-7.25\nCy,28,56000\n"
SEMICOLONS = "name;age;pay\nAnn;31;1234,5\nBo;45;-7,25\nCy;28;56000\n"
EXPECTED = pd.DataFrame(
    {"name": ["Ann", "Bo", "Cy"], "age": [31, 45, 28], "pay": [1234.5, -7.25, 56000]}
)
# More rows than are looked at to find the layout.
LONG = "x,y\n" + "".join(f"{i},{i}.5\n" for i in range(300))


@pytest.mark.parametrize("name", ["weekly", "smarket", "credit_default"])
def test_the_labs_data_are_read_as_pandas_reads_them(name):
    path = ROOT / "data" / f"{name}.csv"
    assert_frame_equal(read_table(path), pd.read_csv(path))


SAME_TABLE = {
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "pipes": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "  "),
    "padding": PLAIN.replace(",", " , "),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": PLAIN.replace("1234.5", '"1234,5"').replace("-7.25", '"-7,25"'),
    "thousands commas": PLAIN.replace("1234.5", '"1,234.5"').replace("56000", '"56,000"'),
    "thousands points": SEMICOLONS.replace("1234", "1.234").replace("56000", "56.000"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\u202f234").replace("56000", "56\xa0000"),
    "swiss thousands": PLAIN.replace(",", ";").replace("1234", "1'234").replace("56000", "56’000"),
    "minus sign": PLAIN.replace("-", "−"),
    "accounting": "name,age,pay\nAnn,31,$1234.50 \nBo,45,($7.25)\nCy,28,$56000.00\n",
    "euros": "name;age;pay\nAnn;31;1.234,50 €\nBo;45;-7,25 €\nCy;28;56.000,00 €\n".encode("cp1252"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Pay, by age; 2024\n\n" + PLAIN,
    "title from excel": "Löhne, brutto;;\n;;\n" + SEMICOLONS,
    "title with no gap": "Staff\n" + PLAIN,
    "export details": "Exported:,2024-01-31\nRows:,3\n\n" + PLAIN,
    "comments": "# made by a script\n# version 2\n" + PLAIN,
    "empty rows": "\n" + PLAIN.replace("Bo", ",,\n\n   \nBo") + ",,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "row numbers of R": '"","name","age","pay"\n"1","Ann",31,1234.5\n"2","Bo",45,-7.25\n'
    '"3","Cy",28,56000\n',
    "row numbers of pandas": EXPECTED.to_csv(),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_saved_another_way(read, content):
    assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "line"),
    [
        (PLAIN + "Total,104,57227.25\n", "row of totals", 5),
        (PLAIN.replace("Ann", ",years,EUR\nAnn"), "row of units", 2),
        (PLAIN + "\nFrom the staff survey\n", "note below", 6),
        (PLAIN + "Source: payroll,,\n", "note below", 5),
    ],
)
def test_rows_that_are_not_data_are_left_out_aloud(read, content, message, line):
    with pytest.warns(DataWarning, match=f"line {line}: .*{message}.*skip={line}") as caught:
        assert_frame_equal(read(content), EXPECTED)
    assert caught[0].filename == read.__code__.co_filename
    assert_frame_equal(read(content, skip=line), EXPECTED)


def test_a_level_called_average_is_data(read):
    assert len(read("quality,x\nGood,1\nPoor,5\nGood,2\nAverage,7\n")) == 4


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Größe"),
        ("cp1252", "Año de ingreso"),
        ("cp1250", "płeć"),
        ("cp1251", "Возраст"),
        ("cp1253", "Ηλικία"),
        ("cp932", "年齢と性別"),
    ],
)
def test_windows_encodings_are_recognised_and_named(read, encoding, word):
    content = LONG.replace("x", word).encode(encoding)
    with pytest.warns(DataWarning, match=f"gives '{word.split()[0]}'"):
        assert read(content).columns[0] == word
    assert read(content, encoding=encoding).columns[0] == word


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "null", "NA", "n/a", "-", ""], ["None", "null", None, "n/a", "-", None]),
        (["1.5", "NA", "n/a", "?", "#N/A", ""], [1.5, None, None, None, None, None]),
        (["007", "12", "113"], ["007", "12", "113"]),
        (["9007199254740993", "2", "7"], [9007199254740993, 2, 7]),
        (["9007199254740993", "", "7"], ["9007199254740993", None, "7"]),
        (["123456789012345678901234", "2"], ["123456789012345678901234", "2"]),
        (["12.3%", "7%", "-0.7%"], [0.123, 0.07, -0.007]),
        (["1e3", "-Inf", "2.5E-2"], [1000, -np.inf, 0.025]),
        (["TRUE", "false", ""], [True, False, None]),
        (["3-", "2+", "1-"], ["3-", "2+", "1-"]),
        (["3.50-", "2"], [-3.5, 2]),
        (["T", "F", "F"], ["T", "F", "F"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["Zoe\u0308", "Zoë ", "Bo\xa0Li"], ["Zoë", "Zoë", "Bo Li"]),
        *(
            ([first, second], [datetime(2024, 1, 31), datetime(2024, 2, 1)])
            for first, second in [
                ("2024-01-31", "2024-02-01"),
                ("31/01/2024", "01/02/2024"),
                ("1/31/24", "2/1/24"),
                ("31.01.2024", "01.02.2024"),
                ("31-Jan-24", "1-Feb-24"),
                ("1/31/2024 0:00", "2/1/2024 0:00"),
            ]
        ),
    ],
)
def test_what_cells_become(read, cells, expected):
    column = read("x,y\n" + "".join(f"{cell},1\n" for cell in cells))["x"]
    assert [None if pd.isna(value) else value for value in column] == expected


@pytest.mark.parametrize(
    ("content", "message", "remedy", "last"),
    [
        ("x;y\n1.234;a\n2.500;b\n", "line 2: .*'x' has '1.234'.*decimal", {"decimal": ","}, 2500),
        ("x;y\n1,234;a\n2,500;b\n", "line 2: .*'1,234'.*decimal", {"decimal": ","}, 2.5),
        ('x,y\n"1,234",a\n"2,500",b\n', "line 2: .*'1,234'.*decimal", {"decimal": "."}, 2500),
        ("x;y\n1,5;a\n2.5;b\n", "line 3: .*'2.5'.*decimal mark", {"text": "x"}, "2.5"),
        ("x,y\n$5,a\n€6,b\n", "line 3: .*'€6'.*one unit", {"text": "x"}, "€6"),
        (LONG + "about 3,1\n7,1\n", "line 302: .*'about 3'.*missing=", {"missing": "about 3"}, 7),
        (LONG + "1,2,5\n", "line 302: .*3 cells under 2", {"skip": 302}, 299),
        ("x,y\n1,2,5\n2,3,5\n", "line 2: .*3 cells under 2", {"separator": ";"}, "2,3,5"),
        ("1.5,2\n3.5,4\n5.5,6\n", "line 1: .*header=False", {"header": False}, 5.5),
        ("x,y\n1,2\n".encode("utf-16-le"), "NUL.*utf-16-le", {"encoding": "utf-16-le"}, 1),
        ("Name\nLee, Ann\nLi, Bo\n", "line 2: .*one cell or two", {"separator": ";"}, "Li, Bo"),
        ("a,b,\nc,d,e\nf,g,h\n", "line 1: .*header=1", {"header": 1}, "f"),
    ],
)
def test_an_ambiguous_file_is_refused_with_a_remedy_that_works(
    read, content, message, remedy, last
):
    with pytest.raises(DataError, match=f"table.csv, .*{message}"):
        read(content)
    assert read(content, **remedy).iloc[-1, 0] == last


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n01/02/2024,1\n03/04/2024,2\n", "line 2: .*'01/02/2024'.*dayfirst"),
        ("x,y\n0,1\n1,1\n2,1\n3+,1\n", r"line 5: .*'3\+'.*stays text"),
        (LONG + "1,#DIV/0!\n", "line 302: .*spreadsheet error"),
        (LONG + "1\n", "line 302: .*1 cells under 2"),
        ("x\n" + "Up\nDown\n" * 3 + "up.\n", r"line 8: .*'up\.', but also 'Up'"),
        ("x,x,y\n1,2,3\n", "several columns are named 'x'"),
        ("x,y\na,1\nb,2\nc,4\n,7\n", "line 5: the last row is the sum"),
        ('x,y\n1,"tall\n2,short\n3,5"\n4,tall\n', "line 2: .*stray quotation"),
    ],
)
def test_doubts_are_voiced(read, content, message):
    with pytest.warns(DataWarning, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("\n \n", {}, "no table"),
        ("x,y\n", {}, "no rows below"),
        (LONG + '1,"open\n2,3\n', {}, "line 302: a quotation mark is never closed"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "damaged or has a password"),
        ("<!DOCTYPE html><p>Sign in", {}, "web page"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (PLAIN, {"text": "nmae"}, "Did you mean 'name'"),
        (PLAIN, {"encoding": "nonesuch"}, "cannot be read as nonesuch"),
        (PLAIN, {"decimal": ";"}, "decimal must be"),
        (PLAIN, {"header": 9}, "line 9"),
        (b"x\n" * 10_000_002, {}, "limit is 10,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_named(read, content, options, message):
    with pytest.raises(DataError, match=message):
        read(content, **options)


def test_one_column_with_decimal_commas(read):
    assert read("x\n1,5\n2\n2,25\n")["x"].tolist() == [1.5, 2, 2.25]


def test_another_column_settles_the_decimal_mark(read):
    assert read("x;y\n1.234;0,5\n2.500;1\n")["x"].tolist() == [1234, 2500]
    assert read('x,y\n"1,234",0.5\n"2,500",1\n')["x"].tolist() == [1234, 2500]


def test_a_late_decimal_is_not_lost(read):
    whole = "x;y\n" + "1;2\n" * 200
    assert read(whole + "1;2,5\n")["y"].iloc[-1] == 2.5
    with pytest.raises(DataError, match="line 202"):
        read(whole + "1;2.500\n")


def test_a_row_of_na_is_kept_and_an_empty_line_is_not(read):
    assert read("x,y\nNA,NA\n\n1,2\n").isna().all(axis=1).tolist() == [True, False]


def test_years_as_column_names(read):
    assert list(read("land,2019,2020\nA,1.5,2.5\nB,3.5,4.5\n")) == ["land", "2019", "2020"]


def test_lines_are_counted_past_a_cell_of_two_lines(read):
    with pytest.raises(DataError, match=r"line 5: .*'oops'"):
        read('note,x\n"two\nlines",1.5\nb,2.5\nc,oops\nd,3.5\n')


def test_a_missing_file_or_folder_suggests_the_nearest(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "weekly.csv").touch()
    with pytest.raises(DataError, match=r"Did you mean 'weekly\.csv'"):
        read_table(tmp_path / "data" / "weekley.csv")
    with pytest.raises(DataError, match="Did you mean 'data'"):
        read_table(tmp_path / "date" / "weekly.csv")
    with pytest.raises(DataError, match="folder"):
        read_table(tmp_path)


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(1_500_000_000)
    with pytest.raises(DataError, match=r"1\.5 GB; the limit is 1 GB"):
        read_table(tmp_path / "huge.csv")


def test_a_clean_csv_imports_no_other_reader():
    script = (
        "import sys, labstats; labstats.read_table(sys.argv[1]);"
        "print(*{*sys.argv[2:]} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, str(ROOT / "data" / "weekly.csv")]
    command += {name for kind in FORMATS for name in kind.libraries} - {"chardet"}
    command += ["sklearn", "scipy"]
    assert subprocess.check_output(command, text=True).split() == []


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    rows=st.lists(
        st.tuples(
            st.text("abcé ,;\t|'\"", max_size=8).map(lambda text: f"w{text}w"),
            st.floats(-1e15, 1e15),
            st.integers(-(10**9), 10**9),
        ),
        min_size=1,
        max_size=8,
    ),
    dialect=st.sampled_from([",.", ";,", "\t,", "\t.", ";."]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_any_table_comes_back_exactly(tmp_path_factory, rows, dialect, quoting):
    table = pd.DataFrame([("first", 0.5, 1), *rows], columns=["word", "real", "whole"])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    table.to_csv(path, index=False, sep=dialect[0], decimal=dialect[1], quoting=quoting)
    with warnings.catch_warnings(action="ignore"):  # the last row may happen to be a sum
        assert_frame_equal(read_table(path), table, check_exact=True)


# Rosters


def test_canvas_roster(read):
    roster = read(
        "Student,ID,SIS User ID,Section,Quiz (31)\n,,,,Manual Posting\n"
        '    Points Possible,,,,10.00\n"Lee, Ann",17,00123,A,7.50\n"Na, Bo",18,NA,A,\n',
        as_text=True,
    )
    assert roster.to_numpy().tolist() == [
        ["Lee, Ann", "17", "00123", "A", "7.50"],
        ["Na, Bo", "18", "NA", "A", ""],
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name\nAnn Lee\nBo Li\n", {"Name": ["Ann Lee", "Bo Li"]}),
        ("Class list\n\nid\n007\n012\n", {"id": ["007", "012"]}),
        ("Student name\nAnn Lee\nBo Li\n", {"Student name": ["Ann Lee", "Bo Li"]}),
        ("Full name\nAnn 1\nBo 2\n", {"Full name": ["Ann 1", "Bo 2"]}),
        ("Class list\nName;Mail\nLee, Ann;a@x\n", {"Name": ["Lee, Ann"], "Mail": ["a@x"]}),
        (
            '\ufeff"First name",Groups\nAnn,\nBo,\n',
            {"First name": ["Ann", "Bo"], "Groups": [""] * 2},
        ),
        ("id,name\ns1,Ann\n\ns2,\n", {"id": ["s1", "s2"], "name": ["Ann", ""]}),
    ],
)
def test_small_rosters(read, content, expected):
    assert read(content, as_text=True).to_dict("list") == expected


def test_workbook_cells_as_shown(read_book):
    rows = [["id", "mark"], [123, 7.5], [45, 0.256], [1234567, 3], [202400123456, None]]
    formats = {"A2": "000000", "A3": '"S"00\\-000', "A4": "000000", "B2": "0.00", "B3": "0.0%"}
    assert read_book(rows, formats, as_text=True).to_dict("list") == {
        "id": ["000123", "S00-045", "1234567", "202400123456"],
        "mark": ["7.50", "25.6%", "3", ""],
    }


# Workbooks

ROWS = [list(EXPECTED), *EXPECTED.to_numpy().tolist()]


def test_workbook_with_a_title_an_offset_and_notes(read_book):
    rows = [["Staff"], [], *([None, *row] for row in ROWS)]
    assert_frame_equal(read_book({"Read me": [["Notes"], ["More"]], "Data": rows}), EXPECTED)


def test_workbook_types(read_book):
    day = datetime(2024, 3, 15)
    table = read_book(
        [["x", "day", "ok"], [1.234, day, True], ["2,5", day, False], ["n/a", day, True]]
    )
    assert table["x"].tolist()[:2] == [1.234, 2.5]
    assert np.isnan(table["x"][2])
    assert table["day"][0] == day
    assert table["ok"].tolist() == [True, False, True]


def test_two_tables_need_a_choice(read_book):
    sheets = {"Old": ROWS[:3], "New": ROWS}
    with pytest.raises(DataError, match="'Old' and 'New'"):
        read_book(sheets)
    with pytest.raises(DataError, match="Did you mean 'New'"):
        read_book(sheets, sheet="new")
    assert_frame_equal(read_book(sheets, sheet="New"), EXPECTED)


def test_formulas_that_were_never_calculated(read_book):
    with pytest.raises(DataError, match=r"line 2: the formula =A2\*2"):
        read_book([["x", "y"], [1, "=A2*2"], [2, "=A3*2"]])


# R


@pytest.mark.parametrize(
    "name", ["cars.rda", "write_csv.csv", "write_csv2.csv", "write_table.txt", "write_table.tsv"]
)
def test_row_names_from_r(name):
    cars = read_table(R_FILES / name)
    assert cars.index.tolist() == ["Mazda RX4", "Mazda RX4 Wag", "Datsun 710", "Hornet 4 Drive"]
    assert cars.to_dict("list") == {
        "mpg": [21, 21, 22.8, 21.4],
        "cyl": [6, 6, 4, 6],
        "wt": [2.62, 2.875, 2.32, 3.215],
    }


@pytest.mark.parametrize("name", ["people.rds", "tibble.rds"])
def test_types_from_r(name):
    people = read_table(R_FILES / name)
    assert people.astype(object).where(people.notna(), None).to_dict("list") == {
        "name": ["Zoë", "None", None],
        "age": [31, None, 45],
        "visits": [1, 2, 3],
        "height": [1.625, 0.1 + 0.2, None],
        "smoker": [True, None, False],
        "size": ["small", None, "large"],
        "seen": [datetime(2024, 3, 15), None, datetime(1969, 12, 31)],
        "at": [pd.Timestamp("2024-03-15 08:30Z"), pd.Timestamp("2024-07-01 10:00Z"), None],
    }
    assert people["size"].dtype == pd.CategoricalDtype(["small", "medium", "large"], ordered=True)
    assert read_table(R_FILES / name, as_text=True)["age"].tolist() == ["31", "", "45"]


def test_r_files_without_one_data_frame(tmp_path):
    with pytest.raises(DataError, match="'cars' and 'people'"):
        read_table(R_FILES / "both.RData")
    assert read_table(R_FILES / "both.RData", sheet="cars").shape == (4, 3)
    with pytest.raises(DataError, match="no data frame"):
        read_table(R_FILES / "vector.rds")
    (tmp_path / "cut.rds").write_bytes((R_FILES / "people.rds").read_bytes()[:60])
    with pytest.raises(DataError, match="not an R data file"):
        read_table(tmp_path / "cut.rds")


def test_a_number_that_stands_for_missing(read, read_book):
    for table in (
        read("x,y\n-999,1\n2.5,2\n", missing=-999),
        read_book([["x", "y"], [-999, 1], [2.5, 2]], missing=-999),
    ):
        assert table["x"].isna().tolist() == [True, False]
        assert table["y"].dtype == np.int64


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"","use"\n"1","hay"\n"2","graze"\n', {"use": ["hay", "graze"]}),
        ('"hours"\n"1" 3\n"2" 5\n', {"hours": [3, 5]}),
        ('"","V1"\n"1",3\n"2",5\n', {"V1": [3, 5]}),
    ],
)
def test_one_column_from_r(read, content, expected):
    assert read(content).to_dict("list") == expected
