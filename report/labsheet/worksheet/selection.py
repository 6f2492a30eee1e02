"""Which of a step's outputs a `step` construct shows."""

from collections.abc import Iterator

from labsheet.errors import Place, error
from labsheet.lab.results import Figure, Notice, Output, Step, Text


def selected(
    step: Step, output: bool | int | str, warnings: bool, asis: bool, place: Place
) -> Iterator[tuple[int, Output]]:
    """Each with the number of figures above it.

    `output` is true or false; or "figures", or one figure's number, for what stands over a caption,
    and "text" for the rest. Where a step draws nothing, its last output stands over the caption.
    """
    outputs = [o for o in step.outputs if warnings or not isinstance(o, Notice)]
    apart = [n for n, o in enumerate(outputs) if isinstance(o, Figure)]
    apart = apart or [n for n, o in enumerate(outputs) if not isinstance(o, Notice)][-1:]
    if output in ("text", "figures"):
        wanted = [n for n in range(len(outputs)) if (n in apart) == (output == "figures")]
    elif isinstance(output, bool) or not output:
        wanted = [*range(len(outputs) if output else 0)]
    elif isinstance(output, int) and 1 <= output <= len(apart):
        wanted = [apart[output - 1]]
    else:
        raise error(f"Step `{step.name}` has no figure `{output}`. Check its captions.", *place)
    for number in wanted:
        above = sum(isinstance(other, Figure) for other in outputs[:number])
        if asis and isinstance(printed := outputs[number], Text):
            from labsheet.lab.display.markup import markdown_of

            yield from ((above, part) for part in markdown_of(printed.text, draw=True))
        else:
            yield above, outputs[number]
