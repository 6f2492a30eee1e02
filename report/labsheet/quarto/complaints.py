"""What Quarto says of the files that we made for it, put in terms of those the author wrote."""

import re
from collections.abc import Iterator

from labsheet.course.layout import SETTINGS, read_source
from labsheet.course.yaml_text import line_of, load
from labsheet.errors import CourseError, Place, Problem, error

from .manuscript import TEXT, Manuscript
from .project import Project

# A value that fails Quarto's schema. An excerpt follows, with the value's path in most cases.
_INVALID = re.compile(
    r"In file (?P<file>.+)\n\(line (?P<line>\d+)[^)]*\) (?P<fault>(?s:.*?))\n\s*\d+: "
    r"(?P<rest>(?s:.*?))(?=In file |\Z)"
)


def explain(project: Project, batch: list[Manuscript], said: str) -> CourseError:
    if invalid := list(_invalid(project, batch, said)):
        return CourseError(*invalid)
    blamed = [manuscript for manuscript in batch if f"{manuscript.name}.qmd" in said]
    blamed = blamed or (batch if len(batch) == 1 and SETTINGS not in said else [])
    place = Place(blamed[0].file if blamed else SETTINGS)
    if blamed and (found := re.search(r"\.qmd\s+\(line (\d+)", said)):
        place = blamed[0].place_of_line(int(found[1]))
    elif found := re.search(r"reading bibliography file (.+):\s*(?:\(line (\d+))?", said):
        place = Place(found[1], int(found[2]) if found[2] else None)
    elif found := re.search(r"File (.+) not found in resource path", said):
        lines = enumerate(read_source(project.root, SETTINGS).split("\n"), 1)
        places = [Place(SETTINGS, number) for number, line in lines if found[1] in line]
        places += [m.place_of_raw(re.escape(found[1])) for m in batch if found[1] in m.markdown]
        place = places[0] if places else place
    said = TEXT.sub("…", re.sub(r"(?m)^\s*\[\d+/\d+\] .*\n", "", said))
    return error(f"Quarto stopped, and said:\n{said}", *place)


def _invalid(project: Project, batch: list[Manuscript], said: str) -> Iterator[Problem]:
    pages = {f"{manuscript.name}.qmd": manuscript for manuscript in batch}
    for found in _INVALID.finditer(said):
        fault = " ".join(TEXT.sub("…", found["fault"]).split()).rstrip(".")
        advice = re.findall(r"(?m)^\W*(Did you mean.*)", found["rest"])
        message = " ".join([f"Quarto refuses this: {fault}.", *advice])
        if manuscript := pages.get(found["file"]):
            yield Problem(manuscript.place_of_line(int(found["line"])), message)
        elif found["file"] == SETTINGS:
            typed = load(read_source(project.root, SETTINGS), SETTINGS)
            keys = "".join(re.findall(r"in location (.+)\.", found["rest"])[:1]).split(":")
            # An option typed at the top is copied under the format.
            moved = keys[:2] == ["format", "html"] and keys[2:] and keys[2] in typed
            own = line_of(typed, keys) != line_of(typed, keys[:2])
            line = line_of(typed, keys[2:] if moved and not own else keys)
            yield Problem(Place(SETTINGS, line), message)
