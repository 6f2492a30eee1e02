"""Telling a text's words from its code, comments and mathematics, by Pandoc's rules."""

import re
from collections.abc import Iterator

_LINE = r"(?:[^\n]|\n(?![ \t]*\n))"  # Nothing inline runs past a blank line.
_SPANS = re.compile(
    rf"""(?P<code>^[ \t>]*(?P<fence>`{{3,}}|~{{3,}})[^\n`]*\n(?s:.*?)^[ \t>]*(?P=fence)
        | (?<!`)(?P<ticks>`+)(?!`){_LINE}+?(?<!`)(?P=ticks)(?!`))
    | (?P<comment><!--(?s:.*?)-->)
    | (?P<maths>\$\${_LINE}+?\$\$
        | \$(?!\s)(?:\\text\w*\{{[^{{}}]*\}}|\\.|(?![$\\]){_LINE})++(?<!\s)\$(?!\d))
    | \\[$`\\]""",
    re.M | re.X,
)


def spans(text: str, *kinds: str) -> Iterator[re.Match[str]]:
    """Each stretch of `code`, `comment` or `maths`."""
    return (found for found in _SPANS.finditer(text) if any(found[kind] for kind in kinds))


def without(text: str, *kinds: str) -> str:
    """`text` with those stretches turned into spaces, so that the rest stays where it is."""
    return _SPANS.sub(lambda f: blank(f[0]) if any(f[kind] for kind in kinds) else f[0], text)


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def has_markup(title: str) -> bool:
    """Whether it plainly has mathematics, code or emphasis, and not just a stray $ or *."""
    emphasis = re.search(r"(?<![\w*])(\*+)(?=\w)[^*]*\w\1(?![\w*])", title)
    return bool(emphasis or any(spans(title, "code", "maths")))
