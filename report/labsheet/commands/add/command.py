"""`labsheet add`: a script, a template and an entry in `_quarto.yml`."""

import re
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from itertools import chain, count
from pathlib import Path

from labsheet.commands.scaffold.entries import check_free, with_labs, write_with_settings
from labsheet.commands.scaffold.files import filled, refuse_existing
from labsheet.course.layout import SETTINGS, script_file, template_file
from labsheet.course.settings import Course, load_course
from labsheet.errors import error
from labsheet.system.fingerprints import bytes_state, path_state


def add_lab(
    root: Path,
    name: str,
    *,
    title: str | None,
    data: Path | None,
    response: str | None,
    event: str | None,
    predictors: list[str],
    categories: list[str],
    numbers: list[str],
    reading: Mapping[str, object] | None = None,
) -> list[str]:
    """Write the lab, and return what to tell its author. `reading` is `read_table`'s options."""
    course = load_course(root)
    _check_free(course, name)
    script, template = script_file(name), template_file(name)
    refuse_existing(root, [script, template], "Choose another name for the lab.")
    options = {key: value for key, value in (reading or {}).items() if value not in (None, [])}
    files: dict[str, str | bytes]
    entry: dict[str, object]
    notes: list[str] = []
    if data is None:
        if response or event or predictors or categories or numbers or options:
            raise error("These options describe a table, so give its file too: --data FILE.")
        files = {script: filled("blank/script.py"), template: filled("blank/worksheet.jinja")}
        entry = {"title": title or re.sub("[-_]", " ", name).capitalize()}
    else:
        # Here, so that only a lab on data pays for pandas.
        from .extract import extract
        from .planning import plan_lab
        from .table import read
        from .wishes import Wishes

        if isinstance(marks := options.get("missing"), list):
            options["missing"] = list(dict.fromkeys(["NA", "#N/A", *marks]))
        table, warnings = read(data, options)
        chosen = plan_lab(table, Wishes.of(table, response, event, predictors, categories, numbers))
        file = extract(table, [chosen.response, *chosen.predictors])
        # Planned again on what the script will read, whose types are a CSV file's.
        plan = plan_lab(file.table, chosen.wishes)
        for reason, names in chosen.left_out.items():
            plan.left_out[reason] += names
        place = _place_for(root, name, data.stem, file.content)
        values = {"plan": plan, "place": place, "file": file}
        files = {
            script: filled(f"{plan.kind}/script.py", **values),
            template: filled(f"{plan.kind}/worksheet.jinja", **values),
            **({} if (root / place).exists() else {place: file.content}),
        }
        entry = {"title": title or f"Predicting {plan.response}", **plan.settings}
        notes = [*warnings, *filled("common/notes.txt", **values).splitlines(), ""]
    # Read again: a long table takes long enough for the settings to be edited meanwhile.
    write_with_settings(root, files, with_labs(load_course(root).source, {name: entry}))
    return [
        *notes,
        f"Added the lab `{name}` to {SETTINGS}, and wrote:",
        *(f"  {file}" for file in files),
        "They are yours to edit. See the lab with `labsheet preview`, and record it with",
        f"`labsheet check --update`. Its solutions are hidden until you open them in {SETTINGS}.",
    ]


def _check_free(course: Course, name: str) -> None:
    check_free(course, name, "Choose another name.")
    # A script's folder comes first on Python's path. Nothing imports Python's own `test`.
    module = find_spec(name) if name != "test" else None
    if name in sys.stdlib_module_names or (module and module.origin):
        raise error(
            f"A script called {name}.py would hide Python's module `{name}` from every lab. "
            f"Choose another name, such as `{name}-lab`."
        )


def _place_for(root: Path, lab: str, stem: str, content: bytes) -> str:
    """Where the course keeps the lab's table: a free name in data/, or a file with these bytes."""
    stems = chain([stem, f"{lab}-{stem}"], (f"{lab}-{stem}-{n}" for n in count(2)))
    places = (f"data/{name}.csv" for name in stems)
    return next(p for p in places if path_state(root / p) in ("absent", bytes_state(content)))
