"""Everything that one format makes of one page, and the work of making it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace

from labsheet.formats.sheet import Made, Outline, Sheet
from labsheet.formats.table import FORMATS, WEB, Format
from labsheet.progress import Progress
from labsheet.quarto import markup
from labsheet.quarto.renderer import Rendered
from labsheet.system import workers
from labsheet.system.cache import Cache, Files
from labsheet.worksheet.model import Worksheet

from .audit import Traces, public_code, traces_of
from .draft import MADE, Draft
from .written import Written

MADE_FILES = "made"  # In the instructor's folder: the files that each lab wrote.

Order = tuple[str, Format]  # A page's name, and a format to make of it.


@dataclass(frozen=True)
class Handout:
    site: Files
    instructor: Files
    inputs: dict[str, str]
    given: tuple[str, ...]  # The states of the files in it that students may have whole.
    notes: tuple[str, ...]
    outline: Outline | None
    traces: Traces | None
    packs: dict[str, str]  # What its pack holds, by the pack's name.
    written: Written | None = None


def make_handouts(
    orders: Sequence[Order],
    drafts: Mapping[str, Draft],
    packed: Future[dict[str, Draft]],
    rendered: Mapping[Worksheet, Rendered],
    cache: Cache,
    progress: Progress,
) -> dict[Order, Handout]:
    """Only the notebooks wait for the drafts to be `packed`, and all stop if that fails."""

    def draft_for(page: str, format_: Format) -> Draft:
        ready = packed.result() if format_.needs_code or packed.done() else {}
        return ready[page] if format_.needs_code else drafts[page]

    def work(job: tuple[str, Format, bool]) -> Made:
        page, format_, solutions = job
        draft = draft_for(page, format_)
        sheet = draft.sheet(solutions, rendered[draft.whole if solutions else draft.public], cache)
        with progress.doing(f"{format_.doing} {format_.products(solutions)[-1].of(page)}"):
            return crew.run(_make, format_, sheet, solutions)

    jobs = [
        (page, format_, solutions)
        for page, format_ in sorted(orders, key=lambda order: FORMATS.index(order[1]))
        for solutions in (True, False)
        if format_.products(solutions)
    ]
    with closing(workers.Crew()) as crew:
        made = dict(zip(jobs, workers.each(work, jobs), strict=True))
    return {
        (page, format_): _handout(
            draft_for(page, format_),
            format_,
            rendered,
            made[page, format_, False],
            made.get((page, format_, True)),
        )
        for page, format_ in orders
    }


def _make(format_: Format, sheet: Sheet, solutions: bool) -> Made:
    return format_.make(sheet, solutions)


def _handout(
    draft: Draft,
    format_: Format,
    rendered: Mapping[Worksheet, Rendered],
    public: Made,
    whole: Made | None,
) -> Handout:
    def named(made: Made | None, solutions: bool) -> Files:
        names = [product.of(draft.page) for product in format_.products(solutions)]
        return dict(zip(names, made.products if made else (), strict=True))

    site, instructor = public.beside | named(public, False), named(whole, True)
    inputs = draft.inputs | rendered[draft.public].inputs | public.inputs
    if whole:
        site |= instructor if draft.release.all_open else {}
        inputs |= rendered[draft.whole].inputs | whole.inputs
    inputs = {name: state for name, state in inputs.items() if not name.startswith(MADE)}
    notes = tuple(map(str, (whole or public).notes))
    handout = Handout(site, instructor, inputs, public.given, notes, None, None, {})
    if format_.needs_code and draft.packing:
        kits = [draft.packing.starter, *[draft.packing.solved] * draft.release.all_open]
        return replace(
            handout,
            inputs=inputs | draft.packing.inputs,
            notes=notes + tuple(map(str, draft.warnings)),
            traces=public_code(kits),
            packs={format_.for_students[-1].of(draft.page): draft.packing.holds},
        )
    if format_ is not WEB:
        return handout
    # Every build makes the page, so what belongs to no one format goes with it.
    own = {f"{MADE_FILES}/{draft.page}/{name}": data for name, data in draft.run.made.items()}
    own |= {f"{draft.page}.results.json": draft.run.stored} if draft.run.results.steps else {}
    return replace(
        handout,
        site=site | rendered[draft.public].libraries,
        instructor=instructor | own,
        notes=notes + tuple(map(str, draft.notes)),
        outline=public.outline,
        written=draft.written,
        traces=traces_of(draft.whole, draft.public, markup.references(rendered[draft.public].html)),
    )
