"""`python -m labsheet.system.conda PREFIX PACKAGE...` installs from conda-forge."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, cache_dir=prefix.parent / "packages")
    (prefix / "installed").write_text("\n".join(packages))


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as fault:  # rattler has no common base for its errors.
        print(fault, file=sys.stderr, flush=True)
    os._exit(0)  # Its threads can crash an ordinary exit. The marker file tells of success.
