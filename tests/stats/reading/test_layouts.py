"""Tables set out with blanks, first rows that are data, and years of two digits."""

from datetime import date

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from labstats import DataError, DataWarning

pytestmark = pytest.mark.filterwarnings("error::labstats.DataWarning")

ROWS = "2 1.691 oak\n3 1.724 ash\n5 1.755 oak\n9 1.784 elm\n"
TREES = "n dose tree\n" + ROWS
EXPECTED = pd.DataFrame(
    {"n": [2, 3, 5, 9], "dose": [1.691, 1.724, 1.755, 1.784], "tree": ["oak", "ash", "oak", "elm"]}
)
PROSE = "The trees were dosed in 1996, and again later.\nSee Table 7.5; it has more\n"

SAME_TABLE = {
    "single spaces": TREES,
    "indented and padded": TREES.replace(" ", "    ").replace("\n", "  \r\n  "),
    "one tab among spaces": TREES.replace("784 ", "784\t"),
    "a tab in every row": TREES.replace(" 1.", "\t1."),
    "tabs below a spaced header": "n  dose  tree\n" + ROWS.replace(" ", " \t"),
    "uneven tabs": TREES.replace(" ", "\t").replace("\t1.7", "\t\t1.7"),
    "decimal commas": TREES.replace("1.", "1,").replace("1,691", "1,6910"),
    "a title as wide as the table": "Dosing of trees\n" + TREES,
    "a title with numbers": "Table 3 1996\n" + TREES,
    "a title with commas": "dose(mg), count, kind\n" + TREES,
    "more prose than rows": PROSE * 10 + "\n" + TREES,
    "rules": "=" * 20 + "\nn dose tree\n--- ---- ----\n" + ROWS + "-" * 20,
    "comments": "# by hand\n" + TREES.replace("5 1", "# second day\n5 1"),
    "row numbers of R": 'n dose tree\n"1" 2 1.691 oak\n"2" 3 1.724 ash\n"3" 5 1.755 oak\n'
    '"4" 9 1.784 elm\n',
    "commas under a title with more": "Dose, by tree, in mg, 1996\n" + TREES.replace(" ", ","),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_set_out_another_way(read, content):
    assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize(
    "notes", ["Source: Berry, 1996\n", "Counted by the team\n", "\n" + "Not all were seen\n" * 12]
)
def test_notes_below_are_left_out_with_one_warning(read, separator, notes):
    content = TREES.replace(" ", separator).replace("691", "6910") + notes
    with pytest.warns(DataWarning, match="note below") as caught:
        assert_frame_equal(read(content), EXPECTED)
    assert len(caught) == 1
    assert_frame_equal(read(content, skip=range(6, 20)), EXPECTED)


def test_a_name_with_a_space_is_pointed_out(read):
    with pytest.raises(DataError, match="line 1: there are 4 names over rows of 3 cells"):
        read("n daily dose tree\n" + ROWS)
    assert list(read('n "daily dose" tree\n' + ROWS)) == ["n", "daily dose", "tree"]


def test_a_spaced_table_with_a_title_and_no_names(read):
    with pytest.raises(DataError, match=r"line 4: .*header=False"):
        read(PROSE + "\n" + ROWS)
    assert_frame_equal(read(PROSE + "\n" + ROWS, header=0).set_axis([*EXPECTED], axis=1), EXPECTED)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('town pop\n"New York" 8\nRome\t3\n', {"town": ["New York", "Rome"], "pop": [8, 3]}),
        (
            "my town   pop\nNew York  8\nRome      3\n",
            {"my town": ["New York", "Rome"], "pop": [8, 3]},
        ),
        (
            "race   vote\nwhite  left\nblack  right\n",
            {"race": ["white", "black"], "vote": ["left", "right"]},
        ),
        ("a b c\n" + "x y z\n" * 4, {"a": ["x"] * 4, "b": ["y"] * 4, "c": ["z"] * 4}),
        ("pay n\n101,827 1.5\n99,840 2\n", {"pay": [101827, 99840], "n": [1.5, 2]}),
        ("pay\n1 234\n12 000\n", {"pay": [1234, 12000]}),
        ("Name\nAnn Lee\nBo Li\n", {"Name": ["Ann Lee", "Bo Li"]}),
        (
            "at\tn\nJan 5 2020\t1\nJan 6 2020\t2\n",
            {"at": ["Jan 5 2020", "Jan 6 2020"], "n": [1, 2]},
        ),
    ],
)
def test_which_blanks_separate(read, content, expected):
    assert read(content).to_dict("list") == expected


@pytest.mark.parametrize("row", ["4 1.8", "4 1.8 red oak", "4"])
@pytest.mark.parametrize("line", [2, 4, 6])
def test_a_spaced_row_of_another_width_is_never_shifted_or_lost(read, row, line):
    lines = TREES.splitlines()
    lines.insert(line - 1, row)
    with pytest.raises(DataError, match=f"line {line}: .*under 3 column names"):
        read("\n".join(lines))
    assert_frame_equal(read("\n".join(lines), skip=line), EXPECTED)


@pytest.mark.parametrize(("content", "mark"), [("a:b\n1:x\n4:y\n", ":"), ("a b\nx y\nz w\n", " ")])
def test_one_column_that_looks_like_several(read, content, mark):
    with pytest.warns(DataWarning, match="looks like several"):
        [name] = read(content)
    assert read(content, separator=mark).shape == (2, 2)
    assert read(content, text=[name]).shape == (2, 1)


def test_text_pasted_into_one_column_of_a_sheet(read_book):
    with pytest.warns(DataWarning, match="looks like several"):
        read_book([[line] for line in TREES.replace(" ", ";").splitlines()])


@pytest.mark.parametrize(
    "content",
    [
        "young,left,yes\nold,right,no\nyoung,left,no\nold,left,yes\n",
        "yes\nno\nyes\nno\n",
        "ann,a@x.org\nbo,b@x.org\ncy,c@y.org\ndi,d@y.org\n",
        "2024-01-01,a\n2024-01-02,b\n2024-01-03,c\n2024-01-04,d\n",
        "S01,red\nS02,green\nS03,blue\nS04,grey\n",
    ],
)
def test_a_first_row_like_the_others_is_not_taken_for_names(read, content):
    with pytest.raises(DataError, match=r"line 1: .*header=False"):
        read(content)
    assert (len(read(content, header=False)), len(read(content, header=1))) == (4, 3)


def test_one_stray_word_does_not_make_a_row_of_numbers_names(read):
    with pytest.raises(DataError, match="header=False"):
        read("<5,3,8\n4,3,2\n6,1,8\n7,7,7\n")


def test_a_first_row_with_a_stray_word_does_not_outrank_the_names(read):
    assert list(read(",a,b,c\nr1,1,2,-\nr2,3,4,5\n")) == ["a", "b", "c"]
    with pytest.raises(DataError, match="line 2: the column 'c' has '<5'"):
        read(",a,b,c\nr1,1,2,<5\nr2,3,4,5.5\nr3,6,1,2.5\nr4,2,2,7.5\n")


def test_a_single_name_that_recurs_is_doubted(read):
    with pytest.warns(DataWarning, match="may not be the column names"):
        read("Ann,F,London\nBo,M,Paris\nCy,F,Rome\n")


def test_names_that_only_resemble_data(read):
    assert list(read("Q1,Q2\nA1,B2\nA2,B1\n")) == ["Q1", "Q2"]
    assert list(read("id,1,2,3\n7,1,2,2\n8,3,2,3\n")) == ["id", "1", "2", "3"]


@pytest.mark.parametrize("spelling", ["4/21/{}", "21/04/{} 10:30", "21-Apr-{}"])
def test_two_digit_years_are_not_put_in_the_future(read, spelling):
    content = "born,n\n" + "".join(f"{spelling.format(y)},1\n" for y in ["72", "68", "05"])
    with pytest.warns(DataWarning, match=f"line 3: .*1968.*last_year={date.today().year}"):
        assert read(content)["born"].dt.year.tolist() == [1972, 1968, 2005]
    assert read(content, last_year=1999)["born"].dt.year.tolist() == [1972, 1968, 1905]
    assert read(content, last_year=2080)["born"].dt.year.tolist() == [2072, 2068, 2005]


def test_four_digit_years_may_be_in_the_future(read):
    assert read("due,n\n4/21/2064,1\n")["due"].dt.year.tolist() == [2064]
