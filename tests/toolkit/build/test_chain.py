"""A lab that needs another's file runs after it, whichever comes first in the course."""

import pytest
from courses import Course

from labsheet.build.chain import run_labs
from labsheet.errors import CourseError
from labsheet.system.cache import Cache

WRITER = 'with open("data/clean.txt", "w") as f:\n    f.write(open("data/raw.txt").read() + "!")\n'
READER = 'v = open("data/clean.txt").read()\n'


def chained(tmp_path, one, two):
    course = Course.tiny(tmp_path / "course", one)
    course.add_second_lab()
    course.write("analysis/labs/two.py", two)
    course.write("data/raw.txt", "111")
    cache = Cache(tmp_path / "cache")

    def run(needed=("one", "two")):
        labs, ran = {name: course.lab(name) for name in ("one", "two")}, []
        kept = {name: found for name, lab in labs.items() if (found := lab.cached(cache))}
        runs = run_labs(labs, kept, needed, lambda lab: ran.append(lab.name) or lab.run(cache))
        return {name: run.results.values.get("v") for name, run in runs.items()}, ran

    return course, run


@pytest.mark.parametrize("old_copy", [False, True])
@pytest.mark.parametrize(("writer", "reader"), [("one", "two"), ("two", "one")])
def test_the_reader_follows_the_writer(tmp_path, writer, reader, old_copy):
    course, run = chained(tmp_path, **{writer: WRITER, reader: READER})
    if old_copy:
        course.write("data/clean.txt", "last week's")
    assert run([reader])[0][reader] == "111!"
    assert run()[1] == []
    course.write("data/raw.txt", "222")
    values, ran = run()
    assert values[reader] == "222!" and ran == [writer, reader]
    course.append(f"analysis/labs/{writer}.py", "more = 1\n")
    assert run()[1] == [writer]


def test_two_labs_may_each_keep_a_file_of_one_name(tmp_path):
    script = 'open("scratch.txt", "w").write("{}")\nv = open("scratch.txt").read()\n'
    _, run = chained(tmp_path, script.format("a"), script.format("b"))
    values, ran = run()
    assert values == {"one": "a", "two": "b"} and sorted(ran) == ["one", "two"]


def test_labs_that_feed_each_other_are_refused(tmp_path):
    script = 'open("data/{}.txt", "w").write(open("data/{}.txt").read() + "!")\n'
    course, run = chained(tmp_path, script.format("raw", "clean"), script.format("clean", "raw"))
    course.write("data/clean.txt", "")
    with pytest.raises(CourseError, match="none can go first"):
        run()
