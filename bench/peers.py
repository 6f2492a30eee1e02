"""The peers: R with bestglm, and Quarto with knitr or Jupyter. R is installed on first use."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import rattler

from labsheet.system import programs

R = ("r-base=4.4", "r-mass", "r-boot", "r-class", "r-rocr", "r-rmarkdown")
BESTGLM_NEEDS = ("r-glmnet", "r-lattice", "r-leaps", "r-pls")
# conda-forge builds these two for different releases of R, so no solver will choose both.
UNSOLVABLE = ("r-bestglm ==0.37.3 r44*", "r-grpreg")


class Peers:
    def __init__(self) -> None:
        self._r = programs.prefix_with("R", *R, *BESTGLM_NEEDS)
        extra = self._r / "bestglm"
        if not (extra / "installed").exists():
            subprocess.run([sys.executable, "-m", "bench.peers", extra], check=True)
        self._quarto, _, needed = programs.quarto()
        self._environment = {
            **os.environ,
            **needed,
            "R_LIBS": str(extra / "lib" / "R" / "library"),
            **({"QUARTO_TYPST": str(Path(self._quarto).with_name("typst"))} if needed else {}),
            "QUARTO_PYTHON": sys.executable,
            "QUARTO_R": str(self._r / "bin"),
            "OPENBLAS_NUM_THREADS": "1",  # On tables of these sizes, more threads slow R down.
        }

    def rscript(self, *arguments: object) -> str:
        return self._run(self._r / "bin" / "Rscript", *arguments)

    def render(self, *arguments: object) -> None:
        self._run(self._quarto, "render", *arguments)

    def _run(self, *command: object) -> str:
        words = list(map(str, command))
        done = subprocess.run(words, env=self._environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout


async def _install_unsolved(prefix: Path) -> None:
    records = []
    for spec in UNSOLVABLE:
        found = await rattler.Gateway().query(
            ["conda-forge"], [rattler.Platform.current()], [spec], recursive=False
        )
        records.append(max(found[0], key=lambda record: (record.version, record.build_number)))
    await rattler.install(records, prefix)
    (prefix / "installed").touch()


if __name__ == "__main__":
    asyncio.run(_install_unsolved(Path(sys.argv[1])))
    os._exit(0)  # rattler's threads can crash an ordinary exit.
