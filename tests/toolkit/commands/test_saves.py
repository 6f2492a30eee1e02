"""Which changes start a build of the preview."""

from contextlib import suppress
from queue import Empty, SimpleQueue

import pytest

from labsheet.commands.preview.saves import MOST_ECHOES, Saves
from labsheet.system.dependence import TREE


@pytest.fixture
def root(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"


def written(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return {path}


def test_a_lab_that_keeps_changing_its_own_input_comes_to_rest(root):
    builds, named = [], []
    saves = Saves(root, builds.append)
    for turn in range(20):
        with saves.building():
            saves.notice(written(root / f"out-{turn}.csv"))
        if named := saves.follow_up(failed=False):
            break
    assert named == [f"out-{turn}.csv"] and len(builds) == MOST_ECHOES
    with saves.building():
        saves.notice(saved := written(root / "lab.py"))
    assert builds[-1] == saved


def test_a_second_save_of_data_during_a_build_is_not_lost(root):
    builds = []
    saves = Saves(root, builds.append)
    with saves.building():
        saves.notice(written(root / "a.csv"))
        saves.notice(second := written(root / "b.csv"))
    assert saves.follow_up(failed=False) == [] and builds[-1] == second


def test_an_editors_own_files_and_a_save_that_changes_nothing_cancel_no_run(root):
    builds = []
    saves = Saves(root, builds.append)
    saves.notice(written(root / "lab.py"))
    with saves.building():
        for name in ("lab.py", ".lab.py.swp", ".ipynb_checkpoints/a.ipynb", ".labsheet/cache/a"):
            saves.notice(written(root / name))
    assert len(builds) == 1


def test_a_lab_that_lists_the_temporary_folder_is_not_restarted_by_our_own_files(
    root, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(Saves, "_listen", lambda *_, **__: None)
    builds = []
    saves = Saves(root, builds.append)
    saves.watch([str(tmp_path)])
    for name in ("labsheet-abcdefgh", "more.csv"):
        saves.notice(written(tmp_path / name))
    assert builds == [{tmp_path / "more.csv"}]


def test_data_outside_the_course_is_watched_but_not_its_neighbours(root, tmp_path):
    heard = SimpleQueue()
    saves = Saves(root, heard.put)
    files = [tmp_path / "one.csv", tmp_path / "shared/deep/two.csv"]
    for file in files:
        written(file)
    saves.watch([str(files[0]), f"{TREE}{tmp_path / 'shared'}"])
    seen = set()
    try:
        for turn in range(300):  # The watchers take a moment to start.
            for file in (tmp_path / "other.txt", *files):
                written(file, str(turn))
            with suppress(Empty):
                seen |= heard.get(timeout=0.1)
            if seen >= set(files):
                break
    finally:
        saves.close()
    assert seen >= set(files) and tmp_path / "other.txt" not in seen
