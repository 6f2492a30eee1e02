"""What a run of a lab produced: its steps and named values, free of markup."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .values import Record, from_json, to_json

FORMAT = 1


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


@dataclass(frozen=True)
class Figure:
    png: bytes
    width: int
    height: int
    dpi: int


Output = Text | Sentence | Notice | Table | Figure


@dataclass(frozen=True)
class Step:
    name: str
    line: int
    source: str
    outputs: tuple[Output, ...]
    defines: tuple[str, ...]  # Variables that it set or changed.
    rebinds: tuple[str, ...]  # Those among them that stood for something else before.
    needs: tuple[tuple[str, str], ...]  # (variable, the earlier step that it comes from)
    reads: tuple[str, ...]  # Files and modules, within the course.

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(output for output in self.outputs if isinstance(output, Figure))


@dataclass(frozen=True)
class Results:
    lab: str
    values: Record
    steps: tuple[Step, ...]

    @cached_property
    def named(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    def to_json(self) -> str:
        steps = [
            {**vars(step), "outputs": list(map(_output_to_json, step.outputs))}
            for step in self.steps
        ]
        tree = {"format": FORMAT, "lab": self.lab, "values": to_json(self.values), "steps": steps}
        return json.dumps(tree, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Results":
        tree = json.loads(text)
        if tree["format"] != FORMAT:
            raise ValueError(f"Results of format {tree['format']} need a newer labsheet.")
        steps = tuple(
            Step(
                **{key: _tuples(value) for key, value in step.items() if key != "outputs"},
                outputs=tuple(map(_output_from_json, step["outputs"])),
            )
            for step in tree["steps"]
        )
        return cls(tree["lab"], from_json(tree["values"]), steps)


_KINDS = {kind.__name__.lower(): kind for kind in (Text, Sentence, Notice, Table, Figure)}


def _output_to_json(output: Output) -> dict[str, Any]:
    fields = asdict(output)
    if isinstance(output, Figure):
        fields["png"] = b64encode(output.png).decode()
    return {"kind": type(output).__name__.lower(), **fields}


def _output_from_json(tree: dict[str, Any]) -> Output:
    fields = {key: _tuples(value) for key, value in tree.items() if key != "kind"}
    if tree["kind"] == "figure":
        fields["png"] = b64decode(fields["png"])
    if tree["kind"] == "table":
        fields["head"] = tuple(tuple(Cell(*cell) for cell in row) for row in fields["head"])
    output: Output = _KINDS[tree["kind"]](**fields)
    return output


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
