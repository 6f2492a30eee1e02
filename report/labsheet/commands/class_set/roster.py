"""Reading a class list, as Moodle, Canvas, Brightspace or Excel exports it."""

import re
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

import labstats
from labsheet.errors import Place, Problem, error, stop_on, suggest
from labsheet.system.fingerprints import digest

MOST_STUDENTS = 5_000

# Headings without case, accents or punctuation, the most lasting kind of id first.
_IDS = (
    "sisuserid orgdefinedid idnumber studentid studentnumber studentno matriculationnumber "
    "matrikelnummer idnummer numerodidentification numeroetudiant numerodeid "
    "numerodeidentificacion registrationnumber id userid sisloginid username anmeldename "
    "nomdutilisateur nombredeusuario login emailaddress email emailadresse adressedecourriel "
    "adresseemail courriel direcciondecorreo direccionemail correoelectronico"
)
_NAMES = (
    "firstname+lastname firstname+surname givenname+familyname forename+surname vorname+nachname "
    "vorname+name prenom+nom prenom+nomdefamille nombre+apellidos nombre+apellido firstname+name "
    "fullname vollstandigername nomcomplet nombrecompleto studentname student name nom nombre "
    "lastname surname firstname"
)
_NOT_STUDENTS = ("pointspossible", "manualposting", "muted", "studenttest", "teststudent")


@dataclass(frozen=True)
class Student:
    id: str
    name: str

    @property
    def key(self) -> str:
        """The same for the spellings of one id."""
        return self.id.casefold().removeprefix("#")

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    @property
    def file_stem(self) -> str:
        """Safe on every system, and different for different ids."""
        safe = _for_file(self.id, 40)
        safe = safe if safe == self.id else f"{safe}-{digest(self.id)[:6]}"
        return f"{safe}_{_for_file(self.name, 50)}".strip("_-")


def read_roster(
    path: Path, id_column: str | None, name_columns: list[str]
) -> tuple[list[Student], str]:
    """The students, and a sentence that says how they were found."""
    file = str(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            table = labstats.read_table(path, as_text=True).fillna("")
    except ValueError as fault:
        raise error(str(fault)) from None
    if len(table) > MOST_STUDENTS:
        raise error(f"A roster holds at most {MOST_STUDENTS:,} students. Split this one.", file)
    columns = {str(name): [_clean(cell) for cell in table[name]] for name in table.columns}
    stop_on(
        Problem(Place(file), f"There is no column `{name}`. {suggest(name, columns)}")
        for name in [id_column, *name_columns]
        if name and name not in columns
    )
    for name in columns:
        if _plain(name) in ("orgdefinedid", "username"):  # Brightspace marks these as text.
            columns[name] = [cell.removeprefix("#") for cell in columns[name]]
    filled = {_plain(name): name for name, cells in columns.items() if any(cells)}
    id_column = id_column or next((filled[key] for key in _IDS.split() if key in filled), None)
    if not id_column:
        headings = ", ".join(f"`{name}`" for name in columns)
        raise error(
            f"No column is headed like an id. Name one of {headings} with --id-column.", file
        )
    usual = (keys for form in _NAMES.split() if set(keys := form.split("+")) <= filled.keys())
    name_columns = name_columns or [filled[key] for key in next(usual, [])]

    by_heading = {_plain(name): cells for name, cells in columns.items()}
    is_canvas = {"student", "id", "section"} <= by_heading.keys()
    logins = by_heading.get("sisloginid")
    students, problems, seen = [], [], dict[str, Student]()
    for row, id_ in enumerate(columns[id_column]):
        student = Student(id_, " ".join(filter(None, (columns[c][row] for c in name_columns))))
        # Canvas adds rows, and a test student. That name may be translated; the login is a hash.
        if (is_canvas or not id_) and _plain(student.name) in _NOT_STUDENTS:
            continue
        if not (id_ or student.name) or (logins and re.fullmatch("[0-9a-f]{40}", logins[row])):
            continue
        if not id_:
            problems.append(f"{student.name} has no `{id_column}`. Fill it in, or use --id-column.")
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", id_):
            problems.append(f"A spreadsheet has cut the id {id_} short. Export the list again.")
        elif (twin := seen.setdefault(student.key, student)) is not student:
            problems.append(f"The id {id_} is there twice: {twin.label} and {student.label}.")
        students.append(student)
    stop_on(Problem(Place(file), message) for message in problems)
    if not students:
        raise error("This roster holds no students.", file)
    names = " and ".join(f"`{name}`" for name in name_columns) or "no column (see --name-column)"
    return (
        students,
        f"Students: {len(students)}, with ids from `{id_column}` and names from {names}.",
    )


def _clean(cell: object) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0-\x1f]", " ", str(cell))).split())


def _plain(heading: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", heading).lower())


def _for_file(text: str, most_bytes: int) -> str:
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else "-" for c in text)
    return re.sub("-+", "-", kept).encode()[:most_bytes].decode(errors="ignore").strip("-")
