"""What students get at a given moment."""

import time
from datetime import datetime

import pytest
import tzlocal

from labsheet.commands.add.command import add_lab
from labsheet.commands.new.command import new_course
from labsheet.course.language import ENGLISH
from labsheet.course.release import schedule
from labsheet.course.settings import load_course

NOON = "2027-03-15 12:00Z"


def at(root, ours, now=NOON, override=None):
    (root / "_quarto.yml").write_text(f"labsheet: {{{ours}}}")
    return schedule(load_course(root), override, datetime.fromisoformat(now))


@pytest.fixture
def machine(monkeypatch):
    """Sets the zone of the machine."""

    def move(zone):
        monkeypatch.setenv("TZ", zone)
        monkeypatch.delenv("CI", raising=False)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("lab", "course", "override", "said"),
    [
        ("", "", None, "solutions hidden"),
        ("", "solutions: open", None, "solutions open"),
        ("solutions: open", "solutions: hidden", None, "solutions open"),
        ("solutions: 2027-03-15", "", None, "solutions open"),
        ("solutions: '2027-03-16'", "", None, "solutions hidden until 2027-03-16"),
        ("solutions: 2027-03-15 13:00", "", None, "solutions open"),
        ("solutions: 2027-03-15T13:01:00", "", None, "solutions hidden until 2027-03-15 13:01 CET"),
        ("release: 2027-03-15 9:00-05:00", "", None, "not released until 2027-03-15 15:00 CET"),
        ("solutions: hidden, open: mean", "", None, "solutions hidden, except mean"),
        ("solutions: hidden", "", "open", "solutions open"),
        ("solutions: open, open: [mean]", "", "hidden", "solutions hidden"),
        ("solutions: open", "", (("one", "hidden"),), "solutions hidden"),
        ("solutions: open", "", (("other", "hidden"),), "solutions open"),
        ("release: never", "", "open", "not released"),
        ("release: 2027-03-16, solutions: open", "", None, "not released until 2027-03-16"),
        ("release: 2027-03-15", "", None, "solutions hidden"),
    ],
)  # fmt: skip
def test_what_is_out_at_noon(tmp_path, lab, course, override, said):
    ours = f"time-zone: Europe/Paris, labs: {{one: {{{lab}}}}}, {course}"
    assert str(at(tmp_path, ours, override=override).releases["one"]) == said


@pytest.mark.parametrize("zone", ["Etc/GMT-12", "UTC", "Etc/GMT+12"])
def test_a_day_starts_at_the_courses_midnight_on_every_machine(tmp_path, machine, zone):
    machine(zone)
    ours = "time-zone: America/Los_Angeles, solutions: 2027-03-15, labs: {one: }"
    before = at(tmp_path, ours, "2027-03-15 06:59Z")  # The clocks went forward the day before.
    assert not before.releases["one"].all_open
    assert before.next_change == datetime.fromisoformat("2027-03-15 07:00Z")
    after = at(tmp_path, ours, "2027-03-15 07:00Z")
    assert after.releases["one"].all_open and after.next_change is None


def test_with_no_zone_a_build_server_is_never_early(tmp_path, machine, monkeypatch):
    machine("Etc/GMT-12")
    ours = "solutions: 2027-03-16, labs: {one: }"
    assert at(tmp_path, ours).releases["one"].all_open
    monkeypatch.setenv("CI", "true")
    assert at(tmp_path, ours).next_change == datetime.fromisoformat("2027-03-16 12:00Z")


def test_the_next_change_is_the_first_of_any_kind(tmp_path):
    labs = "a: {solutions: 2027-04-01 9:30}, b: {release: 2027-03-20}, c: {release: 2020-01-01}"
    plan = at(tmp_path, f"time-zone: UTC, labs: {{{labs}}}")
    assert plan.next_change == datetime.fromisoformat("2027-03-20 00:00Z")
    assert plan.releases["a"].notice(ENGLISH) == "Solutions open on 1 April 2027 at 09:30 UTC."


def test_a_new_course_has_its_zone_and_only_the_three_labs_open(tmp_path, machine):
    machine("Pacific/Auckland")
    tzlocal.reload_localzone()
    new_course(tmp_path, empty=False)
    settings = tmp_path / "_quarto.yml"
    settings.write_text(
        settings.read_text().replace("\n  solutions: hidden", "\n  solutions: open")
    )
    lists = {"predictors": [], "categories": [], "numbers": []}
    add_lab(tmp_path, "exam", title=None, data=None, response=None, event=None, **lists)
    course = load_course(tmp_path)
    assert (course.settings.time_zone, course.settings.solutions) == ("Pacific/Auckland", "open")
    releases = schedule(course, None, datetime.fromisoformat(NOON)).releases
    opened = [lab for lab in course.settings.labs if releases[lab].all_open]
    assert opened == ["weekly", "smarket", "credit"]
