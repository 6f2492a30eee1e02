"""What a run of a lab produced: its steps with their outputs, and its named values."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args
from urllib.parse import unquote

from labsheet.course.layout import script_file
from labsheet.course.script import Source
from labsheet.errors import Place

from .values import Record, from_json, to_json

FORMAT = 2


@dataclass(frozen=True)
class Text:
    """What was printed, in fixed width."""

    text: str


@dataclass(frozen=True)
class Sentence:
    """A line of prose in a result's display."""

    text: str


@dataclass(frozen=True)
class Notice:
    """A warning that the step raised."""

    text: str


@dataclass(frozen=True)
class Failure:
    """The exception of a step that is meant to fail."""

    text: str


@dataclass(frozen=True)
class Controls:
    """Widgets, which work only with a running notebook behind them."""

    text: str = ""


class Cell(NamedTuple):
    text: str
    columns: int = 1


@dataclass(frozen=True)
class Table:
    """`head` rows name the columns; the first `stubs` cells of each row name the row."""

    title: str
    head: tuple[tuple[Cell, ...], ...]
    rows: tuple[tuple[str, ...], ...]
    stubs: int
    styles: tuple[tuple[int, int, str], ...] = ()  # A row, a column, and that cell's CSS.


@dataclass(frozen=True)
class Summary:
    """A model's report, as it prints and in its parts."""

    text: str
    parts: tuple[Table | Sentence, ...]


class Box(NamedTuple):
    """An estimator, with those that it applies one after another or `abreast`."""

    role: str
    label: str
    abreast: bool = False
    inside: tuple["Box", ...] = ()


@dataclass(frozen=True)
class Diagram:
    """An estimator that is made of others."""

    text: str
    box: Box


@dataclass(frozen=True)
class Html:
    """Displayed HTML, Markdown or LaTeX.

    `html` has no script, id or style sheet, and no class but `TEX` and `DISPLAY_TEX`. If the
    original cannot do without its scripts or controls, it is `page`, to be shown in a frame.
    """

    text: str
    html: str
    page: str = ""


TEX, DISPLAY_TEX = "ls-tex", "ls-display-tex"


class Live(NamedTuple):
    """What a browser can show in place of a still picture."""

    kind: Literal["plotly", "vega-lite", "vega", "gif"]
    source: str  # A chart's JSON, or an animation in base 64.


@dataclass(frozen=True)
class Figure:
    """`png` is RGB. It is empty for a chart, which is `live`, and in a run that does not draw."""

    png: bytes
    width: int
    height: int
    dpi: int
    description: str = ""
    words: str = ""  # What else can be read in it: a drawing's labels, a chart's data.
    live: Live | None = None


Output = Text | Sentence | Notice | Failure | Controls | Table | Summary | Diagram | Html | Figure


def text_of(output: Output) -> str:
    """All that can be read in an output, a table's row to a line."""
    match output:
        case Table(title, head, rows):
            named = ([cell.text for cell in row] for row in head)
            return "\n".join([title, *map(" | ".join, [*named, *rows])]).strip("\n")
        case Figure():
            return f"{output.description}\n{output.words}".strip("\n")
    return output.text


def embedded_pictures(output: object) -> list[bytes]:
    """The image files inside displayed HTML, which are not figures."""
    html = output.html if isinstance(output, Html) else ""
    found = re.findall(r'src="data:image/(?:png|jpeg|gif|webp);base64,([^"]+)"', html)
    return [b64decode(unquote(data) + "==") for data in found]


# What libraries keep for themselves, named as no variable can be.
GLOBAL_NUMPY, GLOBAL_PYTHON = "(numpy.random)", "(random)"
STYLE, SETTINGS = "(style)", "(settings)"  # Of figures and warnings; of text and of paths.


@dataclass(frozen=True)
class Act:
    """What one top-level statement did. Its lines count from 1 within its step."""

    first: int
    last: int
    uses: tuple[str, ...] = ()
    binds: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()  # In place.
    draws: tuple[str, ...] = ()  # The random generators that it moved on.
    reads: tuple[str, ...] = ()  # Files and modules, within the course.
    writes: tuple[str, ...] = ()
    far: tuple[str, ...] = ()  # Files that it read by a path into the author's own machine.
    looks: bool = False  # It listed a folder, or started a program.


@dataclass(frozen=True)
class Step:
    name: str
    place: Place
    source: str
    outputs: tuple[Output, ...]
    acts: tuple[Act, ...] = ()
    values: Record = field(default_factory=Record)  # Those that start here, as `Keeper` says.

    def statement(self, act: Act) -> str:
        return "\n".join(self.source.split("\n")[act.first - 1 : act.last])

    @property
    def reads(self) -> list[str]:
        return [name for act in self.acts for name in act.reads]

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(output for output in self.outputs if isinstance(output, Figure))


@dataclass(frozen=True)
class Results:
    lab: str
    values: Record = field(default_factory=Record)  # As the lab leaves them.
    steps: tuple[Step, ...] = ()

    @cached_property
    def named(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    def placed(self, sources: Iterable[Source]) -> "Results":
        """With each step where its code stands now."""
        pairs = zip(self.steps, sources, strict=True)
        return replace(self, steps=tuple(replace(step, place=now.place) for step, now in pairs))

    def to_json(self) -> str:
        """A value or a step to a line. Asked to indent, Python's encoder is ten times slower."""
        dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        values = ",\n".join(f"{dump(n)}: {dump(v)}" for n, v in to_json(self.values).items())
        steps = ",\n".join(dump(_step_to_json(step, self.values)) for step in self.steps)
        head = f'"format": {FORMAT}, "lab": {dump(self.lab)}'
        return f'{{{head}, "values": {{\n{values}\n}}, "steps": [\n{steps}\n]}}\n'

    @classmethod
    def from_json(cls, text: str | bytes) -> "Results":
        tree = json.loads(text)
        if tree["format"] > FORMAT:
            raise ValueError(f"Results of format {tree['format']} need a newer labsheet.")
        if tree["format"] == 1:
            _migrate(tree)
        values = from_json(tree["values"])
        return cls(tree["lab"], values, tuple(_step_from_json(s, values) for s in tree["steps"]))


def _migrate(tree: dict[str, Any]) -> None:
    """In format 1 a step had only a line, in the lab's script, and was traced as a whole."""
    last = {name: step["name"] for step in tree["steps"] for name in step["defines"]}
    for step in tree["steps"]:
        step["place"] = [script_file(tree["lab"]), step.pop("line")]
        uses, binds = [name for name, _ in step["needs"]], step["defines"]
        lines = {"first": 1, "last": step["source"].count("\n") + 1}
        step["acts"] = [{**lines, "uses": uses, "binds": binds, "reads": step["reads"]}]
        step["sets"] = [n for n in binds if last[n] == step["name"] and n in tree["values"]]
        step["earlier"] = {}


def _step_to_json(step: Step, last: Record) -> dict[str, Any]:
    """A value that lasts to the end stands once, among the lab's."""
    earlier = [(n, v) for n, v in step.values.items() if n not in last or last[n] is not v]
    return {
        "name": step.name,
        "place": step.place,
        "source": step.source,
        "outputs": list(map(_output_to_json, step.outputs)),
        "acts": [{key: part for key, part in vars(act).items() if part} for act in step.acts],
        "sets": list(step.values),
        "earlier": to_json(Record(earlier)),
    }


def _step_from_json(tree: dict[str, Any], last: Record) -> Step:
    earlier = from_json(tree["earlier"])
    return Step(
        tree["name"],
        Place(*tree["place"]),
        tree["source"],
        tuple(map(_output_from_json, tree["outputs"])),
        tuple(Act(**{key: _tuples(part) for key, part in act.items()}) for act in tree["acts"]),
        Record((name, earlier[name] if name in earlier else last[name]) for name in tree["sets"]),
    )


_KINDS = {kind.__name__.lower(): kind for kind in get_args(Output)}


def _output_to_json(output: Output) -> dict[str, Any]:
    fields = dict(vars(output))
    if isinstance(output, Figure):
        fields["png"] = b64encode(output.png).decode()
    elif isinstance(output, Summary):
        fields["parts"] = list(map(_output_to_json, output.parts))
    return {"kind": type(output).__name__.lower(), **fields}


def _output_from_json(tree: dict[str, Any]) -> Output:
    fields = {key: _tuples(value) for key, value in tree.items() if key != "kind"}
    match tree["kind"]:
        case "figure":
            fields["png"] = b64decode(fields["png"])
            fields["live"] = Live(*tree["live"]) if tree.get("live") else None
        case "table":
            fields["head"] = tuple(tuple(Cell(*cell) for cell in row) for row in fields["head"])
        case "summary":
            fields["parts"] = tuple(map(_output_from_json, fields["parts"]))
        case "diagram":
            fields["box"] = _box(*fields["box"])
    output: Output = _KINDS[tree["kind"]](**fields)
    return output


def _box(role: str, label: str, abreast: bool, inside: Any) -> Box:
    return Box(role, label, abreast, tuple(_box(*fields) for fields in inside))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
