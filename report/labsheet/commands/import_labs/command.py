"""A copy of each file with what it uses, an entry for it, and a report. All of them, or none."""

from pathlib import Path

from labsheet.commands.scaffold.entries import check_free, with_labs, write_with_settings
from labsheet.commands.scaffold.files import refuse_existing
from labsheet.course.layout import SETTINGS
from labsheet.course.onefile.lab import read_one_file
from labsheet.course.settings import load_course
from labsheet.errors import CourseError, Problem, error, stop_on

from .arrival import Found, arrivals, found_at, name_for
from .report import report


def import_labs(root: Path, files: list[Path], name: str | None) -> list[str]:
    if name is not None and len(files) > 1:
        raise error("--name names one lab. Import the files one at a time, or leave it out.")
    course = load_course(root)
    found: dict[str, Found] = {}
    problems: list[Problem] = []
    for file in dict.fromkeys(files):
        try:
            if (lab := name_for(file) if name is None else name) in found:
                remedy = "Import this one alone, with --name."
                raise error(f"Another of these files would be called `{lab}`. {remedy}", str(file))
            check_free(course, lab, "Give another with --name.")
            found[lab] = found_at(course, file, lab)
        except CourseError as fault:
            problems += fault.problems
    stop_on(problems)
    arriving = arrivals(course, list(found.values()))
    copies = {home: content for one in arriving for home, content in one.copies.items()}
    refuse_existing(root, copies, "Move it away, or give the lab another name with --name.")
    settings = with_labs(course.source, {one.name: one.entry for one in arriving})
    write_with_settings(root, copies, settings)

    # The report is of the files as a build reads them: in the course, and beside one another.
    course = load_course(root)
    labs = (
        (one, read_one_file(course, one.file, course.settings.labs[one.name].title, one.saves))
        for one in arriving
    )
    return [
        *(line for one, lab in labs for line in report(one, lab)),
        "From now on, edit and run the files named above, in your usual tool. Saved outputs are",
        "not used: a build runs each lab afresh, and lists the figures that have no alt text.",
        f"Solutions are hidden until you open them in {SETTINGS}. Next: `labsheet preview`.",
    ]
