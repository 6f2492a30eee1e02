"""The remote: its site, whether the course's source lies there too, and the site's address."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from labsheet.course.layout import SETTINGS
from labsheet.errors import error
from labsheet.system.dependence import DATA
from labsheet.system.inventory import is_writing

from .git import Git
from .record import file_mark

PAGES = "gh-pages"


@dataclass(frozen=True)
class Remote:
    git: Git
    name: str
    address: str
    prefix: str  # Where the course lies in its repository.
    tip: str  # Of gh-pages, if there is one.
    sources: dict[str, str]  # The tips of the branches that hold the course.

    @classmethod
    def fetch(cls, root: Path, name: str) -> "Remote":
        inside = "This course is not in a git repository. Run `git init`, and add a remote."
        git = Git(Path(Git(root)("rev-parse", "--show-toplevel", failure=inside)))
        prefix = Git(root)("rev-parse", "--show-prefix")
        address = git("ls-remote", "--get-url", "--", name)
        if address == name and not re.search(r"[:/\\]", name):
            raise error(f"There is no remote `{name}`. Add it: git remote add {name} ADDRESS")
        listed = re.findall(r"(\w+)\trefs/heads/(.+)", git("ls-remote", "--heads", "--", name))
        tips = {branch: tip for tip, branch in listed}
        if wanted := [
            b for b, tip in tips.items() if b == PAGES or not git.ask("cat-file", "-t", tip)
        ]:
            # A shallow clone would take the oldest commit that it has for the first.
            whole = ["--unshallow"] * (git("rev-parse", "--is-shallow-repository") == "true")
            quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", *whole]
            git("fetch", *quietly, "--", name, *(f"refs/heads/{branch}" for branch in wanted))
        tip = tips.pop(PAGES, "")
        sources = {
            branch: source
            for branch, source in tips.items()
            if "labsheet" in (git.ask("show", f"{source}:{prefix}{SETTINGS}") or "")
        }
        return cls(git, name, address, prefix, tip, sources)

    def outdated(self, used: Iterable[str]) -> dict[str, str]:
        """Marks of the versions of `used` that this folder has edited since they were pushed."""
        followed = [tip for branch, tip in self.sources.items() if branch in ("main", "master")]
        bases = [
            self.git.ask("merge-base", "HEAD", tip) for tip in followed or self.sources.values()
        ]
        marks, wanted = {}, set(used)
        for commit in filter(None, {*bases, self.git.ask("rev-parse", "-q", "--verify", "HEAD")}):
            for mark, name in self._files(commit, edited=True).items():
                if name in wanted or (DATA in wanted and not is_writing(name)):
                    marks[mark] = name
        return marks

    def unedited(self) -> dict[str, str]:
        """Marks of this folder's files that are as they were committed."""
        head = self.git.ask("rev-parse", "-q", "--verify", "HEAD")
        return self._files(head, edited=False) if head else {}

    def _files(self, commit: str, edited: bool) -> dict[str, str]:
        listed = self.git("diff", "--name-only", "--no-renames", "-z", commit, "--")
        changed = set(listed.split("\0"))
        return {
            file_mark(name, entry.blob): name.removeprefix(self.prefix)
            for name, entry in self.git.tree(commit).items()
            if name.startswith(self.prefix) and (name in changed) == edited
        }


def site_address(remote: str, domain: str) -> str | None:
    """Where GitHub Pages serves the site, if the remote is GitHub's."""
    found = re.search(r"github\.com(?::\d+/|[:/]+)([\w-]+)/([\w.-]+?)(?:\.git)?/?$", remote, re.I)
    if not found:
        return None
    host = f"{found[1].lower()}.github.io"
    if (domain := domain.strip()) or found[2].lower() == host:
        return f"https://{domain or host}/"
    return f"https://{host}/{found[2]}/"
