"""Telling a template's constructs from the `<<` of ordinary prose, which is printed as typed."""

import re
from collections.abc import Collection

import jinja2
from jinja2 import nodes

CONSTRUCT = r"<<(?!<)(?P<value>(?:(?!<<).)+?)>>|(?P<tag><%-?\s*[a-z]+\b(?s:.*?)%>)|<[<%#]"

_JINJA = jinja2.Environment()
_SENTENCE = (nodes.And, nodes.Or, nodes.Not, nodes.Compare, nodes.Test, nodes.Tuple)


def is_construct(found: re.Match[str], names: Collection[str]) -> bool:
    """Of a match of `CONSTRUCT` in prose. The lab's code uses `names`."""
    return bool(found["tag"] or (found["value"] and _is_value(found["value"], names, True)))


def in_code(found: re.Match[str], names: Collection[str]) -> str:
    """A match in code or mathematics, as Jinja should get it. `a << b >> c` prints nothing."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    shifts = re.search(r"[\w)\]] ?$", before) and re.match(r" ?[\w(]", after)
    prints = found["value"] and not shifts and _is_value(found["value"], names, False)
    return found[0] if prints else as_typed(found[0])


def as_typed(text: str) -> str:
    return re.sub(r"<[<%#]", lambda sign: f'<< "{sign[0]}" | safe >>', text)


def _is_value(source: str, names: Collection[str], in_prose: bool) -> bool:
    """`n << p and p >> k` is none. In prose, `<< typo >>` is one, so that it is reported."""
    try:
        tree = _JINJA.parse(f"{{{{ {source} }}}}")
    except jinja2.TemplateSyntaxError:
        first = re.match(r" (\w+)(?:[.|:\[(]| \|)\S*", source)
        return (
            in_prose
            and bool(first and first[1] in names)
            and source[-1] == " "
            and "$" not in source
        )
    output = tree.body[0]
    if not isinstance(output, nodes.Output) or isinstance(output.nodes[0], _SENTENCE):
        return False
    used = [name.name for name in tree.find_all(nodes.Name)]
    spaced = source[0] == source[-1] == " "
    return (
        (in_prose and spaced) or any(name in names for name in used) or (not used and '"' in source)
    )
