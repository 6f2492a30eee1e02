"""Running Quarto's own Pandoc, and making the nodes of its syntax tree."""

import re
import subprocess
from typing import Any

from labsheet.errors import error
from labsheet.system import programs

Node = dict[str, Any]


def make_node(kind: str, content: Any) -> Node:
    return {"t": kind, "c": content}


def raw(text: str, kind: str = "RawInline") -> Node:
    return make_node(kind, ["commonmark", text])


def plain_text(text: str) -> list[Node]:
    """Jupyter takes two dollars for a formula, escaped or not, unless an element parts them."""
    parts = re.split(r"(\$)", text)
    return [
        raw(r"<span>\$</span>") if part == "$" else make_node("Str", part) for part in parts if part
    ]


def lead(words: list[Node]) -> Node:
    return make_node("Para", [make_node("Strong", words)])


def loose(block: Node) -> Node:
    return make_node("Para", block["c"]) if block["t"] == "Plain" else block


def run(text: str, *options: str) -> str:
    command = [programs.quartos_own("pandoc"), "--eol=lf", *options]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    if done.returncode:
        raise error(f"Pandoc stopped, and said:\n{done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode()
