"""What stays beneath a new site on `gh-pages`: other people's commits, less all that is hidden."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from labsheet.system.cache import Files

from .git import Git, Tree
from .record import Record


@dataclass(frozen=True)
class Commit:
    id: str
    parents: list[str]
    record: Record | None  # If labsheet made it, or someone amended one that labsheet made.
    ours: bool


def commits(git: Git, tip: str) -> list[Commit]:
    """Each after its parents."""
    order = ["--reverse", "--topo-order", "--no-commit-header", "--format=%H %T %P%n%B%x00"]
    found = []
    for entry in git("rev-list", *order, tip).split("\0")[:-1] if tip else ():
        head, _, message = entry.lstrip().partition("\n")
        id_, tree, *parents = head.split()
        record = Record.read(message)
        found.append(Commit(id_, parents, record, record is not None and record.tree in ("", tree)))
    return found


def others_work(
    git: Git, history: list[Commit], is_hidden: Callable[[str, bytes], bool]
) -> tuple[list[str], Files]:
    """The parents for the new commit, and the files of others that had to leave the history.

    Our own commits go, and so do their files from the commits that others made on top of them.
    """
    made: set[tuple[str, str]] = set()
    removed: Files = {}

    @cache
    def content_if_hidden(name: str, blob: str) -> bytes | None:
        return data if is_hidden(name, data := git.run("cat-file", "blob", blob)) else None

    def cleaned(commit: Commit) -> Tree:
        kept = {}
        for name, entry in git.tree(commit.id).items():
            if (name, entry.blob) in made:
                continue
            submodule = entry.mode == "160000"
            if submodule or (data := content_if_hidden(name, entry.blob)) is None:
                kept[name] = entry
            elif not any(n.endswith(f"/{name}") and d == data for n, d in removed.items()):
                removed[f"{commit.id[:8]}/{name}"] = data
        return kept

    stands_for: dict[str, list[str]] = {}
    parents: list[str] = []
    for commit in history:
        parents = list(dict.fromkeys(new for old in commit.parents for new in stands_for[old]))
        # An amended commit's first tree is here only if this clone published it.
        if commit.record and git.ask("cat-file", "-t", tree := commit.record.tree or commit.id):
            made |= {(name, entry.blob) for name, entry in git.tree(tree).items()}
        if not commit.ours:
            head, _, message = git.run("cat-file", "commit", commit.id).partition(b"\n\n")
            if commit.record or is_hidden("", message):
                removed |= {} if commit.record else {f"{commit.id[:8]}.txt": message}
                message = b"Change the site\n"
            parents = [_rewritten(git, head, git.write(cleaned(commit)), parents, message)]
        stands_for[commit.id] = parents
    return parents, removed


def _rewritten(git: Git, head: bytes, tree: str, parents: list[str], message: bytes) -> str:
    """With its author and dates. A commit in which nothing changes stays the same commit."""
    links = "".join([f"tree {tree}\n", *(f"parent {parent}\n" for parent in parents)]).encode()
    if not head.startswith(links + b"author "):  # Its signature would no longer hold.
        head = links + b"\n".join(re.findall(rb"(?m)^(?:author|committer|encoding) .*", head))
    raw = head + b"\n\n" + message
    return git.run("hash-object", "-w", "-t", "commit", "--stdin", given=raw).decode().strip()
