"""Reading a lab script: its steps, its parameters, and what each step takes from the others."""

import ast
import io
import re
import sys
import tokenize
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from labsheet.errors import Place, error, suggest

PARAMETERS = "parameters"  # The name of the step that sets them.

_MARKER = re.compile(r"#\s?%%(.*)")
_MAY_FAIL = re.compile(r"#\s?\| *error: *true\b")  # As Quarto has it.
_NAME = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)


@dataclass(frozen=True)
class Source:
    """The text of one step, and the place of its first line."""

    name: str
    place: Place
    text: str
    may_fail: bool = False  # An exception is then its output, and the lab goes on.


def code_of(steps: Iterable[Source]) -> str:
    """All that decides what the steps do. Where they stand does not: new prose moves them."""
    return repr([(step.name, step.text, step.may_fail) for step in steps])


def steps_shared(one: Iterable[Source], other: Iterable[Source]) -> int:
    """How many steps the two begin with alike."""
    alike = (code_of([a]) == code_of([b]) for a, b in zip(one, other, strict=False))
    return sum(takewhile(bool, alike))


def split_script(text: str, file: str) -> list[Source]:
    """Split at `# %%` comments. jupytext would do this too, but keeps no line numbers."""
    lines = text.split("\n")
    try:
        statements, plain = ast.parse(text, file).body, True
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        comments = [(t.start[0], t.line) for t in tokens if t.type == tokenize.COMMENT]
    except SyntaxError:  # It may be IPython's syntax, which can only be read step by step.
        statements, plain, comments = [], False, list(enumerate(lines, 1))
    marks = [(n, found[1].strip()) for n, line in comments if (found := _MARKER.match(line))]
    sources: dict[str, Source] = {}
    ends = [line - 1 for line, _ in marks] + [len(lines)]
    for (mark, title), end in zip([(0, ""), *marks], ends, strict=True):
        if any(node.lineno < mark < (node.end_lineno or 0) for node in statements):
            raise error("A step cannot start inside a statement. Move this marker.", file, mark)
        name = "" if title.startswith("[") else title
        if name and not _NAME.fullmatch(name):
            remedy = "Name a step with one word of letters, digits, - and _."
            raise error(f"`{name}` cannot name a step. {remedy}", file, mark)
        if name in sources:
            raise error(f"Another step is called `{name}`. Rename one of them.", file, mark)
        body = "\n".join(lines[mark:end]).rstrip()
        blank = len(body) - len(body := re.sub(r"\A\n+", "", body))
        if name or body:
            name = name or f"line {mark + 1}"
            may_fail = bool(_MAY_FAIL.match(body))
            sources[name] = Source(name, Place(file, mark + blank + 1), body, may_fail)
    for source in () if plain else sources.values():
        syntax_tree(source)
    return list(sources.values())


def syntax_tree(source: Source) -> ast.Module:
    """A step's statements. Magics and shell commands are the calls that IPython makes of them."""
    with suppress(SyntaxError):
        return ast.parse(source.text)
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return ast.parse(str(TransformerManager().transform_cell(source.text)))
    except SyntaxError as fault:
        quoted = f"\n    {fault.text.strip()}" if fault.text else ""
        place = source.place.below((fault.lineno or 1) - 1)
        raise error(f"SyntaxError: {fault.msg}{quoted}", *place) from None


def modules_imported(code: Iterable[str]) -> set[str]:
    """The top-level modules that this code imports, beyond Python's own and labstats."""
    imported = re.findall(r"^\s*(?:import (\w+)|from (\w+)[\w.]* import)", "\n".join(code), re.M)
    return {first or second for first, second in imported} - {*sys.stdlib_module_names, "labstats"}


def parameters_of(sources: list[Source]) -> dict[str, ast.expr]:
    """The expression assigned to each name in the `parameters` step."""
    step = next((source for source in sources if source.name == PARAMETERS), None)
    found = {}
    for node in syntax_tree(step).body if step else ():
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value:
                    found[name] = value
    return found


def with_parameters(sources: list[Source], values: Mapping[str, object], file: str) -> list[Source]:
    """Write `values` into the text, so that the page shows the code that ran."""
    for name, value in values.items():
        known = parameters_of(sources)
        if name not in known:
            hint = suggest(name, known) or "Assign it in a step that starts `# %% parameters`."
            raise error(f"This lab has no parameter `{name}`. {hint}", file)
        sources = [
            replace(s, text=_replace(s.text, known[name], repr(value)))
            if s.name == PARAMETERS
            else s
            for s in sources
        ]
    return sources


def _replace(text: str, node: ast.expr, new: str) -> str:
    lines = text.encode().split(b"\n")  # The parser counts columns in bytes.
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    lines[first : last + 1] = [
        lines[first][: node.col_offset] + new.encode() + lines[last][node.end_col_offset :]
    ]
    return b"\n".join(lines).decode()
