"""`python -m bench.run [PART...]` prints each job's time beside its peer's."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from . import commands, growth, kernels, marking, notebooks, reading, wide
from .peers import Peers
from .timing import DATA, HEADING, Row


def main() -> None:
    parser = argparse.ArgumentParser(description="Time labsheet beside R and Quarto with knitr.")
    parser.add_argument(
        "parts",
        nargs="*",
        help="see docs/speed.md; the default is: statistics commands marking",
    )
    parser.add_argument(
        "--credit",
        type=Path,
        default=DATA / "credit_default.csv",
        help="the credit table, of which 12,000 rows are used",
    )
    parser.add_argument(
        "--knitr",
        type=Path,
        default=Path(__file__).with_name("knitr"),
        help="the peer's Quarto project",
    )
    parser.add_argument(
        "--notebooks", type=Path, help="a folder of them, for the part of that name"
    )
    options = parser.parse_args()
    if "notebooks" in options.parts and not options.notebooks:
        parser.error("name a folder of notebooks with --notebooks")
    parts: dict[str, Callable[[Path], Iterable[Row]]] = {
        "statistics": lambda _: kernels.measure(Peers(), options.credit),
        "commands": lambda scratch: commands.measure(Peers(), options.knitr, scratch),
        "marking": marking.measure,
        "notebooks": lambda scratch: notebooks.measure(Peers(), options.notebooks, scratch),
        "reading": reading.measure,
        "wide-statistics": wide.functions,
        "wide-courses": growth.courses,
        "wide-classes": growth.classes,
        "wide-tables": growth.tables,
        "wide-notebooks": growth.notebooks,
    }
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(parts)}")
    print(HEADING)
    for part in options.parts or ["statistics", "commands", "marking"]:
        with TemporaryDirectory(prefix="labsheet-bench-") as scratch:
            for row in parts[part](Path(scratch)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
