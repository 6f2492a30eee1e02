import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from labsheet import workers
from labsheet.draft import lab_of
from labsheet.settings import load_course

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def labsheet():
    """Runs the command in a folder, as a user would."""

    def run(folder, *arguments, **options):
        command = [sys.executable, "-m", "labsheet", *map(str, arguments)]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def lab_values():
    """The named values of one of the repository's labs, from a fresh run."""

    @cache
    def values(name):
        lab = lab_of(load_course(ROOT), name)
        workers.start_server(lab.imports())
        return lab.run().results.values

    return values
