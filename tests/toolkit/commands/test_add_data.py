"""`labsheet add --data`: what it makes of a table, and whether the two-class lab is true of it."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from courses import ROOT
from lxml import html
from own_data import add, plan, worksheet
from scipy.stats import hypergeom
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import train_test_split

from labsheet.commands.add import sizes
from labsheet.commands.new.command import new_course
from labsheet.errors import CourseError

ROWS = 200


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def table(random):
    """`x` raises the chance of `yes`; `noise` and `group` do nothing."""
    x = random.normal(size=ROWS)
    return pd.DataFrame(
        {
            "x": x,
            "noise": random.normal(size=ROWS),
            "group": random.choice(["a", "b", "c"], ROWS),
            "y": np.where(random.logistic(size=ROWS) < 2 * x, "yes", "no"),
        }
    )


def test_the_numbers_equal_an_independent_analysis_for_each_seed(tmp_path, table):
    add(tmp_path, table)
    x = sm.add_constant(pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=float))
    y, folds = table["y"] == "yes", []
    for seed in (1, 2):
        sheet = worksheet(tmp_path, seed=seed)
        train, test = train_test_split(table.index, test_size=0.3, stratify=y, random_state=seed)
        fit = sm.Logit(y[train], x.loc[train]).fit(disp=False)
        chance, values = fit.predict(x.loc[test]), sheet.values
        assert list(values["full"]["estimate"].values()) == pytest.approx(list(fit.params), 1e-5)
        assert values["drop_p"] == pytest.approx(fit.llr_pvalue, rel=1e-4)
        brier = brier_score_loss(y[test], chance)
        assert values["scores"]["Brier"]["Full logistic"] == pytest.approx(brier)
        assert values["aucs"]["Full logistic"] == pytest.approx(roc_auc_score(y[test], chance))
        assert f"= {np.exp(fit.params['x']):.4g}$" in sheet.prose
        assert "The largest $|z|$ belongs to `x`" in sheet.prose
        assert "probability of `yes` is higher for larger values" in sheet.prose
        assert "the predictors do tell us something about `y`" in sheet.prose
        assert not sheet.warnings
        folds.append(values["folds"])
    assert folds[0] != folds[1]


def test_the_prose_turns_round_with_the_event(tmp_path, table):
    add(tmp_path, table.assign(y=table["y"] == "yes"), event="false", predictors=["x"])
    prose = worksheet(tmp_path).prose
    assert "probability of `False` is lower for larger values" in prose
    assert "`noise`" not in prose and "taken out" not in prose


def test_weekly_returns_are_not_oversold(tmp_path):
    said = add(tmp_path, ROOT / "data/weekly.csv", response="Direction")
    assert "`Today`: gives the answer away" in said
    prose = worksheet(tmp_path).prose
    assert "**Giving the answer away.**" in prose and "Today" not in prose
    assert "no method clearly beat the baseline" in prose


def test_many_predictors_that_separate_the_classes(tmp_path):
    cancer = load_breast_cancer(as_frame=True).frame.iloc[::4, 12:]
    assert "the search is stepwise" in add(tmp_path, cancer, response="target")
    sheet = worksheet(tmp_path)
    assert sheet.values["subsets"]["method"] == "forward"
    assert "past 15 predictors we use *forward stepwise selection*" in sheet.prose
    assert "The classes are separated" in sheet.prose
    assert "odds ratio is" not in sheet.prose


def test_a_tiny_class(tmp_path, random):
    table = pd.DataFrame(random.normal(size=(60, 5)), columns=list("abcde"))
    add(tmp_path, table.assign(y=(table.index < 6) + 1))
    prose = worksheet(tmp_path, seed=2).prose
    assert "QDA cannot be fitted here" in prose
    assert "One of ours has 4." in prose
    assert "We use four stratified folds" in prose


def test_a_number_that_is_constant_in_one_class(tmp_path, table):
    add(tmp_path, table.assign(noise=(table["y"] == "yes") * (table.index % 3)))
    sheet = worksheet(tmp_path)
    assert "within that class, a predictor is constant" in sheet.prose
    assert "QDA" not in sheet.values["scores"]["Brier"]


def test_no_numeric_predictor(tmp_path, table):
    add(tmp_path, table[["group", "y"]])
    sheet = worksheet(tmp_path)
    assert "All our predictors are categories." in sheet.prose
    assert len(sheet.values["scores"]["Brier"]) == 3


def test_the_odds_ratio_is_for_a_rise_that_the_column_can_make(tmp_path, table):
    add(tmp_path, table.assign(x=(table["x"] > 0.5) * 1))
    assert "`x` is higher by 1 in the first" in worksheet(tmp_path).prose


def test_a_table_with_no_names(tmp_path, table):
    table.to_csv(path := tmp_path / "table.csv", index=False, header=False)
    with pytest.raises(CourseError, match="--header 0"):
        add(tmp_path, path, response="V4")
    assert "`V4`" in add(tmp_path, path, response="V4", reading={"header": 0})


def test_a_giveaway_that_the_user_insists_on(tmp_path, table):
    add(tmp_path, table.assign(leak=(table["y"] == "yes") * 1), predictors=["leak", "x"])
    prose = worksheet(tmp_path).prose
    assert "On its own, `leak` tells the class" in prose
    assert "so we leave both methods out" in prose


def test_gaps_dates_codes_and_rare_levels(tmp_path, table, random):
    table["when"] = pd.Timestamp("2020-01-15") + pd.to_timedelta(random.integers(0, 900, ROWS), "D")
    table["ward"] = [1, 2] * 70 + [3] * 50 + [4] * 6 + [5] * 2 + [None] * 2
    table.loc[0, "noise"], table.loc[1, "y"] = np.inf, None
    said = add(tmp_path, table, categories=["ward"], numbers=["when"])
    assert "Rows dropped for a missing or infinite value: 4 of 200" in said
    sheet = worksheet(tmp_path)
    assert "We drop four rows" in sheet.prose
    terms = ["x", "noise", "when", "groupb", "groupc", "ward2", "ward(other)"]
    assert list(sheet.values["full"]["terms"][1:]) == terms


def test_a_long_table_is_searched_on_a_sample(tmp_path, table, monkeypatch):
    monkeypatch.setattr(sizes, "SAMPLE_ROWS", 1000)
    add(tmp_path, table.sample(3000, replace=True, random_state=1))
    sheet = worksheet(tmp_path)
    assert (sheet.values["subsets"]["n"], sheet.values["selected"]["n"]) == (1000, 2100)
    assert "a stratified sample of 1,000" in sheet.prose


def test_a_class_too_rare_for_neighbours(tmp_path, table, monkeypatch):
    monkeypatch.setattr(sizes, "MOST_NEIGHBOUR_ROWS", 100)
    assert "too rare for nearest neighbours" in add(tmp_path, table)
    sheet = worksheet(tmp_path)
    assert "We leave it out." in sheet.prose
    assert "KNN" not in sheet.values["scores"]["Brier"]


def test_three_kinds_with_odd_names_build_together_under_three_releases(labsheet, tmp_path, table):
    names = {"x": "*x* $5 and 6$", "noise": "a|b << x >>", "group": "<% if %> `g` \\", "y": "'y\""}
    levels = {"a": "{{< env HOME >}}", "b": "$\\frac$", "c": "@fig-x\n# %% x"}
    classes = {"yes": "<b>yes</b>", "no": "[= no =]"}
    data = tmp_path / "é 1.csv"
    table.replace(levels | classes).rename(columns=names).to_csv(data, index=False)
    course = tmp_path / "mon cours"
    new_course(course, empty=True)
    releases = {"y": "hidden", "x": "2999-01-01\n      open: [lazy, robust]", "group": "open"}
    for lab, release in releases.items():
        add(course, data, f"on-{lab}", response=names[lab])
        template = (course / f"templates/on-{lab}.qmd.jinja").read_text()
        assert not any(text in template for text in [*names.values(), *levels.values()])
        before, _, after = (course / "_quarto.yml").read_text().rpartition("solutions: hidden")
        (course / "_quarto.yml").write_text(f"{before}solutions: {release}{after}")

    built = labsheet(course, "build", "--to", "html")
    assert built.returncode == 0, built.stderr
    pages = {lab: html.parse(course / f"_site/on-{lab}.html") for lab in releases}
    spans = {k: {c.text_content() for c in p.iterfind(".//p//code")} for k, p in pages.items()}
    assert {*names.values(), *classes.values()} <= spans["y"]
    assert {levels["a"], levels["b"]} <= spans["group"]
    assert names["x"] in pages["y"].find(".//figure//img").get("alt")
    text = {lab: page.getroot().text_content() for lab, page in pages.items()}
    assert "majority_error" in text["group"] and "majority_error" not in text["y"]
    assert "lazy_rmse" in text["x"] and "unseen_rmse" not in text["x"]


def test_each_kind_of_column_is_told_apart(table, random):
    event = table["y"] == "yes"
    table = table.assign(
        serial=random.permutation(ROWS) + 1001,
        patientID=random.integers(10**6, 10**7, ROWS),
        name=[f"row {i}" for i in range(ROWS)],
        seen=pd.date_range("2020-01-01", periods=ROWS),
        either_way=random.choice(["01/02/2020", "03/04/2020"], ROWS),
        start_date=random.integers(44_000, 45_000, ROWS),
        same=7,
        once=[1] + [0] * (ROWS - 1),
        empty=np.nan,
        half=table["noise"].where(table.index % 2 == 0) ** 2,
        label=event.map({True: "sick", False: "well"}),
        amount=event * random.uniform(1, 9, ROWS),
        reason=table["noise"].where(event) ** 3,
        sparse=["p"] * (ROWS - 3) + ["q"] * 3,
        double=2 * table["x"] + 1,
        recoded=table["group"].str.upper(),
        income=random.choice(10**6, ROWS, replace=False),
        grid=random.integers(1, 6, ROWS),
    )
    found = plan(table)
    assert found.left_out == {
        "identifier": ["serial", "patientID", "name"],
        "date": ["seen", "either_way", "start_date"],
        "constant": ["same", "once"],
        "gaps": ["empty", "half"],
        "giveaway": ["label", "amount", "reason"],
        "rare": ["sparse"],
        "redundant": ["double", "recoded"],
    }
    assert (found.numbers, found.categories) == (["x", "noise", "income", "grid"], ["group"])
    assert (found.codes, found.sizes.rows) == (["grid"], ROWS)


def test_rows_come_back_when_a_column_with_gaps_goes(table):
    table["double"] = (2 * table["x"]).where(table.index >= 20)
    table.loc[0, "group"] = "only here"
    found = plan(table)
    assert found.sizes.rows == ROWS
    assert "only here" not in found.common_levels["group"]


@pytest.mark.parametrize(("rows", "rarer"), [(20, 6), (90, 30), (5000, 7), (300_000, 60_000)])
def test_a_kept_level_reaches_two_folds_for_all_but_a_rare_seed(rows, rarer):
    size = sizes.Sizes(rows, rarer)
    other_folds = size.tuning - -(-size.tuning // size.folds)
    risk = size.folds * hypergeom.pmf(0, rows, other_folds, size.fewest_in_level)
    assert risk <= sizes.RISK
    assert size.folds >= 4


@pytest.mark.parametrize(
    ("change", "wishes", "message"),
    [
        (None, {"response": None}, "columns are `x`, `noise`, `group`, `y`"),
        (None, {"response": "yy"}, "no column `yy`. Did you mean `y`?"),
        (None, {"categories": ["gruop"]}, "Did you mean `group`?"),
        (None, {"predictors": ["x,noise"]}, "Repeat the option"),
        (None, {"predictors": ["y"]}, "cannot be a predictor too"),
        (None, {"response": "group", "event": "a"}, "`group` has 3 values: `a`, `b`, `c`"),
        (None, {"event": "maybe"}, "Its values are `no`, `yes`"),
        (None, {"numbers": ["group"]}, "`group` cannot be a --number"),
        (None, {"numbers": ["x"], "categories": ["x"]}, "cannot be both"),
        (lambda t: t.assign(y="yes"), {}, "`y` has only one value, `yes`"),
        (None, {"numbers": ["y"]}, "`y` cannot be a --number"),
        (None, {"response": "x", "categories": ["x"]}, "It has 200 values"),
        (lambda t: t.assign(y=["Yes", "yes", "no", "no"] * 50), {}, "`yes`, `Yes` differ only"),
        (lambda t: t.assign(y=["unsure", *t["y"][1:]]), {}, "6 rows of `unsure`"),
        (lambda t: t.assign(y=pd.date_range("2020", periods=ROWS)), {}, "holds dates"),
        (lambda t: t.assign(y=t["x"].where(t.index < 4, 0)), {}, "in all but 4"),
        (lambda t: t.head(19), {"response": "x"}, "too few rows: 19"),
        (
            lambda t: t.assign(y=t["group"]),
            {"predictors": ["group"]},
            "next to no variation in `group`",
        ),
        (lambda t: t.head(19), {}, "too few rows"),
        (lambda t: t.assign(y=t.index < 5), {}, "195 of `False` and 5 of `True`"),
        (lambda t: t.assign(x=t["x"].head(9)), {"predictors": ["x"]}, "without a gap in `x`"),
        (lambda t: t[["y"]].assign(id=t.index), {}, "`id`: an identifier"),
        (
            lambda t: t.assign(**{f"v{j}": np.sin(j * t["x"]) for j in range(1, 70)}),
            {},
            "a lab on 200 rows can take 66",
        ),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, table, change, wishes, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        add(tmp_path, change(table) if change else table, **wishes)
    assert {path.name for path in tmp_path.iterdir()} == {"_quarto.yml", "table.csv"}


def test_the_remedy_for_an_unreadable_cell_is_an_option_that_works(labsheet, tmp_path, table):
    table = table.astype({"x": object})
    table.loc[3, "x"] = "not asked"
    with pytest.raises(CourseError, match="--missing 'not asked'"):
        add(tmp_path, table)
    options = ["--data", "table.csv", "--response", "Y", "--missing", "not asked"]
    assert labsheet(tmp_path, "add", "lab", *options).returncode == 0
    assert worksheet(tmp_path).values["data_rows"] == ROWS - 1


def test_the_lab_holds_nothing_of_the_workbook_but_the_columns_it_uses(tmp_path, table):
    (tmp_path / "data").mkdir()
    with pd.ExcelWriter(book := tmp_path / "data/heart.xlsx") as writer:
        named = table.assign(private_name=[f"Private {n}x" for n in table.index])
        named.to_excel(writer, sheet_name="rows", index=False, startrow=2)
        writer.sheets["rows"]["A1"] = "Private export"
        pd.DataFrame({"who": ["Private 1x"], "at": ["Private St"]}).to_excel(writer)
    before = book.read_bytes()
    assert "`private_name`: an identifier" in add(tmp_path, book, reading={"sheet": "rows"})
    assert book.read_bytes() == before
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "data/heart.csv"), table)
    for name in ("data/heart.csv", "analysis/labs/lab.py", "templates/lab.qmd.jinja"):
        assert not re.search("private|xlsx", (tmp_path / name).read_text(), re.I)


def test_an_original_in_the_data_folder_is_left_as_it_is(tmp_path, table):
    (tmp_path / "data").mkdir()
    table.to_csv(original := tmp_path / "data/all.csv", index=False)
    before = original.read_bytes()
    add(tmp_path, original, predictors=["x"])
    assert original.read_bytes() == before
    assert list(pd.read_csv(tmp_path / "data/lab-all.csv")) == ["x", "y"]
    assert '"data/lab-all.csv"' in (tmp_path / "analysis/labs/lab.py").read_text()


def test_the_script_reads_back_codes_words_for_missing_and_the_order_of_levels(
    tmp_path, table, random, monkeypatch
):
    table["code"] = random.choice(["007", "08"], ROWS)
    table["region"] = random.choice(["NA", "None", "EU"], ROWS)
    table["group"] = pd.Categorical(table["group"], ["c", "unused", "a", "b"], ordered=True)
    table["flag"] = pd.array([None, *(random.random(ROWS - 1) < 0.5)], "boolean")
    table["ward"] = pd.array([None, *random.integers(1, 3, ROWS - 1)], "Int64")
    monkeypatch.setattr("labstats.read_table", lambda _: table)
    add(tmp_path, tmp_path / "typed.rds", categories=["ward"])
    terms = ["groupa", "groupb", "code08", "regionNA", "regionNone", "flagTRUE", "ward2"]
    assert list(worksheet(tmp_path).values["full"]["terms"][3:]) == terms


def test_a_data_file_is_shared_when_equal_and_never_replaced(tmp_path, table):
    add(tmp_path, table, "first")
    kept = (tmp_path / "data/table.csv").read_bytes()
    add(tmp_path, table, "second")
    add(tmp_path, table.head(100), "third")
    assert {path.name for path in (tmp_path / "data").iterdir()} == {"table.csv", "third-table.csv"}
    assert (tmp_path / "data/table.csv").read_bytes() == kept
    assert '"data/third-table.csv"' in (tmp_path / "analysis/labs/third.py").read_text()
