import os
import subprocess
from functools import cache

import browsers
import homework
import pytest
import specimen
from courses import COMMAND, ROOT, Course, start_workers
from equipment import launch_browser
from filelock import FileLock
from french_course import lay_out_in_french
from playwright.sync_api import expect, sync_playwright

from labsheet.build.draft import lab_of
from labsheet.course.settings import load_course


@pytest.fixture(scope="session")
def labsheet():
    """Runs the command in a folder, as a user would."""

    def run(folder, *arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def lab_values():
    """The named values of one of the repository's labs, from a fresh run."""

    @cache
    def values(name):
        lab = lab_of(load_course(ROOT), name)
        start_workers()
        return lab.run().results.values

    return values


def _built_once(factory, name, lay_out):
    """Shared by all the processes of a test run, and not to be changed."""
    base = factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{root}.lock"):
        course = Course(root) if root.exists() else lay_out(root)
        course.run("build", env=os.environ)
    return course


@pytest.fixture(scope="session")
def real_course(tmp_path_factory):
    return _built_once(tmp_path_factory, "real", Course.real)


@pytest.fixture(scope="session")
def tiny_course(tmp_path_factory):
    return _built_once(tmp_path_factory, "tiny", Course.tiny)


@pytest.fixture(scope="session")
def french_course(tmp_path_factory):
    return _built_once(tmp_path_factory, "french", lay_out_in_french)


@pytest.fixture(scope="session")
def specimen_course(tmp_path_factory):
    return _built_once(tmp_path_factory, "specimen", specimen.lay_out)


@pytest.fixture(scope="session")
def homework_course(tmp_path_factory):
    return _built_once(tmp_path_factory, "homework", homework.lay_out)


@pytest.fixture
def built(tiny_course, tmp_path):
    """A built tiny course of the test's own."""
    return tiny_course.copy(tmp_path / "course")


@pytest.fixture(scope="module", params=browsers.NAMES)
def reader(request):
    with browsers.reader_in(request.param) as student:
        yield student


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)  # A chart's library can hold a busy machine for long.
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context.new_page()
