"""`labsheet publish`: build, and push the site to `gh-pages` without undoing an earlier choice."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from labsheet.build.aside import SET_ASIDE, keep_copy
from labsheet.build.assembly import Output
from labsheet.build.pipeline import build
from labsheet.build.request import Request
from labsheet.course.layout import SETTINGS, sheet_named
from labsheet.course.settings import Course, load_course
from labsheet.errors import error
from labsheet.formats.styles import ASSETS
from labsheet.progress import Progress
from labsheet.system.cache import Files

from .history import Commit, commits, others_work
from .record import Record, publisher, setting_marks
from .remote import PAGES, Remote, site_address

DOMAIN = "CNAME"


def publish(
    root: Path, name: str, solutions: str | None, force: bool, progress: Progress
) -> list[str]:
    course, remote = load_course(root), Remote.fetch(root, name)
    history, me = commits(remote.git, remote.tip), publisher(remote.git)
    last = next((commit.record for commit in reversed(history) if commit.record), Record())
    binding = Record() if force or last.publisher == me else last
    _refuse_older_source(remote, binding)
    forced, record = _override(course, solutions, binding)

    output, lines = build(root, Request(solutions=tuple(forced.items())), progress, afresh=True)
    outdated, due = remote.outdated([SETTINGS, *output.inputs]), output.schedule.next_change
    record = replace(
        record,
        publisher=record.publisher or (me if forced or outdated else ""),
        replaces=" ".join(sorted(outdated)),
        next_change=f"{due:%Y-%m-%dT%H:%M:%SZ}" if due else "",
    )
    site = output.site
    if remote.tip and DOMAIN not in site and DOMAIN in remote.git.tree(remote.tip):
        site = {**site, DOMAIN: remote.git.run("show", f"{remote.tip}:{DOMAIN}")}
    with progress.doing(f"Pushing to {name}"):
        lines += _push(root, remote, history, output, site, record)
    lines += _remarks(remote, output, record, sorted(set(outdated.values())))
    if address := site_address(remote.address, site.get(DOMAIN, b"").decode(errors="replace")):
        lines.append(
            f"The site is at {address} once the workflow has deployed {PAGES}, within the hour. "
            "To have it there now, choose Actions → Run workflow."
        )
    return lines


def _refuse_older_source(remote: Remote, last: Record) -> None:
    files = remote.unedited() if last.replaces else {}
    if older := [files[mark] for mark in last.replaces.split() if mark in files]:
        raise error(
            f"Nothing was published, since the site was made from a newer {', '.join(older)} than "
            "this copy of the course has. Commit and push in the folder that last published, or "
            "publish from there again. To replace that site all the same, add --force."
        )


def _override(course: Course, asked: str | None, last: Record) -> tuple[dict[str, str], Record]:
    """What `--solutions` says of each sheet: now, or else when another clone last published."""
    solutions = asked or last.solutions
    marks = setting_marks(course, solutions) if solutions else {}
    marks = {page: mark for page, mark in marks.items() if asked or mark in last.overrules.split()}
    record = Record("", "" if asked else last.publisher, solutions, " ".join(marks.values()))
    return dict.fromkeys(marks, solutions), record if marks else Record()


def _push(
    root: Path, remote: Remote, history: list[Commit], output: Output, site: Files, record: Record
) -> list[str]:
    git, lines = remote.git, []
    parents, removed = others_work(git, history, lambda n, data: _is_hidden(output, n, data))
    if removed and os.environ.get("CI"):
        raise error(
            f"Nothing was published. Someone committed files to {PAGES} that show what is now "
            "hidden, and this machine could not keep them. Run `labsheet publish` on your own "
            f"computer, which moves them to {SET_ASIDE}/."
        )
    for name, data in removed.items():
        place = keep_copy(root, f"{SET_ASIDE}/{PAGES}/{name}", data)
        lines.append(f"A file on {PAGES} could show what is hidden, so it is now {place}.")
    record = replace(record, tree=git.write(git.store(site)))
    tip = history[-1] if history else None
    if tip and tip.ours and (tip.record, tip.parents) == (record, parents):
        return [f"{PAGES} already holds this site."]
    if tip and not tip.ours:
        lines.append(f"What others put on {PAGES} is kept in its history, at {parents[0][:8]}.")
    identity = ["-c", "user.name=labsheet", "-c", "user.email=labsheet@localhost"]
    identity = [] if git.ask("config", "user.email") else identity
    commit = git(
        *identity, "commit-tree", record.tree, *(f"-p{p}" for p in parents), given=record.message()
    )
    branch = f"refs/heads/{PAGES}"
    lease = f"--force-with-lease={branch}:{remote.tip}"
    git("push", "--quiet", "--no-follow-tags", lease, "--", remote.name, f"{commit}:{branch}")
    return [*lines, f"Published {len(site)} files to {PAGES}."]


def _is_hidden(output: Output, name: str, data: bytes) -> bool:
    """By its name too, since the audit does not know last year's wording of a solution."""
    withholding = output.withholding
    named = any(sheet_named(part) in withholding for part in PurePosixPath(name).parts)
    # An edited copy of one of our pages still lists the sheets that were out then.
    unreleased = any(not release.out for release in output.schedule.releases.values())
    lists_them = unreleased and name in output.site and ASSETS.encode() in data
    return named or lists_them or output.gives_away(name, data)


def _remarks(remote: Remote, output: Output, record: Record, edited: list[str]) -> Iterator[str]:
    if record.solutions:
        what = "`solutions:` or one of its files" if record.solutions == "open" else "`solutions:`"
        yield (
            f"`--solutions {record.solutions}` holds for a lab, in the workflow too, until its "
            f"{what} changes, or you publish without it from the folder that gave it."
        )
    if remote.sources and edited:
        yield (
            f"warning: {remote.name} lacks your changes to {', '.join(edited)}. Commit and push "
            "them: until then the workflow publishes nothing, dated releases included."
        )
    if remote.sources:
        yield (
            f"{'warning: ' * bool(output.withholding)}The course's source, with all its solutions, "
            f"is on the same remote, in {', '.join(remote.sources)}. Anyone who can read that "
            "repository can read them, so keep it private."
        )
