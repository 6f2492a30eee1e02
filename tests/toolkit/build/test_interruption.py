import os
import signal
import sys
import tempfile
import threading
import time
from itertools import count
from pathlib import Path

import pytest
from courses import start_workers

from labsheet.errors import error
from labsheet.system import interruption, workers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It has no groups to signal.")


@pytest.fixture(autouse=True)
def _heeded():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # CI may ignore it.
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory() as name:  # pytest's own is too long to hold a socket.
        yield Path(name)


@pytest.mark.parametrize(
    ("stage", "number"),
    [("Running", 2), ("Printing", 2), ("Quarto renders", 15), ("Built", 0)],
)
def test_a_stopped_build_prints_no_fault_and_leaves_no_files(built, scratch, stage, number):
    built.append("data/numbers.csv", "4,10\n")
    built.edit("templates/one.qmd.jinja", "There are", "We have")
    process = built.start(
        "build", env=os.environ | {"TMPDIR": str(scratch)}, start_new_session=True
    )
    next(line for line in process.stdout if stage in line)
    if number:
        os.killpg(process.pid, number)
    said = process.communicate(timeout=60)[0]
    assert "Traceback" not in said and "error" not in said
    assert process.returncode == (number and 128 + number)
    assert not list(scratch.iterdir())


def test_ctrl_c_at_any_line_ends_quietly_and_leaves_no_thread():
    def side_by_side():
        with workers.meanwhile(abs, [1, 2]):
            workers.each(abs, [3, 4])

    def press_at(line):
        lines = count()

        def trace(frame, event, _):
            if event == "line" and next(lines) == line:
                pressed.append(line)
                signal.raise_signal(signal.SIGINT)
            return trace

        return trace

    before, pressed = set(threading.enumerate()), []
    for line in count():
        code = 0
        try:
            with interruption.handled():
                sys.settrace(press_at(line))
                try:
                    side_by_side()
                finally:
                    sys.settrace(None)
                side_by_side()
        except SystemExit as ending:
            code = ending.code
        assert set(threading.enumerate()) <= before
        assert code == (130 if line in pressed else 0), line
        if line not in pressed:
            break
    assert len(pressed) > 200
    assert workers.each(abs, [-1]) == [1]


def test_ctrl_c_does_not_wait_for_a_worker():
    start_workers()
    timer = threading.Timer(0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(SystemExit, match="130"), interruption.handled():
        timer.start()
        workers.each(lambda seconds: workers.run(time.sleep, seconds), [600] * 9)


def test_what_a_signalled_program_says_is_not_reported():
    with pytest.raises(SystemExit, match="130"), interruption.handled():
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            raise error("git failed.")


def test_an_ignored_signal_stays_ignored():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with interruption.handled():
        signal.raise_signal(signal.SIGINT)
        assert not interruption.has_come()


def test_a_temporary_folder_may_have_a_long_name(built, scratch):
    (long := scratch / ("deep" * 30)).mkdir()
    built.append("data/numbers.csv", "4,10\n")
    built.run("build", "--to", "html", env=os.environ | {"TMPDIR": str(long)})
    assert built.values()["rows"] == 4
