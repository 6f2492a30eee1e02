"""The first cell of a notebook that may be opened without its pack, as in Colab."""

import inspect
import json
import posixpath
import re
from collections.abc import Iterable

from .answer_cells import given_digest
from .sheet import Sheet

MOST_NAMED = 12  # Files whose presence shows that the pack is there.

# Collapsed to its first line in JupyterLab, and in Colab.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def with_fetching(book: bytes, sheet: Sheet, files: Iterable[str], libraries: list[str]) -> bytes:
    """`files` are named as in the pack. A student's own version must not get the common pack."""
    if sheet.student or not sheet.site_url:
        return book
    lab, folder, say = sheet.worksheet.name, sheet.kit.folder, sheet.language.say
    names = sorted(posixpath.relpath(f"/{name}", f"/{folder}") for name in files)
    address = f"{sheet.site_url.rstrip('/')}/{lab}.zip"
    # A lab that reads from above its own folder gets a tree of its own, and works within that.
    tree = f"{lab}-pack" if any(name.startswith("../") for name in names) else ""
    arguments = {
        "address": address,
        "needed": names[:: len(names) // MOST_NAMED + 1],
        "tree": tree,
        "folder": folder,
        "skip": ["README.txt", "requirements.txt", f"{folder}{lab}.ipynb"],
        "libraries": [re.split("[^\\w.-]", line)[0] for line in libraries if line != "jupyterlab"],
        "words": {n: say(f"fetch-{n}") for n in ("done", "failed", "kept", "install")},
    }
    lines = [f"# {say('fetch-cell')}", inspect.getsource(_fetch_pack), "", "_fetch_pack("]
    lines += [*(f"    {name}={value!r}," for name, value in arguments.items()), ")"]
    source = "\n".join(lines).splitlines(keepends=True)
    facts = _FOLDED | {"labsheet": {"question": "", "given": given_digest("".join(source))}}
    cell = {"cell_type": "code", "id": "fetch", "metadata": facts, "source": source}
    notebook = json.loads(book)
    notebook["cells"].insert(0, cell | {"execution_count": None, "outputs": []})
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()


# Runs in the student's notebook. It has no comments, which would be in English for everyone.
def _fetch_pack(
    address: str,
    needed: "list[str]",
    tree: str,
    folder: str,
    skip: "list[str]",
    libraries: "list[str]",
    words: "dict[str, str]",
) -> None:
    import importlib.metadata
    import io
    import os
    import sys
    from http.client import HTTPException
    from pathlib import Path
    from urllib.request import Request, urlopen
    from zipfile import BadZipFile, ZipFile

    if all(Path(name).exists() for name in needed):
        return
    home = Path(tree, folder).resolve() if tree else Path.cwd()
    if not all((home / name).exists() for name in needed):
        try:
            with urlopen(Request(address, headers={"User-Agent": "labsheet"}), timeout=60) as reply:
                pack = ZipFile(io.BytesIO(reply.read()))
        except (OSError, HTTPException, BadZipFile) as fault:
            raise RuntimeError(f"{words['failed']}\n{address}\n{fault}") from None
        for member in pack.infolist():
            name = member.filename if tree else member.filename.removeprefix(folder)
            path = Path(tree, name)
            if member.filename in skip or not name:
                continue
            if not os.path.lexists(path):
                member.filename = name
                pack.extract(member, tree or ".")
            elif path.is_file() and path.read_bytes() != pack.read(member):
                print(words["kept"], path)
        print(words["done"], home)
    os.chdir(home)
    sys.path.insert(0, str(home))
    importlib.invalidate_caches()
    if missing := [n for n in libraries if not list(importlib.metadata.distributions(name=n))]:
        print(words["install"], "%pip install", *missing)
