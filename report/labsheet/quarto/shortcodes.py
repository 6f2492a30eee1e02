"""What a page's shortcodes stand for, for the formats that Pandoc writes without Quarto.

Each is put once more at the end of the page, and what Quarto made of it is read back.
"""

import re
from collections.abc import Callable, Mapping

from labsheet.system.dom import Element, find, words_of
from labsheet.system.fingerprints import digest

_SHORTCODE = re.compile(r"(?<!\{)\{\{<\s*([\w-]+)\s*(.*?)\s*>\}\}")
_WITHOUT_WORDS = ("include", "pagebreak", "video", "embed", "contents", "placeholder")


def questions(markdown: str, files: Mapping[str, bytes]) -> str:
    asked = {
        found[0]: f"[{found[0]}]{{.ls-asked #{_name(found[0])}}}"
        for found in _SHORTCODE.finditer(_with_includes(markdown, files))
        if found[1] not in _WITHOUT_WORDS
    }
    return "\n\n::: ls-questions\n{}\n:::\n".format("\n".join(asked.values())) if asked else ""


def take_answers(root: Element) -> dict[str, str]:
    for twice in find(root, ".ls-asked .visually-hidden"):  # Keys, said again for a screen reader.
        twice.drop_tree()
    answers = {asked.get("id"): words_of(asked) for asked in find(root, ".ls-asked")}
    for division in find(root, ".ls-questions"):
        division.drop_tree()
    return answers


def expanded(
    markdown: str,
    files: Mapping[str, bytes],
    answers: Mapping[str, str],
    text: Callable[[str], str],
) -> str:
    """`markdown` without shortcodes. `text` keeps what they stand for from being read as markup."""

    def answer(found: re.Match[str]) -> str:
        if found[1] == "video":
            return f"<{found[2].split()[0]}>" if "://" in found[2] else found[2]
        return text(words) if (words := answers.get(_name(found[0]))) else ""

    return re.sub(
        r"\{(\{\{<.*?>\}\})\}", r"\1", _SHORTCODE.sub(answer, _with_includes(markdown, files))
    )


def _with_includes(markdown: str, files: Mapping[str, bytes]) -> str:
    def included(found: re.Match[str]) -> str:
        if found[1] != "include" or (name := found[2].strip("\"'").lstrip("/")) not in files:
            return found[0]
        others = {other: data for other, data in files.items() if other != name}
        return _with_includes(files[name].decode(errors="replace"), others)

    return _SHORTCODE.sub(included, markdown)


def _name(shortcode: str) -> str:
    return f"ls-{digest(shortcode)[:12]}"
