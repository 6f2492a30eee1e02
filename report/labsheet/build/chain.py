"""Running the labs side by side, and again where one turns out to need what another writes."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace

from labsheet.errors import CourseError, Place, Problem, stop_on
from labsheet.lab.runner import Lab, Run
from labsheet.system import workers
from labsheet.system.cache import Files


def run_labs(
    labs: Mapping[str, Lab],
    kept: Mapping[str, Run],
    needed: Container[str],
    run: Callable[[Lab], Run],
) -> dict[str, Run]:
    """The runs of the `needed` labs, and of others where those are `kept` or could matter.

    `labs` are in the course's order. Each ends up having seen the others' files as they are.
    """
    runs = dict(kept)
    failed: dict[str, tuple[Files, tuple[Problem, ...]]] = {}

    def attempt(lab: Lab) -> Run | tuple[Problem, ...]:
        try:
            return run(lab)
        except CourseError as fault:
            return fault.problems

    def is_due(name: str) -> bool:
        if name in failed:
            return _offered(name, labs, runs, later=True) != failed[name][0]
        if name in runs:
            return (
                runs[name].share_of(_offered(name, labs, runs, later=True)) != runs[name].supplied
            )
        return name in needed or _could_supply(labs[name], runs, failed, needed)

    for _ in range(2 * len(labs) + 2):
        due = [name for name in labs if is_due(name)]
        # Until every lab has had a turn, it is too soon to say that one lacks another's file.
        due = [name for name in due if name not in runs and name not in failed] or due
        if not due:
            stop_on(p for name, (_, problems) in failed.items() if name in needed for p in problems)
            return {name: runs[name] for name in labs if name in runs}
        # The longest first, as the best guess at the longest run.
        due.sort(key=lambda name: -sum(len(step.text) for step in labs[name].sources.steps))
        tried = [
            replace(labs[n], over=_offered(n, labs, runs, n in runs or n in failed)) for n in due
        ]
        for lab, outcome in zip(tried, workers.each(attempt, tried), strict=True):
            runs.pop(lab.name, None)
            failed.pop(lab.name, None)
            if isinstance(outcome, Run):
                runs[lab.name] = outcome
            else:
                failed[lab.name] = (lab.over, outcome)
    message = (
        f"{' and '.join(f'`{name}`' for name in due)} and other labs each read a file that "
        "another writes, so none can go first. Let one of them read a file of the course instead."
    )
    raise CourseError(Problem(Place(labs[due[0]].sources.files[0]), message))


def _offered(name: str, labs: Mapping[str, Lab], runs: Mapping[str, Run], later: bool) -> Files:
    """The other labs' files: the nearest earlier lab's, or else the nearest later one's."""
    order = list(labs)
    at = order.index(name)
    own = runs[name].made if name in runs else {}
    files: Files = {}
    for other in reversed(order[at + 1 :] if later else []):
        files |= (
            {n: data for n, data in runs[other].made.items() if n not in own}
            if other in runs
            else {}
        )
    for other in order[:at]:
        files |= runs[other].made if other in runs else {}
    return files


def _could_supply(
    lab: Lab, runs: Mapping[str, Run], failed: Mapping[str, object], needed: Container[str]
) -> bool:
    """Of a lab that is neither asked for nor on the site. `check` and `publish` run every one."""
    text = "\n".join(step.text for step in lab.sources.steps)
    read = (
        n
        for name, run in runs.items()
        if name in needed
        for s in run.results.steps
        for n in s.reads
    )
    writes = any(word in text for word in ("open(", "to_", "save", "write", "dump", "connect("))
    return writes and (
        any(name in needed for name in failed) or any(n.rpartition("/")[2] in text for n in read)
    )
