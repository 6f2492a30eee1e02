"""Pushing the site to `gh-pages`, with git's plumbing so that no checkout is touched."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from labsheet.build.pipeline import build
from labsheet.build.request import Request
from labsheet.errors import error
from labsheet.progress import Progress
from labsheet.system.cache import Files, write_tree

BRANCH = "refs/heads/gh-pages"
MESSAGE = "Publish the site\n\nMade by labsheet, which replaces this commit when it next publishes."


def publish(root: Path, remote: str, solutions: str | None, progress: Progress) -> list[str]:
    inside = "This course is not in a git repository. Run `git init`, and add a remote."
    top = Path(_git(root, "rev-parse", "--show-toplevel", failure=inside))
    address = _git(top, "ls-remote", "--get-url", "--", remote)
    if address == remote and not re.search(r"[:/\\]", remote):
        raise error(f"There is no remote `{remote}`. Add it: git remote add {remote} ADDRESS")
    output, lines = build(root, Request(solutions=solutions), progress)
    with progress.doing(f"Pushing to {remote}"):
        lines += _push(top, remote, output.site)
    if found := re.search(r"github\.com[:/]([\w-]+)/([\w.-]+?)(?:\.git)?/?$", address):
        lines.append(
            f"Once Settings → Pages serves the gh-pages branch, the site is at "
            f"https://{found[1].lower()}.github.io/{found[2]}/"
        )
    return lines


def _push(top: Path, remote: str, site: Files) -> list[str]:
    tip = _git(top, "ls-remote", "--", remote, BRANCH).partition("\t")[0]
    parents, lines = [], []
    if tip:
        _git(top, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, BRANCH)
        if "CNAME" not in site and _git(top, "ls-tree", tip, "CNAME"):  # The site's own domain.
            site = {**site, "CNAME": _git(top, "show", f"{tip}:CNAME").encode()}
        # Our last commit is replaced, or its history would keep solutions that are hidden again.
        # Anyone else's work stays, beneath ours.
        if _git(top, "log", "-1", "--format=%B", tip) == MESSAGE:
            parents = re.findall(r"(?m)^parent (\w+)", _git(top, "cat-file", "commit", tip))
        else:
            parents = [tip]
            lines.append(f"What gh-pages held before is kept in its history, at {tip[:8]}.")
    tree = _tree(top, site)
    if tip and tree == _git(top, "rev-parse", f"{tip}^{{tree}}"):
        return ["gh-pages already holds this site."]
    identity = ["-c", "user.name=labsheet", "-c", "user.email=labsheet@localhost"]
    identity = [] if _git(top, "config", "--default=", "user.email") else identity
    commit = _git(top, *identity, "commit-tree", tree, *(f"-p{p}" for p in parents), "-m", MESSAGE)
    lease = f"--force-with-lease={BRANCH}:{tip}"
    _git(top, "push", "--quiet", "--no-follow-tags", lease, "--", remote, f"{commit}:{BRANCH}")
    return [*lines, f"Published {len(site)} files to gh-pages."]


def _tree(top: Path, site: Files) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder, index = Path(scratch, "site"), {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        write_tree(folder, site)
        paths = "".join(f"{folder / name}\n" for name in site)
        blobs = _git(top, "hash-object", "-w", "--no-filters", "--stdin-paths", given=paths).split()
        entries = "".join(
            f"100644 {blob}\t{name}\0" for blob, name in zip(blobs, site, strict=True)
        )
        _git(top, "update-index", "-z", "--add", "--index-info", given=entries, env=index)
        return _git(top, "write-tree", env=index)


def _git(
    folder: Path, *words: str, given: str = "", env: dict[str, str] | None = None, failure: str = ""
) -> str:
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=folder,
            input=given.encode(),
            env=os.environ | (env or {}),
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise error("Publishing needs git. Install it, or copy _site/ to any web host.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise error(failure or f"Nothing was published. git said:\n{said}")
    return done.stdout.decode(errors="replace").strip()
