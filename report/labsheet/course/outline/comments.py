"""Comments leave a text first, so that nothing in one is taken for a marker or is published."""

import re

from labsheet.course import answers

from .nodes import Line, text_of

# Code, in which nothing is markup. A fence that is never closed runs to the end of its cell.
CODE = (
    r"^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?s:.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<![`\\])(?P<ticks>`+)(?!`)(?:[^\n]|\n(?![ \t]*\n))+?(?<!`)(?P=ticks)(?!`)"
)
_COMMENT = re.compile(
    rf"{CODE}|(?P<comment><!--(?s:.*?)-->|^[ \t]*<!--(?s:.*)|<#(?s:.*?)#>"
    r"|<(?P<tag>script|style)\b(?s:.*?)</(?P=tag)>)"
    r"|\[(?P<span>(?:[^\[\]]|\[[^\[\]]*\])*)\]\{(?P<classes>\.[^{}\n]*)\}",
    re.M | re.I,
)
_GONE = "\0"


def without_comments(lines: list[Line], scripts: bool) -> list[Line]:
    """With `scripts`, scripts and style sheets go too, as Jupyter drops them."""

    def gone(found: re.Match[str]) -> str:
        if found["classes"] and answers.names_answer(found["classes"].split()):
            return f'<span class="answer">{found["span"]}</span>'  # The same thing, to Pandoc.
        if not found["comment"] or (found["tag"] and not scripts):
            return found[0]
        if (edge := answers.edge(found[0])) and "\n" not in found[0]:
            return f"<!--{'BEGIN' if edge.begins else 'END'} {edge.stretch}-->"
        return _GONE + f"\n{_GONE}" * found[0].count("\n")

    texts = _COMMENT.sub(gone, text_of(lines)).split("\n")
    return [
        Line(text.replace(_GONE, ""), line.place)
        for text, line in zip(texts, lines, strict=True)
        if _GONE not in text or text.strip(f"{_GONE} \t")
    ]
