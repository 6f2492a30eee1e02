"""The `labsheet` command. Each command imports its own work, so that `--help` is instant."""

import atexit
import gc
import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from labsheet.build.request import Request
from labsheet.course.layout import INSTRUCTOR, find_course
from labsheet.system import interruption

from .errors import CourseError
from .progress import Progress

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Labs = Annotated[
    list[str] | None, Argument(metavar="[LAB]...", help="The labs; all if none is named.")
]
Solutions = Annotated[
    Literal["open", "hidden"] | None,
    Option(help="Open or hide every solution, whatever _quarto.yml says."),
]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"labsheet {version('labsheet')}")
        raise typer.Exit


@app.callback()
def labsheet(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn an analysis into course handouts that cannot disagree with it.

    \b
    From the notebooks you have to a published site:
      labsheet new my-course
      cd my-course
      labsheet import ../week1.ipynb ../week2.qmd
      labsheet preview
      labsheet publish
    """


@app.command()
def build(
    labs: Labs = None,
    to: Annotated[
        Literal["html", "pdf"] | None,
        Option(help="Only the pages, or only the pages and their PDFs."),
    ] = None,
    solutions: Solutions = None,
) -> None:
    """Build the site, the PDFs and the notebooks.

    Students' files go to _site/, and the solutions and results to _instructor/. Only what changed
    is made again. What was not asked for is kept if it is up to date, and left out if it is not.

    \b
    Examples:
      labsheet build
      labsheet build weekly --to html
      labsheet build --solutions hidden
    """
    from labsheet.build.stamp import standing_report

    root, request = find_course(Path.cwd()), Request(tuple(labs or ()), to, solutions)
    if (lines := standing_report(root, request)) is not None:
        _say([*lines, "_site/ is up to date."])
    else:
        _launch_workers()
        from labsheet.build.pipeline import build

        _say([*build(root, request, Progress())[1], "Built _site/index.html."])


@app.command(hidden=True)
def after_quarto() -> None:
    """Quarto's post-render script, through which plain `quarto render` builds the course."""
    from labsheet.build.swap import restore_site

    restore_site(find_course(Path.cwd()))
    build()


@app.command()
def preview(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes 4848, or any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the site in a browser.")] = True,
    solutions: Solutions = None,
) -> None:
    """Show the site on this computer, and refresh it whenever a file is saved.

    You see every solution; a switch on the page shows what students get today, and
    --solutions starts there. A mistake is shown on the page. _site/ is not touched.
    Stop with Ctrl-C.

    \b
    Examples:
      labsheet preview
      labsheet preview --solutions hidden --port 8000 --no-browser
    """
    _launch_workers()
    from labsheet.commands.preview.command import preview

    preview(find_course(Path.cwd()), port, browser, solutions)


@app.command()
def check(
    labs: Labs = None,
    update: Annotated[bool, Option("--update", help="Record the course as it is now.")] = False,
    unwatch: Annotated[
        list[str] | None,
        Option(metavar="NUMBER", help="A typed number that agreed with a result by chance."),
    ] = None,
) -> None:
    """Compare the results, text and figures with those recorded in snapshots/.

    Exits with 1 and lists the differences if there are any.

    \b
    Examples:
      labsheet check --update
      labsheet check
    """
    _launch_workers()
    from labsheet.commands.check.command import check

    _say(check(find_course(Path.cwd()), labs or [], update, unwatch or [], Progress()))


@app.command()
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="The course's folder.")],
    empty: Annotated[bool, Option("--empty", help="Leave out the three labs.")] = False,
) -> None:
    """Start a course that holds three labs on classification.

    It never overwrites a file.

    \b
    Examples:
      labsheet new "Statistics 2"
      labsheet new regression --empty
    """
    from labsheet.commands.new.command import new_course

    _say(new_course(folder, empty))


@app.command("import")
def import_(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Notebooks, .qmd files or `# %%` scripts.")
    ],
    name: Annotated[
        str | None, Option(help="Names the lab and its address; by default, the file does.")
    ] = None,
) -> None:
    """Bring in the labs that you already have, with their data and pictures.

    Each stays one file, which you go on editing and running in your usual tool. The report says
    what was taken for a solution, and what is left to do.

    \b
    Examples:
      labsheet import ~/teaching/week*.ipynb
      labsheet import "Lab 3 (final).qmd" --name anova
    """
    from labsheet.commands.import_labs.command import import_labs

    _say(import_labs(find_course(Path.cwd()), files, name))


@app.command()
def add(
    name: Annotated[str, Argument(metavar="NAME", help="Names the lab's files and its address.")],
    data: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table: text, workbook, R, SPSS, Stata, Parquet."),
    ] = None,
    response: Annotated[
        str | None, Option(metavar="COLUMN", help="The column to predict: a number or a class.")
    ] = None,
    event: Annotated[
        str | None, Option(metavar="VALUE", help="Of two classes, the one to model.")
    ] = None,
    predictor: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use only these columns. Repeatable.")
    ] = None,
    category: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Numbers that are codes. Repeatable.")
    ] = None,
    number: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Treat as numbers. Repeatable.")
    ] = None,
    title: Annotated[str | None, Option(help="The worksheet's title.")] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The workbook's sheet, or the rda's table.")
    ] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Marks a missing value. Repeatable.")
    ] = None,
    text: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read as text. Repeatable.")
    ] = None,
    header: Annotated[
        int | None, Option(metavar="LINE", help="The line of the column names; 0 for none.")
    ] = None,
    skip: Annotated[
        list[int] | None, Option(metavar="LINE", help="A line to leave out. Repeatable.")
    ] = None,
    separator: Annotated[
        str | None, Option(metavar="MARK", help="The character between cells.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    dayfirst: Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read 01/02/2024.")
    ] = None,
    last_year: Annotated[
        int | None, Option(metavar="YEAR", help="The latest year that two digits may mean.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text encoding, such as cp1252.")
    ] = None,
) -> None:
    """Add a small lab to start from, or a finished one on your own data.

    \b
    Examples:
      labsheet add regression --title "Simple linear regression"
      labsheet add loans --data loans.xlsx --response default
      labsheet add wine --data wine.csv --response quality --number quality
      labsheet add heart --data heart.csv --response chd --event yes --category ward
    """
    from labsheet.commands.add.command import add_lab

    lines = add_lab(
        find_course(Path.cwd()),
        name,
        title=title,
        data=data,
        response=response,
        event=event,
        predictors=predictor or [],
        categories=category or [],
        numbers=number or [],
        reading={
            "sheet": sheet,
            "missing": missing,
            "text": text,
            "header": header,
            "skip": skip,
            "separator": separator,
            "decimal": decimal,
            "dayfirst": dayfirst,
            "last_year": last_year,
            "encoding": encoding,
        },
    )
    _say(lines)


@app.command()
def class_set(
    lab: Annotated[str, Argument(metavar="LAB", help="The lab to make versions of.")],
    roster: Annotated[
        Path, Option(metavar="FILE", help="The class list, from Moodle, Canvas or Excel.")
    ],
    with_solutions: Annotated[
        bool, Option("--with-solutions", help="Also print each student's solutions.")
    ] = False,
    new_versions: Annotated[
        bool, Option("--new-versions", help="Replace these students' versions; keep the old key.")
    ] = False,
    id_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The students' ids, if not found by its name.")
    ] = None,
    name_column: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Their names, likewise. Repeatable.")
    ] = None,
) -> None:
    """Give each student a version of a lab, and make the answer key.

    Everything goes to _instructor/class-sets/LAB/. Run it again after an interruption, for a late
    enrolment or for another group: no version changes or leaves the key, even if the lab is edited.

    \b
    Examples:
      labsheet class-set weekly --roster participants.csv
      labsheet class-set credit --roster class.xlsx --id-column Matric --with-solutions
    """
    _launch_workers()
    from labsheet.commands.class_set.command import class_set
    from labsheet.commands.class_set.roster import read_roster

    root = find_course(Path.cwd())
    students, found = read_roster(roster, id_column, name_column or [])
    _say([found])
    if root in (folders := roster.resolve().parents) and root / INSTRUCTOR not in folders:
        _say([f"warning: git could commit the students' names. Keep {roster} in {INSTRUCTOR}/."])
    _say(class_set(root, lab, students, with_solutions, new_versions, Progress()))


@app.command()
def export(
    to: Annotated[
        Literal["docx", "book"], Option(help="A Word file of each lab, or one PDF of them all.")
    ],
    labs: Annotated[
        list[str] | None,
        Argument(metavar="[LAB]...", help="The labs; the released ones if none is named."),
    ] = None,
) -> None:
    """Make Word files of the labs, or one book.

    Each comes in the students' edition and with the solutions, in _instructor/export/.

    \b
    Examples:
      labsheet export weekly --to docx
      labsheet export --to book
    """
    _launch_workers()
    from labsheet.commands.export import export

    _say(export(find_course(Path.cwd()), labs or [], to, Progress()))


@app.command()
def mark(
    lab: Annotated[str, Argument(metavar="LAB", help="The lab that was handed in.")],
    submissions: Annotated[
        list[Path],
        Argument(metavar="SUBMISSIONS...", help="A folder, or the zip from Moodle or Canvas."),
    ],
    gradebook: Annotated[
        Path | None, Option(metavar="FILE", help="The CSV from Moodle or Canvas, to fill in.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The gradebook's column, if it is not found.")
    ] = None,
) -> None:
    """Mark the answers recorded in students' notebooks. No student's code is run.

    Everything goes to _instructor/marks/LAB/. Type marks and comments into marks.xlsx, and run it
    again to bring the totals, the feedback and the gradebook up to date.

    \b
    Examples:
      labsheet mark weekly ~/Downloads/submissions.zip
      labsheet mark weekly on-time.zip late/ --gradebook grades.csv
    """
    from labsheet.commands.mark.command import mark

    _say(mark(find_course(Path.cwd()), lab, submissions, gradebook, column, Progress()))


@app.command()
def publish(
    remote: Annotated[str, Option(help="The git remote, by name or address.")] = "origin",
    solutions: Solutions = None,
    force: Annotated[
        bool, Option("--force", help="Drop what was chosen when another folder last published.")
    ] = False,
) -> None:
    """Build and audit the course, then push _site/ to the gh-pages branch.

    Your working tree and other branches are not touched. The workflow keeps to --solutions, and
    never puts back an older source than you published.

    \b
    Examples:
      labsheet publish
      labsheet publish --remote university --solutions hidden
    """
    _launch_workers()
    from labsheet.commands.publish.command import publish

    _say(publish(find_course(Path.cwd()), remote, solutions, force, Progress()))


def _launch_workers() -> None:
    """Their libraries take longest to import, so that starts before the command's own imports."""
    from labsheet.system import pango, server

    if server.FORKS and pango.is_at_hand():  # The server must know from its start where Pango is.
        server.launch_server(pango.environment())


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr if line.startswith("warning:") else sys.stdout, flush=True)


def main() -> None:
    gc.set_threshold(50_000)  # Most of a command's objects come from imports, and stay.
    atexit.register(gc.freeze)  # Or Python would look through them all once more as it ends.
    for stream in (sys.stdout, sys.stderr):  # A name must not stop a command in a legacy console.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with interruption.handled():
            app(prog_name="labsheet")
    except CourseError as fault:
        sys.exit("\n" + "\n\n".join(f"error: {problem}" for problem in fault.problems))
    except OSError as fault:
        file, remedy = fault.filename, "Mend that"
        if getattr(fault, "winerror", 0) in (5, 32):  # Windows replaces nothing that is open.
            file = file if Path(file or "").exists() else fault.filename2
            remedy = "If it is open in another program, or a file in it is, close that"
        place = f"{file}: " if file else ""
        sys.exit(f"error: {place}{fault.strerror or fault}. {remedy} and run the command again.")
