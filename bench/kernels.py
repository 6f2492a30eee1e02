"""labstats beside R's bestglm and cv.glm, on the same tables."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import labstats

from .peers import Peers
from .timing import DATA, Row, seconds

HERE = Path(__file__).resolve().parent
CREDIT_ROWS = 12_000
TEN = ["LIMIT_BAL", "AGE", "PAY_0", *(f"PAY_{i}" for i in range(2, 7)), "BILL_AMT1", "BILL_AMT2"]


def measure(peers: Peers, credit_csv: Path) -> list[Row]:
    """R runs each job once. Ours are short, so each is the median over five seconds of runs."""
    weekly, credit = _weekly(), _credit(credit_csv)
    peer = _time_r(peers, weekly, credit)
    fold = labstats.folds(len(weekly), 10, seed=5)
    rows = f"{len(credit):,} rows"
    jobs: list[tuple[str, Callable[[], object], str, float]] = [
        (
            "Weekly best subsets in each of 10 training sets",
            lambda: [
                labstats.best_subset("Direction ~ .", weekly[fold != k]) for k in range(1, 11)
            ],
            "weekly_subsets",
            100,
        ),
        (
            f"Best subsets of 10 credit predictors, {rows}",
            lambda: labstats.best_subset("default ~ .", credit[[*TEN, "default"]]),
            "credit_subsets",
            200,
        ),
        (
            "Best subsets of all 23, against bestglm's 10",
            lambda: labstats.best_subset("default ~ .", credit),
            "credit_subsets",
            4,
        ),
        (
            f"10-fold cv_glm, {rows}",
            lambda: labstats.cv_glm("default ~ .", credit, k=10),
            "ten_fold",
            10,
        ),
        (
            "Leave-one-out on Weekly",
            lambda: labstats.cv_glm("Direction ~ .", weekly, k=len(weekly)),
            "leave_one_out",
            50,
        ),
    ]
    return [
        Row(work, seconds(job, 3, lasting=5), peer[key], target) for work, job, key, target in jobs
    ]


def _weekly() -> pd.DataFrame:
    weekly = pd.read_csv(DATA / "weekly.csv").drop(columns="Today")
    return weekly.assign(Direction=(weekly["Direction"] == "Up").astype(int))


def _credit(path: Path) -> pd.DataFrame:
    credit = pd.read_csv(path, nrows=CREDIT_ROWS)
    credit = credit.rename(columns={credit.columns[-1]: "default"})
    credit["EDUCATION"] = credit["EDUCATION"].where(credit["EDUCATION"].between(1, 3), 4)
    credit["MARRIAGE"] = credit["MARRIAGE"].replace(0, 3)
    return credit.astype(dict.fromkeys(["SEX", "EDUCATION", "MARRIAGE"], "category"))


def _time_r(peers: Peers, weekly: pd.DataFrame, credit: pd.DataFrame) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, "weekly.csv"), Path(folder, "credit.csv")]
        for table, path in zip((weekly, credit), paths, strict=True):
            table.to_csv(path, index=False)
        printed = peers.rscript(HERE / "kernels.R", *paths)
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}
