"""Libraries that a lab imports here, and that the course's workflow would not install."""

import re
from collections.abc import Iterator
from importlib import metadata

from labsheet.build.draft import Draft
from labsheet.course.script import modules_imported
from labsheet.errors import Place, Problem
from labsheet.system.fingerprints import libraries, providers

FILE = "requirements.txt"


def unlisted_libraries(draft: Draft) -> Iterator[Problem]:
    if not (draft.course.root / FILE).is_file():
        return
    own = (draft.course.root / FILE).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    ours = [line for line in metadata.requires("labsheet") or () if "extra ==" not in line]
    listed = {_name(line) for line in ["labsheet", *ours, *own]}
    modules = modules_imported(step.source for step in draft.run.results.steps)
    for name, version in providers(modules, libraries()).items():
        if _name(name) not in listed:
            remedy = f"Add the line `{name}=={version}`, or the course will not build elsewhere."
            yield Problem(Place(FILE), f"`{draft.page}` imports {name}. {remedy}")


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
