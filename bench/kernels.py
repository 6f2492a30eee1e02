"""Time labstats beside R's bestglm and cv.glm, on the same tables in the same run.

python bench/kernels.py [--credit FILE] [--rscript COMMAND]
"""

import argparse
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd

import labstats

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "data"
CREDIT_ROWS = 12_000
TEN = ["LIMIT_BAL", "AGE", "PAY_0", *(f"PAY_{i}" for i in range(2, 7)), "BILL_AMT1", "BILL_AMT2"]


def measure(
    rscript: list[str], credit_csv: Path = DATA / "credit_default.csv"
) -> list[tuple[str, float, float, float]]:
    """For each job: its name, our seconds, R's seconds, and the target for R's time over ours.

    R runs each job once. Ours are short enough to be noisy, so each is the median of three.
    """
    weekly, credit = _weekly(), _credit(credit_csv)
    peer = _time_r(rscript, weekly, credit)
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
        (work, median(_seconds(job) for _ in range(3)), peer[key], target)
        for work, job, key, target in jobs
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


def _time_r(rscript: list[str], weekly: pd.DataFrame, credit: pd.DataFrame) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, "weekly.csv"), Path(folder, "credit.csv")]
        for table, path in zip((weekly, credit), paths, strict=True):
            table.to_csv(path, index=False)
        command = [*rscript, str(HERE / "kernels.R"), *map(str, paths)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def _seconds(job: Callable[[], object]) -> float:
    started = perf_counter()
    job()
    return perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description="Time labstats beside R.")
    parser.add_argument("--credit", type=Path, default=DATA / "credit_default.csv")
    parser.add_argument("--rscript", type=shlex.split, default=["Rscript"])
    options = parser.parse_args()
    print(f"{'Work':50}{'labstats':>10}{'R':>10}{'Ratio':>8}{'Target':>8}")
    for work, ours, peer, target in measure(options.rscript, options.credit):
        missed = "" if peer / ours >= target else "  missed"
        print(f"{work:50}{ours:8.3f} s{peer:8.2f} s{peer / ours:7.1f}x{target:7g}x{missed}")


if __name__ == "__main__":
    main()
